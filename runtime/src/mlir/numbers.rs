//! Integers of any width, and floats of any type.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::bridge::*;
use super::{Attr, ToC, Type};

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    SquareRoot,
}

/// A float attribute.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ieee(Attr);

/// Two's complement, the lowest first.
fn words(number: &BigInt) -> Vec<u64> {
    let mut bytes = number.to_signed_bytes_le();
    bytes.resize(bytes.len().next_multiple_of(8), if number.sign() == Sign::Minus { 0xff } else { 0 });
    bytes.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word)).collect()
}

fn gather_int(call: impl FnOnce(Sink<u64>)) -> Option<BigInt> {
    let bytes = Vec::from_iter(gather(call).0.into_iter().flat_map(u64::to_le_bytes));
    (!bytes.is_empty()).then(|| BigInt::from_signed_bytes_le(&bytes))
}

fn int_width(ty: Type) -> Result<usize, String> {
    ty.integer_width().or(ty.is_index().then_some(64)).ok_or_else(|| format!("`{ty}` is no integer or index type"))
}

fn float_width(ty: Type) -> Result<usize, String> {
    ty.float_width().ok_or_else(|| format!("`{ty}` is no float type"))
}

/// The number must fit the width, read as signed or as unsigned. The type is an integer, index or float type.
fn of_bits(number: &BigInt, width: usize, ty: Type) -> Result<Attr, String> {
    let bits = if number.sign() == Sign::Minus { (!number).bits() + 1 } else { number.bits() };
    // SAFETY: the type is a number's, and there is a word.
    let make = || unsafe { meliorate_number(ty, words(number)[..].into()) };
    (bits <= width as u64).then(make).ok_or_else(|| format!("{number} does not fit in `{ty}`"))
}

impl Attr {
    /// An integer that fits in 64 bits. One without a sign is read as signed.
    #[inline]
    pub(crate) fn int(self) -> Option<i64> {
        let mut number = 0;
        meliorate_int_value(self, &mut number).then_some(number)
    }

    pub(crate) fn wide_int(self) -> Option<BigInt> {
        gather_int(|sink| meliorate_wide_int(self, sink))
    }

    /// As `of_int`, without a reason where it fails.
    pub(crate) fn of_small_int(number: i64, ty: Type) -> Option<Attr> {
        let bits = if number < 0 { 65 - number.leading_ones() } else { 64 - number.leading_zeros() };
        let fits = ty.integer_width().or_else(|| ty.is_index().then_some(64))? >= bits as usize;
        // SAFETY: the type is a number's, and there is a word.
        fits.then(|| unsafe { meliorate_number(ty, [number as u64][..].into()) })
    }

    pub(crate) fn of_int(number: &BigInt, ty: Type) -> Result<Attr, String> {
        of_bits(number, int_width(ty)?, ty)
    }

    pub(crate) fn ieee(self) -> Option<Ieee> {
        // SAFETY: any attribute can be asked.
        unsafe { mlir_sys::mlirAttributeIsAFloat(self.to_c()) }.then_some(Ieee(self))
    }
}

impl Ieee {
    pub(crate) fn attr(self) -> Attr {
        self.0
    }

    pub(crate) fn ty(self) -> Type {
        self.0.ty().expect("a float has a type")
    }

    pub(crate) fn of_bits(bits: &BigInt, ty: Type) -> Result<Ieee, String> {
        of_bits(bits, float_width(ty)?, ty).map(Ieee)
    }

    pub(crate) fn of_int(number: &BigInt, ty: Type) -> Result<Ieee, String> {
        // SAFETY: the type is a float's.
        let made = float_width(ty).map(|_| unsafe { meliorate_ieee_from_int(ty, words(number)[..].into()) })?;
        made.map(Ieee).ok_or_else(|| format!("{number} does not fit in `{ty}`"))
    }

    pub(crate) fn bits(self) -> BigInt {
        gather_int(|sink| meliorate_ieee_bits(self, sink)).unwrap_or_default()
    }

    pub(crate) fn truncated(self) -> Option<BigInt> {
        gather_int(|sink| meliorate_ieee_truncated(self, sink))
    }

    pub(crate) fn rounded(self, ty: Type) -> Result<Option<Ieee>, String> {
        // SAFETY: the type is a float's.
        float_width(ty).map(|_| unsafe { meliorate_ieee_rounded(self, ty) }.map(Ieee))
    }

    fn shared_type(self, other: Ieee) -> Result<Type, String> {
        Some(self.ty())
            .filter(|&ty| ty == other.ty())
            .ok_or_else(|| format!("`{}` and `{}` are of different types", self.0, other.0))
    }

    pub(crate) fn compare(self, other: Ieee) -> Result<Option<Ordering>, String> {
        // SAFETY: both are of one type.
        let answer = self.shared_type(other).map(|_| unsafe { meliorate_ieee_compare(self, other) })?;
        Ok([Ordering::Less, Ordering::Equal, Ordering::Greater].get(answer as usize).copied())
    }

    /// An operation on one float is given it twice.
    pub(crate) fn compute(self, arithmetic: Arithmetic, other: Ieee) -> Result<Ieee, String> {
        let ty = self.shared_type(other)?;
        // SAFETY: both are of one type.
        unsafe { meliorate_ieee(arithmetic, self, other) }
            .map(Ieee)
            .ok_or_else(|| format!("`{ty}` has no value for the result"))
    }
}
