//! Sources, spans, diagnostics and limits.

mod diagnostic;
pub mod limits;
mod source;

pub(crate) use self::diagnostic::count;
pub use self::diagnostic::{Diagnostic, Fix, Report};
pub use self::source::{Source, Sources, Span};
