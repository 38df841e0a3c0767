//! Random transfers, split, give the values of the unsplit ones and touch nothing around their memref.

use rand::prelude::*;

use crate::support::*;

/// A function `@case<n>` that transfers at the edge of a window, and prints all of the buffer around it.
pub fn random_case(random: &mut SmallRng, n: usize) -> String {
    let rank = random.random_range(1..=3);
    let is_read = random.random_bool(0.5);
    let mut along: Vec<usize> = (0..rank).collect();
    along.shuffle(random);
    along.truncate(random.random_range(1..=rank));
    let lengths: Vec<usize> = along.iter().map(|_| random.random_range(1..=3)).collect();
    let sizes: Vec<usize> = (0..rank).map(|_| random.random_range(1..=4)).collect();
    let starts = join(
        (0..rank).map(|d| format!("%c{}", random.random_range(0..sizes[d] + if along.contains(&d) { 2 } else { 0 }))),
        ", ",
    );
    let is_masked = along.is_sorted() && random.random_bool(0.3);
    let is_broadcast = is_read && !is_masked && random.random_bool(0.2);

    let (whole, strides) =
        (format!("memref<{}i32>", "7x".repeat(rank)), join((0..rank).rev().map(|d| 7_usize.pow(d as u32)), ", "));
    let offset: usize = (0..rank).map(|d| 7_usize.pow(d as u32)).sum();
    let window = |shape: String| format!("memref<{shape}xi32, strided<[{strides}], offset: {offset}>>");
    let fixed = window(join(&sizes, "x"));
    let ty =
        window(join(sizes.iter().map(|size| if random.random_bool(0.5) { "?".into() } else { size.to_string() }), "x"));
    let shape = format!("{}{}", if is_broadcast { "2x" } else { "" }, join(&lengths, "x"));
    let results =
        format!("{}{}", if is_broadcast { "0, " } else { "" }, join(along.iter().map(|d| format!("d{d}")), ", "));
    let map = format!("{{permutation_map = affine_map<({}) -> ({results})>}}", names("d", rank));
    let (count, mask) = (lengths.iter().product::<usize>(), if is_masked { ", %mask" } else { "" });
    let transfer = if is_read {
        format!(
            "%read = vector.transfer_read %window[{starts}], %padding{mask} {map} : {ty}, vector<{shape}xi32>\nvector.print %read : vector<{shape}xi32>"
        )
    } else {
        format!(
            "%flat = arith.constant dense<[{}]> : vector<{count}xi32>
            %value = vector.shape_cast %flat : vector<{count}xi32> to vector<{shape}xi32>
            vector.transfer_write %value, %window[{starts}]{mask} {map} : vector<{shape}xi32>, {ty}",
            join((1..=count).map(|n| format!("-{n}")), ", ")
        )
    };
    let (ends, indices, ones) = (vec!["%c7".to_owned(); rank], names("%i", rank), join(vec![1; rank], ", "));
    format!(
        "func.func @case{n}() {{
            {}%padding = arith.constant -99 : i32
            %whole = memref.alloca() : {whole}
            {}
            %fixed = memref.subview %whole[{ones}] [{}] [{ones}] : {whole} to {fixed}
            %window = memref.cast %fixed : {fixed} to {ty}
            %mask = vector.create_mask {} : vector<{}xi1>
            {transfer}
            {}
            return
        }}",
        constants(8),
        loops(&ends, &format!("{}memref.store %number, %whole[{indices}] : {whole}", number_of_indices(rank))),
        join(&sizes, ", "),
        join(vec!["%c2"; lengths.len()], ", "),
        join(&lengths, "x"),
        loops(&ends, &format!("%element = memref.load %whole[{indices}] : {whole}\nvector.print %element : i32")),
    )
}

#[test]
fn splitting_keeps_the_values_and_stays_in_the_memref() {
    let mut random = SmallRng::seed_from_u64(5);
    let program = program_of(&Vec::from_iter((0..60).map(|n| random_case(&mut random, n))));
    let expected = printed_by_mlir(&program);
    for strategy in ["vector-transfer", "linalg-copy"] {
        let pass = format!("--split-transfers=strategy={strategy}");
        let split = apply(&pass, &program);
        assert!(split.matches("scf.if").count() > 15);
        assert_eq!(apply(&pass, &split), split, "a second run changes nothing");
        assert!(printed_by_mlir(&split) == expected, "{strategy}");
    }
}
