//! How a rule stops.

use std::fmt;

/// A rule declines, or has a fault. A driver also stops with one when it has reported why.
#[derive(Debug)]
#[allow(clippy::box_collection)]
pub struct Stop(Option<Box<String>>);

/// A value, unless the rule stops.
pub type Done<T = ()> = Result<T, Stop>;

impl Stop {
    /// No fault.
    pub const DECLINE: Stop = Stop(None);

    /// Whether it is a fault.
    #[inline]
    pub fn is_fault(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn into_fault(self) -> Option<String> {
        self.0.map(|message| *message)
    }
}

#[cold]
pub fn fault<T>(message: impl fmt::Display) -> Done<T> {
    Err(Stop(Some(Box::new(message.to_string()))))
}

/// Makes a fault of an error of MLIR's. `action` says what was tried.
#[inline]
pub fn or_fault<T>(action: &str, result: Result<T, String>) -> Done<T> {
    result.or_else(|message| fault(format_args!("cannot {action}: {message}")))
}
