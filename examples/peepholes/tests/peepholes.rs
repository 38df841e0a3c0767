//! Runs the example.

use std::process::Command;

#[test]
fn rules_and_the_rust_pattern_work_together() {
    let output = Command::new(env!("CARGO_BIN_EXE_peepholes")).output().unwrap();
    let expected = "\
module {
  func.func @f(%arg0: i32, %arg1: i32) -> i32 {
    %c3_i32 = arith.constant 3 : i32
    %0 = arith.ori %arg0, %arg1 : i32
    %1 = arith.shli %0, %c3_i32 : i32
    return %1 : i32
  }
}
";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}
