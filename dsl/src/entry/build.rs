//! The entry for build scripts.

use std::path::{Path, PathBuf};
use std::{env, fmt};

/// Compiles `path/name.rules` to `name.rs` in `OUT_DIR`, and tells Cargo which files to watch.
///
/// ```no_run
/// fn main() -> Result<(), meliorate_dsl::build::Error> {
///     meliorate_dsl::build::compile("rules/toy.rules")
/// }
/// ```
///
/// The crate then holds `include!(concat!(env!("OUT_DIR"), "/toy.rs"));`. Warnings go to Cargo. On
/// an error, an earlier output stays as it was.
#[allow(clippy::needless_doctest_main)]
pub fn compile(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let folder =
        env::var_os("OUT_DIR").ok_or_else(|| Error("OUT_DIR is not set: call this from a build script".into()))?;
    let compilation = super::compile_file(path);
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    for input in &compilation.inputs {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    let report = compilation.report.to_string();
    let program = compilation.program.ok_or_else(|| Error(report.clone()))?;
    for line in report.trim_end().lines() {
        println!("cargo::warning={line}");
    }
    let output = PathBuf::from(folder).join(path.with_extension("rs").file_name().unwrap_or_default());
    meliorate_files::replace(&output, crate::rust::to_rust(&program).as_bytes())
        .map_err(|error| Error(format!("cannot write `{}`: {error}", output.display())))
}

/// Why a rule file did not compile. Its `Debug` form is the rendered text, so `main` can return it.
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the rules did not compile\n{self}")
    }
}

impl std::error::Error for Error {}
