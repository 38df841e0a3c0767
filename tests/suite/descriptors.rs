//! Unranked descriptors that flow through random loops and choices keep their values, in a stack that does not grow.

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
        let (text, results) = match self.random.random_range(0..if depth < 3 { 9 } else { 6 }) {
            0 | 1 => return format!("{v} = memref.dim {a}, %c0 : {ANY}\nvector.print {v} : index"),
            2 => (format!("{flip}\n{v} = arith.select {v}c, {a}, {b} : {ANY}"), 1),
            3..6 => {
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
}";

#[test]
fn descriptors_that_are_alive_together_have_slots_of_their_own_outside_loops() {
    let mut writer = Writer { random: SmallRng::seed_from_u64(3), names: 0 };
    let program = format!("{COUNTER}\n{}", program_of(&Vec::from_iter((0..12).map(|n| writer.case(n)))));
    let expected = printed_by_mlir(&program);
    assert!(expected.split(' ').count() > 100);
    for passes in ["--memref-to-llvm --convert-scf-to-cf", "--convert-scf-to-cf --memref-to-llvm"] {
        let lowered = apply(passes, &program);
        assert!(execute("-O0", &apply(MLIR_REST, &lowered)) == expected, "{passes}");
        let mut loop_count = 0;
        for function in lowered.split("func.func") {
            // A block that branches back to an earlier one ends a loop, and that one begins it.
            let blocks: Vec<&str> = function.split("\n  ^bb").collect();
            for (last, block) in blocks.iter().enumerate() {
                let first = (1..=last).find(|n| block.contains(&format!("cf.br ^bb{n}(")));
                assert!(first.is_none_or(|first| !blocks[first..=last].concat().contains("llvm.alloca")), "{function}");
                loop_count += usize::from(first.is_some());
            }
        }
        assert!(loop_count > 10);
    }
}
