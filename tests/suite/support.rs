//! Running passes and programs.

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use meliorate::Rules;
use meliorate::testing::Case;
use meliorate_cli::Interpreted;

/// MLIR's passes that take vectors and linalg down to loops over plain memrefs.
pub const MLIR_TO_LOOPS: &str =
    "--convert-linalg-to-loops --convert-vector-to-scf=full-unroll --lower-affine --convert-vector-to-llvm";
/// MLIR's counterpart of `--memref-to-llvm`.
pub const MLIR_MEMREFS: &str = "--expand-strided-metadata --lower-affine --finalize-memref-to-llvm";
/// MLIR's passes for all that is left then.
pub const MLIR_REST: &str = "--lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";

pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|file| file.extension().is_some_and(|own| own == extension)).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// Compiled rules, and the same file interpreted.
pub fn both_back_ends(compiled: Rules, file: &str) -> [Rules; 2] {
    [compiled, Interpreted::from_file(&path(file)).unwrap_or_else(|error| panic!("{error}")).rules]
}

/// The output with its diagnostics as comments, or only those if a pass fails.
pub fn try_apply(rules: &[Rules], flags: &str, program: &str) -> Result<String, String> {
    let case = Case::new("input.mlir", format!("{program}\n// run: {flags}"));
    let output = case.run(&mut |_| Ok(rules.to_vec())).unwrap_or_else(|error| panic!("{error}\n{program}"));
    let output = output.split_once('\n').unwrap().1.to_owned();
    if output.ends_with("// The run fails.\n") { Err(output) } else { Ok(output) }
}

/// Runs passes of the library and of MLIR.
pub fn apply(flags: &str, program: &str) -> String {
    try_apply(&meliorate_patterns::all(), flags, program)
        .unwrap_or_else(|errors| panic!("{flags}\n{errors}\n{program}"))
}

/// The words that `@main` prints, for a program in the LLVM dialect.
pub fn execute(level: &str, program: &str) -> String {
    let prefix = Path::new(env!("MLIR_SYS_220_PREFIX"));
    let library = prefix.join(format!("lib/libmlir_c_runner_utils{}", std::env::consts::DLL_SUFFIX));
    let mut runner = Command::new(prefix.join("bin/mlir-runner"));
    runner.args([level, "-e=main", "-entry-point-result=void", "-shared-libs"]).arg(library);
    let mut child = runner.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}: {}\n{program}", output.status, String::from_utf8_lossy(&output.stderr));
    join(String::from_utf8(output.stdout).unwrap().split_whitespace(), " ")
}

/// What a program prints when MLIR alone lowers it.
pub fn printed_by_mlir(program: &str) -> String {
    execute("-O0", &apply(&format!("{MLIR_TO_LOOPS} {MLIR_MEMREFS} {MLIR_REST}"), program))
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `%i0, %i1…` for the stem `%i`.
pub fn names(stem: &str, count: usize) -> String {
    join((0..count).map(|n| format!("{stem}{n}")), ", ")
}

/// `%c0`, `%c1` and so on.
pub fn constants(count: usize) -> String {
    join((0..count).map(|n| format!("%c{n} = arith.constant {n} : index\n")), "")
}

/// A body within loops `%i0`, `%i1`… that go from `%c0` to each end.
pub fn loops(ends: &[String], body: &str) -> String {
    let heads = ends.iter().enumerate().map(|(n, end)| format!("scf.for %i{n} = %c0 to {end} step %c1 {{\n"));
    format!("{}{body}\n{}\n", join(heads, ""), "}".repeat(ends.len()))
}

/// Ops that make `%number`, an `i32` that differs for all values below 10 of `%i0`, `%i1`….
pub fn number_of_indices(rank: usize) -> String {
    let sum = join((0..rank).map(|d| format!("d{d} * {} + ", 10_usize.pow(d as u32))), "");
    format!(
        "%position = affine.apply affine_map<({}) -> ({sum}1)>({})\n%number = arith.index_cast %position : index to i32\n",
        names("d", rank),
        names("%i", rank)
    )
}

/// A program of functions `@case0`, `@case1`… that are called in turn.
pub fn program_of(cases: &[String]) -> String {
    let calls = (0..cases.len()).map(|n| format!("call @case{n}() : () -> ()\n"));
    format!("{}\nfunc.func @main() {{\n{}return\n}}", cases.join("\n"), join(calls, ""))
}
