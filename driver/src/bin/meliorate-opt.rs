//! `mlir-opt`, with the library's passes and with passes interpreted from rule files.

use std::process::ExitCode;

use meliorate::opt::Tool;
use meliorate_cli::Interpreted;

/// MLIR's parser, verifier and printer recurse on nested regions.
const STACK: usize = 512 << 20;

fn main() -> ExitCode {
    let tool = Tool::new(meliorate_patterns::all()).loading_rules(|path| {
        let Interpreted { rules, warnings, .. } = Interpreted::from_file(path)?;
        eprint!("{warnings}");
        Ok(rules)
    });
    meliorate::opt::tune_heap();
    stacker::grow(STACK, || tool.run())
}
