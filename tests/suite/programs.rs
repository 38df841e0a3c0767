//! Runs the programs in `programs/`. Each starts with its instructions:
//!
//! - `// passes:` what is tested. Each such line is one run.
//! - `// prints:` the words that `@main` prints. Without it, they are those under MLIR's own lowering.
//! - `// then:` MLIR's passes that finish the lowering, if not the usual ones.

use crate::support::{MLIR_REST, apply, execute, files_in, printed_by_mlir};

pub struct Program {
    pub file: std::path::PathBuf,
    pub text: String,
    pub expected: String,
    pub runs: Vec<String>,
    pub rest: String,
}

pub fn all() -> impl Iterator<Item = Program> {
    files_in("programs", "mlir").into_iter().map(|file| {
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key)).map(String::from);
        let (expected, runs) = (
            lines("// prints: ").next().unwrap_or_else(|| printed_by_mlir(&text)),
            Vec::from_iter(lines("// passes: ")),
        );
        assert!(!expected.is_empty() && !runs.is_empty(), "{file:?}");
        let rest = lines("// then: ").next().unwrap_or(MLIR_REST.into());
        Program { file, text, expected, runs, rest }
    })
}

#[test]
fn every_program_prints_what_it_should() {
    for Program { file, text, expected, runs, rest } in all() {
        for passes in runs {
            let lowered = apply(&passes, &text);
            assert!(!lowered.contains("memref.") && !lowered.contains("linalg."), "{file:?}\n{lowered}");
            let finished = apply(&rest, &lowered);
            for level in ["-O0", "-O3"] {
                assert_eq!(execute(level, &finished), expected, "{file:?} {passes} {level}");
            }
        }
    }
}
