//! Arithmetic on integers, floats and affine expressions.

use std::cmp::Ordering;

use crate::cx::{Cx, Outcome};
use crate::raw::{AffineExpr, Binary};
use crate::val::Val;

#[inline]
fn checked(result: Option<i64>, (left, operator, right): (i64, &str, i64), cx: &mut Cx) -> Outcome {
    result.map_or_else(|| failure(left, operator, right, cx), |number| Ok(number.into()))
}

#[cold]
fn failure(left: i64, operator: &str, right: i64, cx: &mut Cx) -> Outcome {
    match (operator, right) {
        ("/" | "%", 0) => cx.fault(format_args!("division by zero in {left} {operator} {right}")),
        _ => cx.fault(format_args!("overflow in {left} {operator} {right}")),
    }
}

pub(super) fn affine(left: AffineExpr, operator: Binary, right: AffineExpr, cx: &mut Cx) -> Outcome {
    cx.spend(64)?;
    cx.or_fault("make an affine expression", left.binary(operator, right)).map(Val::Expr)
}

macro_rules! arithmetic {
    ($($name:ident $sign:literal: $int:expr, $float:expr, $affine:expr;)*) => {$(
        #[inline]
        pub fn $name(left: Val, right: Val, cx: &mut Cx) -> Outcome {
            match (left, right) {
                (Val::Int(left), Val::Int(right)) => checked($int(left, right), (left, $sign, right), cx),
                (Val::Float(_), _) => Ok(Val::float($float(left.number(), right.number()))),
                _ => $affine(left.expr(), right.expr(), cx),
            }
        }
    )*};
}

arithmetic! {
    add "+": i64::checked_add, std::ops::Add::add, |left, right, cx| affine(left, Binary::Plus, right, cx);
    subtract "-": i64::checked_sub, std::ops::Sub::sub, affine_difference;
    multiply "*": i64::checked_mul, std::ops::Mul::mul, |left, right, cx| affine(left, Binary::Times, right, cx);
    divide "/": floor_quotient, std::ops::Div::div, |left, right, cx| affine(left, Binary::FloorDiv, right, cx);
    remainder "%": floor_remainder, f64::rem_euclid, |left, right, cx| affine(left, Binary::Mod, right, cx);
}

fn affine_difference(left: AffineExpr, right: AffineExpr, cx: &mut Cx) -> Outcome {
    let negated = affine(right, Binary::Times, AffineExpr::number(right.context(), -1), cx)?;
    affine(left, Binary::Plus, negated.expr(), cx)
}

fn floor_quotient(left: i64, right: i64) -> Option<i64> {
    Some(left.checked_div(right)? - i64::from(left % right != 0 && (left < 0) != (right < 0)))
}

fn floor_remainder(left: i64, right: i64) -> Option<i64> {
    let rest = (right != 0).then(|| left.wrapping_rem(right))?;
    Some(if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest })
}

macro_rules! comparisons {
    ($($name:ident: $orderings:pat),*) => {$(
        #[inline]
        pub fn $name(left: Val, right: Val, _: &mut Cx) -> Outcome {
            let ordering = match (left, right) {
                (Val::Int(left), Val::Int(right)) => Some(left.cmp(&right)),
                _ => left.number().partial_cmp(&right.number()),
            };
            Ok(matches!(ordering, Some($orderings)).into())
        }
    )*};
}

comparisons!(less: Ordering::Less, less_or_equal: Ordering::Less | Ordering::Equal, greater: Ordering::Greater,
    greater_or_equal: Ordering::Greater | Ordering::Equal);

#[inline]
pub fn bit_and(left: Val, right: Val, _: &mut Cx) -> Outcome {
    Ok((left.int() & right.int()).into())
}

#[inline]
pub fn bit_or(left: Val, right: Val, _: &mut Cx) -> Outcome {
    Ok((left.int() | right.int()).into())
}

#[inline]
pub fn bit_xor(left: Val, right: Val, _: &mut Cx) -> Outcome {
    Ok((left.int() ^ right.int()).into())
}

pub fn shift_left(left: Val, right: Val, cx: &mut Cx) -> Outcome {
    let (left, right) = (left.int(), right.int());
    let shifted = (0..64).contains(&right).then(|| left << right).filter(|shifted| shifted >> right == left);
    checked(shifted, (left, "<<", right), cx)
}

pub fn shift_right(left: Val, right: Val, cx: &mut Cx) -> Outcome {
    let (left, right) = (left.int(), right.int());
    checked((0..64).contains(&right).then(|| left >> right), (left, ">>", right), cx)
}

pub fn log2(number: Val, cx: &mut Cx) -> Outcome {
    match number.int().checked_ilog2() {
        Some(power) => Ok(i64::from(power).into()),
        None => cx.fault(format_args!("`log2` is given {}, which is not positive", number.int())),
    }
}

pub fn wrap(number: Val, width: Val, cx: &mut Cx) -> Outcome {
    match width.int() {
        ..0 => cx.fault(format_args!("`wrap` is given the width {}", width.int())),
        0 => Ok(Val::Int(0)),
        width @ 1..64 => Ok((number.int() << (64 - width) >> (64 - width)).into()),
        _ => Ok(number),
    }
}
