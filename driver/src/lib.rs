//! What the tools `meliorate` and `meliorate-opt` are made of: the interpreter, the runner of test cases, the prover
//! and the language server.

#![forbid(unsafe_code)]

pub mod cases;
mod interpreter;
pub mod lsp;
pub mod prove;
pub mod scaffold;
pub mod tidy;

pub use crate::interpreter::Interpreted;

/// What the tools know besides the disk: the library's rule files.
pub fn files() -> meliorate_dsl::Files {
    meliorate_dsl::Files::default().with_library("meliorate_patterns", &meliorate_patterns::sources())
}
