//! The plugin in MLIR's own `mlir-opt`.

use std::path::Path;
use std::process::Command;

use meliorate::testing::Case;

#[test]
fn it_gives_what_the_linked_pass_does() {
    let plugin = std::env::current_exe().unwrap().with_file_name("libmeliorate_plugin.so");
    let mut stock = Command::new(Path::new(env!("MLIR_SYS_220_PREFIX")).join("bin/mlir-opt"));
    stock.arg(format!("--load-pass-plugin={}", plugin.display())).arg("../tests/programs/views.mlir");
    let output = stock.arg("--pass-pipeline=builtin.module(memref-to-llvm)").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let program = std::fs::read_to_string("../tests/programs/views.mlir").unwrap();
    let program = String::from_iter(program.split_inclusive('\n').filter(|line| !line.starts_with("//")));
    let case = Case::new("views.mlir", format!("// run: --memref-to-llvm\n{program}"));
    let linked = case.run(&mut |_| Ok(meliorate_patterns::all())).unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap().trim(), linked.split_once('\n').unwrap().1.trim());
    assert!(linked.contains("llvm.getelementptr"));
}
