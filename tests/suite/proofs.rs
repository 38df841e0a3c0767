//! The library's proofs, and the prover's verdicts.

use std::path::Path;

use meliorate_cli::Interpreted;
use meliorate_cli::prove::{Options, Outcome, Verdict, prove};

use crate::support::*;

const HEAD: &str = "use dialect arith, index, llvm, math, memref, ub;\n";

pub fn verdicts_on(rules: &str, options: &Options) -> Vec<Verdict> {
    let (mut files, path) = (meliorate_cli::files(), Path::new("/proofs/under_test.rules"));
    files.buffers.insert(path.into(), format!("{HEAD}{rules}"));
    prove(&files, path, &Options { fresh: true, ..options.clone() }).unwrap_or_else(|error| panic!("{error}"))
}

/// A busy machine must not turn a proof into a doubt.
fn patient(rules: &[String]) -> Options {
    Options { rules: rules.into(), timeout: 60, wide_indices: true, ..Options::default() }
}

fn rule_names(text: &str) -> Vec<String> {
    text.lines()
        .filter_map(|line| line.trim().strip_prefix("rule ")?.split([' ', ':']).next())
        .map(String::from)
        .collect()
}

fn unproved(verdicts: &[Verdict]) -> String {
    join(verdicts.iter().filter(|verdict| !matches!(verdict.outcome, Outcome::Proved(_))), "\n")
}

#[test]
fn all_of_simplify_arith_is_proved() {
    let verdicts =
        prove(&meliorate_cli::files(), &path("../patterns/rules/simplify_arith.rules"), &patient(&[])).unwrap();
    assert_eq!((unproved(&verdicts), verdicts.len() > 150), (String::new(), true));
}

#[test]
fn the_scalar_rules_of_lower_to_llvm_are_proved() {
    // `rounding` is left out: z3 does not settle it for `f64`.
    for (file, left_out) in [("arith", &["rounding"][..]), ("index", &[]), ("math", &[])] {
        let path = path(&format!("../patterns/rules/llvm/{file}.rules"));
        let mut names = rule_names(&std::fs::read_to_string(&path).unwrap());
        names.retain(|name| !left_out.contains(&name.as_str()));
        let (mut files, root) = (meliorate_cli::files(), Path::new("/meliorate_patterns/llvm/under_test.rules"));
        let imports = format!("import \"{file}.rules\"; import \"types.rules\";");
        files.buffers.insert(root.into(), format!("{imports} pass \"one\" = conversion(llvm_types, {file}_rules);"));
        let mut verdicts = prove(&files, root, &patient(&names)).unwrap();
        // The inexact functions of math have no meaning.
        verdicts.retain(|verdict| file != "math" || !verdict.to_string().ends_with("has no meaning"));
        assert_eq!((unproved(&verdicts), verdicts.len() > 15), (String::new(), true));
    }
}

/// Each change that is made to one rule of the library at a time.
const MUTATIONS: [(&str, &str); 14] = [
    ("=> x", "=> constant(1, x.type)"),
    ("=> arith.subi(x, y)", "=> arith.subi(y, x)"),
    ("=> arith.addi(x, y)", "=> arith.addi(x, y, overflowFlags = .nsw)"),
    ("=> arith.addi(", "=> arith.ori("),
    ("=> arith.subi(", "=> arith.addi("),
    ("=> arith.ori(", "=> arith.xori("),
    ("=> arith.shrui(", "=> arith.shrsi("),
    ("a + b", "a - b"),
    ("n - 1", "n"),
    ("constant(-1)", "constant(3)"),
    ("is_power_of_two(n) &&", "n > 0 &&"),
    (" && can_shift(x.type, log2(n))", ""),
    (".sgt => .slt", ".sgt => .sle"),
    ("=> arith.select(p, y, x)", "=> arith.select(p, x, y)"),
];

#[test]
fn wrong_mutants_of_the_library_are_refuted() {
    let (mut count, mut survivors) = (0, Vec::new());
    for file in ["additive", "bitwise", "multiplicative", "choices"] {
        let text = std::fs::read_to_string(path(&format!("../patterns/rules/arith/{file}.rules"))).unwrap();
        for (from, to) in MUTATIONS {
            let places =
                text.match_indices(from).filter(|(at, _)| !text[..*at].rsplit('\n').next().unwrap().contains("//"));
            for (at, _) in places.take(3) {
                let is_helper = text[..at].contains("private fn mirrored");
                let name =
                    if is_helper { "constant_to_the_right".into() } else { rule_names(&text[..at]).pop().unwrap() };
                let (mut files, root) = (meliorate_cli::files(), Path::new("/meliorate_patterns/arith/mutant.rules"));
                files.buffers.insert(root.into(), format!("{}{to}{}", &text[..at], &text[at + from.len()..]));
                let verdicts = prove(&files, root, &patient(std::slice::from_ref(&name))).unwrap();
                count += 1;
                if !verdicts.iter().any(|verdict| matches!(verdict.outcome, Outcome::Refuted { .. })) {
                    survivors.push(name);
                }
            }
        }
    }
    // These are right too. With 32 bits the first two divide by zero, and no `i1` is 3.
    let right = "divide_by_shifting remainder_by_masking negate_comparison select_negated select_truth";
    assert_eq!((survivors.join(" "), count > 30), (right.into(), true));
}

#[test]
fn verdicts() {
    let rules = r#"
rule distribute: arith.addi(arith.muli(x, y), arith.muli(x, z)) => arith.muli(x, arith.addi(y, z));
rule quotient: arith.subi(x: i32, arith.muli(arith.divsi(x, y), y)) => arith.remsi(x, y);
rule keeps_flag: arith.subi(x: i8, constant(-128), overflowFlags = .nsw) => arith.addi(x, constant(-128, i8), overflowFlags = .nsw);
rule may_trap: arith.select(constant(0), _, y: i1) => arith.ori(y, arith.remui(y, y));
rule too_large: arith.addi(constant(a), constant(b)) -> i1 => constant(a + b, i1);
rule guard_faults: arith.muli(x: i8, constant(n)) if 8 / n == 8 && n == 1 => x;
rule other_type: arith.extui(x @ constant(0)) => x;
rule ill_typed: arith.extsi(constant(0)) -> type => arith.extsi(constant(0, type)) -> type;
rule either_order: op @ arith.andi(_: i1, constant(0)) => op.rhs;
rule late_look: arith.muli(x: i8, y) => match y { constant(1) => x, constant(0) => y, _ => keep }
rule second_way: arith.subi(x: i1, constant(n)) | arith.subi(constant(n), x: i1) if n == -1 && x is constant(0) => x;
rule adds_fast_math: arith.negf(x @ constant_attr(float_attr(1.0))) => arith.negf(x, fastmath = .reassoc);
rule no_signed_zeros: arith.addf(x, constant_attr(float_attr(0.0)), fastmath = .nsz) => x;
rule no_nans: arith.cmpf(.oeq, x, x, fastmath = .nnan) => constant(1, i1);
rule no_meaning: memref.dim(_, i) => i;
rule only_vectors: arith.addi(x: vector(..), constant(0)) => x;
rule depends_on_width: arith.shli(_: index, constant(40)) => constant(0, index);
option enabled: Bool = false;
rule any_option: arith.ori(x: i1, y) if enabled && x is constant(0) && y is constant(-1) => x;

op my.twice(x: Value) -> Value;
meaning my.twice(signed(n): type) -> type => { undefined if n < 0; 2 * n }
rule own_op: my.twice(x) => arith.addi(x, x, overflowFlags = .nuw);
rule own_op_back: arith.addi(x: i1, x) => my.twice(x) -> i1;
"#;
    // A solver is free to choose among counterexamples, so their values are left out.
    let verdicts = verdicts_on(rules, &Options::default());
    let line = |verdict: &Verdict| match &verdict.outcome {
        Outcome::Refuted { report, .. } => report.lines().next().unwrap().to_owned(),
        _ => verdict.to_string(),
    };
    insta::assert_snapshot!(join(verdicts.iter().map(line), "\n"));
}

#[test]
fn a_counterexample_is_a_case_that_prints_both_results() {
    let rules = [
        "arith.divsi(x, constant(n)) if is_power_of_two(n) => arith.shrsi(x, constant(log2(n), x.type));",
        "arith.cmpi(.sgt, arith.addi(x, constant(1)), x) => constant(1, i1);",
        "arith.select(arith.cmpf(.olt, x: f32, y, fastmath = .nnan), x, y) => arith.minimumf(x, y);",
        "llvm.add(x: i8, y, overflowFlags = .nuw) => llvm.or(x, y);",
    ];
    for rule in rules {
        let text = format!("pass \"wrong\" = walk {{ rule wrong: {rule} }}");
        let Outcome::Refuted { case, .. } = verdicts_on(&text, &Options::default()).remove(0).outcome else {
            panic!("{rule}")
        };
        let program = case.strip_prefix("// run: '--rules=/proofs/under_test.rules' --wrong\n").expect(&case);
        let rules = Interpreted::from_text(Path::new("wrong.rules"), &format!("{HEAD}{text}")).unwrap().rules;
        let after = try_apply(&[rules], "--wrong", program).unwrap();
        let [before, after] = [program, &after].map(|own| execute("-O0", &apply("--lower-to-llvm", own)));
        assert_ne!(before, after, "{case}");
    }
}
