//! The compiler of Meliorate, a language for MLIR rewrites.
//!
//! Most users need only [`build::compile`], from a build script. This crate never links MLIR: it
//! reads op definitions by running the installed `llvm-tblgen`.

pub mod build;
mod check;
pub mod core;
mod diagnostic;
pub mod files;
mod generate;
pub mod limits;
mod load;
pub mod macros;
mod ods;
mod plan;
pub mod prelude;
mod shape;
mod source;
mod syntax;
pub mod tables;

use std::path::{Path, PathBuf};

pub use diagnostic::Report;
pub use generate::to_rust;
pub use ods::{installed_ops, mlir_prefix};

use crate::core::Program;
use crate::source::{Source, Sources};

/// What compiling gave.
pub struct Compilation {
    /// The checked program, unless there was an error.
    pub program: Option<Program>,
    /// The errors and warnings.
    pub report: Report,
    /// Every file that was read, for build systems to watch.
    pub inputs: Vec<PathBuf>,
}

/// Compiles a rule file and the files that it imports.
pub fn compile_file(path: &Path) -> Compilation {
    compile(load::Root::File(path))
}

/// Compiles rules as if `text` were the content of the file at `path`.
pub fn compile_text(path: &Path, text: &str) -> Compilation {
    compile(load::Root::Text(Source::new(path, text)))
}

fn compile(root: load::Root) -> Compilation {
    stacker::grow(limits::COMPILER_STACK, || {
        let mut report = Report::new(Sources::default());
        let mut inputs = Vec::new();
        let items = load::load(root, &mut report, &mut inputs);
        let program = if report.has_errors() { None } else { check::check(&items, &mut report, &mut inputs) };
        Compilation { program, report, inputs }
    })
}
