//! The semantics of the language, on both back ends.

use crate::support::{both_back_ends, try_apply};

mod compiled {
    meliorate::include_rules!("language.rules");
}

/// The output for the body of a function of `%x`, `%y` and `%m`, on which both back ends must agree.
fn run(flags: &str, body: &str) -> String {
    let program = format!("func.func @f(%x: i32, %y: i32, %m: memref<?xi32>) {{\n{body}\nreturn\n}}");
    let outputs = both_back_ends(compiled::rules(), "suite/language.rules")
        .map(|rules| try_apply(&[rules], flags, &program).unwrap());
    assert_eq!(outputs[0], outputs[1]);
    outputs[0].clone()
}

/// What is left of `my.pair` on two operands, of which `%one` is a constant.
fn pair_becomes(flags: &str, operands: &str) -> String {
    let body = format!(
        "%one = arith.constant 1 : i32\n%p = \"my.pair\"({operands}) : (i32, i32) -> i32\n\"my.use\"(%p) : (i32) -> ()"
    );
    run(flags, &body).split("\"my.use\"(").nth(1).unwrap().split(')').next().unwrap().into()
}

#[test]
fn keywords_and_strings_stay_text() {
    let output = run("--fn='crate=match-all numbers=3,-4'", r#""my.probe"(%x) : (i32) -> ()"#);
    let expected = r#"{label = "\22{}\\ */ //\0A1 \C3\A9 match-all [3, -4]", "odd \22name\22" = 6 : i8}"#;
    assert!(output.contains(expected), "{output}");
    meliorate::melior::pass::PassManager::new(&meliorate::context()).add_pass(compiled::r#fn());
}

#[test]
fn a_wrong_option_is_refused() {
    let error = compiled::rules().pass("fn", "crate=sideways").map(drop).unwrap_err().to_string();
    assert_eq!(error, "the option `crate` is one of loop, match-all, not `sideways`");
}

#[test]
fn division_rounds_down() {
    let output = run("--arithmetic", r#""my.probe"() : () -> ()"#);
    assert!(output.contains("remark: -4, 1, -1, 9, -56, 3 3.0"), "{output}");
}

#[test]
fn attributes_and_types_are_made_and_taken_apart() {
    let output = run("--attributes", r#""my.probe"() : () -> ()"#);
    assert!(output.contains(r#"warning: "quoted" 0.5 3 2 8 ?"#), "{output}");
}

#[test]
fn a_sequential_pass_looks_into_other_functions() {
    let body = "%s = func.call @square(%y) : (i32) -> i32\nreturn\n}
        func.func @square(%n: i32) -> i32 {\n%r = arith.muli %n, %n : i32\nreturn %r : i32\n}\nfunc.func @last() {";
    assert!(run("--inline-calls", body).contains("arith.muli %arg1, %arg1"));
}

#[test]
fn an_implicit_terminator_with_one_operand_yields_the_body() {
    assert!(run("--implicit-yield", "%t = tensor.splat %y : tensor<2xi32>").contains("tensor.yield %arg1 : i32"));
}

#[test]
fn a_conversion_can_build_its_root_again_with_the_new_types() {
    let output = run("--widen", "%a = arith.addi %x, %y : i32\n%b = arith.addi %a, %a : i32");
    assert!(output.contains("%1 = arith.addi %0, %0 : i64") && !output.contains("cast"), "{output}");
}

#[test]
fn a_commutative_op_matches_in_either_order() {
    assert_eq!(pair_becomes("--either-order", "%one, %x"), "%arg0");
    assert_eq!(pair_becomes("--either-order", "%x, %one"), "%arg0");
}

#[test]
fn a_name_used_twice_means_equality() {
    assert_eq!(pair_becomes("--same-twice", "%y, %y"), "%arg1");
    assert_eq!(pair_becomes("--same-twice", "%x, %y"), "%0");
}

#[test]
fn benefit_comes_before_source_order() {
    assert_eq!(pair_becomes("--by-benefit", "%x, %one"), "%c1_i32");
    assert_eq!(pair_becomes("--by-benefit", "%x, %y"), "%arg0");
}

#[test]
fn an_operand_that_is_not_named_must_be_absent() {
    let read = |mask: &str| {
        let setup = "%i = arith.constant 0 : index\n%mask = arith.constant dense<true> : vector<2xi1>";
        run("--no-mask", &format!("{setup}\n%v = vector.transfer_read %m[%i], %x{mask} : memref<?xi32>, vector<2xi32>"))
    };
    assert!(read("").contains("vector.broadcast"));
    assert!(read(", %mask").contains("vector.transfer_read"));
}

#[test]
fn a_new_op_inherits_nothing_and_with_keeps_everything() {
    let output = run(
        "--flags",
        "%a = arith.addi %x, %y overflow<nsw> {tag} : i32
        %b = arith.muli %x, %y overflow<nsw> {tag} : i32
        %f = arith.constant 1.0 : f32
        %c = math.absf %f fastmath<nnan,ninf> : f32",
    );
    for line in [
        "subi %arg0, %arg1 : i32",
        "muli %arg0, %arg0 overflow<nsw> {tag} : i32",
        "negf %cst fastmath<nnan,ninf> : f32",
    ] {
        assert!(output.contains(line), "{output}");
    }
}

#[test]
fn declarations_are_made_once_and_only_pure_ops_are_shared_within_a_block() {
    let probe = |name: &str| format!("%{name}:2 = \"my.probe\"(%m) : (memref<?xi32>) -> (index, i32)\n");
    let output =
        run("--once", &format!("scf.execute_region {{\n{}scf.yield\n}}\n{}{}", probe("a"), probe("b"), probe("c")));
    assert_eq!(
        ["@helper", "memref.dim", "memref.load"].map(|text| output.matches(text).count()),
        [1, 2, 3],
        "{output}"
    );
}

#[test]
fn a_split_block_is_its_first_part_whichever_part_is_shorter() {
    let outputs = [(0, 9), (9, 0)].map(|(before, after)| {
        let [before, after] = [before, after].map(|count| "\"my.filler\"() : () -> ()\n".repeat(count));
        let probe = "%next = \"my.probe\"(%again, %n) : (i1, i32) -> i32";
        let start = "%again = arith.cmpi eq, %x, %y : i32\ncf.br ^loop(%x : i32)\n^loop(%n: i32):";
        let output =
            run("--restart", &format!("{start}\n{before}{probe}\n{after}\"my.use\"(%n, %next) : (i32, i32) -> ()"));
        Vec::from_iter(output.lines().filter(|line| !line.contains("filler")).map(String::from)).join("\n")
    });
    assert_eq!(outputs[0], outputs[1]);
    for line in ["cf.br ^bb1(%arg0 : i32)", "cf.cond_br %0, ^bb1(%1 : i32), ^bb2(%1 : i32)", "\"my.use\"(%1, %2)"] {
        assert!(outputs[0].contains(line), "{}", outputs[0]);
    }
}

#[test]
fn a_rewrite_of_an_op_that_uses_its_own_result_leaves_nothing_behind() {
    let body = "return\n^dead:\n%a = \"my.probe\"(%a) : (i32) -> i32\n%b = \"my.probe\"(%x) : (i32) -> i32";
    let output = run("--remembered", body);
    for text in ["my.probe", "private @log", "arith.constant", "arith.addi", "conversion_cast", "call @log"] {
        assert_eq!(output.matches(text).count(), 1, "{text}\n{output}");
    }
}
