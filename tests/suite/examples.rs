//! The example lowerings, on both back ends, each beside MLIR's own pass.

use crate::support::*;

mod hoist {
    meliorate::include_rules!("../../examples/lowerings/hoist.rules");
}
mod inliner {
    meliorate::include_rules!("../../examples/lowerings/inliner.rules");
}
mod scalars {
    meliorate::include_rules!("../../examples/lowerings/scalars.rules");
}

/// The output, on which both back ends agree, and which prints what the program did.
fn rewritten(compiled: meliorate::Rules, name: &str, flags: &str, program: &str) -> String {
    let file = format!("../examples/lowerings/{name}.rules");
    assert!(std::fs::read_to_string(path(&file)).unwrap().lines().count() < 30);
    let [first, second] = both_back_ends(compiled, &file).map(|rules| try_apply(&[rules], flags, program).unwrap());
    assert_eq!(first, second);
    assert_eq!(printed_by_mlir(&first), printed_by_mlir(program));
    first
}

#[test]
fn hoisting_gives_what_mlir_does() {
    let program = format!(
        "func.func @main() {{ {}
        %m = memref.alloca() : memref<index>
        memref.store %c3, %m[] : memref<index>
        scf.for %i = %c0 to %c3 step %c1 {{ affine.for %j = 0 to 2 {{
            %both = arith.muli %c2, %c3 : index
            %next = arith.addi %both, %c1 : index
            %outer = arith.addi %next, %i : index
            %read = memref.load %m[] : memref<index>
            %divisor = arith.addi %i, %c1 : index
            %risky = arith.divui %outer, %divisor : index
            %sum = arith.addi %risky, %read : index
            memref.store %sum, %m[] : memref<index>
            vector.print %sum : index
        }} }}
        return }}",
        constants(4)
    );
    let ours = rewritten(hoist::rules(), "hoist", "--hoist", &program);
    assert_eq!(ours, apply("--loop-invariant-code-motion", &program));
    assert!(ours.find("arith.muli") < ours.find("scf.for") && ours.find("arith.divui") > ours.find("affine.for"));
}

#[test]
fn functions_of_many_blocks_are_inlined() {
    let program = format!(
        "func.func private @gcd(%a: index, %b: index) -> (index, index) {{ {0}
            %is_zero = arith.cmpi eq, %a, %c0 : index
            cf.cond_br %is_zero, ^early, ^loop(%a, %b, %c0 : index, index, index)
        ^early: return %b, %c0 : index, index
        ^loop(%x: index, %y: index, %n: index):
            %rest = arith.remui %y, %x : index
            %m = arith.addi %n, %c1 : index
            %ends = arith.cmpi eq, %rest, %c0 : index
            cf.cond_br %ends, ^done, ^loop(%rest, %x, %m : index, index, index)
        ^done: return %x, %m : index, index
        }}
        func.func @main() {{ {0}
            %p:2 = call @gcd(%c6, %c9) : (index, index) -> (index, index)
            %q:2 = call @gcd(%c0, %p#0) : (index, index) -> (index, index)
            %r:2 = call @gcd(%c8, %q#0) : (index, index) -> (index, index)
            vector.print %p#1 : index
            vector.print %q#0 : index
            vector.print %r#1 : index
            return
        }}",
        constants(10)
    );
    let ours = rewritten(inliner::rules(), "inliner", "--inline-leaves", &program);
    assert!(!ours.contains("call @"), "{ours}");
    assert_eq!(printed_by_mlir(&ours), printed_by_mlir(&apply("--inline", &program)));
}

#[test]
fn complex_numbers_become_two_floats_everywhere() {
    let program = "!z = complex<f32>
    func.func @power(%z: !z {my.tag}, %n: index) -> (!z {my.tag}) attributes {my.note} {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %one = complex.constant [1.0 : f32, 0.0 : f32] : !z
        %p = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %one) -> !z {
            %is_first = arith.cmpi eq, %i, %c0 : index
            %next = scf.if %is_first -> !z { scf.yield %z : !z } else {
                %product = complex.mul %so_far, %z : !z
                scf.yield %product : !z
            }
            scf.yield %next : !z
        }
        %w:2 = scf.while (%a = %p, %k = %c0) : (!z, index) -> (!z, index) {
            %more = arith.cmpi ult, %k, %n : index
            scf.condition(%more) %a, %k : !z, index
        } do { ^bb0(%b: !z, %l: index):
            %sum = complex.add %b, %one : !z
            %m = arith.addi %l, %c1 : index
            scf.yield %sum, %m : !z, index
        }
        %flag = arith.index_cast %n : index to i32
        %is_one = arith.cmpi eq, %n, %c1 : index
        %chosen = arith.select %is_one, %one, %w#0 : !z
        cf.switch %flag : i32, [default: ^out(%chosen : !z), 0: ^out(%z : !z), 7: ^both(%z, %p : !z, !z)]
    ^both(%u: !z, %v: !z):
        cf.cond_br %is_one, ^out(%u : !z), ^out(%v : !z)
    ^out(%result: !z):
        return %result : !z
    }
    func.func @main() {
        %re = arith.constant 1.0 : f32
        %im = arith.constant 2.0 : f32
        %z = complex.create %re, %im : !z
        affine.for %n = 0 to 8 {
            %p = func.call @power(%z, %n) : (!z, index) -> !z
            %x = complex.re %p : !z
            %y = complex.im %p : !z
            vector.print %x : f32
            vector.print %y : f32
        }
        return
    }";
    let ours = rewritten(scalars::rules(), "scalars", "--complex-to-scalars", program);
    assert!(!ours.contains("complex") && !ours.contains("unrealized"), "{ours}");
    assert!(ours.contains(
        "(%arg0: f32 {my.tag}, %arg1: f32 {my.tag}, %arg2: index) -> (f32 {my.tag}, f32 {my.tag}) attributes {my.note}"
    ));

    let greedy = crate::melior_drivers::greedily(&scalars::rules(), "complex-to-scalars", "", program).unwrap();
    assert!(!greedy.contains("complex"), "{greedy}");
    assert_eq!(printed_by_mlir(&greedy), printed_by_mlir(program));
}

#[test]
fn a_crate_lowers_its_own_op_with_the_librarys_descriptors() {
    let program = r#"func.func @main() {
        %n = arith.constant 5 : index
        %buffer = memref.alloca(%n) : memref<?x3xf64>
        %bytes = "my.byte_count"(%buffer) : (memref<?x3xf64>) -> index
        vector.print %bytes : index
        return
    }"#;
    for rules in both_back_ends(byte_count::rules(), "../examples/byte-count/src/byte_count.rules") {
        assert_eq!(Vec::from_iter(rules.passes()), ["lower-byte-count", "lower-all"]);
        assert_eq!(execute("-O0", &apply(MLIR_REST, &try_apply(&[rules], "--lower-all", program).unwrap())), "120");
    }
}

#[test]
fn the_tiled_product_covers_its_ragged_edges() {
    let lowered = apply("--split-transfers --lower-to-llvm", include_str!("../../examples/tiled_matmul.mlir"));
    assert!(execute("-O1", &lowered).starts_with(&format!("{} ", 509 * 509 * 509)));
}
