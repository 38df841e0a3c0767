//! Unranked descriptors that flow through random loops and choices keep their values.

use rand::prelude::*;

use crate::support::*;

const ANY: &str = "memref<*xi8>";
const ROW: &str = "memref<?xi8, strided<[0]>>";

struct Writer {
    random: SmallRng,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn pick(&mut self, alive: &[String]) -> String {
        alive[alive.len().saturating_sub(5)..].choose(&mut self.random).unwrap().clone()
    }

    /// A region's ops, up to a terminator that passes on two descriptors.
    fn region(&mut self, depth: usize, mut alive: Vec<String>, terminator: &str) -> String {
        let ops = join((0..4).map(|_| self.step(depth, &mut alive)), "\n");
        format!("{ops}\n{terminator} {}, {} : {ANY}, {ANY}", self.pick(&alive), self.pick(&alive))
    }

    /// Each new descriptor has the next number for its size, so one that is overwritten shows.
    fn step(&mut self, depth: usize, alive: &mut Vec<String>) -> String {
        let (v, a, b) = (self.name(), self.pick(alive), self.pick(alive));
        let next = format!("{v}n = func.call @next(%counter) : (memref<index>) -> index");
        let flip = format!("{next}\n{v}c = arith.index_cast {v}n : index to i1");
        let inside = [alive.clone(), vec![format!("{v}a"), format!("{v}b")]].concat();
        let (text, results) = match self.random.random_range(0..if depth < 3 { 10 } else { 6 }) {
            5 => (format!("{v} = memref.cast %buffer : memref<1xi8> to {ANY}"), 1),
            9 => {
                let body = self.region(depth + 1, alive.clone(), "memref.alloca_scope.return");
                (
                    format!(
                        "{v}:2 = memref.alloca_scope -> ({ANY}, {ANY}) {{ {body} }}\nfunc.call @clobber() : () -> ()"
                    ),
                    2,
                )
            }
            0 | 1 => return format!("{v} = memref.dim {a}, %c0 : {ANY}\nvector.print {v} : index"),
            2 => (format!("{flip}\n{v} = arith.select {v}c, {a}, {b} : {ANY}"), 1),
            3 | 4 => {
                let view = format!("offset: [0], sizes: [{v}n], strides: [0] : memref<1xi8> to {ROW}");
                let cast = format!("{v} = memref.cast {v}r : {ROW} to {ANY}");
                (format!("{next}\n{v}r = memref.reinterpret_cast %buffer to {view}\n{cast}"), 1)
            }
            6 => {
                let [yes, no] = [(); 2].map(|()| self.region(depth + 1, alive.clone(), "scf.yield"));
                (format!("{flip}\n{v}:2 = scf.if {v}c -> ({ANY}, {ANY}) {{ {yes} }} else {{ {no} }}"), 2)
            }
            _ => {
                let head = format!("scf.for {v}i = %c0 to %c4 step %c1 iter_args({v}a = {a}, {v}b = {b})");
                (format!("{v}:2 = {head} -> ({ANY}, {ANY}) {{ {} }}", self.region(depth + 1, inside, "scf.yield")), 2)
            }
        };
        alive.extend((0..results).map(|n| format!("{v}#{n}")));
        text
    }

    fn case(&mut self, n: usize) -> String {
        format!(
            "func.func @flow{n}(%counter: memref<index>, %buffer: memref<1xi8>) -> ({ANY}, {ANY}) {{
                {}%start = memref.cast %buffer : memref<1xi8> to {ANY}
                {}
            }}
            func.func @case{n}() {{
                %c0 = arith.constant 0 : index
                %counter = memref.get_global @counter : memref<index>
                %buffer = memref.alloca() : memref<1xi8>
                %last:2 = call @flow{n}(%counter, %buffer) : (memref<index>, memref<1xi8>) -> ({ANY}, {ANY})
                %size = memref.dim %last#0, %c0 : {ANY}
                vector.print %size : index
                return
            }}",
            constants(5),
            self.region(0, vec!["%start".into()], "return")
        )
    }
}

const COUNTER: &str = "memref.global @counter : memref<index> = dense<0>
func.func @next(%counter: memref<index>) -> index {
    %old = memref.load %counter[] : memref<index>
    %one = arith.constant 1 : index
    %new = arith.addi %old, %one : index
    memref.store %new, %counter[] : memref<index>
    return %new : index
}
func.func @clobber() {
    %junk = arith.constant -1 : index
    %stack = memref.alloca() : memref<256xindex>
    linalg.fill ins(%junk : index) outs(%stack : memref<256xindex>)
    return
}";

#[test]
fn descriptors_that_are_alive_together_keep_their_values() {
    let mut writer = Writer { random: SmallRng::seed_from_u64(3), names: 0 };
    let scoped = format!("{COUNTER}\n{}", program_of(&Vec::from_iter((0..12).map(|n| writer.case(n)))));
    let plain =
        scoped.replace("memref.alloca_scope.return", "scf.yield").replace("memref.alloca_scope", "scf.execute_region");
    let expected = printed_by_mlir(&plain);
    assert!(expected.split(' ').count() > 100 && scoped != plain);
    let runs =
        [("--memref-to-llvm", &scoped), ("--memref-to-llvm", &plain), ("--convert-scf-to-cf --memref-to-llvm", &plain)];
    for (passes, program) in runs {
        let lowered = apply(&format!("--linalg-to-loops {passes}"), program);
        assert!(execute("-O0", &apply(MLIR_REST, &lowered)) == expected, "{passes}");
    }
}

#[test]
fn carried_descriptors_take_no_more_code_than_in_mlir() {
    let (types, carried) = (join([ANY; 40], ", "), join((0..40).map(|n| format!("%a{n} = %u")), ", "));
    let casts = join((0..40).map(|n| format!("%n{n} = memref.cast %fresh : memref<?xi8> to {ANY}")), "\n");
    let program = format!(
        "func.func @f(%u: {ANY}, %n: index) {{
            %r:40 = scf.for %i = %n to %n step %n iter_args({carried}) -> ({types}) {{
                %fresh = memref.alloc(%i) : memref<?xi8>
                {casts}
                scf.yield {} : {types}
            }}
            return
        }}",
        names("%n", 40)
    );
    let [ours, mlirs] =
        ["--memref-to-llvm", "--finalize-memref-to-llvm"].map(|pass| apply(pass, &program).lines().count());
    assert!(ours <= mlirs, "{ours} lines against {mlirs}");
}
