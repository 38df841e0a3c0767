//! Where compiling starts: for tools, macros and build scripts.

pub mod build;
pub mod macros;

use std::path::{Path, PathBuf};

use crate::base::{Report, Source, Sources, limits};
use crate::core::Program;
use crate::resolve::{self, Files, Items, Root};
use crate::{analyze, infer, lower, typed};

/// What compiling gave.
pub struct Compilation {
    /// The checked program, unless there was an error.
    pub program: Option<Program>,
    /// The errors and warnings.
    pub report: Report,
    /// Every file that was read, for build systems to watch.
    pub inputs: Vec<PathBuf>,
}

/// A program as the checker sees it, whatever its mistakes.
#[doc(hidden)]
pub struct Checked {
    pub items: Items,
    pub program: typed::Program,
    pub report: Report,
    pub inputs: Vec<PathBuf>,
    analysis: analyze::Analysis,
}

/// Compiles a rule file and the files that it imports.
pub fn compile_file(path: &Path) -> Compilation {
    Files::default().compile_file(path)
}

/// Compiles rules as if `text` were the content of the file at `path`.
pub fn compile_text(path: &Path, text: &str) -> Compilation {
    Files::default().compile_text(path, text)
}

impl Files {
    /// As [`compile_file`], with these files.
    pub fn compile_file(&self, path: &Path) -> Compilation {
        compile(Root::File(path), self)
    }

    /// As [`compile_text`], with these files.
    pub fn compile_text(&self, path: &Path, text: &str) -> Compilation {
        compile(Root::Text(Source::new(path, text)), self)
    }

    /// Runs the phases before lowering.
    #[doc(hidden)]
    pub fn check(&self, path: &Path) -> Checked {
        check(Root::File(path), self)
    }
}

fn compile(root: Root, files: &Files) -> Compilation {
    stacker::grow(limits::COMPILER_STACK, || {
        let Checked { items, program: typed, report, inputs, analysis } = check(root, files);
        let program = (!report.has_errors()).then(|| lower::lower(&items, &typed, &analysis, &report.sources));
        Compilation { program, report, inputs }
    })
}

fn check(root: Root, files: &Files) -> Checked {
    stacker::maybe_grow(limits::COMPILER_STACK / 2, limits::COMPILER_STACK, || {
        let (mut report, mut inputs) = (Report::new(Sources::default()), Vec::new());
        let items = resolve::resolve(root, files, &mut report, &mut inputs);
        for name in items.passes.values().filter(|pass| pass.is_offered).map(|pass| &pass.syntax.name) {
            if files.is_taken.is_some_and(|is_taken| is_taken(&name.text)) {
                report.error(name.span, format!("the name `{}` is taken by a pass or a flag of MLIR's", name.text));
            }
        }
        let typed = infer::infer(&items, &mut report, &mut inputs);
        let analysis = analyze::analyze(&items, &typed, &mut report);
        Checked { items, program: typed, report, inputs, analysis }
    })
}
