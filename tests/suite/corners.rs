//! Corners of MLIR in which the runtime could give a wrong result without a word.

use std::collections::BTreeMap;

use meliorate::melior::ir::Module;
use meliorate::melior::pass::PassManager;
use meliorate::melior::utility::parse_pass_pipeline;
use meliorate::{Observer, Rules};
use meliorate_cli::Interpreted;
use rand::prelude::*;

use crate::support::{apply, join, try_apply};

fn rules(text: &str) -> Rules {
    Interpreted::from_text("corner.rules".as_ref(), text).unwrap_or_else(|error| panic!("{error}")).rules
}

/// What the pass `p` of some rules makes of a program.
#[track_caller]
fn rewritten(text: &str, program: &str) -> String {
    try_apply(&[rules(text)], "--p", program).unwrap()
}

#[test]
fn an_effect_that_any_trait_declares_keeps_an_op() {
    let descriptor = "!xegpu.tensor_desc<8xi32, #xegpu.scatter_tdesc_attr<>>";
    let program = format!(
        "func.func @f(%d: {descriptor}, %mask: vector<8xi1>, %x: vector<8xi32>) {{
            %old = xegpu.atomic_rmw addi %d, %mask, %x : {descriptor}, vector<8xi1>, vector<8xi32> -> vector<8xi32>
            return
        }}"
    );
    let text = r#"use dialect xegpu; pass "p" = fixpoint { rule r: xegpu.atomic_rmw(..) if false => keep; }"#;
    assert!(rewritten(text, &program).contains("xegpu.atomic_rmw"));
}

#[test]
fn a_copy_of_a_convolution_has_the_maps_of_its_own_dilations() {
    let text = r#"use dialect linalg;
        pass "p" = walk { rule r: op @ linalg.conv_1d_nwc_wcf(..) => op with (dilations = attr("dense<3> : tensor<1xi64>")); }"#;
    let program = "!t = memref<?x?x?xf32>\nfunc.func @f(%a: !t) { linalg.conv_1d_nwc_wcf ins(%a, %a : !t, !t) outs(%a : !t)\nreturn }";
    assert!(try_apply(&[rules(text)], "--p --linalg-generalize-named-ops", program).unwrap().contains("d1 + d3 * 3"));
}

#[test]
fn result_types_are_inferred_from_the_operands_themselves_or_taken_from_ods() {
    let text = r#"use dialect emitc, tosa;
        op my.reshape(x: Value, shape: Value) -> Value;
        op my.either(x: Value) -> Value;
        pass "p" = walk {
            rule reshape: my.reshape(x, shape) => tosa.reshape(x, shape);
            rule either: my.either(x) => emitc.logical_or(x, x);
        }"#;
    let reshape = |(n, rows, columns)| {
        format!(
            "%s{n} = tosa.const_shape {{values = dense<[{rows}, {columns}]> : tensor<2xindex>}} : () -> !tosa.shape<2>
            %r{n} = \"my.reshape\"(%x, %s{n}) : (tensor<4xi8>, !tosa.shape<2>) -> tensor<{rows}x{columns}xi8>\n"
        )
    };
    let body = [(0, 1, 4), (1, 4, 1)].map(reshape).concat();
    let output = rewritten(
        text,
        &format!("func.func @f(%x: tensor<4xi8>, %y: i8) {{ {body}%e = \"my.either\"(%y) : (i8) -> i1\nreturn }}"),
    );
    assert!(
        !output.contains("my.") && output.contains("-> tensor<4x1xi8>") && output.contains("logical_or"),
        "{output}"
    );
}

#[test]
fn every_registered_op_can_be_named_and_infers_what_the_checker_expects() {
    let known = meliorate_dsl::installed_ops().unwrap();
    let registered = BTreeMap::from_iter(meliorate::__private::registered_ops(&meliorate::context()));
    let missing = Vec::from_iter(registered.keys().filter(|name| !known.contains_key(*name)));
    assert!(registered.len() > 2000 && missing.is_empty(), "{missing:?}");
    let wrong = Vec::from_iter(registered.iter().filter(|(name, infers)| known[*name] && !**infers));
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn holes_carry_resources_and_large_constants_whole() {
    let text = r#"op my.box(value: Attr);
        pass "p" = walk {
            rule r: op @ my.box(value) let attr("[{inner: Attr}, 1]") = attr("[{value}, 1]")
                => if inner == value { op with ("same" = attr("unit")) } else { keep }
        }"#;
    let large = format!("dense<[{}]> : tensor<4000xi64>", join((0..4000_i64).map(|n| n << 50), ", "));
    let boxes = ["dense_resource<data> : tensor<1xi32>", "distinct[0]<unit>", &large]
        .map(|value| format!("\"my.box\"() {{value = {value}}} : () -> ()\n"));
    let output = rewritten(
        text,
        &(boxes.concat() + r#"{-# dialect_resources: { builtin: { data: "0x0400000007000000" } } #-}"#),
    );
    assert!(output.matches("same").count() == 3 && !output.contains("data_1"));
}

#[test]
fn signatures_convert_only_what_is_passed_on() {
    let text = r#"pass "p" = conversion { signatures; type flag: i1 => i8; type size: index => i32; }"#;
    let output = rewritten(
        text,
        "llvm.func @sink(%c: i1) { llvm.return }
        func.func @f(%c: i1, %n: index) -> i1 {
            scf.for %i = %n to %n step %n {}
            %kept = affine.for %i = 0 to %n iter_args(%a = %c) -> i1 { affine.yield %a : i1 }
            %last = scf.while (%a = %kept) : (i1) -> i1 { scf.condition(%a) %a : i1 } do { ^bb0(%b: i1): scf.yield %b : i1 }
            %chosen = arith.select %c, %last, %c : i1
            cf.cond_br %c, ^end(%chosen : i1), ^end(%c : i1)
        ^end(%result: i1):
            return %result : i1
        }",
    );
    for part in ["@sink(%arg0: i8)", "step %arg1  : i32", "i32 to index", "i8 to i1", "^bb1(%arg0 : i8)"] {
        assert!(output.contains(part), "{part}\n{output}");
    }
}

#[test]
fn each_module_has_its_own_data_layout() {
    let function = "func.func @f(%m: memref<?xi8>) -> index { %r = memref.rank %m : memref<?xi8>\nreturn %r : index }";
    let narrow = format!("module attributes {{dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>}} {{ {function} }}");
    let output = apply("--memref-to-llvm", &format!("module {{ {function} }} {narrow} {function}"));
    let widths =
        output.lines().filter_map(|line| line.split_once("llvm.mlir.constant(1 : index) : ")).map(|(_, ty)| ty);
    assert_eq!(Vec::from_iter(widths), ["i64", "i16", "i64"]);
}

#[test]
fn a_nested_pass_sees_the_signatures_of_its_siblings_but_not_their_bodies() {
    let text = r#"use dialect arith, func;
        pass "corner-inline" = walk { sequential; rule inlines: func.call(name, _) let func.func(body = [body]) = lookup(name) => inline(body, []); }
        pass "corner-maps" = verify { verify asks: op @ func.call(name, _) let some(callee) = lookup(name) if indexing_maps(callee) != none => error(op, "maps"); }
        pass "corner-mark" = walk { rule marks: op @ func.call(name, _) let some(_) = lookup(name) => op with ("found" = attr("unit")); }"#;
    rules(text).register_passes().unwrap();
    meliorate::melior::utility::register_all_passes();
    let run = |pipeline: &str| {
        let context = meliorate::context();
        context.attach_diagnostic_handler(|_| true);
        let calls = join((0..50).map(|n| format!("func.func @f{n}() {{ call @g() : () -> ()\nreturn }}")), "\n");
        let mut module =
            Module::parse(&context, &format!("func.func private @unused()\nfunc.func @g() {{ return }}\n{calls}"))
                .unwrap();
        let manager = PassManager::new(&context);
        parse_pass_pipeline(manager.as_operation_pass_manager(), &format!("builtin.module({pipeline})")).unwrap();
        manager.run(&mut module).ok().map(|()| module.as_operation().to_string().matches("found").count())
    };
    assert_eq!(run("func.func(corner-inline)"), None);
    assert_eq!(run("func.func(corner-maps)"), Some(0));
    assert_eq!(
        run("composite-fixed-point-pass{pipeline=func.func(corner-mark),symbol-dce max-iterations=3}"),
        Some(50)
    );
}

#[test]
fn a_rewrite_that_rebuilds_its_root_is_no_change() {
    let text = r#"use dialect arith;
        pass "p" = fixpoint {
            rule again benefit 2: arith.muli(x, constant(n)) if n > 0 => arith.muli(x, constant(n + 0, x.type));
            rule twice: arith.muli(x, constant(2)) => arith.addi(x, x);
        }"#;
    let program = "func.func @f(%x: i8) -> i8 {
        %two = arith.constant 2 : i8
        %three = arith.constant 3 : i8
        %a = arith.muli %x, %two : i8
        %b = arith.muli %three, %a : i8
        return %b : i8
    }";
    let output = rewritten(text, program);
    assert!(output.contains("arith.addi %arg0, %arg0") && output.contains("arith.muli %0, %c3"), "{output}");
}

#[test]
fn identities_settle_on_a_cycle_of_values_and_know_that_an_index_may_be_narrow() {
    let cycle = "%k = arith.constant 1 : i32\n%a = arith.addi %c, %k : i32\n%b = arith.addi %a, %k : i32\n%c = arith.addi %b, %k : i32
        %d = arith.addi %a, %k : i32\n\"my.use\"(%a, %b, %c, %d) : (i32, i32, i32, i32) -> ()";
    for program in [cycle.into(), format!("func.func @f() {{ return\n^dead:\n{cycle} }}")] {
        assert!(apply("--simplify-arith", &program).contains("arith.addi"));
    }
    let scaled = |factor: i64| {
        let body = format!("%k = arith.constant {factor} : index\n%r = arith.muli %x, %k : index\nreturn %r : index");
        apply("--simplify-arith", &format!("func.func @f(%x: index) -> index {{ {body} }}")).contains("shli")
    };
    assert_eq!([scaled(1 << 31), scaled(1 << 32)], [true, false]);
}

/// A pattern over `x`, constants and three ops, and an op that may fit it.
fn random_tree(random: &mut SmallRng, depth: usize, ops: &mut Vec<String>) -> (String, String) {
    let (pattern, op) = match random.random_range(0..if depth == 0 { 3 } else { 7 }) {
        0 => return (["_", "match_constant(32)", "constant(_)"].choose(random).unwrap().to_string(), "%x".into()),
        n @ 1..3 => (format!("constant({n})"), format!("constant {n}")),
        _ => {
            let name = ["addi", "subi", "muli"].choose(random).unwrap();
            let [(left, a), (right, b)] = [(); 2].map(|()| random_tree(random, depth - 1, ops));
            let other = if random.random_bool(0.2) { " | constant(1)" } else { "" };
            (format!("arith.{name}({left}{other}, {right})"), format!("{name} {a}, {b}"))
        }
    };
    ops.push(format!("%v{} = arith.{op} : i32", ops.len()));
    (pattern, format!("%v{}", ops.len() - 1))
}

/// An observer that explains makes the driver try every rule, and so skip the plan.
#[test]
fn planned_and_unplanned_matching_agree() {
    let (mut random, mut ops) = (SmallRng::seed_from_u64(2), Vec::new());
    let patterns =
        (0..400).map(|_| random_tree(&mut random, 2, &mut ops).0).filter(|pattern| pattern.starts_with("arith"));
    let rule =
        |(n, pattern)| format!("rule r{n}: op @ {pattern} if {n} >= 0 => op with (\"by\" = int_attr({n}, i32));");
    let rules = rules(&format!(
        "use dialect arith; pattern match_constant(n: Int) on Value = x let integer(n) = x.type; pass \"p\" = walk {{ {} }}",
        join(patterns.filter(|pattern| pattern.len() > 45).take(60).enumerate().map(rule), "\n")
    ));
    (0..200).for_each(|_| drop(random_tree(&mut random, 2, &mut ops)));
    let program = format!("func.func @f(%x: i32) {{\n{}\nreturn }}", ops.join("\n"));
    let [planned, unplanned] = [rules.clone(), rules.observed(&Observer::new().explaining(None))]
        .map(|rules| try_apply(&[rules], "--p", &program).unwrap());
    assert!(planned == unplanned && (50..ops.len() / 2).contains(&planned.matches("by = ").count()));
}

#[test]
fn rules_that_differ_only_in_a_string_both_fire() {
    let text = r#"op my.say(text: Str);
        pass "p" = walk { rule one: my.say(text) if text == "a b" => {} rule other: my.say(text) if text == "ab" => {} }"#;
    assert!(!rewritten(text, r#""my.say"() {text = "ab"} : () -> ()"#).contains("my.say"));
}

#[test]
fn the_context_is_ready_for_meliors_builders() {
    use meliorate::melior::ir::{Location, Type, attribute::IntegerAttribute, operation::OperationLike};
    let context = meliorate::context();
    let one = IntegerAttribute::new(Type::index(&context), 1);
    assert!(meliorate::melior::dialect::arith::constant(&context, one.into(), Location::unknown(&context)).verify());
}

#[test]
fn the_text_of_an_attribute_does_not_depend_on_those_printed_before() {
    let text = r#"pass "tell" = verify { verify tells: op let some(own) = attribute(op, "own") => error(op, "it has {own}"); }"#;
    let program = join((0..3).map(|n| format!("\"my.op\"() {{own = distinct[{n}]<unit>}} : () -> ()")), "\n");
    let errors = try_apply(&[rules(text)], "--tell", &program).unwrap_err();
    assert_eq!(errors.matches("it has distinct[0]<>").count(), 3, "{errors}");
}
