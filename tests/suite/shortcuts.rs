//! What the runtime does to save time, held against the plain way. Rules that verify all that they build take none of
//! those shortcuts.

use std::sync::{Arc, Mutex};

use meliorate::Rules;
use meliorate::melior::ir::Module;
use meliorate::melior::ir::operation::{OperationLike, OperationPrintingFlags};
use meliorate::melior::pass::PassManager;
use meliorate::testing::Case;
use meliorate_cli::Interpreted;
use rand::prelude::*;

use crate::support::*;

meliorate::include_rules!("shortcuts.rules");

/// The diagnostics and the output.
fn run(rules: &Rules, pass: &str, options: &str, program: &str, has_threads: bool) -> String {
    let (context, said) = (meliorate::context(), Arc::new(Mutex::new(String::new())));
    context.enable_multi_threading(has_threads);
    context.set_allow_unregistered_dialects(true);
    let (manager, mut module) = (PassManager::new(&context), Module::parse(&context, program).expect(program));
    let log = said.clone();
    context.attach_diagnostic_handler(move |own| {
        *log.lock().unwrap() += &format!("{}: {own}\n", own.location());
        true
    });
    manager.add_pass(rules.pass(pass, options).unwrap());
    let output = manager.run(&mut module).map_or("It fails.".into(), |()| module.as_operation().to_string());
    format!("{}{output}", said.lock().unwrap())
}

/// It gives the output, which is no failure.
fn assert_plain(all: &[Rules], pass: &str, options: &str, program: &str) -> String {
    let output = plain_outcome(all, pass, options, program);
    assert!(!output.ends_with("It fails."), "{output}");
    output
}

fn plain_outcome(all: &[Rules], pass: &str, options: &str, program: &str) -> String {
    let plain = run(&all[0].verifying(), pass, options, program, false);
    for (rules, has_threads) in all.iter().flat_map(|rules| [(rules, false), (rules, true)]) {
        let own = run(rules, pass, options, program, has_threads);
        let difference = own.lines().zip(plain.lines()).enumerate().find(|(_, (own, plain))| own != plain);
        assert!(own == plain, "{pass} {options}: {difference:?}");
    }
    plain
}

fn lowerings() -> [Rules; 2] {
    both_back_ends(meliorate_patterns::lower_to_llvm::rules(), "../patterns/rules/lower_to_llvm.rules")
}

#[test]
fn replaying_and_fusing_rules_changes_nothing() {
    let all = lowerings();
    for (seed, options) in [(3, ""), (4, "index-bitwidth=32"), (5, "")] {
        assert_plain(&all, "lower-to-llvm", options, &crate::random_programs::modules(seed));
    }
}

/// In the later of three copies, all that can be replayed is.
#[test]
fn the_cases_of_the_library_come_out_the_same() {
    let (context, library, mut count) = (meliorate::context(), meliorate_patterns::all(), 0);
    context.set_allow_unregistered_dialects(true);
    context.attach_diagnostic_handler(|_| true);
    for case in Case::all_in(&path("../patterns/tests")).unwrap() {
        let text = std::fs::read_to_string(&case.path).unwrap();
        let Some(module) = Module::parse(&context, &text) else { continue };
        let once = module.as_operation().to_string_with_flags(OperationPrintingFlags::new().use_local_scope()).unwrap();
        for flags in text.lines().filter_map(|line| line.strip_prefix("// run: --")).filter(|own| !own.contains(" --"))
        {
            let (pass, options) = flags.split_once('=').unwrap_or((flags, ""));
            let rules = library.iter().find(|rules| rules.passes().any(|own| own == pass)).unwrap();
            for program in [once.clone(), once.repeat(3)] {
                plain_outcome(std::slice::from_ref(rules), pass, options.trim_matches('"'), &program);
                count += 1;
            }
        }
    }
    assert!(count > 40, "{count}");
}

#[test]
fn retyping_function_by_function_changes_nothing() {
    let mut random = SmallRng::seed_from_u64(6);
    let case = |n: usize| {
        let (case, layout) = crate::layouts::random_case(&mut random, n);
        // An op that no rule covers blocks the group, in the caller too.
        let obstacle = format!(
            "{{ \"my.use\"(%buffer) : ({}) -> ()\nreturn %buffer",
            case.split(['(', ')']).nth(1).unwrap().trim_start_matches("%buffer: ")
        );
        if n.is_multiple_of(3) { case.replace("{ return %buffer", &obstacle) } else { case }.replace("LAYOUT", &layout)
    };
    let program = join((0..60).map(case), "\n");
    let output = assert_plain(&[meliorate_patterns::normalize_layouts::rules()], "normalize-layouts", "", &program);
    assert!((20..program.matches("affine_map").count() / 2).contains(&output.matches("i32, #map").count()));
}

#[test]
fn a_rule_under_retype_sees_other_functions_as_they_were() {
    let function = |n: usize| format!("func.func @f{n}() -> i8 {{ %one = arith.constant 1 : i8 return %one : i8 }}");
    let (all, program) = (both_back_ends(rules(), "suite/shortcuts.rules"), join((0..40).map(function), "\n"));
    assert_eq!(assert_plain(&all, "peeking", "", &program).matches("arith.constant 8 : i16").count(), 40);
}

/// Ops of few kinds over few values, so that ops of one kind differ in which of their values are the same.
fn nest(rng: &mut SmallRng, values: &mut Vec<String>, count: &mut usize, depth: usize) -> String {
    let mut text = String::new();
    for _ in 0..rng.random_range(0..4) {
        *count += 1;
        let (own, kind) = (format!("%v{count}"), rng.random_range(0..if depth < 3 { 6 } else { 3 }));
        let [a, b, c, d] = [(); 4].map(|()| values[values.len().saturating_sub(4)..].choose(rng).unwrap().clone());
        let mut body = |arguments: &[&str], end: &str| {
            let mut inner = values.clone();
            inner.extend(arguments.iter().map(|suffix| format!("{own}{suffix}")));
            let ops = nest(rng, &mut inner, count, depth + 1);
            format!("{ops}{end} {} : index }}", inner[inner.len().saturating_sub(4)..].choose(rng).unwrap())
        };
        text += &match kind {
            0 => format!("{own} = arith.addi {a}, {b} : index"),
            1 => format!("{own} = memref.load %m[{a}, {b}] : memref<?x?xindex>"),
            2 => format!(
                "{own} = affine.load %m[1, 2] : memref<?x?xindex>\nmemref.store {a}, %m[{b}, {b}] : memref<?x?xindex>"
            ),
            3 => format!("{own} = scf.if %c -> index {{ {} else {{ {}", body(&[], "scf.yield"), body(&[], "scf.yield")),
            4 => format!(
                "{own} = scf.for {own}i = {a} to {b} step {c} iter_args({own}t = {d}) -> index {{ {}",
                body(&["i", "t"], "scf.yield")
            ),
            _ => format!(
                "{own} = scf.while ({own}t = {a}) : (index) -> index {{ {} do {{ ^body({own}u: index): {}",
                body(&["t"], "scf.condition(%c)"),
                body(&["u"], "scf.yield")
            ),
        };
        text += "\n";
        values.push(own);
    }
    text
}

#[test]
fn a_rule_with_regions_is_replayed_only_for_ops_whose_values_coincide_alike() {
    let mut rng = SmallRng::seed_from_u64(1);
    let function = |n: usize| {
        let mut values = vec!["%x".to_owned(), "%y".to_owned()];
        let ops = nest(&mut rng, &mut values, &mut 0, 0);
        let result = values.last().unwrap();
        format!(
            "func.func @f{n}(%x: index, %y: index, %c: i1, %m: memref<?x?xindex>) -> index {{\n{ops}return {result} : index }}"
        )
    };
    let program = join((0..150).map(function), "\n");
    assert!(program.matches("scf.").count() > 1000);
    assert!(!assert_plain(&lowerings(), "lower-to-llvm", "", &program).contains("scf."));
    assert!(!assert_plain(&[meliorate_patterns::scf_to_cf::rules()], "scf-to-cf", "", &program).contains("scf."));
    assert!(!assert_plain(&both_back_ends(rules(), "suite/shortcuts.rules"), "flatten", "", &program).contains("scf."));
}

/// Functions of random arithmetic, some of it within an `scf.if`.
fn arithmetic(seed: u64, ops: &[&str]) -> String {
    let mut rng = SmallRng::seed_from_u64(seed);
    let function = |n: usize| {
        let mut text = "%v0 = arith.constant 0 : i8\n%v1 = arith.constant -1 : i8\n".to_owned();
        for own in 2..40 {
            let [a, b] = [(); 2].map(|()| match rng.random_range(0..6) {
                0 => "%x".to_owned(),
                _ => format!("%v{}", rng.random_range(own.max(5) - 5..own)),
            });
            let op = format!("arith.{} {a}, {b} : i8", ops.choose(&mut rng).unwrap());
            text += &match rng.random_range(0..12) {
                0 => format!("%v{own} = arith.constant {} : i8\n", rng.random_range(0..3)),
                1 => format!(
                    "%v{own} = scf.if %c -> i8 {{ %r = {op} scf.yield %r : i8 }} else {{ scf.yield {a} : i8 }}\n"
                ),
                _ => format!("%v{own} = {op}\n"),
            };
        }
        format!("func.func @f{n}(%x: i8, %c: i1) -> (i8, i8) {{\n{text}return %v39, %v20 : i8, i8 }}")
    };
    join((0..300).map(function), "\n")
}

#[test]
fn a_fixpoint_stops_after_one_sweep_only_where_another_would_change_nothing() {
    let program = arithmetic(2, &["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "shli"]);
    let output = assert_plain(&[meliorate_patterns::simplify_arith::rules()], "simplify-arith", "", &program);
    assert!(output.matches("arith.").count() < program.matches("arith.").count() / 2);
    let all = both_back_ends(rules(), "suite/shortcuts.rules");
    assert!(assert_plain(&all, "looking-ahead", "", &arithmetic(3, &["addi", "muli"])).contains("subi"));
}

#[test]
fn a_function_is_replayed_only_where_it_would_build_the_same() {
    let (all, mut count) = (both_back_ends(rules(), "suite/shortcuts.rules"), 0);
    let marked = arithmetic(5, &["addi", "muli", "subi", "shli"]).split(" : i8\n").fold(String::new(), |text, line| {
        count += 1;
        let is_binary = line.rsplit('\n').next().unwrap().contains(", %") && !line.ends_with('}');
        text + line + &if is_binary { format!(" {{n = {count}}} : i8\n") } else { " : i8\n".into() }
    });
    let program = format!("func.func private @noise(i8) -> i8\n{}", marked.strip_suffix(" : i8\n").unwrap());
    assert!(assert_plain(&all, "helpers", "", &program).matches("call @noise").count() > 2000);
}

#[test]
fn a_recipe_cuts_no_block_that_must_stay_one() {
    let choice = "scf.if %c { memref.store %c, %m[] : memref<i1> }\n";
    let body = format!("{}affine.for %i = 0 to 4 {{ {choice} }}", choice.repeat(5));
    let program = format!("func.func @f(%c: i1, %m: memref<i1>) {{ {body} return }}");
    let outcome = plain_outcome(&[meliorate_patterns::scf_to_cf::rules()], "scf-to-cf", "", &program);
    assert!(outcome.contains("it adds a block to 'affine.for', whose regions have only one"), "{outcome}");
}

#[test]
fn a_verifier_says_the_same_on_any_number_of_threads() {
    let caller = "\nfunc.func @g(%x: i8, %c: i1) { %r:2 = call @f7(%x, %c) : (i8, i1) -> (i8, i8) return }";
    let (all, program) = (both_back_ends(rules(), "suite/shortcuts.rules"), arithmetic(4, &["addi"]) + caller);
    assert!(assert_plain(&all, "within", "", &program).matches("it doubles").count() > 1000);
    assert!(assert_plain(&all, "across", "", &program).contains("it calls 41 ops"));
}

#[test]
fn the_first_of_very_many_rules_for_one_op_is_taken() {
    let rule = |n: usize| {
        let pattern = if n == 150 { "_".into() } else { format!("constant({n})") };
        format!("rule r{n} benefit {}: arith.addi(_, {pattern}) => constant({}, i32);", 200 - n, 1000 + n)
    };
    let text = format!("use dialect arith;\npass \"many\" = walk {{\n{}\n}}", join((0..=150).map(rule), "\n"));
    let rules = Interpreted::from_text("many.rules".as_ref(), &text).unwrap_or_else(|error| panic!("{error}")).rules;
    for n in [0, 63, 64, 65, 127, 128, 149, 777] {
        let body = format!("%c = arith.constant {n} : i32 %r = arith.addi %x, %c : i32 return %r : i32");
        let output = run(&rules, "many", "", &format!("func.func @f(%x: i32) -> i32 {{ {body} }}"), false);
        assert!(output.contains(&format!("return %c{}_i32", 1000 + n.min(150))), "{output}");
    }
}
