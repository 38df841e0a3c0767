//! Integers.

use std::fmt;

use num_bigint::BigInt;

use super::{Done, Store, fault, limits};
use crate::mlir::{Attr, Run, Type};

/// An integer of any size.
#[derive(Clone, Copy)]
pub enum Int {
    /// One that fits in 64 bits.
    Small(i64),
    /// Any other, in two's complement.
    Big(Run<u8>),
}

impl From<usize> for Int {
    #[inline]
    fn from(count: usize) -> Int {
        Int::Small(count as i64)
    }
}

impl Int {
    pub(crate) fn big(self) -> BigInt {
        match self {
            Int::Small(number) => number.into(),
            Int::Big(bytes) => BigInt::from_signed_bytes_le(bytes.items()),
        }
    }

    /// As an attribute of an integer or index type.
    pub(crate) fn attr(self, ty: Type) -> Result<Attr, String> {
        let quick = if let Int::Small(number) = self { Attr::of_small_int(number, ty) } else { None };
        quick.map_or_else(|| Attr::of_int(&self.big(), ty), Ok)
    }

    /// For what MLIR holds in 64 bits.
    #[inline]
    pub(crate) fn small(self) -> Done<i64> {
        if let Int::Small(number) = self { Ok(number) } else { fault(format_args!("{self} does not fit in 64 bits")) }
    }

    /// A position in a list. One that no list has is past every end.
    #[inline]
    pub(crate) fn index(self) -> usize {
        if let Int::Small(number) = self { number as usize } else { usize::MAX }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.big().fmt(out)
    }
}

impl Store {
    pub fn int(&mut self, number: &BigInt) -> Done<Int> {
        if let Ok(small) = number.try_into() {
            return Ok(Int::Small(small));
        }
        if number.bits() > limits::INT_BITS {
            return fault(format_args!("an integer is past the limit of {} bits", limits::INT_BITS));
        }
        self.spend(32 + number.bits() as usize / 8)?;
        Ok(Int::Big(self.heap.run(number.to_signed_bytes_le().into_iter())))
    }

    /// The value of an integer attribute.
    #[inline]
    pub fn int_in(&mut self, attribute: Attr) -> Done<Option<Int>> {
        match attribute.int() {
            Some(number) => Ok(Some(Int::Small(number))),
            None => attribute.wide_int().map(|number| self.int(&number)).transpose(),
        }
    }
}
