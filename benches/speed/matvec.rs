//! The run time of a CSR matrix-vector product from `--sparsify`, beside that of the one from MLIR's sparsifier.

use meliorate::melior::ir::Module;

use crate::running::printed;
use crate::timing::{context, mlirs, ours};

const MATRIX: &str =
    "tensor<10000x10000xf64, #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>>";
const VECTOR: &str = "tensor<10000xf64>";

fn kernel(name: &str) -> String {
    format!(
        r#"func.func @{name}(%a: {MATRIX}, %x: {VECTOR}, %y: {VECTOR}) -> {VECTOR} {{
            %result = linalg.generic {{
                indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
                iterator_types = ["parallel", "reduction"]
            }} ins(%a, %x : {MATRIX}, {VECTOR}) outs(%y : {VECTOR}) {{
            ^bb0(%entry: f64, %factor: f64, %sum: f64):
                %product = arith.mulf %entry, %factor : f64
                %next = arith.addf %sum, %product : f64
                linalg.yield %next : f64
            }} -> {VECTOR}
            return %result : {VECTOR}
        }}"#
    )
}

/// Ten entries a row, one in each tenth of the columns. Each round prints a time and an element for both kernels.
fn main_function() -> String {
    let positions: Vec<usize> = (0..=10_000).map(|row| row * 10).collect();
    let columns: Vec<usize> = (0..100_000).map(|n| n % 10 * 1000 + n * 7919 % 997).collect();
    let round = |name: &str| {
        format!(
            "%empty_{name} = tensor.empty() : {VECTOR}
            %zeros_{name} = linalg.fill ins(%zero : f64) outs(%empty_{name} : {VECTOR}) -> {VECTOR}
            %start_{name} = func.call @rtclock() : () -> f64
            %y_{name} = scf.for %n = %c0 to %c100 step %c1 iter_args(%y = %zeros_{name}) -> {VECTOR} {{
                %next = func.call @{name}(%a, %x, %y) : ({MATRIX}, {VECTOR}, {VECTOR}) -> {VECTOR}
                scf.yield %next : {VECTOR}
            }}
            %end_{name} = func.call @rtclock() : () -> f64
            %time_{name} = arith.subf %end_{name}, %start_{name} : f64
            %element_{name} = tensor.extract %y_{name}[%c100] : {VECTOR}
            vector.print %time_{name} : f64
            vector.print %element_{name} : f64\n"
        )
    };
    format!(
        "func.func private @rtclock() -> f64
        func.func @main() {{
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %c21 = arith.constant 21 : index
            %c100 = arith.constant 100 : index
            %zero = arith.constant 0.0 : f64
            %positions = arith.constant dense<{positions:?}> : tensor<10001xindex>
            %columns = arith.constant dense<{columns:?}> : tensor<100000xindex>
            %values = arith.constant dense<0.5> : tensor<100000xf64>
            %x = arith.constant dense<3.0> : {VECTOR}
            %a = sparse_tensor.assemble (%positions, %columns), %values
                : (tensor<10001xindex>, tensor<100000xindex>), tensor<100000xf64> to {MATRIX}
            scf.for %round = %c0 to %c21 step %c1 {{ {}{} }}
            return
        }}",
        round("ours"),
        round("mlirs")
    )
}

/// For each round, the seconds that 100 products take: ours, and MLIR's.
pub fn times() -> Vec<[f64; 2]> {
    let context = context(false);
    let mut module = Module::parse(&context, &kernel("ours")).expect("the kernel parses");
    ours(meliorate_patterns::sparsify)(&context, &mut module);
    let loops = module.as_operation().to_string();
    let whole = format!("{}{}\n{}}}", loops.trim_end().trim_end_matches('}'), kernel("mlirs"), main_function());
    let mut module = Module::parse(&context, &whole).expect("the program parses");
    mlirs("sparsifier")(&context, &mut module);

    let numbers = printed(&module);
    assert!(!numbers.is_empty() && numbers.chunks(2).all(|pair| pair[1] == 1500.0), "both kernels give the product");
    numbers.chunks(4).map(|round| [round[0], round[2]]).collect()
}
