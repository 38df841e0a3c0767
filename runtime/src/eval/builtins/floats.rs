//! Exact floats.

use super::*;
use crate::mlir::Arithmetic;

/// What making an attribute costs, in steps.
const STEPS: usize = 64;

pub(super) fn exactly(arithmetic: Arithmetic, left: Ieee, right: Ieee, cx: &mut Cx) -> Done<Ieee> {
    made(left.compute(arithmetic, right), cx)
}

fn made<T>(result: Result<T, String>, cx: &mut Cx) -> Done<T> {
    cx.store.spend(STEPS).and_then(|()| or_fault("make a float", result))
}

pub fn match_ieee(attribute: Attr, _: &mut Cx) -> Done<Option<Ieee>> {
    Ok(attribute.ieee())
}

pub fn ieee_attr(x: Ieee, _: &mut Cx) -> Done<Attr> {
    Ok(x.attr())
}

pub fn ieee_type(x: Ieee, _: &mut Cx) -> Done<Type> {
    Ok(x.ty())
}

pub fn ieee_bits(x: Ieee, cx: &mut Cx) -> Done<Int> {
    cx.store.int(&x.bits())
}

pub fn ieee_from_bits(bits: Int, ty: Type, cx: &mut Cx) -> Done<Ieee> {
    made(Ieee::of_bits(&bits.big(), ty), cx)
}

pub fn ieee_from_int(n: Int, ty: Type, cx: &mut Cx) -> Done<Ieee> {
    made(Ieee::of_int(&n.big(), ty), cx)
}

pub fn rounded(x: Ieee, ty: Type, cx: &mut Cx) -> Done<Option<Ieee>> {
    made(x.rounded(ty), cx)
}

pub fn truncated(x: Ieee, cx: &mut Cx) -> Done<Option<Int>> {
    x.truncated().map(|number| cx.store.int(&number)).transpose()
}

pub fn sqrt(x: Ieee, cx: &mut Cx) -> Done<Ieee> {
    exactly(Arithmetic::SquareRoot, x, x, cx)
}
