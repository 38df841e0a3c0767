//! The programs that the passes are timed on.

use crate::peepholes::Term;

fn repeat(count: usize, text: impl FnMut(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Functions of `steps` stencil steps each, which allocate, load, store, copy and free. A step has 10 ops.
/// With `moves`, each step has indices of its own, so that no two steps share an address.
pub fn stencils(functions: usize, steps: usize, moves: bool) -> String {
    repeat(functions, |n| {
        let (tile, grid) = (format!("memref<{}x64xf32>", 16 + n % 32), "memref<?x?xf32>");
        let body = repeat(steps, |k| {
            let (row, next) =
                if moves { (format!("%r{k}"), format!("%r{}", k + 1)) } else { ("%r0".into(), "%below".into()) };
            format!(
                "%r{} = arith.addi %r{k}, %one : index
                %a{k} = memref.load %input[{row}, %column] : {grid}
                %b{k} = memref.load %input[{next}, %column] : {grid}
                %w{k} = memref.load %weights[{row}, %column] : {tile}
                %s{k} = arith.addf %a{k}, %b{k} : f32
                %p{k} = arith.mulf %s{k}, %w{k} : f32
                %o{k} = memref.load %output[{row}, %column] : {grid}
                %t{k} = arith.addf %o{k}, %p{k} : f32
                memref.store %t{k}, %output[{row}, %column] : {grid}
                memref.store %s{k}, %scratch[{row}, %column] : {tile}\n",
                k + 1
            )
        });
        format!(
            "func.func @stencil{n}(%input: {grid}, %weights: {tile}) {{
                %zero = arith.constant 0 : index
                %one = arith.constant 1 : index
                %rows = memref.dim %input, %zero : {grid}
                %columns = memref.dim %input, %one : {grid}
                %output = memref.alloc(%rows, %columns) : {grid}
                %scratch = memref.alloca() : {tile}
                scf.for %r0 = %zero to %rows step %one {{
                    %below = arith.addi %r0, %one : index
                    scf.for %column = %zero to %columns step %one {{ {body} }}
                }}
                memref.copy %scratch, %weights : {tile} to {tile}
                memref.dealloc %output : {grid}
                return
            }}\n"
        )
    })
}

/// Functions over tiled buffers, each of which calls the one before it, in chains of ten.
pub fn tiled(functions: usize, steps: usize) -> String {
    let ty = "!tiled = memref<48x96xf32, affine_map<(i, j) -> (i floordiv 4, j floordiv 32, i mod 4, j mod 32)>>\n";
    let body = repeat(steps, |k| {
        format!(
            "%v{k} = affine.load %from[%i + {}, %j] : !tiled\naffine.store %v{k}, %to[%i, %j + {}] : !tiled\n",
            k % 8,
            k % 16
        )
    });
    ty.to_owned()
        + &repeat(functions, |n| {
            let call = if n % 10 == 0 { String::new() } else { format!("call @stage{}(%to) : (!tiled) -> ()", n - 1) };
            format!(
                "func.func @stage{n}(%from: !tiled) {{
                    %to = memref.alloc() : !tiled
                    affine.for %i = 0 to 40 {{ affine.for %j = 0 to 80 {{ {body} }} }}
                    {call}
                    memref.dealloc %to : !tiled
                    return
                }}\n"
            )
        })
}

/// Functions that move tiles which may cross an edge.
pub fn transfers(functions: usize, steps: usize) -> String {
    let body = repeat(steps, |k| {
        format!(
            "%i{} = arith.addi %i{k}, %j : index
            %tile{k} = vector.transfer_read %from[%i{k}, %j], %padding : memref<?x?xf32>, vector<8x8xf32>
            vector.transfer_write %tile{k}, %to[%i{k}, %j] : vector<8x8xf32>, memref<?x?xf32>\n",
            k + 1
        )
    });
    let signature = "%from: memref<?x?xf32>, %to: memref<?x?xf32>, %i0: index, %j: index, %padding: f32";
    repeat(functions, |n| format!("func.func @move{n}({signature}) {{ {body} return }}\n"))
}

/// The script that has MLIR split the transfers of the module that it stands in.
pub const SPLIT_SCRIPT: &str = r#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %module : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : !transform.any_op
    transform.yield
  }
}"#;

/// Chains of the rules' left sides, taken in turn, with an op that no rule matches after each.
pub fn arithmetic(rules: &[[Term; 2]], functions: usize, ops_each: usize) -> String {
    fn write(term: &Term, x: &str, ops: &mut Vec<String>) -> String {
        let op = match term {
            Term::Variable(name) => return if name == "x" { x.into() } else { format!("%{name}") },
            Term::Constant(number) => format!("constant {number}"),
            Term::Op(name, operands) => {
                format!("{name} {}, {}", write(&operands[0], x, ops), write(&operands[1], x, ops))
            }
        };
        ops.push(format!("%{} = arith.{op} : i32\n", ops.len()));
        format!("%{}", ops.len() - 1)
    }
    let mut lefts = rules.iter().map(|[left, _]| left).cycle();
    repeat(functions, |n| {
        let (mut ops, mut x) = (Vec::new(), "%x".to_owned());
        while let Some(left) = lefts.next().filter(|_| ops.len() < ops_each) {
            let value = write(left, &x, &mut ops);
            x = format!("%{}", ops.len());
            ops.push(format!("{x} = arith.shrsi {value}, %z : i32\n"));
        }
        format!("func.func @chain{n}(%x: i32, %y: i32, %z: i32) -> i32 {{\n{}return {x} : i32\n}}\n", ops.concat())
    })
}

/// One function with a row of loop nests. Each level is three ops.
pub fn nested_loops(nests: usize, depth: usize) -> String {
    let open =
        |level: usize| format!("scf.for %i{level} = %n to %n step %n {{ memref.store %n, %m[] : memref<index>\n");
    let nest = String::from_iter((0..depth).map(open)) + &"}\n".repeat(depth);
    format!("func.func @f(%n: index, %m: memref<index>) {{\n{}return }}", nest.repeat(nests))
}

/// Chains of `steps` steps on constants and casts. A step has 10 ops, of which a simplifier leaves 3.
pub fn foldable(functions: usize, steps: usize) -> String {
    repeat(functions, |n| {
        let body = repeat(steps, |k| {
            format!(
                "%a{k} = arith.constant {} : i32
                %b{k} = arith.constant {} : i32
                %p{k} = arith.muli %a{k}, %b{k} : i32
                %s{k} = arith.addi %x{k}, %p{k} : i32
                %t{k} = arith.addi %s{k}, %b{k} : i32
                %w{k} = arith.extsi %t{k} : i32 to i64
                %u{k} = arith.trunci %w{k} : i64 to i32
                %c{k} = arith.cmpi slt, %a{k}, %b{k} : i32
                %v{k} = arith.select %c{k}, %u{k}, %t{k} : i32
                %x{} = arith.shrsi %v{k}, %y : i32\n",
                (n * 31 + k * 7) % 1000,
                (n + k * k) % 97 + 2,
                k + 1
            )
        });
        format!("func.func @fold{n}(%x0: i32, %y: i32) -> i32 {{ {body} return %x{steps} : i32 }}\n")
    })
}

/// Affine loops with branches and calls, over a shape, maps and constants that are each function's own.
pub fn front_end(functions: usize) -> String {
    repeat(functions, |n| {
        let ty = format!("memref<{}x{}xf32>", 16 + n % 127, 16 + n % 131);
        let body = repeat(5, |k| {
            format!(
                "%v{k} = affine.load %image[%y * {} + {}, %x + {k}] : {ty}
                %gain{k} = arith.constant {n}.{k}1 : f32
                %g{k} = arith.mulf %v{k}, %gain{k} : f32
                %is_peak{k} = arith.cmpf ogt, %g{k}, %best{k} : f32
                %best{} = scf.if %is_peak{k} -> f32 {{
                    %level = math.log %g{k} : f32
                    %column = arith.subi %x, %y : index
                    memref.store %level, %peaks[%y, %column] : {ty}
                    scf.yield %g{k} : f32
                }} else {{ scf.yield %best{k} : f32 }}\n",
                1 + (n + k) % 2,
                (n / 2 + k) % 7,
                k + 1
            )
        });
        format!(
            "func.func @scan{n}(%image: {ty}, %rows: index, %floor: f32) {{
                %peaks = memref.alloc() : {ty}
                affine.for %y = 0 to %rows {{
                    %top = affine.for %x = 0 to {} iter_args(%best0 = %floor) -> f32 {{ {body} affine.yield %best5 : f32 }}
                    func.call @scan{n}(%peaks, %y, %top) : ({ty}, index, f32) -> ()
                }}
                memref.dealloc %peaks : {ty}
                return
            }}\n",
            4 + n % 11
        )
    })
}

/// Globals, and as many functions, each of which reads one and calls another with a tiled buffer.
pub fn symbols(count: usize) -> String {
    let tiled = "memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>";
    repeat(count, |n| {
        format!(
            "memref.global @cell{n} : memref<i32> = dense<1>
            func.func @link{n}(%m: {tiled}) {{
                %cell = memref.get_global @cell{n} : memref<i32>
                %v = memref.load %cell[] : memref<i32>
                affine.store %v, %m[5] : {tiled}
                call @link{}(%m) : ({tiled}) -> ()
                return
            }}\n",
            n * 7 % count
        )
    })
}

/// Functions of linalg's structured ops.
pub fn structured(functions: usize) -> String {
    repeat(functions, |n| {
        let ty = format!("memref<{0}x{0}xf32>", 8 + n % 64);
        let step = format!(
            "linalg.matmul ins(%a, %b : {ty}, {ty}) outs(%c : {ty})\nlinalg.add ins(%c, %b : {ty}, {ty}) outs(%a : {ty})\n"
        );
        format!("func.func @layer{n}(%a: {ty}, %b: {ty}, %c: {ty}) {{ {} return }}\n", step.repeat(2))
    })
}
