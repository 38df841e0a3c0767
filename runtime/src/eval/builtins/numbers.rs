//! Arithmetic. Integers of 64 bits take the short way, and all else the long one.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;

use super::*;
use crate::mlir::{Arithmetic, Binary};
use crate::value::limits;

#[derive(Clone, Copy)]
enum Operator {
    Computes(Arithmetic),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

macro_rules! operators {
    ($($name:ident: $operator:expr, $small:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: Data>(left: T, right: T, cx: &mut Cx) -> Done<T> {
            let (left, right) = (pack(left, cx), pack(right, cx));
            let small: fn(i64, i64) -> Option<i64> = $small;
            if let (Val::Int(left), Val::Int(right)) = (left, right) && let Some(result) = small(left, right) {
                return Ok(Val::Int(result).to());
            }
            compute($operator, left, right, cx).map(T::unpack)
        }
    )*};
}

operators! {
    add: Operator::Computes(Arithmetic::Add), i64::checked_add;
    subtract: Operator::Computes(Arithmetic::Subtract), i64::checked_sub;
    multiply: Operator::Computes(Arithmetic::Multiply), i64::checked_mul;
    divide: Operator::Computes(Arithmetic::Divide), |left, right| (right > 0).then(|| left.div_euclid(right));
    remainder: Operator::Computes(Arithmetic::Remainder), |left, right| (right > 0).then(|| left.rem_euclid(right));
    bit_and: Operator::And, |left, right| Some(left & right);
    bit_or: Operator::Or, |left, right| Some(left | right);
    bit_xor: Operator::Xor, |left, right| Some(left ^ right);
    shift_left: Operator::ShiftLeft, |left, right| (0..64).contains(&right).then(|| left << right).filter(|shifted| shifted >> right == left);
    shift_right: Operator::ShiftRight, |left, right| (0..64).contains(&right).then(|| left >> right);
}

#[inline]
pub fn negate<T: Data>(value: T, cx: &mut Cx) -> Done<T> {
    match pack(value, cx) {
        Val::Int(number) if number != i64::MIN => Ok(Val::Int(-number).to()),
        value => compute(Operator::Computes(Arithmetic::Negate), value, value, cx).map(T::unpack),
    }
}

fn compute(operator: Operator, left: Val, right: Val, cx: &mut Cx) -> Done<Val> {
    use Arithmetic::*;
    match (operator, left) {
        (Operator::Computes(arithmetic), Val::Float(_)) => {
            let (left, right): (f64, f64) = (left.to(), right.to());
            let result = match arithmetic {
                Add => left + right,
                Subtract => left - right,
                Multiply => left * right,
                Negate => -left,
                _ => left / right,
            };
            Ok(pack(result, cx))
        }
        (Operator::Computes(arithmetic), Val::Ieee(left)) => exactly(arithmetic, left, right.to(), cx).map(Val::Ieee),
        (Operator::Computes(arithmetic), Val::Expr(left)) => {
            let minus_one = AffineExpr::number(left.context(), -1);
            let (operator, right) = match arithmetic {
                Add => (Binary::Plus, right.to()),
                Subtract => (Binary::Plus, affine(right.to(), Binary::Times, minus_one, cx)?),
                Multiply => (Binary::Times, right.to()),
                Negate => (Binary::Times, minus_one),
                Divide => (Binary::FloorDiv, right.to()),
                _ => (Binary::Mod, right.to()),
            };
            affine(left, operator, right, cx).map(Val::Expr)
        }
        _ => wide(operator, left.to::<Int>().big(), right.to::<Int>().big(), cx).map(|result| pack(result, cx)),
    }
}

fn wide(operator: Operator, left: BigInt, right: BigInt, cx: &mut Cx) -> Done<Int> {
    use Arithmetic::*;
    cx.store.spend(((left.bits() / 256 + 1) * (right.bits() / 256 + 1)) as usize)?;
    // Any longer shift is past the limit, or leaves only the sign.
    let distance = || u64::try_from(&right).unwrap_or(u64::MAX).min(limits::INT_BITS + 1);
    cx.store.int(&match operator {
        Operator::Computes(own @ (Divide | Remainder)) if right == BigInt::ZERO => {
            return fault(format_args!("division by zero in {left} {} 0", if let Divide = own { '/' } else { '%' }));
        }
        Operator::ShiftLeft | Operator::ShiftRight if right < BigInt::ZERO => {
            return fault(format_args!("{left} cannot be shifted by {right}"));
        }
        Operator::Computes(Add) => left + right,
        Operator::Computes(Subtract) => left - right,
        Operator::Computes(Multiply) => left * right,
        Operator::Computes(Divide) => left.div_floor(&right),
        Operator::Computes(Remainder) => left.mod_floor(&right),
        Operator::Computes(_) => -left,
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::ShiftLeft => left << distance(),
        Operator::ShiftRight => left >> distance(),
    })
}

macro_rules! comparisons {
    ($($name:ident: $orderings:pat),*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: Data>(left: T, right: T, cx: &mut Cx) -> Done<bool> {
            let ordering = match (pack(left, cx), pack(right, cx)) {
                (Val::Int(left), Val::Int(right)) => Some(left.cmp(&right)),
                (left, right) => compare(left, right)?,
            };
            Ok(matches!(ordering, Some($orderings)))
        }
    )*};
}

comparisons!(less: Ordering::Less, less_or_equal: Ordering::Less | Ordering::Equal, greater: Ordering::Greater,
    greater_or_equal: Ordering::Greater | Ordering::Equal);

fn compare(left: Val, right: Val) -> Done<Option<Ordering>> {
    match left {
        Val::Float(_) => Ok(left.to::<f64>().partial_cmp(&right.to())),
        Val::Ieee(left) => or_fault("compare", left.compare(right.to())),
        _ => Ok(left.to::<Int>().big().partial_cmp(&right.to::<Int>().big())),
    }
}

#[inline]
pub fn min(a: Int, b: Int, cx: &mut Cx) -> Done<Int> {
    Ok(if less(a, b, cx)? { a } else { b })
}

#[inline]
pub fn max(a: Int, b: Int, cx: &mut Cx) -> Done<Int> {
    Ok(if less(a, b, cx)? { b } else { a })
}

pub fn big_int(digits: Str, cx: &mut Cx) -> Done<Int> {
    cx.store.spend(digits.items().len())?;
    cx.store.int(&BigInt::parse_bytes(digits.items(), 10).unwrap_or_default())
}

pub fn log2(n: Int, _: &mut Cx) -> Done<Int> {
    match n {
        Int::Small(number @ 1..) => Ok(Int::Small(number.ilog2().into())),
        _ if n.big() > BigInt::ZERO => Ok(Int::Small(n.big().bits() as i64 - 1)),
        _ => fault(format_args!("`log2` is given {n}, which is not positive")),
    }
}

#[inline]
pub fn is_power_of_two(n: Int, _: &mut Cx) -> Done<bool> {
    Ok(if let Int::Small(number) = n {
        number > 0 && number.count_ones() == 1
    } else {
        n.big() > BigInt::ZERO && n.big().magnitude().count_ones() == 1
    })
}

pub fn ones_in(n: Int, _: &mut Cx) -> Done<Int> {
    Ok(Int::Small(n.big().magnitude().count_ones() as i64))
}

#[inline]
pub fn wrap(n: Int, width: Int, cx: &mut Cx) -> Done<Int> {
    match (n, width.small()?) {
        (_, ..0) => fault(format_args!("`wrap` is given the width {width}")),
        (_, 0) => Ok(Int::Small(0)),
        (Int::Small(number), width @ 1..64) => Ok(Int::Small(number << (64 - width) >> (64 - width))),
        (Int::Big(bytes), width) if width < 8 * bytes.items().len() as i64 => {
            let half = BigInt::from(1) << (width - 1);
            cx.store.int(&((n.big() + &half).mod_floor(&(&half << 1)) - half))
        }
        _ => Ok(n),
    }
}
