//! The library's passes as melior patterns, under MLIR's greedy driver.

use std::collections::BTreeSet;

use meliorate::Rules;
use meliorate::melior::ir::Module;
use meliorate::melior::ir::operation::OperationLike;
use meliorate::melior::{GreedyRewriteDriverConfig, RewritePatternSet, apply_patterns_and_fold_greedily};

use crate::support::*;

/// The output, or why the pass cannot be patterns.
pub fn greedily(rules: &Rules, pass: &str, options: &str, program: &str) -> Result<String, String> {
    let context = meliorate::context();
    context.set_allow_unregistered_dialects(true);
    let (patterns, config) = (RewritePatternSet::new(&context), GreedyRewriteDriverConfig::new());
    rules.verifying().add_pass_patterns(pass, options, &context, &patterns).map_err(|error| error.to_string())?;
    let module = Module::parse(&context, program).unwrap();
    config.set_use_top_down_traversal(true);
    config.set_max_num_rewrites(5000);
    assert!(
        apply_patterns_and_fold_greedily(&module, patterns.freeze(), &config).is_ok(),
        "{pass} does not settle\n{program}"
    );
    assert!(module.as_operation().verify(), "{pass}\n{program}");
    Ok(module.as_operation().to_string())
}

/// As `apply`, with each pass of the library that can be as patterns. It also gives how many were.
fn apply_as_patterns(flags: &str, program: &str) -> (String, usize) {
    let library = meliorate_patterns::all();
    shlex::split(flags).unwrap().iter().fold((program.to_owned(), 0), |(program, count), flag| {
        let (pass, options) = flag[2..].split_once('=').unwrap_or((&flag[2..], ""));
        match library
            .iter()
            .find(|rules| rules.passes().any(|own| own == pass))
            .map(|rules| greedily(rules, pass, options, &program))
        {
            Some(Ok(output)) => (output, count + 1),
            _ => (apply(&shlex::try_quote(flag).unwrap(), &program), count),
        }
    })
}

#[test]
fn the_programs_print_the_same() {
    for crate::programs::Program { file, text, expected, runs, rest } in crate::programs::all() {
        for passes in runs {
            let (lowered, _) = apply_as_patterns(&passes, &text);
            assert!(!lowered.contains("memref.") && !lowered.contains("linalg."), "{file:?}\n{lowered}");
            assert_eq!(execute("-O0", &apply(&rest, &lowered)), expected, "{file:?} {passes}");
        }
    }
}

/// The driver also folds and erases, so it may leave fewer kinds of ops than the pass does.
#[test]
fn the_cases_keep_no_op_that_their_pass_lowers() {
    let lowered_ops = |text: &str| -> BTreeSet<String> {
        let words = text.lines().filter(|line| !line.starts_with("//")).flat_map(|line| line.split([' ', '(', '"']));
        words
            .filter(|word| ["memref.", "linalg.", "sparse_tensor."].iter().any(|dialect| word.starts_with(dialect)))
            .map(String::from)
            .collect()
    };
    let mut runs = 0;
    for case in meliorate::testing::Case::all_in(&path("../patterns/tests")).unwrap() {
        let text = std::fs::read_to_string(&case.path).unwrap();
        let program = text.replace("// run:", "//");
        for flags in
            text.lines().filter_map(|line| line.strip_prefix("// run:")).filter(|flags| !flags.contains("verif"))
        {
            let Ok(by_pass) = try_apply(&meliorate_patterns::all(), flags, &program) else { continue };
            let (by_patterns, count) = apply_as_patterns(flags, &program);
            let extra = Vec::from_iter(lowered_ops(&by_patterns).difference(&lowered_ops(&by_pass)).cloned());
            assert!(count == 0 || extra.is_empty(), "{:?}{flags}: {extra:?}", case.path);
            runs += count;
        }
    }
    assert!(runs > 20, "{runs}");
}

#[test]
fn what_cannot_be_patterns_says_why() {
    let refusal = |rules: Rules, pass: &str, options: &str| greedily(&rules, pass, options, "").unwrap_err();
    assert!(refusal(meliorate_patterns::normalize_layouts::rules(), "normalize-layouts", "").contains("whole groups"));
    assert!(refusal(meliorate_patterns::verify_linalg::rules(), "verify-linalg", "").contains("rewrites nothing"));
    assert!(refusal(byte_count::rules(), "lower-all", "").contains("it is a sequence"));
    assert!(
        refusal(byte_count::rules(), "lower-byte-count", "index-bitwidth=wide").contains("is an integer, not `wide`")
    );
}
