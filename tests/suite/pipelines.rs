//! The passes in a row, and on several threads.

use meliorate::melior::ir::Module;
use meliorate::melior::pass::PassManager;
use rand::prelude::*;

use crate::support::*;
use crate::{layouts, transfers};

/// A program with layouts and transfers, and the same without the layouts.
fn random_programs(seed: u64) -> [String; 2] {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut case = |n: usize| {
        if n.is_multiple_of(2) {
            layouts::random_case(&mut random, n)
        } else {
            (transfers::random_case(&mut random, n), String::new())
        }
    };
    let cases: Vec<(String, String)> = (0..40).map(&mut case).collect();
    [true, false].map(|keeps| {
        program_of(&Vec::from_iter(
            cases.iter().map(|(case, layout)| case.replace("LAYOUT", if keeps { layout } else { "" })),
        ))
    })
}

#[test]
fn random_programs_print_the_same_after_all_passes() {
    let [program, plain] = random_programs(10);
    let ours = "--verify-linalg --sparsify --sparse-to-runtime --normalize-layouts --split-transfers=strategy=linalg-copy \
                --verify-linalg --linalg-to-loops --lower-affine --simplify-arith";
    let lowered = apply(
        &format!("{ours} --convert-vector-to-scf=full-unroll --lower-affine --convert-vector-to-llvm --memref-to-llvm"),
        &program,
    );
    assert!(execute("-O1", &apply(MLIR_REST, &lowered)) == printed_by_mlir(&plain));
}

#[test]
fn threads_do_not_change_the_output() {
    let [_, program] = random_programs(11);
    let outputs = [false, true, true].map(|has_threads| {
        let context = meliorate::context();
        context.enable_multi_threading(has_threads);
        let (mut module, manager) = (Module::parse(&context, &program).unwrap(), PassManager::new(&context));
        manager.add_pass(
            meliorate_patterns::split_transfers::rules().pass("split-transfers", "strategy=linalg-copy").unwrap(),
        );
        manager.add_pass(meliorate_patterns::linalg_to_loops());
        manager.add_pass(meliorate_patterns::simplify_arith());
        manager.add_pass(meliorate_patterns::memref_to_llvm());
        manager.run(&mut module).unwrap();
        module.as_operation().to_string()
    });
    assert!(outputs[0].contains("llvm.func @malloc") && outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}
