//! Runs the programs in `programs/`. Each starts with its instructions:
//!
//! - `// passes:` what is tested. Each such line is one run.
//! - `// prints:` the words that `@main` prints. Without it, they are those under MLIR's own lowering.
//! - `// then:` MLIR's passes that finish the lowering, if not the usual ones.

use crate::support::{MLIR_REST, apply, execute, files_in, printed_by_mlir};

#[test]
fn every_program_prints_what_it_should() {
    for file in files_in("programs", "mlir") {
        let program = std::fs::read_to_string(&file).unwrap();
        let lines = |key: &'static str| program.lines().filter_map(move |line| line.strip_prefix(key));
        let expected = lines("// prints: ").next().map_or_else(|| printed_by_mlir(&program), String::from);
        assert!(!expected.is_empty() && lines("// passes: ").count() > 0, "{file:?}");
        for passes in lines("// passes: ") {
            let lowered = apply(passes, &program);
            assert!(!lowered.contains("memref.") && !lowered.contains("linalg."), "{file:?}\n{lowered}");
            let finished = apply(lines("// then: ").next().unwrap_or(MLIR_REST), &lowered);
            for level in ["-O0", "-O3"] {
                assert_eq!(execute(level, &finished), expected, "{file:?} {passes} {level}");
            }
        }
    }
}
