//! What users call: rules, their passes, and melior patterns.

mod dialects;
mod passes;
mod patterns;
mod plugin;
mod rules;

pub use self::dialects::load_dialect_plugin;
pub use self::plugin::{offer_dialects, offer_passes};
pub use self::rules::{Error, Rules, compiled, default_pass, with_code};
