//! Builds a shared library with MLIR's own Clang, which spells the names of traits as MLIR's library does.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Section, Unit};
use crate::ods::{self, cache, tablegen};

const ENTRY: &str = "meliorate_dialects";

/// One library for some dialects, so that each knows the types of the others. The error is one line.
pub fn library(units: &[&Unit], inputs: &mut Vec<PathBuf>) -> Result<Vec<u8>, String> {
    let (source, prefix) = (source(units), ods::mlir_prefix()?);
    let needed = ["lib/libMLIR.so", "bin/clang++"].map(|name| prefix.join(name));
    if let Some(missing) = needed.iter().find(|path| !path.exists()) {
        return Err(format!("this MLIR has no `{}`", missing.display()));
    }
    let has_own_code = units
        .iter()
        .flat_map(|unit| &unit.pieces)
        .any(|own| matches!(own.section, Section::OwnHeaders | Section::OwnCode));
    let folders = Vec::from_iter(units.iter().flat_map(|unit| &unit.folders).filter(|_| has_own_code));
    let key = cache::hash((&source, &folders, include_str!("compile.rs"), ods::fingerprint()?));
    let (problem, library) = cache::watched_entry("library", key, inputs, |inputs| {
        build(&source, &folders, &prefix, inputs).map_err(|error| format!("cannot run Clang: {error}"))
    })?;
    problem.map_or(Ok(library), Err)
}

fn source(units: &[&Unit]) -> String {
    // A dialect is taken from its own file, if another includes it too.
    let is_foreign = |unit: &Unit, owner: &str| unit.name != owner && units.iter().any(|other| other.name == owner);
    let pieces = units.iter().flat_map(|unit| unit.pieces.iter().filter(|piece| !is_foreign(unit, &piece.owner)));
    let mut seen = BTreeSet::new();
    let mut pieces = Vec::from_iter(pieces.filter(|piece| seen.insert((piece.section, &piece.owner))));
    pieces.sort_by_key(|piece| piece.section);
    let (parts, entry) = pieces.split_at(pieces.partition_point(|piece| piece.section < Section::Entry));
    let [parts, entry] = [parts, entry].map(|pieces| String::from_iter(pieces.iter().map(|piece| &*piece.text)));
    format!(
        "{}{parts}extern \"C\" void {ENTRY}(mlir::DialectRegistry *registry, const meliorate::Callbacks *hooks) {{\n{entry}}}\n",
        include_str!("support.h")
    )
}

/// What is wrong with the source, or else the library.
fn build(
    source: &str,
    folders: &[&PathBuf],
    prefix: &Path,
    inputs: &mut Vec<PathBuf>,
) -> io::Result<(Option<String>, Vec<u8>)> {
    let scratch = tempfile::tempdir()?;
    let file = |name: &str| scratch.path().join(name);
    fs::write(file("dialects.cpp"), source)?;
    fs::write(file("exports"), format!("{{ global: {ENTRY}; local: *; }};"))?;
    let ask = |question: &str| Command::new(prefix.join("bin/llvm-config")).arg(question).output();
    let flags = String::from_utf8_lossy(&ask("--cxxflags")?.stdout).into_owned();
    let mut clang = Command::new(prefix.join("bin/clang++"));
    clang.current_dir(scratch.path()).env("LC_ALL", "C").arg("-isystem").arg(prefix.join("include"));
    clang.args(flags.split_whitespace().filter(|flag| ["-D", "-f", "-std"].iter().any(|kind| flag.starts_with(kind))));
    clang.args(ask("--assertion-mode")?.stdout.starts_with(b"OFF").then_some("-DNDEBUG"));
    clang.args(folders.iter().flat_map(|folder| ["-I".as_ref(), folder.as_os_str()]));
    clang
        .args("-O0 -w -fPIC -shared -s -ffunction-sections -fdata-sections -ferror-limit=1 -MMD -MF inputs".split(' '));
    clang.args("-Wl,--gc-sections,-z,defs,--version-script=exports dialects.cpp -o dialects.so".split(' '));
    let output = clang.arg("-L").arg(prefix.join("lib")).args(["-lMLIR", "-lLLVM"]).output()?;
    let read = fs::read_to_string(file("inputs")).unwrap_or_default();
    inputs.extend(tablegen::dependencies(&read).filter(|path| !path.starts_with(prefix.join("include"))));
    if output.status.success() {
        return Ok((None, fs::read(file("dialects.so"))?));
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    // Only a mistake in the source is remembered. A missing file or a full disk may pass.
    let problem = problem(&complaint).filter(|_| !read.is_empty());
    problem.map(|problem| (Some(problem), Vec::new())).ok_or_else(|| {
        io::Error::other(complaint.lines().find(|line| line.contains("error")).unwrap_or("it was stopped").to_owned())
    })
}

/// The first thing that Clang or the linker complains of.
fn problem(complaint: &str) -> Option<String> {
    complaint.lines().find_map(|line| {
        if let Some((_, symbol)) = line.split_once("undefined reference to `") {
            return Some(format!("`{}` is declared, but no C++ defines it", symbol.split(['(', '\'']).next()?));
        }
        let (place, message) = line.split_once(": error: ").filter(|(place, _)| place.ends_with(char::is_numeric))?;
        let is_own = !place.starts_with("dialects.cpp") && !place.contains("/include/");
        Some(if is_own { format!("{place}: {message}") } else { format!("it needs C++ that is not there ({message})") })
    })
}
