//! The forms in which values are held, and going from one to another.

use std::sync::Arc;

use super::Lowerer;
use crate::core::{Code, Record, Repr};
use crate::resolve::RecordId;
use crate::typed::{HIDEABLE, RESERVED, Ty};

/// Rust's traits go up to tuples of this length. A longer one is held as a list.
pub const SHORT_TUPLE: usize = 12;

pub const BOOL: Repr = Repr::Plain("bool");
pub const INT: Repr = Repr::Plain("Int");
pub const OP: Repr = Repr::Plain("Op");
pub const VALUE: Repr = Repr::Plain("Value");
pub const BLOCK: Repr = Repr::Plain("Block");

impl Repr {
    pub(super) fn list(self) -> Repr {
        Repr::List(Arc::new(self))
    }

    pub(super) fn optional(self) -> Repr {
        Repr::Optional(Arc::new(self))
    }

    pub(super) fn tuple(parts: Vec<Repr>) -> Repr {
        if parts.len() > SHORT_TUPLE { Repr::Any.list() } else { Repr::Tuple(parts.into()) }
    }

    pub(super) fn children(&self) -> &[Repr] {
        match self {
            Repr::List(inner) | Repr::Optional(inner) => std::slice::from_ref(inner),
            Repr::Tuple(parts) | Repr::Map(parts) | Repr::Body(parts) => parts,
            _ => &[],
        }
    }

    pub(super) fn is_generic(&self) -> bool {
        matches!(self, Repr::Generic(_)) || self.children().iter().any(Repr::is_generic)
    }

    pub(super) fn substitute(&self, generics: &[Repr]) -> Repr {
        let each = || self.children().iter().map(|part| part.substitute(generics)).collect();
        match self {
            Repr::Generic(position) => generics[*position].clone(),
            Repr::List(item) => item.substitute(generics).list(),
            Repr::Optional(inner) => inner.substitute(generics).optional(),
            Repr::Tuple(_) => Repr::Tuple(each()),
            Repr::Map(_) => Repr::Map(each()),
            Repr::Body(_) => Repr::Body(each()),
            _ => self.clone(),
        }
    }
}

/// A value in another form.
pub fn cast(code: Code, from: &Repr, to: &Repr) -> Code {
    match (code, to) {
        (code, _) if from == to => code,
        (code, Repr::Unit) => Code::after(vec![code], Code::Unit),
        (Code::None(_), Repr::Optional(inner)) => Code::None((**inner).clone()),
        (Code::List(_, items), Repr::List(item)) if items.is_empty() => Code::List((**item).clone(), items),
        // There is one `none`, and what a type parameter stands for may be it.
        (code, Repr::Optional(inner))
            if **inner == *from && !matches!(from, Repr::Generic(_) | Repr::Any | Repr::Optional(_)) =>
        {
            Code::Some(Box::new(code))
        }
        (code, _) => Code::Cast(Box::new(code), from.clone(), to.clone()),
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn repr(&mut self, ty: &Ty) -> Repr {
        let mut parts = Vec::from_iter(ty.children().iter().map(|part| self.repr(part)));
        match ty {
            Ty::Error | Ty::Never | Ty::Values | Ty::Types | Ty::Outcome => Repr::Any,
            Ty::Unit => Repr::Unit,
            Ty::Bool => BOOL,
            Ty::Float => Repr::Plain("f64"),
            Ty::Enum(_) => INT,
            Ty::Op(_) => OP,
            Ty::List(_) => parts.remove(0).list(),
            Ty::Optional(_) => parts.remove(0).optional(),
            Ty::Tuple(_) => Repr::tuple(parts),
            Ty::Map(_) => Repr::Map(parts.into()),
            Ty::Body(_) => Repr::Body(parts.into()),
            Ty::Record(record) => Repr::Record(self.used.records.insert_full(*record).0),
            Ty::Generic(name) => {
                self.frame.generics.iter().position(|own| own == name).map_or(Repr::Any, Repr::Generic)
            }
            _ => RESERVED
                .iter()
                .chain(&HIDEABLE)
                .find(|(_, own)| own == ty)
                .map_or(Repr::Any, |(name, _)| Repr::Plain(name)),
        }
    }

    /// A record holds another in place only if that holds none. So no struct is endless, or huge.
    pub(super) fn field_repr(&mut self, record: RecordId, position: usize) -> Repr {
        fn in_place(ty: &Ty, test: &impl Fn(RecordId) -> bool) -> bool {
            match ty {
                Ty::Record(record) => test(*record),
                Ty::List(_) | Ty::Map(_) => false,
                _ => ty.children().iter().any(|part| in_place(part, test)),
            }
        }
        let records = &self.program.records;
        let ty = &records[record].fields[position].1;
        let is_deep = in_place(ty, &|inner| records[inner].fields.iter().any(|(_, ty)| in_place(ty, &|_| true)));
        if is_deep { Repr::Any } else { self.repr(ty) }
    }

    pub(super) fn records(&mut self) -> Vec<Record> {
        let mut records = Vec::new();
        while let Some(&id) = self.used.records.get_index(records.len()) {
            let record = &self.program.records[id];
            let fields = record
                .fields
                .iter()
                .enumerate()
                .map(|(position, (name, _))| (name.clone(), self.field_repr(id, position)));
            records.push(Record { name: record.name.clone(), fields: fields.collect() });
        }
        records
    }

    /// A tuple of values, each in its own form.
    pub(super) fn tuple(&mut self, parts: Vec<(Code, Repr)>) -> Code {
        if parts.len() > SHORT_TUPLE {
            return Code::List(
                Repr::Any,
                parts.into_iter().map(|(code, repr)| cast(code, &repr, &Repr::Any)).collect(),
            );
        }
        Code::Tuple(None, parts.into_iter().map(|(code, _)| code).collect())
    }

    /// A part of a tuple or a record, in the wanted form.
    pub(super) fn part_of(&mut self, whole: Code, repr: &Repr, position: usize, wanted: &Repr) -> Code {
        let (part, own) = match repr {
            Repr::Record(record) => (
                Code::Part(Box::new(whole), Some(*record), position),
                self.field_repr(self.used.records[*record], position),
            ),
            Repr::Tuple(parts) => (Code::Part(Box::new(whole), None, position), parts[position].clone()),
            _ => (self.builtin("item", [Repr::Any], [whole, Code::Int(position as i64)]), Repr::Any),
        };
        cast(part, &own, wanted)
    }

    /// A value under a type that it fits, or that the language converts it to.
    pub(super) fn convert(&mut self, code: Code, from: &Ty, to: &Ty) -> Code {
        let (code, from) = match from.conversion(to).filter(|_| !from.fits(to)) {
            Some((name, ty)) => (self.builtin(name, [], [code]), ty),
            None => (code, from.clone()),
        };
        cast(code, &self.repr(&from), &self.repr(to))
    }
}
