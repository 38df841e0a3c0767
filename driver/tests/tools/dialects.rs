//! The user's own dialects, from `.td` files, with C++ and from plugins.

use std::process::Command;

use crate::Folder;

fn calc() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir("tests/tools/dialects").unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
    }
    folder
}

#[test]
fn two_dialects_without_cpp_parse_verify_simplify_and_convert() {
    let folder = calc();
    assert_eq!(folder.run(0, "meliorate check calc.rules"), "");
    let run = |flags: &str| folder.run(0, &format!("meliorate-opt --rules calc.rules calc.mlir {flags}"));

    let described = run("--describe");
    assert!(
        described.contains(r#"exact 0.5 f32 metre a, "b"> 1, -2"#) && described.contains("fast 0.5"),
        "{described}"
    );
    let rebuilt = r#"? !units.quantity<i8, second, "a, \22b\22>", [-2, 1] by <factor = 3.000000e+00, label = "r10">>"#;
    assert!(described.contains(rebuilt), "{described}");

    let simplified = run("--canonicalize");
    assert!(
        !simplified.contains("calc.neg") && simplified.contains("calc.zero") && simplified.contains("calc.nothing")
    );

    let stripped = run("--strip");
    assert!(stripped.contains("calc.call @f(%1) : (f32) -> f32") && !stripped.contains("units"), "{stripped}");

    folder.write("bad.mlir", &folder.read("calc.mlir").replace("call @f", "call @g"));
    folder.expect(1, "meliorate-opt --rules calc.rules bad.mlir", &["bad.mlir:7:12: error: no `g`"]);
    folder.write("bad.mlir", &folder.read("calc.mlir").replace("(!length) -> !length}", "(i1) -> !length}"));
    folder.expect(
        1,
        "meliorate-opt --rules calc.rules bad.mlir",
        &["must match the type of the corresponding argument"],
    );
}

const JUMP: &str = r#"include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
def Go_Dialect : Dialect { let name = "go"; }
def Go_ToOp : Op<Go_Dialect, "to", [Terminator, DeclareOpInterfaceMethods<BranchOpInterface>]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target `(` $values `:` type($values) `)` attr-dict";
}
"#;

#[test]
fn what_cannot_be_filled_in_is_one_warning_until_a_cpp_file_has_it() {
    let folder = Folder::new();
    folder.write("Go.td", JUMP);
    folder.write("go.mlir", "func.func @f(%x: i1) { go.to ^next(%x : i1)\n^next(%y: i1): return }");
    folder.write("go.rules", r#"use dialect go from "Go.td";"#);
    let warning = folder.run(0, "meliorate check go.rules");
    assert!(
        warning.contains("`go::ToOp::getSuccessorOperands` is declared") && warning.lines().count() < 10,
        "{warning}"
    );

    let code = "mlir::SuccessorOperands go::ToOp::getSuccessorOperands(unsigned) { return mlir::SuccessorOperands(getValuesMutable()); }";
    folder.write("Go.cpp", code);
    folder.write("go.rules", r#"use dialect go from "Go.td" with "Go.cpp";"#);
    folder.expect(0, "meliorate-opt --rules go.rules go.mlir", &["go.to ^bb1(%arg0 : i1)"]);

    folder.write("Go.cpp", &code.replace("getValuesMutable", "nonsense"));
    folder.expect(0, "meliorate check go.rules", &["Go.cpp:1:", "nonsense"]);
    folder.write("Go.td", &JUMP.replace("AnySuccessor", "AnySucessor"));
    folder.expect(1, "meliorate check go.rules", &["Go.td:6:", "Variable not defined"]);
}

#[test]
fn a_plugin_takes_the_place_of_the_generated_dialect() {
    let folder = calc();
    let code = r#"#include "mlir/IR/Dialect.h"
        #include "mlir/Tools/Plugins/DialectPlugin.h"
        struct Calc : mlir::Dialect {
          Calc(mlir::MLIRContext *context) : Dialect("calc", context, mlir::TypeID::get<Calc>()) { allowUnknownOperations(); }
          static llvm::StringRef getDialectNamespace() { return "calc"; }
        };
        extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
          return {MLIR_PLUGIN_API_VERSION, "calc", "1", [](mlir::DialectRegistry *all) { all->insert<Calc>(); }};
        }"#;
    folder.write("plugin.cpp", code);
    let prefix = meliorate_dsl::mlir_prefix().unwrap();
    let mut clang = Command::new(prefix.join("bin/clang++"));
    clang.args("-w -shared -fPIC -fno-rtti plugin.cpp -o plugin.so -I".split(' ')).arg(prefix.join("include"));
    assert!(clang.current_dir(&folder.0).status().unwrap().success());

    std::fs::create_dir(folder.0.path().join("cases")).unwrap();
    folder.write("cases/a.mlir", "// run: --rules ../calc.rules --describe\n\"calc.other\"() : () -> ()");
    let opt = "meliorate-opt --rules calc.rules cases/a.mlir";
    folder.expect(1, opt, &["does not allow unknown operations"]);
    folder.expect(0, &format!("{opt} --load-dialect-plugin=./plugin.so"), &["calc.other"]);
    folder.expect(1, "meliorate test cases --bless", &["not valid MLIR"]);
    folder.expect(0, "meliorate test cases --bless --load-dialect-plugin plugin.so", &["1 passed"]);
    folder.expect(1, "meliorate test cases --load-dialect-plugin plugin.cpp", &["cannot load the plugin"]);
}
