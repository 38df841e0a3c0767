//! Sources, spans, diagnostics and limits.

mod diagnostic;
pub mod limits;
mod source;

pub use self::diagnostic::Report;
pub(crate) use self::diagnostic::{Diagnostic, count};
pub(crate) use self::source::{Source, Sources, Span};
