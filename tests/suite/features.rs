//! Wide numbers, exact floats, maps, bodies, moves and conversions to several types, on both back ends.

use crate::support::{both_back_ends, try_apply};

mod compiled {
    meliorate::include_rules!("features.rules");
}

fn run(flags: &str, program: &str) -> String {
    let outputs = both_back_ends(compiled::rules(), "suite/features.rules")
        .map(|rules| try_apply(&[rules], flags, program).unwrap());
    assert_eq!(outputs[0], outputs[1]);
    outputs[0].clone()
}

/// What the rules say of a program.
fn notes(flags: &str, program: &str) -> Vec<String> {
    let output = run(flags, program);
    output
        .lines()
        .filter_map(|line| Some(line.split_once(": remark: ").or(line.split_once(": note: "))?.1.into()))
        .collect()
}

const PROBE: &str = r#""my.probe"() : () -> ()"#;

#[test]
fn integers_have_no_bound_of_64_bits() {
    let big: i128 = (1 << 100) + 7;
    let expected = [
        format!("{big} {} {} 1024 0 7 {}", (-big).div_euclid(3), (-big).rem_euclid(3), (1_i128 << 101) - big),
        format!("-3 -1 {} 100", (1_i128 << 65) - 1),
        "70 127 90 9223372036854775808".into(),
        format!("{} : i128 true", -big),
    ];
    assert_eq!(notes("--integers", PROBE), expected);
}

#[test]
fn floats_compute_exactly_in_their_type() {
    let expected = [
        format!("{} {} true true", 0x3555, 2_f64.sqrt().to_bits()),
        format!("{} 0x4B800000 : f32 3.339840e-01 : bf16", -1.0e30_f32 as i128),
        "? true".into(),
        "dense<3.000000e+00> : tensor<100000x100000xf32>".into(),
    ];
    assert_eq!(notes("--floats", PROBE), expected);
}

#[test]
fn maps_bodies_records_and_enums() {
    assert_eq!(notes("--data", PROBE), ["819025 250000 ? 1, 811801", "13 [[[1]]] 7 private", "sgt ? 9"]);
}

#[test]
fn attributes_and_locations_are_taken_apart_and_passed_on() {
    let program = r#"func.func @f(%x: tuple<tensor<*xf16>, i1>) {
        "my.probe"(%x) {set = affine_set<(i) : (i == 0, i - 2 >= 0)>, table = {b = unit, a = 1}, to = @m::@f} : (tuple<tensor<*xf16>, i1>) -> ()
        return
    }"#;
    let expected =
        "(d0) -> (d0, d0 - 2) true, false affine_set<(d0) : (d0 >= 0, d0 - 2 == 0)> [a, 1 : i64], [b, unit] @f::@m f16";
    assert_eq!(notes("--attributes --attributes", program), [expected, "a.c 1"]);
    assert!(run("--attributes", program).contains("table = {a = 1 : i64, b}, to = @m::@f} 1 : i8"));
}

#[test]
fn mlir_folds_an_op_for_a_rule() {
    let program = "func.func @f(%x: i32) -> (i32, i32) {
        %a = arith.constant 6 : i32
        %b = arith.muli %a, %a : i32
        %c = arith.andi %x, %x : i32
        %d = arith.addi %a, %c : i32
        return %b, %d : i32, i32
    }";
    let output = run("--folding", program);
    assert!(output.contains("arith.addi %c6_i32, %arg0") && output.contains("return %c36_i32, %0"), "{output}");
    assert!(run("--in-order", program).contains("arith.addi"));
}

#[test]
fn a_family_by_trait_has_the_ops_of_any_dialect() {
    let program = "func.func @f(%x: index) { %a = index.add %x, %x \n %b = index.sub %x, %x \n return }";
    assert_eq!(notes("--by-trait", program), ["index.add"]);
}

const REGION: &str = r#"func.func @f(%x: i32) -> i32 {
    %r = "my.region"(%x) ({ ^bb0(%a: i32):
        %b = arith.muli %a, %x : i32
        "my.end"(%b) : (i32) -> ()
    }) : (i32) -> i32
    return %r : i32
}"#;

#[test]
fn a_body_is_copied_where_it_cannot_move() {
    assert!(run("--once", REGION).contains("%0 = arith.muli %arg0, %arg0 : i32\n    return %0"));
    assert!(
        run("--twice", REGION)
            .contains("%0 = arith.muli %arg0, %arg0 : i32\n    %1 = arith.muli %0, %arg0 : i32\n    return %1")
    );
    let beside = run("--beside", REGION);
    assert!(
        beside.contains("%0 = arith.muli %arg0, %arg0 : i32\n    \"my.probe\"(%0)")
            && beside.contains("muli %arg1, %arg0"),
        "{beside}"
    );
    assert_eq!(notes("--peeking", REGION), ["arith.muli, my.region, func.return"]);
    assert!(run("--peeking", REGION).ends_with(&run("--once", REGION)));
}

#[test]
fn moved_ops_do_not_count_toward_the_limit() {
    let (head, tail) = ("\"my.region\"() ({\n\"my.probe\"() : () -> ()\n", "\"my.end\"() : () -> ()\n}) : () -> ()\n");
    let program = format!("func.func @f() {{\n{}{}return\n}}", head.repeat(1000), tail.repeat(1000));
    assert_eq!(stacker::grow(256 << 20, || run("--once", &program)).matches("\n    \"my.probe\"").count(), 1000);
}

#[test]
fn an_op_other_than_the_root_is_erased() {
    let probes = r#""my.probe"(%x) : (i32) -> ()"#.repeat(3);
    assert_eq!(
        run("--dead-store", &format!("func.func @f(%x: i32) {{ {probes} return }}")).matches("my.probe").count(),
        2
    );
}

#[test]
fn a_region_of_many_blocks_is_spliced() {
    let choice = |n: usize| {
        format!(
            "%v{} = scf.execute_region -> i32 {{ cf.cond_br %c, ^a, ^b
            ^a: %d = arith.addi %v{n}, %v{n} : i32 \n scf.yield %d : i32
            ^b: scf.yield %v0 : i32 }}\n",
            n + 1
        )
    };
    let choices = String::from_iter((0..8).map(choice));
    let program = format!(
        "func.func @main() {{ %c = arith.constant true \n %v0 = arith.constant 1 : i32 \n {choices} vector.print %v8 : i32 \n return }}"
    );
    let output = run("--flatten", &program);
    assert!(!output.contains("scf.") && crate::support::printed_by_mlir(&output) == "256", "{output}");
}

#[test]
fn rules_convert_functions_and_blocks_themselves() {
    let program = r#"func.func @f(%z: complex<f32>, %n: none, %t: tensor<2xi8>, %p: tuple<complex<f16>, i8>) attributes {my.note} {
        cf.br ^next(%n, %z : none, complex<f32>)
    ^next(%m: none, %w: complex<f32>):
        "my.probe"(%w, %m, %t, %p) : (complex<f32>, none, tensor<2xi8>, tuple<complex<f16>, i8>) -> ()
        return
    }"#;
    let output = run("--own-functions", program);
    assert!(
        output.contains(
            "@f(%arg0: f32, %arg1: f32, %arg2: tensor<2xi32>, %arg3: tuple<f16, f16, i32>) attributes {my.note}"
        ),
        "{output}"
    );
    assert!(
        output.contains("^bb1(%0: f32, %1: f32)")
            && output.contains("(%0, %1, %arg2, %arg3)")
            && !output.contains("cast"),
        "{output}"
    );
}

#[test]
fn a_rule_takes_the_place_of_signatures() {
    let program = "func.func @special(%x: i8) -> i8 { %y = call @special(%x) : (i8) -> i8 \n return %y : i8 }";
    assert_eq!(notes("--overridden", program), ["special"]);
    assert!(!run("--overridden", program).contains("i8"));
}
