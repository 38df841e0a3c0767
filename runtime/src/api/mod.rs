//! What users call: rules, their passes, and melior patterns.

mod passes;
mod patterns;
mod rules;

pub use self::rules::{Error, Rules, compiled, default_pass, with_code};
