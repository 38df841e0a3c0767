//! Random layouts and flows print what the same program prints without its layout.

use rand::prelude::*;

use crate::support::*;

/// The results of a layout map that gives each index a place of its own.
fn random_layout(random: &mut SmallRng, rank: usize) -> Vec<String> {
    let mut results: Vec<String> = (0..rank).map(|d| format!("d{d}")).collect();
    for _ in 0..random.random_range(1..=3) {
        let (at, n) = (random.random_range(0..results.len()), random.random_range(2..5));
        let old = results[at].clone();
        match random.random_range(0..5) {
            0 => {
                results[at] = format!("({old}) floordiv {n}");
                results.push(format!("({old}) mod {n}"));
            }
            1 => results.shuffle(random),
            2 => results[at] = format!("({old}) + {n}"),
            3 => results[at] = format!("({old}) * {n}"),
            _ if results.len() > 1 && !results.concat().contains("200") => {
                results.remove(at);
                results[0] = format!("({}) * 200 + {old}", results[0]);
            }
            _ => {}
        }
    }
    results
}

/// A function `@case<n>`, with `LAYOUT` where its layout stands, and that layout.
pub fn random_case(random: &mut SmallRng, n: usize) -> (String, String) {
    let rank = random.random_range(1..=3);
    let sizes: Vec<(usize, bool)> = (0..rank)
        .map(|_| (random.random_range(0..30) / 5 + usize::from(!n.is_multiple_of(8)), random.random_bool(0.3)))
        .collect();
    let shape =
        join(sizes.iter().map(|&(size, is_dynamic)| if is_dynamic { "?x".into() } else { format!("{size}x") }), "");
    let dynamic = join(sizes.iter().filter(|(_, is_dynamic)| *is_dynamic).map(|(size, _)| format!("%c{size}")), ", ");
    let (ty, indices) = (format!("memref<{shape}i32 LAYOUT>"), names("%i", rank));
    let flow = [
        format!("%read = func.call @pass{n}(%written) : ({ty}) -> {ty}"),
        format!(
            "%f = func.constant @pass{n} : ({ty}) -> {ty}\n%read = func.call_indirect %f(%written) : ({ty}) -> {ty}"
        ),
        format!("%read = arith.select %yes, %written, %other : {ty}"),
        format!("%read = scf.if %yes -> {ty} {{ scf.yield %written : {ty} }} else {{ scf.yield %other : {ty} }}"),
        format!(
            "%read = scf.for %k = %c0 to %c2 step %c1 iter_args(%a = %other) -> {ty} {{ scf.yield %written : {ty} }}"
        ),
        format!("cf.br ^next(%written : {ty})\n^next(%read: {ty}):"),
        format!("%read = memref.alloca({dynamic}) : {ty}\nmemref.copy %written, %read : {ty} to {ty}"),
    ];
    let ends: Vec<String> = sizes.iter().map(|(size, _)| format!("%c{size}")).collect();
    let write = loops(&ends, &format!("{}memref.store %number, %written[{indices}] : {ty}", number_of_indices(rank)));
    let read = loops(&ends, &format!("%value = memref.load %read[{indices}] : {ty}\nvector.print %value : i32"));
    let case = format!(
        "func.func @pass{n}(%buffer: {ty}) -> {ty} {{ return %buffer : {ty} }}
        func.func @case{n}() {{
            {}%yes = arith.constant true
            %written = memref.alloc({dynamic}) : {ty}
            %other = memref.alloc({dynamic}) : {ty}
            {write}{}\n{read}
            %size = memref.dim %written, %c0 : {ty}
            vector.print %size : index
            memref.dealloc %written : {ty}
            return
        }}",
        constants(8),
        flow.choose(random).unwrap(),
    );
    (case, format!(", affine_map<({}) -> ({})>", names("d", rank), random_layout(random, rank).join(", ")))
}

#[test]
fn a_layout_does_not_change_what_is_printed() {
    let mut random = SmallRng::seed_from_u64(4);
    let cases: Vec<_> = (0..80).map(|n| random_case(&mut random, n)).collect();
    let plain = program_of(&Vec::from_iter(cases.iter().map(|(case, _)| case.replace("LAYOUT", ""))));
    let laid_out = program_of(&Vec::from_iter(cases.iter().map(|(case, layout)| case.replace("LAYOUT", layout))));

    let normalized = apply("--normalize-layouts", &laid_out);
    assert!(!normalized.contains("i32, #map"), "{normalized}");
    let checked = apply("--lower-affine --generate-runtime-verification", &normalized);
    assert_eq!(printed_by_mlir(&checked), printed_by_mlir(&plain));
}

#[test]
fn a_function_pointer_changes_in_part_when_one_layout_must_stay() {
    let (turned, unknown) = ("memref<2x3xi8, affine_map<(i, j) -> (j, i)>>", "memref<2xi8, strided<[?]>>");
    let program = format!(
        "func.func @f(%f: ({turned}, {unknown}) -> (), %a: {turned}, %b: {unknown}) {{
            func.call_indirect %f(%a, %b) : ({turned}, {unknown}) -> ()
            return
        }}"
    );
    assert!(apply("--normalize-layouts", &program).contains(&format!("%arg0: (memref<3x2xi8>, {unknown}) -> ()")));
}

#[test]
fn signatures_are_those_of_mlir() {
    let mut random = SmallRng::seed_from_u64(5);
    let mut function = |n: usize| {
        let rank = random.random_range(1..=3);
        let shape = join((0..rank).map(|_| format!("{}x", random.random_range(1..20))), "");
        let mut results = random_layout(&mut random, rank);
        for _ in 0..random.random_range(0..results.len()) {
            let last = results.pop().unwrap();
            results[0] = format!("({}) * {} + {last}", results[0], random.random_range(1..12));
        }
        let layout = format!("affine_map<({}) -> ({})>", names("d", rank), results.join(", "));
        format!("func.func @f{n}(%buffer: memref<{shape}i32, {layout}>) {{ return }}")
    };
    let program = join((0..300).map(&mut function), "\n");
    let [ours, mlirs] = ["--normalize-layouts", "--normalize-memrefs"].map(|pass| apply(pass, &program));
    assert!(!ours.contains("#map") && ours.lines().count() == mlirs.lines().count());
    ours.lines().zip(mlirs.lines()).for_each(|(own, other)| assert_eq!(own, other));
}
