//! A pass's fixed data and options.

pub mod formats;
pub mod options;
mod selector;
mod setup;

pub use self::selector::{Selector, Treatment, WINDOW};
pub use self::setup::{Settings, Setup};
