//! The types of the language, and how they relate.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{EnumId, OpId};
use crate::resolve::{FamilyId, RecordId};

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// The type of something whose mistake is reported already. It fits everywhere.
    Error,
    /// The type of `decline`, and of the items of `[]`.
    Never,
    Unit,
    Bool,
    Int,
    Float,
    Ieee,
    Str,
    Type,
    Attr,
    Location,
    AffineMap,
    AffineExpr,
    Value,
    Block,
    /// One of these ops, or any op.
    Op(Option<OpSet>),
    List(Rc<Ty>),
    Optional(Rc<Ty>),
    Tuple(Rc<[Ty]>),
    /// The key and the value.
    Map(Rc<[Ty]>),
    /// The parameters of a body, and last its result.
    Body(Rc<[Ty]>),
    Record(RecordId),
    Enum(EnumId),
    Generic(Rc<str>),
    /// Wanted where any number of values can stand: none, one, a list, or an op's results.
    Values,
    /// Wanted where one type or a list of types can stand.
    Types,
    /// Wanted of a rule: values, or `keep`.
    Outcome,
}

/// The types that no program can give another meaning.
pub const RESERVED: [(&str, Ty); 11] = [
    ("AffineExpr", Ty::AffineExpr),
    ("AffineMap", Ty::AffineMap),
    ("Attr", Ty::Attr),
    ("Block", Ty::Block),
    ("Bool", Ty::Bool),
    ("Float", Ty::Float),
    ("Int", Ty::Int),
    ("Op", Ty::Op(None)),
    ("Str", Ty::Str),
    ("Type", Ty::Type),
    ("Value", Ty::Value),
];

/// The types that a program's own hide.
pub const HIDEABLE: [(&str, Ty); 2] = [("Ieee", Ty::Ieee), ("Location", Ty::Location)];

/// Ops of the dialects in use, and the families by trait that bring in ops of other dialects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OpSet {
    pub ops: Rc<[OpId]>,
    pub open: Rc<[FamilyId]>,
}

impl OpSet {
    pub fn of(op: OpId) -> OpSet {
        OpSet { ops: [op].into(), ..OpSet::default() }
    }

    pub fn union(&self, other: &OpSet) -> OpSet {
        fn merge<T: Copy + Ord>(one: &[T], other: &[T]) -> Rc<[T]> {
            BTreeSet::from_iter(one.iter().chain(other).copied()).into_iter().collect()
        }
        OpSet { ops: merge(&self.ops, &other.ops), open: merge(&self.open, &other.open) }
    }
}

impl Ty {
    pub fn list(self) -> Ty {
        Ty::List(Rc::new(self))
    }

    /// `T?`. There is one `none`, so `T??` is `T?`.
    pub fn optional(self) -> Ty {
        match self {
            Ty::Optional(_) | Ty::Error => self,
            _ => Ty::Optional(Rc::new(self)),
        }
    }

    /// `T` for `T?`.
    pub fn required(&self) -> &Ty {
        match self {
            Ty::Optional(inner) => inner,
            _ => self,
        }
    }

    pub fn children(&self) -> &[Ty] {
        match self {
            Ty::List(inner) | Ty::Optional(inner) => std::slice::from_ref(inner),
            Ty::Tuple(items) | Ty::Map(items) | Ty::Body(items) => items,
            _ => &[],
        }
    }

    pub fn contains(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.contains(test))
    }

    pub fn parts(&self) -> usize {
        1 + self.children().iter().map(Ty::parts).sum::<usize>()
    }

    /// Whether a value of this type is one of `wanted` as it stands.
    pub fn fits(&self, wanted: &Ty) -> bool {
        match (self, wanted) {
            (Ty::Error | Ty::Never, _) | (_, Ty::Error) | (Ty::Op(_), Ty::Op(None)) => true,
            (Ty::Op(Some(own)), Ty::Op(Some(wanted))) => own.ops.iter().all(|op| wanted.ops.contains(op)),
            (Ty::List(item), Ty::List(wanted)) => item.fits(wanted),
            (_, Ty::Optional(wanted)) => self.required().fits(wanted),
            (Ty::Tuple(items), Ty::Tuple(wanted)) | (Ty::Map(items), Ty::Map(wanted)) => {
                items.len() == wanted.len() && items.iter().zip(wanted.iter()).all(|(item, wanted)| item.fits(wanted))
            }
            (Ty::Unit | Ty::Value | Ty::Op(_) | Ty::Values, Ty::Values | Ty::Outcome) | (Ty::Type, Ty::Types) => true,
            (Ty::List(item) | Ty::Optional(item), Ty::Values | Ty::Outcome) => item.fits(&Ty::Value),
            (Ty::List(item), Ty::Types) => item.fits(&Ty::Type),
            _ => self == wanted,
        }
    }

    /// The narrowest type that both fit.
    pub fn join(&self, other: &Ty) -> Option<Ty> {
        Some(match (self, other) {
            (Ty::Error, _) | (_, Ty::Error) => Ty::Error,
            (Ty::Op(Some(own)), Ty::Op(Some(others))) => Ty::Op(Some(own.union(others))),
            _ if other.fits(self) => self.clone(),
            _ if self.fits(other) => other.clone(),
            (Ty::Optional(_), _) | (_, Ty::Optional(_)) => self.required().join(other.required())?.optional(),
            (Ty::List(item), Ty::List(other)) => item.join(other)?.list(),
            (Ty::Tuple(items), Ty::Tuple(others)) if items.len() == others.len() => {
                Ty::Tuple(items.iter().zip(others.iter()).map(|(item, other)| item.join(other)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// As `join`, where either side can also be converted.
    pub fn join_converting(&self, other: &Ty) -> Option<Ty> {
        let converts = |from: &Ty, to: &Ty| from.conversion(to).is_some().then(|| to.clone());
        self.join(other).or_else(|| converts(self, other)).or_else(|| converts(other, self))
    }

    /// The built-in that turns a value of this type into another, and its result, where the language does so unasked.
    pub fn conversion(&self, to: &Ty) -> Option<(&'static str, Ty)> {
        match (self, to.required()) {
            (Ty::Op(_), Ty::Value) => Some(("only_result", Ty::Value)),
            (Ty::Op(_), Ty::List(item)) if **item == Ty::Value => Some(("op_results", Ty::Value.list())),
            (Ty::Int, Ty::AffineExpr) => Some(("affine_constant", Ty::AffineExpr)),
            _ => None,
        }
    }

    /// This type with each generic replaced by what it is bound to.
    pub fn substitute(&self, generics: &[Rc<str>], bound: &[Ty]) -> Ty {
        let each = |items: &[Ty]| items.iter().map(|item| item.substitute(generics, bound)).collect();
        match self {
            Ty::Generic(name) => generics.iter().position(|own| own == name).map_or(self, |at| &bound[at]).clone(),
            Ty::List(item) => item.substitute(generics, bound).list(),
            Ty::Optional(inner) => inner.substitute(generics, bound).optional(),
            Ty::Tuple(items) => Ty::Tuple(each(items)),
            Ty::Map(items) => Ty::Map(each(items)),
            Ty::Body(items) => Ty::Body(each(items)),
            _ => self.clone(),
        }
    }
}
