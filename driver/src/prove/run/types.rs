//! The types that a proof covers, and types that are not chosen yet.

use std::fmt;

use super::{Done, Run, Stop, outside};
use crate::prove::logic::Format;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Scalar {
    Int(u32),
    Index,
    Float(Format),
}

pub const F64: Format = Format { exponent: 11, precision: 53 };

pub const OTHER_TYPE: &str = "it names the type";

const FLOATS: [(&str, Format); 4] = [
    ("f16", Format { exponent: 5, precision: 11 }),
    ("bf16", Format { exponent: 8, precision: 8 }),
    ("f32", Format { exponent: 8, precision: 24 }),
    ("f64", F64),
];

/// What an unknown type can be, narrowest first.
pub const SCALARS: [Scalar; 70] = {
    let (mut all, mut position) = ([Scalar::Index; 70], 0);
    while position < 70 {
        all[position] = match position {
            0..64 => Scalar::Int(position as u32 + 1),
            64 => Scalar::Int(128),
            65 => Scalar::Index,
            _ => Scalar::Float(FLOATS[position - 66].1),
        };
        position += 1;
    }
    all
};

impl Scalar {
    pub fn named(text: &str) -> Option<Scalar> {
        let float = FLOATS.iter().find(|(name, _)| *name == text).map(|(_, format)| Scalar::Float(*format));
        let integer = || text.strip_prefix('i')?.parse().ok().filter(|width| *width <= 1024).map(Scalar::Int);
        (text == "index").then_some(Scalar::Index).or(float).or_else(integer)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Scalar::Int(width) => write!(out, "i{width}"),
            Scalar::Index => write!(out, "index"),
            Scalar::Float(own) => {
                out.write_str(FLOATS.iter().find(|(_, format)| format == own).map_or("", |own| own.0))
            }
        }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub struct TypeId(usize);

#[derive(Clone, Copy)]
enum Slot {
    /// A bit for each of the scalars that it can still be.
    Open(u128),
    /// That of a built op's result, until its meaning says what it is.
    Inferred,
    Known(Scalar),
    Like(TypeId),
}

#[derive(Default)]
pub struct Types {
    slots: Vec<Slot>,
    first: usize,
    has_chosen: bool,
    pub index_width: Option<u32>,
    /// Whether a test that fails would end the run, so that it can be made to hold.
    pub is_assuming: bool,
}

fn members(set: u128) -> impl Iterator<Item = usize> {
    (0..SCALARS.len()).filter(move |position| set >> position & 1 == 1)
}

impl Types {
    pub fn starting_with(first: usize) -> Types {
        Types { first, ..Types::default() }
    }

    /// A run that chooses no type is the same for each first one, so only one of those counts.
    pub fn is_repeat(&self) -> bool {
        !self.has_chosen && self.first > 0
    }

    fn add(&mut self, slot: Slot) -> TypeId {
        self.slots.push(slot);
        TypeId(self.slots.len() - 1)
    }

    pub fn any(&mut self) -> TypeId {
        self.add(Slot::Open((1 << SCALARS.len()) - 1))
    }

    pub fn inferred(&mut self) -> TypeId {
        self.add(Slot::Inferred)
    }

    pub fn of(&mut self, scalar: Scalar) -> TypeId {
        self.add(Slot::Known(scalar))
    }

    fn slot(&self, ty: TypeId) -> (TypeId, Slot) {
        match self.slots[ty.0] {
            Slot::Like(other) => self.slot(other),
            slot => (ty, slot),
        }
    }

    pub fn known(&self, ty: TypeId) -> Option<Scalar> {
        if let (_, Slot::Known(scalar)) = self.slot(ty) { Some(scalar) } else { None }
    }

    fn narrow(&mut self, ty: TypeId, set: u128) {
        let only = (set.count_ones() == 1).then(|| SCALARS[set.trailing_zeros() as usize]);
        self.slots[ty.0] = only.map_or(Slot::Open(set), Slot::Known);
    }

    /// Makes two types one, if they can be.
    pub fn unify(&mut self, one: TypeId, other: TypeId) -> bool {
        let (from, to) = match (self.slot(one), self.slot(other)) {
            ((one, _), (other, _)) if one == other => return true,
            ((_, Slot::Known(one)), (_, Slot::Known(other))) => return one == other,
            ((from, Slot::Inferred), (to, _)) | ((to, _), (from, Slot::Inferred)) => (from, to),
            ((from, Slot::Open(one)), (to, Slot::Open(other))) if one & other != 0 => {
                self.narrow(to, one & other);
                (from, to)
            }
            ((from, Slot::Open(set)), (to, Slot::Known(scalar)))
            | ((to, Slot::Known(scalar)), (from, Slot::Open(set)))
                if members(set).any(|position| SCALARS[position] == scalar) =>
            {
                (from, to)
            }
            _ => return false,
        };
        self.slots[from.0] = Slot::Like(to);
        true
    }
}

impl Run<'_> {
    pub(super) fn scalar(&mut self, ty: TypeId) -> Done<Scalar> {
        let (ty, set) = match self.types.slot(ty) {
            (_, Slot::Known(scalar)) => return Ok(scalar),
            (ty, Slot::Open(set)) => (ty, set),
            _ => return outside("it builds an op whose meaning does not tell the result's type"),
        };
        let position = if std::mem::replace(&mut self.types.has_chosen, true) {
            members(set).nth(self.choices.pick(set.count_ones() as usize))
        } else {
            members(set).find(|&position| position == self.types.first)
        };
        self.types.narrow(ty, 1 << position.ok_or(Stop::Pruned)?);
        self.scalar(ty)
    }

    /// Whether a type passes a test. It stays open among those with the same answer.
    pub(super) fn type_is(&mut self, ty: TypeId, test: impl Fn(Scalar) -> bool) -> Done<bool> {
        let (ty, Slot::Open(set)) = self.types.slot(ty) else { return self.scalar(ty).map(test) };
        let passing: u128 =
            members(set).filter(|&position| test(SCALARS[position])).map(|position| 1 << position).sum();
        let passes = passing != 0 && (passing == set || self.choices.pick(2) == 0);
        self.types.narrow(ty, if passes { passing } else { set & !passing });
        Ok(passes)
    }

    pub(super) fn same_type(&mut self, one: TypeId, other: TypeId) -> Done<bool> {
        let slots = [one, other].map(|ty| self.types.slot(ty));
        if self.types.is_assuming || slots[0].0 == slots[1].0 || slots.iter().any(|own| matches!(own.1, Slot::Inferred))
        {
            return Ok(self.types.unify(one, other));
        }
        let (one, other) = if self.types.known(other).is_some() { (other, one) } else { (one, other) };
        let scalar = self.scalar(one)?;
        self.type_is(other, |own| own == scalar)
    }

    pub(super) fn width(&mut self, scalar: Scalar) -> u32 {
        match scalar {
            Scalar::Int(width) => width,
            Scalar::Index => *self.types.index_width.get_or_insert_with(|| [32, 64][self.choices.pick(2)]),
            Scalar::Float(format) => format.width(),
        }
    }
}
