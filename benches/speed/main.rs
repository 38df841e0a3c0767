//! Meliorate's speed beside MLIR's, in one process. `docs/performance.md` has the figures.

mod apart;
mod inputs;
mod kernels;
mod matvec;
mod pdll;
#[path = "../peepholes.rs"]
mod peepholes;
mod running;
mod timing;

use std::path::Path;
use std::time::Duration;

use criterion::Criterion;
use meliorate::melior::pass::Pass;
use meliorate_cli::Interpreted;
use meliorate_patterns::{
    lower_to_llvm, memref_to_llvm, normalize_layouts, simplify_arith, split_transfers, verify_linalg,
};

use crate::inputs::{
    SPLIT_SCRIPT, arithmetic, foldable, front_end, nested_loops, stencils, structured, symbols, tiled, transfers,
};
use crate::timing::{Bench, Rewrite, Work, is_wanted, mlirs, ours};

mod identities {
    include!(concat!(env!("OUT_DIR"), "/identities.rs"));
}
mod loops {
    meliorate::include_rules!("loops.rules");
}
mod few {
    include!(concat!(env!("OUT_DIR"), "/few.rs"));
}
mod many {
    include!(concat!(env!("OUT_DIR"), "/many.rs"));
}

const PASSES: [&str; 5] = ["lower-to-llvm", "memref-to-llvm", "normalize-layouts", "split-transfers", "simplify-arith"];

/// MLIR's fastest ways. They use its driver without rollback.
const MLIRS_SCALARS: &str = "convert-scf-to-cf{allow-pattern-rollback=0}, convert-to-llvm{allow-pattern-rollback=0}";
const MLIRS_AFFINE: &str =
    "lower-affine, convert-scf-to-cf{allow-pattern-rollback=0}, convert-to-llvm{allow-pattern-rollback=0}";
const MLIRS_MEMREFS: &str = "convert-to-llvm{allow-pattern-rollback=0 filter-dialects=memref}";
const MLIRS_VECTORS: &str = "convert-vector-to-scf{full-unroll}, lower-affine, convert-vector-to-llvm, \
    convert-scf-to-cf{allow-pattern-rollback=0}, convert-to-llvm{allow-pattern-rollback=0}";

/// A pass of the library and MLIR's counterpart, on the usual input cut to a fraction.
fn beside_mlir(pass: &str, divisor: usize) -> [Work; 2] {
    let (own, counterpart, program, script) = match pass {
        "lower-to-llvm" => (ours(lower_to_llvm), MLIRS_SCALARS, stencils(1000 / divisor, 8, true), ""),
        "memref-to-llvm" => (ours(memref_to_llvm), MLIRS_MEMREFS, stencils(1000 / divisor, 8, true), ""),
        "normalize-layouts" => (ours(normalize_layouts), "normalize-memrefs", tiled(300 / divisor, 10), ""),
        "simplify-arith" => (ours(simplify_arith), "canonicalize", foldable(1000 / divisor, 20), ""),
        _ => (ours(split_transfers), "transform-interpreter", transfers(1000 / divisor, 4), SPLIT_SCRIPT),
    };
    [Work::new(own, program.clone()), Work::new(mlirs(counterpart), program + script)]
}

/// A name, our pass, MLIR's, and an input.
type Rival = (&'static str, fn() -> Pass, &'static str, fn() -> String);

fn ratios(bench: &mut Bench) {
    for pass in PASSES {
        bench.compare(&format!("{pass}: ours, MLIR's"), || beside_mlir(pass, 1));
    }
    let others: [Rival; 6] = [
        ("lower-to-llvm, new shapes", lower_to_llvm, MLIRS_AFFINE, || front_end(1000)),
        ("lower-to-llvm, nests", lower_to_llvm, MLIRS_SCALARS, || nested_loops(300, 30)),
        ("lower-to-llvm, transfers", lower_to_llvm, MLIRS_VECTORS, || transfers(30, 4)),
        ("lower-to-llvm, ten ops", lower_to_llvm, MLIRS_SCALARS, || nested_loops(1, 3)),
        ("memref-to-llvm, shared indices", memref_to_llvm, MLIRS_MEMREFS, || stencils(1000, 8, false)),
        ("simplify-arith, identities", simplify_arith, "canonicalize", || {
            arithmetic(&peepholes::identities(), 200, 1000)
        }),
    ];
    for (name, own, counterpart, input) in others {
        bench.compare_briefly(&format!("{name}: ours, MLIR's"), || {
            [ours(own), mlirs(counterpart)].map(|own| Work::new(own, input()))
        });
    }
    bench.compare_briefly("lower-to-llvm: interpreted, MLIR's", || {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../patterns/rules/lower_to_llvm.rules");
        let rules = Interpreted::from_file(&file).expect("the rules compile").rules;
        let [own, counterpart] = beside_mlir("lower-to-llvm", 1);
        [Work::new(ours(move || rules.pass("lower-to-llvm", "").expect("the file has it")), own.program), counterpart]
    });
    bench.compare("24 peepholes, 200,000 ops: ours, PDLL", || {
        let program = arithmetic(&peepholes::identities(), 200, 1000);
        let works = [ours(identities::identities), pdll::greedy()].map(|rewrite| Work::new(rewrite, program.clone()));
        let [own, counterpart] = works.each_ref().map(|work| work.run(|module| module.as_operation().to_string()).1);
        assert!(own == counterpart && own.lines().count() < 120_000, "both simplify, to the same IR");
        works
    });
    bench.compare("200,000 ops: 20 rules, 500 rules", || {
        [(ours(few::few), 20), (ours(many::many), 500)]
            .map(|(rewrite, count)| Work::new(rewrite, arithmetic(&peepholes::generated(count), 200, 1000)))
    });
}

/// A name, a pass, and an input.
type Load = (&'static str, fn() -> Pass, fn() -> String);

fn threads(bench: &mut Bench) {
    let loads: [Load; 6] = [
        ("lower-to-llvm", lower_to_llvm, || stencils(2000, 8, true)),
        ("memref-to-llvm", memref_to_llvm, || stencils(2000, 8, true)),
        ("normalize-layouts", normalize_layouts, || tiled(4000, 10)),
        ("split-transfers", split_transfers, || transfers(4000, 4)),
        ("simplify-arith", simplify_arith, || foldable(1000, 20)),
        ("verify-linalg", verify_linalg, || structured(5000)),
    ];
    for (name, pass, input) in loads {
        bench.compare_apart(&format!("threads for {name}: all, one"), |side| Work {
            has_threads: side == 0,
            ..Work::new(ours(pass), input())
        });
    }
}

/// A pass, and its input for a number of functions of some hundreds of ops each.
type Scalable = (&'static str, fn() -> Rewrite, fn(usize, usize) -> String);

fn growth(bench: &mut Bench) {
    let passes: [Scalable; 4] = [
        ("lower-to-llvm", || ours(lower_to_llvm), |functions, size| stencils(functions, size * 10, true)),
        ("normalize-layouts", || ours(normalize_layouts), |functions, size| tiled(functions, size * 50)),
        ("split-transfers", || ours(split_transfers), |functions, size| transfers(functions, size * 33)),
        (
            "peepholes",
            || ours(identities::identities),
            |functions, size| arithmetic(&peepholes::identities(), functions, size * 100),
        ),
    ];
    for (name, rewrite, input) in passes {
        bench.compare_apart(&format!("growth of {name}, functions: 1e5, 1e6 ops"), |side| {
            Work::new(rewrite(), input([1000, 10_000][side], 1))
        });
        bench.compare_apart(&format!("growth of {name}, one function: 1e5, 1e6 ops"), |side| {
            Work::new(rewrite(), input(1, [1000, 10_000][side]))
        });
    }
    for (name, pass) in [("lower-to-llvm", lower_to_llvm as fn() -> Pass), ("normalize-layouts", normalize_layouts)] {
        bench.compare_apart(&format!("growth of {name}, symbols: 1e4, 1e5"), |side| {
            Work::new(ours(pass), symbols([5000, 50_000][side]))
        });
    }
    let nests = |nests: usize, depth: usize| Work::new(ours(loops::loops_to_branches), nested_loops(nests, depth));
    bench.compare_apart("growth of loops to branches, depth: 100, 1,000", |side| nests(100, [100, 1000][side]));
    bench.compare_apart("growth of loops to branches, width: 1e5, 1e6 ops", |side| nests([33_333, 333_333][side], 1));
}

fn memory(bench: &mut Bench) {
    for pass in PASSES {
        let side =
            |side: usize, divisor: usize| beside_mlir(pass, divisor).into_iter().nth(side).expect("there are two");
        bench.compare_apart(&format!("first run of {pass}: ours, MLIR's"), |own| side(own, 1));
        bench.look_for_leaks(&format!("memory after {pass}: 50 runs, 500 runs"), || side(0, 100));
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(1));
    let mut bench =
        Bench { criterion: criterion.measurement_time(Duration::from_secs(1)).configure_from_args(), rows: Vec::new() };
    if !apart::is_child() {
        ratios(&mut bench);
    }
    threads(&mut bench);
    growth(&mut bench);
    memory(&mut bench);
    if is_wanted("matvec") {
        bench.add_row("100 CSR matvecs: ours, the sparsifier's", &matvec::times());
    }
    if is_wanted("kernels") {
        for (name, pairs) in kernels::times() {
            bench.add_row(&format!("kernels, {name}: ours, MLIR's"), &pairs);
        }
    }
    println!(
        "\n{:<58} {:>12} {:>12} {:>8}\n{}",
        "work: first, second",
        "first",
        "second",
        "2nd/1st",
        bench.rows.join("\n")
    );
}
