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

#[test]
fn narrow_elements_masks_and_zero_strides_keep_their_values() {
    let program = "memref.global constant @bits : memref<4xi1> = dense<[true, true, false, true]>
        memref.global constant @pair : memref<2xi32> = dense<[5, 6]>
        func.func @read(%bits: memref<?xi1>, %rows: memref<?x?xi32, strided<[?, 1]>>, %same: memref<?xi32, strided<[0], offset: 1>>, %i: index) {
            %no = arith.constant false
            %pad = arith.constant 9 : i32
            %a = vector.transfer_read %bits[%i], %no : memref<?xi1>, vector<4xi1>
            vector.print %a : vector<4xi1>
            %mask = vector.constant_mask [1, 3] : vector<2x3xi1>
            %b = vector.transfer_read %rows[%i, %i], %pad, %mask {in_bounds = [true, false]} : memref<?x?xi32, strided<[?, 1]>>, vector<2x3xi32>
            vector.print %b : vector<2x3xi32>
            %c = vector.transfer_read %same[%i], %pad : memref<?xi32, strided<[0], offset: 1>>, vector<3xi32>
            vector.print %c : vector<3xi32>
            return
        }
        func.func @main() {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %c2 = arith.constant 2 : index
            %far = arith.constant 70368744177664 : index
            %bits = memref.get_global @bits : memref<4xi1>
            %pair = memref.get_global @pair : memref<2xi32>
            %any = memref.cast %bits : memref<4xi1> to memref<?xi1>
            %rows = memref.reinterpret_cast %pair to offset: [0], sizes: [%c1, %c2], strides: [%far, 1] : memref<2xi32> to memref<?x?xi32, strided<[?, 1]>>
            %same = memref.reinterpret_cast %pair to offset: [1], sizes: [%c2], strides: [0] : memref<2xi32> to memref<?xi32, strided<[0], offset: 1>>
            call @read(%any, %rows, %same, %c0) : (memref<?xi1>, memref<?x?xi32, strided<[?, 1]>>, memref<?xi32, strided<[0], offset: 1>>, index) -> ()
            return
        }";
    for strategy in ["vector-transfer", "linalg-copy"] {
        let split = apply(&format!("--split-transfers=strategy={strategy}"), program);
        assert_eq!(printed_by_mlir(&split), "( 1, 1, 0, 1 ) ( ( 5, 6, 9 ), ( 9, 9, 9 ) ) ( 6, 6, 9 )");
    }
}
