//! Runs the example.

use std::io::Write;
use std::process::{Command, Output, Stdio};

const CUBES: &str = include_str!("../cubes.mlir");

fn toy(program: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toy"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn sums_cubes() {
    assert_eq!(String::from_utf8(toy(CUBES).stdout).unwrap(), "3025\n");
}

#[test]
fn the_verifier_stops_a_negative_exponent() {
    let output = toy(&CUBES.replace("to 3", "to -3"));
    assert!(!output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains("expected an exponent of at least 0, found -3"));
}

#[test]
fn the_stock_mlir_opt_loads_the_dialect_and_the_pass() {
    let plugin = std::path::Path::new(env!("CARGO_BIN_EXE_toy")).with_file_name("examples/libtoy_plugin.so");
    let mut stock = Command::new(concat!(env!("MLIR_SYS_220_PREFIX"), "/bin/mlir-opt"));
    stock.args(["dialect", "pass"].map(|kind| format!("--load-{kind}-plugin={}", plugin.display())));
    let output = stock.args(["cubes.mlir", "--pass-pipeline=builtin.module(canonicalize,lower-toy)"]).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.contains("scf.for") && !text.contains("toy."), "{text}");
}
