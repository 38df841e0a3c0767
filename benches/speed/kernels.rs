//! The run time of code from `--lower-to-llvm`, beside that of code from MLIR's passes.

use meliorate::melior::ir::Module;
use meliorate_patterns::{lower_to_llvm, split_transfers};

use crate::inputs::SPLIT_SCRIPT;
use crate::running::printed;
use crate::timing::{Rewrite, context, mlirs, ours};

const MLIRS_CHAIN: &str = "convert-linalg-to-loops, convert-vector-to-scf{full-unroll}, expand-strided-metadata, \
    lower-affine, convert-scf-to-cf, convert-vector-to-llvm{vector-contract-lowering=outerproduct}, convert-to-llvm, \
    reconcile-unrealized-casts";

/// Bodies that read `%a` and write `%b`.
const LOOPS: [(&str, &str); 3] = [
    ("matrix product", "linalg.matmul ins(%a, %a : !grid, !grid) outs(%b : !grid)"),
    (
        "stencil",
        "affine.for %round = 0 to 300 { affine.for %i = 1 to 399 { affine.for %j = 1 to 399 {
            %up = affine.load %a[%i - 1, %j] : !grid
            %left = affine.load %b[%i, %j - 1] : !grid
            %sum = arith.addf %up, %left : f32
            affine.store %sum, %b[%i, %j] : !grid
        } } }",
    ),
    (
        "tiled gather",
        "affine.for %round = 0 to 300 { affine.for %n = 0 to 160000 {
            %x = affine.load %a[%n mod 400, %n floordiv 400] : !grid
            %y = affine.load %b[%n floordiv 512, %n mod 16] : !grid
            %root = math.sqrt %x : f32
            %sum = arith.addf %root, %y : f32
            affine.store %sum, %b[%n floordiv 512, %n mod 16] : !grid
        } }",
    ),
];

/// It prints an element, and the seconds that the body took.
fn program(body: &str) -> String {
    format!(
        "!grid = memref<400x400xf32>
        func.func private @rtclock() -> f64
        func.func @kernel(%a: !grid, %b: !grid) attributes {{no_inline}} {{ {body} return }}
        func.func @main() {{
            %one = arith.constant 1.0 : f32
            %a = memref.alloc() : !grid
            %b = memref.alloc() : !grid
            linalg.fill ins(%one : f32) outs(%a : !grid)
            linalg.fill ins(%one : f32) outs(%b : !grid)
            %start = func.call @rtclock() : () -> f64
            func.call @kernel(%a, %b) : (!grid, !grid) -> ()
            %end = func.call @rtclock() : () -> f64
            %element = affine.load %b[7, 7] : !grid
            %seconds = arith.subf %end, %start : f64
            vector.print %element : f32
            vector.print %seconds : f64
            return
        }}"
    )
}

fn pairs(sides: [(String, Vec<Rewrite>); 2]) -> Vec<[f64; 2]> {
    let context = context(false);
    let modules = sides.map(|(program, rewrites)| {
        let mut module = Module::parse(&context, &program).expect("the program parses");
        for rewrite in rewrites {
            rewrite(&context, &mut module);
        }
        module
    });
    let pair = |_| {
        let [own, theirs] = modules.each_ref().map(printed);
        assert_eq!(own[0], theirs[0], "both give one result");
        [own[1], theirs[1]]
    };
    (0..9).map(pair).collect()
}

/// For each kernel and each round, the seconds that it takes: ours, and MLIR's.
pub fn times() -> Vec<(&'static str, Vec<[f64; 2]>)> {
    let loops = LOOPS.map(|(name, body)| {
        (name, pairs([ours(lower_to_llvm), mlirs(MLIRS_CHAIN)].map(|rewrite| (program(body), vec![rewrite]))))
    });
    let tiled = include_str!("../../examples/tiled_matmul.mlir");
    // As a private symbol, the script goes when it has run.
    let script = SPLIT_SCRIPT.replacen("attributes {", r#"@script attributes {sym_visibility = "private", "#, 1);
    let split = mlirs("transform-interpreter, symbol-dce");
    let tiled = pairs([
        (tiled.into(), vec![ours(split_transfers), ours(lower_to_llvm)]),
        (tiled.to_owned() + &script, vec![split, mlirs(MLIRS_CHAIN)]),
    ]);
    loops.into_iter().chain([("ragged tiles", tiled)]).collect()
}
