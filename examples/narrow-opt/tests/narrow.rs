//! Runs the example.

use std::process::{Command, Stdio};

fn tool(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_narrow-opt"));
    command.args(["tests/buffers.mlir", "--narrow-buffers"]).args(flags);
    command
}

#[test]
fn narrows_a_group_across_a_call_and_leaves_the_other() {
    let output = String::from_utf8(tool(&[]).output().unwrap().stdout).unwrap();
    assert!(output.contains("@put(%arg0: memref<4xf32>, %arg1: f64)"), "{output}");
    assert!(output.contains("memref.alloca() : memref<1xf64>"), "{output}");
}

#[test]
fn the_narrowed_buffer_rounds() {
    let mut lowering =
        tool(&["--convert-to-llvm", "--reconcile-unrealized-casts"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut runner = Command::new(concat!(env!("MLIR_SYS_220_PREFIX"), "/bin/mlir-runner"));
    let output = runner
        .arg("-entry-point-result=f32")
        .arg("-e=rounding_error")
        .stdin(lowering.stdout.take().unwrap())
        .output()
        .unwrap();
    assert!(lowering.wait().unwrap().success());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "1.000000e+00\n");
}
