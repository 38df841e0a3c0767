//! The two tools, run as a user runs them, in a folder of their own.

mod dialects;
mod limits;
mod server;

use std::fs;
use std::process::Command;

const RULES: &str = "use dialect arith;

/// Removes additions of zero.
pass \"tidy\" = fixpoint {
    rule add_zero: arith.addi(x, constant(0)) => if x.type == i32 { x } else { keep }
    rule times_one: arith.muli(x, constant(1)) => x;
}
";

const PROGRAM: &str = "// run: --rules my.rules --tidy
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::Builder::new().prefix("with spaces ").tempdir().unwrap());
        folder.write("my.rules", RULES);
        folder.write("in.mlir", PROGRAM);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Both streams of a command line, which must end with this status.
    fn run(&self, status: i32, line: &str) -> String {
        let mut words = line.split(' ');
        let tool = if words.next() == Some("meliorate") {
            env!("CARGO_BIN_EXE_meliorate")
        } else {
            env!("CARGO_BIN_EXE_meliorate-opt")
        };
        let output = Command::new(tool).args(words).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{text}");
        text
    }

    #[track_caller]
    fn expect(&self, status: i32, line: &str, parts: &[&str]) {
        let text = self.run(status, line);
        assert!(parts.iter().all(|part| text.contains(part)), "{line}\n{text}");
    }
}

#[test]
fn passes_stand_beside_mlirs_own() {
    let folder = Folder::new();
    let help = ["--memref-to-llvm", "--use-aligned-alloc", "--finalize-memref-to-llvm", "Removes additions of zero"];
    folder.expect(0, "meliorate-opt --rules my.rules --help", &help);
    folder.expect(
        0,
        "meliorate-opt in.mlir --pass-pipeline=builtin.module(func.func(simplify-arith),cse)",
        &["return %arg0"],
    );
    folder.expect(0, "meliorate-opt in.mlir --rules my.rules --tidy", &["return %arg0"]);
}

#[test]
fn a_rule_file_takes_the_place_of_a_library_pass_but_not_of_mlirs() {
    let folder = Folder::new();
    folder.write("same.rules", "pass \"simplify-arith\" = walk {}");
    folder.expect(0, "meliorate-opt in.mlir --rules same.rules --simplify-arith", &["arith.addi"]);
    for name in ["cse", "p", "help", "remark-format", "mlir-timing"] {
        folder.write("taken.rules", &format!("pass \"{name}\" = walk {{}}"));
        folder.expect(1, "meliorate-opt in.mlir --rules taken.rules", &[&format!("`{name}` is taken")]);
    }
}

#[test]
fn the_flags_that_watch_rules() {
    let folder = Folder::new();
    folder.expect(
        0,
        "meliorate-opt in.mlir --simplify-arith --explain=add_zero",
        &["in.mlir:4:10: arith.addi", "add_zero: matches"],
    );
    folder.expect(
        0,
        "meliorate-opt in.mlir --rules=my.rules --tidy --trace",
        &["add_zero (my.rules:5:10)", "- %0 = arith.addi"],
    );
    folder.expect(
        0,
        "meliorate-opt in.mlir --rules=my.rules --tidy --rule-stats",
        &["1          1  add_zero", "0          0  times_one"],
    );
    folder.expect(1, "meliorate-opt in.mlir --explain=nothing", &["no rule is named `nothing`"]);
}

#[test]
fn malformed_files_get_a_located_error() {
    let folder = Folder::new();
    folder.write("bad.rules", "rule r: => ;");
    folder.write("bad.mlir", "func.func @f( {");
    for line in ["meliorate check bad.rules", "meliorate expand bad.rules", "meliorate-opt in.mlir --rules bad.rules"] {
        folder.expect(1, line, &["bad.rules:1:9"]);
    }
    folder.expect(1, "meliorate-opt bad.mlir --memref-to-llvm", &["bad.mlir:1:"]);
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let folder = Folder::new();
    fs::create_dir(folder.0.path().join("shared ods")).unwrap();
    let files = [
        ("shared ods/Base.td", "include \"mlir/IR/OpBase.td\"\ndef My : Dialect { let name = \"my\"; }\n"),
        (
            "My.td",
            "include \"Base.td\"\ndef My_Same : Op<My, \"same\"> { let arguments = (ins I32:$x); let results = (outs I32); }\n",
        ),
        (
            "my.rules",
            "use dialect my from \"My.td\" include \"shared ods\";\npass \"tidy\" = walk { rule r: my.same(x) => x; }\n",
        ),
        ("in.mlir", "func.func @f(%x: i32) -> i32 {\n%y = \"my.same\"(%x) : (i32) -> i32\nreturn %y : i32\n}\n"),
    ];
    let outputs = [("", "\n"), ("\u{feff}", "\r\n")].map(|(mark, line_end)| {
        files.iter().for_each(|(name, text)| folder.write(name, &format!("{mark}{}", text.replace('\n', line_end))));
        folder.run(0, "meliorate-opt --allow-unregistered-dialect --rules my.rules --tidy in.mlir")
    });
    assert!(outputs[0].contains("return %arg0") && outputs[0] == outputs[1], "{outputs:?}");
}

#[test]
fn the_interpreter_refuses_an_extern_fn() {
    let folder = Folder::new();
    folder.write(
        "rust.rules",
        "extern fn wanted(op: Op) -> Bool;\npass \"p\" = walk { rule r: op if wanted(op) => keep; }",
    );
    folder.expect(0, "meliorate expand rust.rules", &["pub fn p()", "r#wanted("]);
    folder.expect(1, "meliorate-opt in.mlir --rules rust.rules --p", &["rust.rules:1:11", "the extern fn `wanted`"]);
}

#[test]
fn findings_go_through_mlirs_diagnostics() {
    let folder = Folder::new();
    folder.write("lone.mlir", "// expected-error @below {{expected a structured op}}\nlinalg.yield");
    let unverified = "--mlir-very-unsafe-disable-verifier-on-parsing --verify-each=0";
    folder.run(0, &format!("meliorate-opt lone.mlir {unverified} --verify-linalg --verify-diagnostics"));
}

#[test]
fn a_failed_run_leaves_the_output_file_even_if_it_is_the_input() {
    let folder = Folder::new();
    let program = "func.func @f() { %m = memref.alloc() : memref<4xf32, affine_map<(i) -> (i mod 2)>>\nreturn }";
    folder.write("tiled.mlir", program);
    folder.expect(
        1,
        "meliorate-opt tiled.mlir --memref-to-llvm -o tiled.mlir",
        &["tiled.mlir:1:23", "--normalize-layouts"],
    );
    assert_eq!(folder.read("tiled.mlir"), program);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3, "no draft is left");

    folder.run(0, "meliorate-opt tiled.mlir --normalize-layouts -o tiled.mlir");
    assert!(folder.read("tiled.mlir").contains("memref<2xf32>"));
}

#[test]
fn test_blesses_compares_and_reports_coverage() {
    let folder = Folder::new();
    folder.expect(1, "meliorate test .", &["no snapshot yet"]);
    folder.expect(0, "meliorate test . --bless", &["blessed"]);
    let coverage =
        ["1 passed, 0 failed", "never fired: times_one (my.rules:6:10)", "never reached: `{ keep }` (my.rules:5:78)"];
    folder.expect(0, "meliorate test .", &coverage);

    let snapshot = folder.read("in.snap");
    folder.write("in.snap", &format!("\u{feff}{}", snapshot.replace('\n', "\r\n")));
    folder.run(0, "meliorate test .");
    folder.write("in.snap", &snapshot);

    folder.write("my.rules", &RULES.replace("i32", "i64"));
    folder.expect(1, "meliorate test .", &["-    return %arg0", "+    return %0"]);
    folder.write("my.rules", "broken");
    folder.run(1, "meliorate test . --bless");
    assert_eq!(folder.read("in.snap"), snapshot);
}

#[test]
fn ops_of_an_irdl_dialect_are_declared_in_the_rules() {
    let folder = Folder::new();
    let dialect = "irdl.dialect @my {\nirdl.operation @twice {\n%t = irdl.is i32\nirdl.operands(x: %t)\nirdl.results(y: %t)\n}\n}";
    folder.write("my.irdl.mlir", dialect);
    let rules = "use dialect arith; op my.twice(x: Value) -> Value;
        pass \"find-doubles\" = walk { rule double: arith.addi(x, x) => my.twice(x) -> x.type; }";
    folder.write("my.rules", rules);
    folder.write("in.mlir", &PROGRAM.replace("%x, %zero", "%x, %x"));
    let line = "meliorate-opt in.mlir --irdl-file=my.irdl.mlir --rules my.rules --find-doubles";
    folder.expect(0, line, &["\"my.twice\"(%arg0)"]);
    folder.write("in.mlir", &PROGRAM.replace("%x, %zero", "%x, %x").replace("i32", "i8"));
    folder.expect(1, line, &["it builds an invalid 'my.twice'"]);
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let (folder, mut commands) = (Folder(tempfile::tempdir().unwrap()), 0);
    let example = |name: &str| fs::read_to_string(format!("../examples/toy/{name}")).unwrap();
    let tutorial = fs::read_to_string("../docs/tutorial.md").unwrap();
    for listing in tutorial.split("```").skip(1).step_by(2) {
        let (language, text) = listing.split_once('\n').unwrap();
        let (first_line, rest) = text.split_once('\n').unwrap();
        match language {
            "console" => {
                assert_eq!(folder.run(0, first_line.strip_prefix("$ ").unwrap()).trim_end(), rest.trim_end());
                commands += 1;
            }
            "rust" => assert!(["build.rs", "src/main.rs"].map(example).contains(&text.to_owned())),
            "rules" | "mlir" | "tablegen" => folder.write(first_line.strip_prefix("// ").unwrap(), text),
            _ => {}
        }
    }
    assert_eq!((commands, folder.run(0, "meliorate check toy.rules")), (4, String::new()));
    assert!(["Toy.td", "toy.rules"].iter().all(|name| folder.read(name).ends_with(&example(&format!("rules/{name}")))));
}

#[test]
fn flags_come_from_a_response_file_and_lists_keep_their_braces() {
    let folder = Folder::new();
    let rules = r#"pass "show" = verify { option words: [Str] = []; verify shows: op if op.parent == none => note(op, "{len(words)}: {words}"); }"#;
    folder.write("show.rules", rules);
    folder.write("flags", "--rules show.rules --rule-stats --show=words={a,b},c");
    folder.expect(0, "meliorate-opt in.mlir @flags", &["remark: 2: a,b, c", "1  shows"]);
}

#[test]
fn the_output_is_written_through_links() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("target.mlir", folder.0.path().join("link.mlir")).unwrap();
    folder.run(0, "meliorate-opt in.mlir -o link.mlir");
    assert!(folder.read("target.mlir").contains("arith.addi") && folder.0.path().join("link.mlir").is_symlink());
    folder.expect(0, "meliorate-opt in.mlir -o /dev/fd/1", &["arith.addi"]);
}

#[test]
fn mlirs_translations_and_crash_reproducers_work() {
    let folder = Folder::new();
    folder.write("gpu.mlir", "gpu.module @device [#nvvm.target] { llvm.func @idle() { llvm.return } }");
    folder.expect(0, "meliorate-opt gpu.mlir --gpu-module-to-binary=format=llvm", &["gpu.binary"]);
    folder.write(
        "odd.mlir",
        "func.func @f() { %m = memref.alloc() : memref<2xf32, affine_map<(i) -> (i mod 2)>>\nreturn }",
    );
    folder.run(
        1,
        "meliorate-opt odd.mlir --split-transfers --memref-to-llvm --mlir-pass-pipeline-crash-reproducer=again.mlir",
    );
    assert!(folder.read("again.mlir").contains("split-transfers"));
}

#[test]
fn prove_tells_its_verdict_by_its_status() {
    let folder = Folder::new();
    folder.expect(
        0,
        "meliorate prove my.rules",
        &["add_zero: proved for i1 to i64, i128, index (32 and 64 bits)", "2 proved"],
    );
    folder.expect(1, "meliorate prove my.rules --rule add_one", &["there is no rule `add_one`"]);
    folder.write("my.rules", &RULES.replace("muli(x, constant(1))", "divsi(x, constant(2))"));
    let parts = ["counterexample to `times_one` for i3", "my.rules:6:10", "^^^^", "before: ", "1 proved, 1 refuted"];
    folder.expect(1, "meliorate prove my.rules --cases found", &parts);
    folder.expect(0, "meliorate test found --bless", &[]);
    assert!(!folder.read("found/times_one.snap").contains("divsi"));
    folder.expect(1, "meliorate prove my.rules --solver no-such-solver", &["there is no solver `no-such-solver`"]);

    // To refute it is to factor a product of two primes of 62 bits.
    let hard = "rule hard: arith.muli(constant(a), constant(b)) -> type @ integer(128) if a > 1 && b > 1
        && a * b == 4611686018427387847 * 3458764513820540933 => constant(0, type);";
    folder.write("hard.rules", &format!("use dialect arith;\n{hard}"));
    folder.expect(3, "meliorate prove hard.rules --timeout 1", &["hard: undecided; time ran out for i128"]);
}

#[test]
fn fmt_rewrites_only_files_that_parse() {
    let folder = Folder::new();
    let (untidy, broken) =
        (format!("\u{feff}{}", RULES.replace("    ", "\t").replace(" => ", "=>").replace('\n', "\r\n")), "rule  r: ;");
    folder.write("my.rules", &untidy);
    folder.write("broken.rules", broken);
    folder.write("notes.md", "a  b\n```rules\nconst  N:Int=1;\n```\n```text\na  b\n```\n");
    folder.expect(1, "meliorate fmt --check my.rules", &["--- my.rules", "+    rule times_one"]);
    assert_eq!(folder.read("my.rules"), untidy);
    folder.expect(1, "meliorate fmt . missing.rules", &["broken.rules:1:10", "cannot read `missing.rules`"]);
    assert_eq!([folder.read("my.rules"), folder.read("broken.rules")], [RULES, broken]);
    assert_eq!(folder.read("notes.md"), "a  b\n```rules\nconst N: Int = 1;\n```\n```text\na  b\n```\n");
    folder.write("my.rules", &RULES.replace('\n', "\r\n"));
    folder.expect(0, "meliorate fmt --check my.rules notes.md", &[]);
}

#[test]
fn new_makes_a_dialect_whose_case_passes() {
    let folder = Folder::new();
    folder.expect(0, "meliorate new my-sample", &["Made `my-sample`"]);
    folder.expect(0, "meliorate test my-sample/cases", &["1 passed", "2 of 2 rules fired"]);
    folder.expect(0, "meliorate prove my-sample/rules/my_sample.rules", &["double: proved"]);
    folder.expect(0, "meliorate fmt --check my-sample", &[]);
    for (name, reason) in
        [("my-sample", "cannot make"), ("arith", "is taken"), ("match", "cannot name"), ("a\"b", "cannot name")]
    {
        folder.expect(1, &format!("meliorate new {name}"), &[reason]);
    }
}
