//! Valid but unusual IR goes through every pass. The pass manager verifies what comes out.

use crate::support::{apply, printed_by_mlir, try_apply};

const WORK: &str = "
    %tiled = memref.alloca() : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
    %plain = memref.alloc(%n) : memref<?xi32>
    %x = memref.load %tiled[%n] : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
    %zero = arith.subi %x, %x : i32
    %v = vector.transfer_read %plain[%n], %zero : memref<?xi32>, vector<4xi32>
    linalg.fill ins(%zero : i32) outs(%plain : memref<?xi32>)
    %old = memref.atomic_rmw muli %x, %plain[%n] : (i32, memref<?xi32>) -> i32
    %unranked = memref.cast %plain : memref<?xi32> to memref<*xi32>
    \"my.use\"(%v, %old, %unranked) : (vector<4xi32>, i32, memref<*xi32>) -> ()
";

/// Each pass, and the text that tells that it has done its work. The others have nothing to do here.
const PASSES: [(&str, &str); 9] = [
    ("--verify-linalg", ""),
    ("--sparsify", ""),
    ("--sparse-to-runtime", ""),
    ("--split-transfers", "in_bounds = [true]"),
    ("--split-transfers=strategy=linalg-copy", "in_bounds = [true]"),
    ("--linalg-to-loops", "scf.for"),
    ("--simplify-arith", "arith.constant 0 : i32"),
    ("--normalize-layouts", "memref<2x4xi32>"),
    ("--normalize-layouts --memref-to-llvm", "llvm.cmpxchg"),
];

fn survives(program: &str) {
    stacker::grow(256 << 20, || {
        for (pass, sign) in PASSES {
            let output = try_apply(&meliorate_patterns::all(), pass, program)
                .unwrap_or_else(|errors| panic!("{pass}: {errors}"));
            if sign.is_empty() || program.is_empty() {
                assert_eq!(output, apply("", program), "{pass}");
            } else {
                assert!(output.contains(sign) && !program.contains(sign), "{pass}: {output}");
            }
        }
    });
}

fn function(body: &str) -> String {
    format!("func.func @f(%n: index, %c: i1) {{\n{body}\nreturn\n}}")
}

#[test]
fn an_empty_file() {
    survives("");
}

#[test]
fn regions_nested_a_thousand_deep() {
    survives(&function(&format!("{}{WORK}{}", "scf.if %c {\n".repeat(1000), "}\n".repeat(1000))));
}

#[test]
fn unreachable_blocks_with_a_cycle_of_values() {
    let cycle = "%a = arith.addi %b, %nil : index
        %b = arith.addi %a, %nil : index
        %nil = arith.constant 0 : index
        %self = arith.andi %self, %self : index
        %u = memref.cast %r : memref<?xi32> to memref<*xi32>
        %r = memref.cast %u : memref<*xi32> to memref<?xi32>
        %loop = arith.select %c, %loop, %u : memref<*xi32>
        \"my.use\"(%a, %self, %loop) : (index, index, memref<*xi32>) -> ()";
    survives(&function(&format!("return\n^dead:\n{WORK}\ncf.br ^cycle\n^cycle:\n{cycle}")));
}

#[test]
fn a_graph_region() {
    let graph = format!("builtin.module {{\n{WORK}\n%n = arith.constant 8 : index\n}}");
    survives(&format!("func.func @f() {{\n{graph}\nreturn\n}}"));
}

#[test]
fn nested_modules() {
    survives(&format!("module @a {{ module @b {{ {0} }} {0} }} {0}", function(WORK)));
}

#[test]
fn unregistered_ops_with_regions() {
    survives(&function(&format!("\"my.region\"() ({{ {WORK} \"my.end\"() : () -> () }}, {{}}) : () -> ()")));
}

/// MLIR takes an unregistered op with one region for a symbol table that it cannot look into.
#[test]
fn a_call_that_cannot_see_its_declaration_is_a_located_error() {
    let program = function("\"my.region\"() ({\n%m = memref.alloc() : memref<i8>\n}) : () -> ()");
    let errors = try_apply(&meliorate_patterns::all(), "--memref-to-llvm", &program).unwrap_err();
    assert!(errors.starts_with("// input.mlir:3:6: error: "), "{errors}");
}

/// Every built-in that a verifier can reach must take an op that lacks all its parts.
#[test]
fn a_verifier_can_ask_anything_of_a_malformed_op() {
    let text = r#"use dialect arith, linalg, memref;
        pass "ask" = verify {
            verify effects: op => note(op, "{has_trait(op, .no_memory_effect)} {indexing_maps(op)} {malformed(op)}");
            verify constants: op => for constant(n) in op.results { note(op, "{n}"); }
            verify fields: op @ memref.load(_, [_]) | op @ linalg.fill([_], _) => error(op, "it cannot match");
        }"#;
    let rules = meliorate_cli::Interpreted::from_text("ask.rules".as_ref(), text).unwrap().rules;
    let names = ["arith.constant", "memref.load", "memref.store", "linalg.fill", "linalg.generic", "scf.for"];
    let ops = names.map(|name| format!("\"{name}\"() : () -> i32\n")).concat();
    let output = try_apply(&[rules], "--mlir-very-unsafe-disable-verifier-on-parsing --ask", &ops).unwrap();
    assert_eq!(output.matches("remark:").count(), 1 + names.len(), "{output}");
}

/// A global of `i32` that holds the position of each element.
fn numbered_global(rows: usize, columns: usize, layout: &str) -> String {
    let data: String = (0..(rows * columns) as u32).map(|n| format!("{:08x}", n.swap_bytes())).collect();
    format!("!w = memref<{rows}x{columns}xi32{layout}>\nmemref.global constant @weights : !w = dense<\"0x{data}\">\n")
}

#[test]
fn globals_may_be_longer_than_any_list_or_string() {
    let zeros = "memref.global @zeros : memref<100000x100000xf32> = dense<0.0>";
    let lowered = apply("--memref-to-llvm", &(numbered_global(1500, 1500, "") + zeros));
    assert!(lowered.matches("llvm.mlir.global").count() == 2 && lowered.contains("0F552200\">"));
    let transposed = numbered_global(1500, 1500, ", affine_map<(i, j) -> (j, i)>");
    assert!(apply("--normalize-layouts=remarks", &transposed).contains("too large to rearrange"));
}

#[test]
fn a_large_initial_value_is_rearranged() {
    let tiles = ", affine_map<(i, j) -> (i floordiv 8, (j + 3) ceildiv 16, i mod 8, j mod 16)>";
    let main = "func.func @main() {
        %weights = memref.get_global @weights : !w
        affine.for %i = 0 to 300 step 149 {
            %weight = affine.load %weights[%i, %i + 1] : !w
            vector.print %weight : i32
        }
        return
    }";
    let lowered = apply("--normalize-layouts", &(numbered_global(300, 300, tiles) + main));
    assert_eq!(printed_by_mlir(&lowered), "1 44850 89699");
}
