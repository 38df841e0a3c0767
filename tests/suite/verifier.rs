//! `--verify-linalg` gives MLIR's verdict on random views, and also finds accesses that are certainly out of bounds.

use meliorate::melior::ir::Module;
use rand::prelude::*;

use crate::support::{join, try_apply};

type Number = Option<i64>;

fn shown(numbers: &[Number], dynamic: &str, separator: &str) -> String {
    join(numbers.iter().map(|number| number.map_or(dynamic.into(), |number| number.to_string())), separator)
}

fn times(one: Number, other: Number) -> Number {
    if one == Some(0) || other == Some(0) { Some(0) } else { Some(one? * other?) }
}

struct View {
    shape: Vec<Number>,
    strides: Vec<Number>,
    offset: Number,
}

impl View {
    fn random(random: &mut SmallRng, rank: usize) -> View {
        let shape: Vec<Number> = (0..rank).map(|_| pick(random, &[1, 1, 2, 4, 6])).collect();
        let mut strides = vec![pick(random, &[1, 1, 1, 2]); rank];
        for d in (1..rank).rev() {
            strides[d - 1] =
                if random.random_bool(0.8) { times(strides[d], shape[d]) } else { pick(random, &[0, 1, 24]) };
        }
        View { shape, strides, offset: pick(random, &[0, 3]) }
    }

    /// Now and then, one number becomes another.
    fn spoiled(mut self, random: &mut SmallRng) -> View {
        if random.random_bool(0.4) {
            let numbers = self.shape.iter_mut().chain(&mut self.strides).chain([&mut self.offset]);
            *numbers.choose(random).unwrap() = pick(random, &[1, 2, 4]);
        }
        self
    }

    fn text(&self) -> String {
        let sizes = join(self.shape.iter().map(|size| shown(&[*size], "?", "") + "x"), "");
        format!(
            "memref<{sizes}i8, strided<[{}], offset: {}>>",
            shown(&self.strides, "?", ", "),
            shown(&[self.offset], "?", "")
        )
    }
}

fn pick(random: &mut SmallRng, choices: &[i64]) -> Number {
    random.random_bool(0.85).then(|| *choices.choose(random).unwrap())
}

/// The source's type, the op, and whether it certainly leaves its source.
fn subview(random: &mut SmallRng, rank: usize) -> (String, String, bool) {
    let source = View::random(random, rank);
    let mut list = |choices: &[i64]| Vec::from_iter((0..rank).map(|_| pick(random, choices)));
    let (offsets, sizes, steps) = (list(&[0, 0, 0, 0, 1, 4]), list(&[1, 1, 1, 1, 2, 0]), list(&[1, 1, 1, 2, -1]));
    let kept = Vec::from_iter((0..rank).filter(|&d| sizes[d] != Some(1) || random.random_bool(0.5)));
    let result = View {
        shape: kept.iter().map(|&d| sizes[d]).collect(),
        strides: kept.iter().map(|&d| times(source.strides[d], steps[d])).collect(),
        offset: (0..rank)
            .try_fold(0, |sum, d| Some(sum + times(offsets[d], source.strides[d])?))
            .zip(source.offset)
            .map(|(a, b)| a + b),
    };
    let leaves = (0..rank).any(|d| {
        let span = sizes[d].filter(|&size| size > 0).zip(steps[d]).map(|(size, step)| (size - 1) * step);
        span.is_some_and(|span| {
            offsets[d].is_some_and(|start| start + span < 0) || source.shape[d].is_some_and(|end| span.abs() >= end)
        })
    });
    let lists = join([offsets, sizes, steps].map(|list| format!("[{}]", shown(&list, "%n", ", "))), " ");
    (
        source.text(),
        format!("memref.subview %m{lists} : {} to {}", source.text(), result.spoiled(random).text()),
        leaves,
    )
}

fn reshape(random: &mut SmallRng, rank: usize) -> (String, String, bool) {
    let many = View::random(random, rank);
    let dimensions = Vec::from_iter(0..rank);
    let cuts = Vec::from_iter((0..rank).map(|_| random.random_bool(0.5)));
    let groups = Vec::from_iter(dimensions.chunk_by(|_, &next| !cuts[next]));
    let few = View {
        shape: groups.iter().map(|group| group.iter().map(|&d| many.shape[d]).product()).collect(),
        strides: groups.iter().map(|group| many.strides[group[group.len() - 1]]).collect(),
        offset: many.offset,
    };
    let (sizes, few, many) = (shown(&many.shape, "%n", ", "), few.spoiled(random).text(), many.text());
    if random.random_bool(0.5) {
        (many.clone(), format!("memref.collapse_shape %m {groups:?} : {many} into {few}"), false)
    } else {
        (few.clone(), format!("memref.expand_shape %m {groups:?} output_shape [{sizes}] : {few} into {many}"), false)
    }
}

fn findings(program: &str) -> String {
    let flags = "--mlir-very-unsafe-disable-verifier-on-parsing --verify-linalg";
    let findings = try_apply(&meliorate_patterns::all(), flags, program).err().unwrap_or_default();
    assert!(!findings.contains("the rule `"), "{findings}");
    findings
}

#[test]
fn random_views_get_the_verdict_of_mlir() {
    let (mut random, context) = (SmallRng::seed_from_u64(14), meliorate::context());
    context.attach_diagnostic_handler(|_| true);
    let case = |n: usize| {
        let (source, op, leaves) = if n.is_multiple_of(3) { reshape } else { subview }(&mut random, 1 + n % 4);
        let function = format!("func.func @f{n}(%m: {source}, %n: index) {{ %r = {op} return }}");
        let is_valid = !leaves && Module::parse(&context, &function).is_some();
        (function, is_valid)
    };
    let (functions, verdicts): (Vec<_>, Vec<_>) = (0..3000).map(case).unzip();
    let findings = findings(&functions.join("\n"));
    for (line, (function, is_valid)) in (1..).zip(functions.iter().zip(&verdicts)) {
        let finding = findings.lines().find(|finding| finding.contains(&format!("input.mlir:{line}:")));
        assert_eq!(finding.is_none(), *is_valid, "{function}\n{finding:?}");
    }
    assert!((600..2400).contains(&verdicts.iter().filter(|is_valid| **is_valid).count()));
}

#[test]
fn an_index_that_some_trip_takes_out_of_bounds_is_found() {
    let cases = [
        ("i - j", "reaches -3"),
        ("i + 3 - j", "to hold index 6"),
        ("(i + j) mod 6", "to hold index 5"),
        ("i floordiv 0", "only positive divisors"),
        ("i * 4611686018427387904", "to hold index 13835058055282163712"),
    ];
    for (index, message) in cases {
        let program = format!(
            "func.func @f(%row: memref<4xi8>, %square: memref<4x4xi8>) {{
                linalg.generic {{indexing_maps = [affine_map<(i, j) -> ({index})>, affine_map<(i, j) -> (i, j)>],
                    iterator_types = [\"parallel\", \"parallel\"]}} ins(%row : memref<4xi8>) outs(%square : memref<4x4xi8>) {{
                ^bb0(%a: i8, %b: i8): linalg.yield %a : i8
                }}
                return
            }}"
        );
        assert!(findings(&program).contains(message), "{index}: {}", findings(&program));
    }
}
