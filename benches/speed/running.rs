//! Runs lowered programs at `-O3`.

use std::io::Write;
use std::process::{Command, Stdio};

use meliorate::melior::ir::Module;

/// The numbers that `@main` prints.
pub fn printed(module: &Module) -> Vec<f64> {
    let prefix = env!("MLIR_SYS_220_PREFIX");
    let library = format!("-shared-libs={prefix}/lib/libmlir_c_runner_utils{}", std::env::consts::DLL_SUFFIX);
    let mut runner = Command::new(format!("{prefix}/bin/mlir-runner"));
    runner.args(["-O3", "-e=main", "-entry-point-result=void", &library]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = runner.spawn().expect("mlir-runner runs");
    write!(child.stdin.take().expect("it is piped"), "{}", module.as_operation()).expect("it reads the program");
    let printed = String::from_utf8(child.wait_with_output().expect("it ends").stdout).expect("it prints text");
    printed.split_whitespace().map(|word| word.parse().expect("it prints numbers")).collect()
}
