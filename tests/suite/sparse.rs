//! Sparse kernels give what the same kernels give on dense tensors.

use rand::prelude::*;

use crate::support::*;

/// Bodies over the inputs `%a`, `%b` and `%c`, and the old output `%x`: the ops up to `%result`.
const BODIES: [&[(&str, &str, &str)]; 8] = [
    &[("mul", "%a", "%b"), ("mul", "%t0", "%c"), ("add", "%x", "%t1")],
    &[("add", "%a", "%b"), ("sub", "%t0", "%c"), ("add", "%x", "%t1")],
    &[("add", "%a", "%b"), ("mul", "%t0", "%c"), ("sub", "%x", "%t1")],
    &[("mul", "%a", "%b"), ("add", "%t0", "%c"), ("add", "%t1", "%x")],
    &[("mul", "%a", "%b")],
    &[("mul", "%a", "%b"), ("add", "%t0", "%c")],
    &[("add", "%a", "%one"), ("mul", "%t0", "%b")],
    &[("mul", "%x", "%a")],
];
/// The bodies from here on overwrite the output, so they have no reduction.
const FIRST_PARALLEL: usize = 4;

fn literal(random: &mut SmallRng, sizes: &[usize], suffix: &str) -> String {
    match sizes {
        [] => format!("{}{suffix}", if random.random_bool(0.55) { 0 } else { random.random_range(-4..=4) }),
        [size, inner @ ..] => format!("[{}]", join((0..*size).map(|_| literal(random, inner, suffix)), ", ")),
    }
}

/// A function `@case<n>`, with sparse inputs and with dense ones.
fn random_case(random: &mut SmallRng, n: usize) -> [String; 2] {
    let (body, count) = (n % BODIES.len(), random.random_range(1..=3));
    let (element, kind, suffix) = *[("i32", "i", ""), ("f64", "f", ".0")].choose(random).unwrap();
    let sizes: Vec<usize> = (0..count).map(|_| random.random_range(1..=4)).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(random);

    let (mut setup, mut types, mut maps) = ([String::new(), String::new()], [Vec::new(), Vec::new()], Vec::new());
    let mut output = Vec::new();
    for operand in 0..4 {
        let is_whole = operand == 0 || operand == 3 && body >= FIRST_PARALLEL;
        let mut own: Vec<usize> = (0..count).filter(|_| is_whole || random.random_bool(0.7)).collect();
        own.shuffle(random);
        let shape: Vec<usize> = own.iter().map(|&l| sizes[l]).collect();
        let fixed = format!("tensor<{}{element}>", join(shape.iter().map(|size| format!("{size}x")), ""));
        let open =
            join(shape.iter().map(|size| if random.random_bool(0.3) { "?x".into() } else { format!("{size}x") }), "");
        let dimensions = order.iter().filter_map(|l| own.iter().position(|own| own == l));
        let levels = join(
            dimensions.map(|d| format!("d{d} : {}", ["dense", "compressed", "compressed"].choose(random).unwrap())),
            ", ",
        );
        let width = ["", ", posWidth = 8, crdWidth = 8"].choose(random).unwrap();
        let encoding =
            format!(", #sparse_tensor.encoding<{{ map = ({}) -> ({levels}){width} }}>", names("d", own.len()));
        let is_sparse = operand == 0 || operand < 3 && !own.is_empty() && random.random_bool(0.7);
        let data = literal(random, &shape, suffix);
        for (side, encoding) in [if is_sparse { &encoding } else { "" }, ""].into_iter().enumerate() {
            let (ty, op) = (
                format!("tensor<{open}{element}{encoding}>"),
                if encoding.is_empty() { "tensor.cast" } else { "sparse_tensor.convert" },
            );
            setup[side] += &format!(
                "%data{operand} = arith.constant dense<{data}> : {fixed}\n%v{operand} = {op} %data{operand} : {fixed} to {ty}\n"
            );
            types[side].push(ty);
        }
        maps.push(format!(
            "affine_map<({}) -> ({})>",
            names("d", count),
            join(own.iter().map(|l| format!("d{l}")), ", ")
        ));
        output = own;
    }
    let iterators = join((0..count).map(|l| if output.contains(&l) { "\"parallel\"" } else { "\"reduction\"" }), ", ");
    let ops = join(
        BODIES[body]
            .iter()
            .enumerate()
            .map(|(t, (op, x, y))| format!("%t{t} = arith.{op}{kind} {x}, {y} : {element}\n")),
        "",
    );
    let ends: Vec<String> = output.iter().map(|&l| format!("%c{}", sizes[l])).collect();
    // Adding zero turns -0.0, which a skipped product does not give, into 0.0.
    [0, 1].map(|side| {
        let (inputs, ty) = (types[side][..3].join(", "), &types[side][3]);
        let print = format!(
            "%e = tensor.extract %result[{}] : {ty}\n%shown = arith.add{kind} %e, %zero : {element}\nvector.print %shown : {element}",
            names("%i", ends.len())
        );
        format!(
            "func.func @case{n}() {{
                {}{}%zero = arith.constant 0{suffix} : {element}
                %one = arith.constant 1{suffix} : {element}
                %result = linalg.generic {{indexing_maps = [{}], iterator_types = [{iterators}]}}
                    ins(%v0, %v1, %v2 : {inputs}) outs(%v3 : {ty}) {{
                ^bb0(%a: {element}, %b: {element}, %c: {element}, %x: {element}):
                    {ops}linalg.yield %t{} : {element}
                }} -> {ty}
                {}return
            }}",
            constants(5),
            setup[side],
            maps.join(", "),
            BODIES[body].len() - 1,
            loops(&ends, &print),
        )
    })
}

#[test]
fn random_encodings_give_the_dense_result() {
    let mut random = SmallRng::seed_from_u64(7);
    let cases: Vec<[String; 2]> = (0..56).map(|n| random_case(&mut random, n)).collect();
    let [sparse, dense] = [0, 1].map(|side| program_of(&Vec::from_iter(cases.iter().map(|case| case[side].clone()))));
    let loops = apply("--sparsify=remarks", &sparse);
    assert!(!loops.contains("linalg.generic"), "{loops}");
    assert_eq!(execute("-O0", &apply("--sparsifier", &loops)), execute("-O0", &apply("--sparsifier", &dense)));
}

#[test]
fn a_kernel_lowered_by_both_passes_runs_on_the_runtime_library() {
    let csc =
        "tensor<?x?xf32, #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed), crdWidth = 32 }>>";
    let kernel = format!(
        "func.func @row_sums(%matrix: {csc}) {{
            %zeros = arith.constant dense<0.0> : tensor<2xf32>
            %sums = linalg.generic {{
                indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                iterator_types = [\"parallel\", \"reduction\"]
            }} ins(%matrix : {csc}) outs(%zeros : tensor<2xf32>) {{
            ^bb0(%entry: f32, %sum: f32):
                %next = arith.addf %sum, %entry : f32
                linalg.yield %next : f32
            }} -> tensor<2xf32>
            {}{}return
        }}",
        constants(3),
        loops(&["%c2".into()], "%sum = tensor.extract %sums[%i0] : tensor<2xf32>\nvector.print %sum : f32"),
    );
    let ours = apply("--sparsify --sparse-to-runtime", &kernel);
    assert!(ours.contains("@sparseCoordinates32") && !ours.contains("sparse_tensor"), "{ours}");

    // MLIR makes the tensor. Both sides agree that it is passed as a pointer.
    let main = format!(
        "func.func private @as_mlir_passes_it({csc})
        func.func @main() {{
            %data = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 0.0, 40.0]]> : tensor<2x3xf32>
            %matrix = sparse_tensor.convert %data : tensor<2x3xf32> to {csc}
            call @as_mlir_passes_it(%matrix) : ({csc}) -> ()
            return
        }}"
    );
    let whole = format!("{}\n{main}\n}}", ours.trim_end().strip_suffix('}').unwrap());
    assert_eq!(
        execute("-O0", &apply("--sparsifier", &whole).replace("call @as_mlir_passes_it", "call @row_sums")),
        "3 40"
    );
}

#[test]
fn dimensions_follow_a_reinterpreted_map() {
    let encoded = |map: &str| format!("tensor<?x?xf32, #sparse_tensor.encoding<{{ map = (i, j) -> ({map}) }}>>");
    let (csc, csr) = (encoded("j : dense, i : compressed"), encoded("i : dense, j : compressed"));
    let kernel = format!(
        "func.func @sizes(%matrix: {csc}) {{
            {}%turned = sparse_tensor.reinterpret_map %matrix : {csc} to {csr}
            {}bufferization.dealloc_tensor %matrix : {csc}
            return
        }}",
        constants(3),
        loops(
            &["%c2".into()],
            &format!(
                "%own = tensor.dim %matrix, %i0 : {csc}\n%other = tensor.dim %turned, %i0 : {csr}\nvector.print %own : index\nvector.print %other : index"
            )
        ),
    );
    let main = format!(
        "func.func private @as_mlir_passes_it({csc})
        func.func @main() {{
            %data = arith.constant dense<1.0> : tensor<2x3xf32>
            %matrix = sparse_tensor.convert %data : tensor<2x3xf32> to {csc}
            call @as_mlir_passes_it(%matrix) : ({csc}) -> ()
            return
        }}"
    );
    let whole = format!("{}\n{main}\n}}", apply("--sparse-to-runtime", &kernel).trim_end().strip_suffix('}').unwrap());
    let lowered = apply("--sparsifier", &whole).replace("call @as_mlir_passes_it", "call @sizes");
    assert_eq!(execute("-O0", &lowered), "2 3 3 2");
}

#[test]
fn unsigned_elements_have_a_zero() {
    let (sparse, map) =
        ("tensor<3xui8, #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>>", "affine_map<(i) -> (i)>");
    let program = format!(
        "func.func @copy(%from: {sparse}, %to: tensor<3xui8>) -> tensor<3xui8> {{
            %copy = linalg.generic {{indexing_maps = [{map}, {map}], iterator_types = [\"parallel\"]}}
                ins(%from : {sparse}) outs(%to : tensor<3xui8>) {{ ^bb0(%a: ui8, %x: ui8): linalg.yield %a : ui8 }} -> tensor<3xui8>
            return %copy : tensor<3xui8>
        }}"
    );
    let loops = apply("--sparsify", &program);
    assert!(loops.contains("%c0_i8 : i8 to ui8") && !loops.contains("linalg.generic"), "{loops}");
}
