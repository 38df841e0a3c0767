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
    let output = toy(&CUBES.replace("exponent = 3", "exponent = -3"));
    assert!(!output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains("expected an exponent of at least 0, found -3"));
}
