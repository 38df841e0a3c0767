//! The normal form, the ranges and both encodings, against plain arithmetic on random expressions.

use std::time::Duration;

use num_bigint::BigInt;
use num_integer::Integer;
use rand::prelude::*;

use super::Operator::*;
use super::tactics::propagated;
use super::*;

/// A random term, and its value.
fn integer(terms: &mut Terms, inputs: &[(Term, i128)], depth: u32, random: &mut SmallRng) -> (Term, i128) {
    if depth == 0 || random.random_ratio(1, 8) {
        let number = *[0, 1, -1, 2, 3, 4, 7, -8, 15, 16].choose(random).unwrap();
        return if random.random_ratio(1, 3) {
            (terms.number(number), number)
        } else {
            *inputs.choose(random).unwrap()
        };
    }
    let ((a, x), (b, y)) = (integer(terms, inputs, depth - 1, random), integer(terms, inputs, depth - 1, random));
    let width = random.random_range(1..7);
    let (distance, by) = (terms.apply(Unsigned(2), &[b]), y & 3);
    let (operator, operands, value) = match random.random_range(0..19) {
        0 => (Subtract, vec![a, b], x - y),
        1 => (Multiply, vec![a, b], x * y),
        2 if y != 0 => (Divide, vec![a, b], Integer::div_floor(&x, &y)),
        3 if y != 0 => (Modulo, vec![a, b], x.mod_floor(&y)),
        4 => (ShiftLeft, vec![a, distance], x << by),
        5 => (ShiftRight, vec![a, distance], x >> by),
        6 => (BitAnd, vec![a, b], x & y),
        7 => (BitOr, vec![a, b], x | y),
        8 => (BitXor, vec![a, b], x ^ y),
        9 => (Min, vec![a, b], x.min(y)),
        10 => (Max, vec![a, b], x.max(y)),
        11 | 12 => (Signed(width), vec![a], x << (128 - width) >> (128 - width)),
        13 | 14 => (Unsigned(width), vec![a], x & ((1 << width) - 1)),
        15 => (Log2, vec![a], x.checked_ilog2().unwrap_or(0).into()),
        16 => (Ones, vec![terms.apply(Unsigned(width), &[a])], (x & ((1 << width) - 1)).count_ones().into()),
        17 => {
            let (condition, holds) = truth(terms, inputs, depth - 1, random);
            (If, vec![condition, a, b], if holds { x } else { y })
        }
        _ => (Add, vec![a, b], x + y),
    };
    let term = terms.apply(operator, &operands);
    assert!((&terms.range(term).low..=&terms.range(term).high).contains(&&BigInt::from(value)), "{operator:?}");
    (term, value)
}

fn truth(terms: &mut Terms, inputs: &[(Term, i128)], depth: u32, random: &mut SmallRng) -> (Term, bool) {
    let ((a, x), (b, y)) = (integer(terms, inputs, depth, random), integer(terms, inputs, depth / 2, random));
    match random.random_range(0..5) {
        0 => (terms.apply(IsPowerOfTwo, &[a]), x > 0 && x.count_ones() == 1),
        1 | 2 => (terms.apply(Equal, &[a, b]), x == y),
        _ => (terms.apply(Less, &[a, b]), x < y),
    }
}

fn inputs(terms: &mut Terms, random: &mut SmallRng) -> [(Term, i128); 3] {
    [(Range::signed(4), -8..8), (Range::unsigned(3), 0..8), (Range::signed(1), -1..1)]
        .map(|(range, values)| (terms.variable(Sort::Int(range)), random.random_range(values)))
}

fn fixing(terms: &mut Terms, inputs: &[(Term, i128)]) -> Term {
    let each = Vec::from_iter(inputs.iter().map(|&(variable, value)| terms.with_number(Equal, variable, value)));
    terms.all(each)
}

#[test]
fn the_normal_form_and_propagation_keep_every_value() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..20_000 {
        let terms = &mut Terms::default();
        let inputs = inputs(terms, &mut random);
        let mut values = inputs.iter().map(|&(variable, value)| (variable, terms.number(value))).collect();
        let (term, value) = integer(terms, &inputs, 3, &mut random);
        assert_eq!(terms.replace(term, &mut values), terms.number(value));

        let (mut formula, mut holds) = (TRUE, true);
        for _ in 0..3 {
            let (part, is_true) = truth(terms, &inputs, 1, &mut random);
            let is_wanted = is_true == random.random_ratio(5, 6);
            let part = if is_wanted { part } else { terms.not(part) };
            (formula, holds) = (terms.and(formula, part), holds && is_true == is_wanted);
        }
        let formula = propagated(terms, formula);
        assert_eq!(terms.replace(formula, &mut values), holds.into());
    }
}

#[test]
fn bits_give_the_one_value_and_integers_never_deny_it() {
    let (mut random, time) = (SmallRng::seed_from_u64(2), Duration::from_secs(30));
    let mut solver = Solver::new("z3", time);
    for round in 0..600 {
        let terms = &mut Terms::default();
        let inputs = inputs(terms, &mut random);
        let ((term, value), given) = (integer(terms, &inputs, 3, &mut random), fixing(terms, &inputs));
        let Answer::Yes(model) = solver.values(terms, given, &[term], time).unwrap() else { panic!("{round}") };
        assert_eq!(model[&term], value.into(), "{round}");
        let is_right = terms.with_number(Equal, term, value);
        let formula = terms.and(given, is_right);
        assert!(matches!(solver.by_integers(terms, formula, time, round % 2 == 0).unwrap(), Answer::Yes(_)), "{round}");
    }
}

#[test]
fn the_normal_form_of_floats_is_the_same_float() {
    let (mut random, time) = (SmallRng::seed_from_u64(3), Duration::from_secs(30));
    let mut solver = Solver::new("z3", time);
    let formats = [(3, 3), (2, 4), (3, 5), (4, 6)].map(|(exponent, precision)| Format { exponent, precision });
    for round in 0..150 {
        let terms = &mut Terms::default();
        let bits = [0; 2].map(|_| terms.variable(Sort::Int(Range::signed(10))));
        let format = *formats.choose(&mut random).unwrap();
        let (mut plain, mut normal) =
            (terms.plain(FromBits(format), &[bits[0]]), terms.apply(FromBits(format), &[bits[0]]));
        for step in 0..4 {
            let other = terms.plain(FromBits(terms.format(plain)), &[bits[1]]);
            let other = if random.random() { terms.plain(Float("fp.neg"), &[other]) } else { other };
            let convert = Convert(*formats.choose(&mut random).unwrap(), ["RNE", "RTP"].choose(&mut random).unwrap());
            let steps = [
                (Float("fp.neg"), 1),
                (Float("fp.mul RNE"), 2),
                (Float("fp.div RNE"), 2),
                (Float("fp.sub RNE"), 2),
                (convert, 1),
                (convert, 1),
            ];
            let ends = [(Test("fp.isNaN"), 1), (Test("fp.isInfinite"), 1), (Test("fp.leq"), 2), (Float("fp.neg"), 1)];
            let (operator, count) = *if step < 3 { &steps[..] } else { &ends }.choose(&mut random).unwrap();
            let second = |first| if operator == Test("fp.leq") { first } else { other };
            plain = terms.plain(operator, &[plain, second(plain)][..count]);
            normal = terms.apply(operator, &[normal, second(normal)][..count]);
        }
        let same = terms.plain(Equal, &[plain, normal]);
        let differs = terms.plain(Not, &[same]);
        assert!(matches!(solver.values(terms, differs, &[], time).unwrap(), Answer::No), "{round}");
    }
}
