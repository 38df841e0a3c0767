//! Explanations, traces and counts, on both back ends.

use meliorate::Observer;

use crate::support::{both_back_ends, try_apply};

const PROGRAM: &str = "func.func @f(%x: i32) -> i32 {
  %six = arith.constant 6 : i32
  %eight = arith.constant 8 : i32
  %a = arith.muli %x, %eight : i32
  %b = arith.muli %a, %six : i32
  return %b : i32
}";

fn observe(make: fn() -> Observer, read: fn(&Observer) -> String) -> String {
    let back_ends =
        both_back_ends(meliorate_patterns::simplify_arith::rules(), "../patterns/rules/simplify_arith.rules");
    let [compiled, interpreted] = back_ends.map(|rules| {
        let observer = make();
        try_apply(&[rules.observed(&observer)], "--simplify-arith", PROGRAM).unwrap();
        read(&observer)
    });
    assert_eq!(compiled, interpreted);
    compiled
}

#[test]
fn explains_every_rule() {
    insta::assert_snapshot!(observe(|| Observer::new().explaining(None), Observer::log));
}

#[test]
fn explains_one_rule() {
    let log = observe(|| Observer::new().explaining(Some("multiply_by_one")), Observer::log);
    assert!(log.contains("multiply_by_one: ") && !log.contains("multiply_by_zero"), "{log}");
}

#[test]
fn traces_each_rewrite() {
    insta::assert_snapshot!(observe(|| Observer::new().tracing(), Observer::log));
}

#[test]
fn counts_tries_and_hits() {
    let table = observe(Observer::new, Observer::statistics);
    let row = table.lines().find(|row| row.contains("multiply_by_shifting")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().take(2)), ["3", "1"]);
}
