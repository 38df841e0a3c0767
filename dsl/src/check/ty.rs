//! The types of the language, and how they relate.

use std::rc::Rc;

use super::Checker;
use super::names::{Entity, Space};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{TypeKind, TypeName};
use crate::tables::OpId;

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
    Str,
    Type,
    Attr,
    AffineMap,
    AffineExpr,
    Value,
    Block,
    /// One of these ops, or any op.
    Op(Option<Rc<[OpId]>>),
    List(Rc<Ty>),
    Optional(Rc<Ty>),
    Tuple(Rc<[Ty]>),
    Record(usize),
    Enum(usize),
    Generic(Rc<str>),
    /// Wanted where any number of values can stand: none, one, a list, or an op's results.
    Values,
    /// Wanted where one type or a list of types can stand.
    Types,
    /// Wanted of a rule: values, or `keep`.
    Outcome,
}

pub const NAMED: [(&str, Ty); 11] = [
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
            Ty::Tuple(items) => items,
            _ => &[],
        }
    }

    pub fn contains(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.contains(test))
    }

    fn parts(&self) -> usize {
        1 + self.children().iter().map(Ty::parts).sum::<usize>()
    }

    /// Whether a value of this type is one of `wanted` as it stands.
    pub fn fits(&self, wanted: &Ty) -> bool {
        match (self, wanted) {
            (Ty::Error | Ty::Never, _) | (_, Ty::Error) | (Ty::Op(_), Ty::Op(None)) => true,
            (Ty::Op(Some(ops)), Ty::Op(Some(wanted))) => ops.iter().all(|op| wanted.contains(op)),
            (Ty::List(item), Ty::List(wanted)) => item.fits(wanted),
            (_, Ty::Optional(wanted)) => self.required().fits(wanted),
            (Ty::Tuple(items), Ty::Tuple(wanted)) => {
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
            _ if other.fits(self) => self.clone(),
            _ if self.fits(other) => other.clone(),
            (Ty::Optional(_), _) | (_, Ty::Optional(_)) => self.required().join(other.required())?.optional(),
            (Ty::List(item), Ty::List(other)) => item.join(other)?.list(),
            (Ty::Op(Some(ops)), Ty::Op(Some(others))) => Ty::Op(Some(op_set([&ops[..], others].concat()))),
            (Ty::Tuple(items), Ty::Tuple(others)) if items.len() == others.len() => {
                Ty::Tuple(items.iter().zip(others.iter()).map(|(item, other)| item.join(other)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// As `join`, where either side can also be converted.
    pub fn join_converting(&self, other: &Ty) -> Option<Ty> {
        let converts = |from: &Ty, to: &Ty| conversion(from, to).is_some().then(|| to.clone());
        self.join(other).or_else(|| converts(self, other)).or_else(|| converts(other, self))
    }
}

pub fn op_set(mut ops: Vec<OpId>) -> Rc<[OpId]> {
    ops.sort_unstable();
    ops.dedup();
    ops.into()
}

/// The built-in that turns a value of one type into the other, where the language does so unasked.
fn conversion(from: &Ty, to: &Ty) -> Option<&'static str> {
    match (from, to.required()) {
        (Ty::Op(_), Ty::Value) => Some("only_result"),
        (Ty::Op(_), Ty::List(item)) if **item == Ty::Value => Some("op_results"),
        (Ty::Int, Ty::AffineExpr) => Some("affine_constant"),
        _ => None,
    }
}

/// Code, and the type of its value.
pub struct Typed(pub Expr, pub Ty);

impl Typed {
    pub const ERROR: Typed = Typed(Expr::None, Ty::Error);
}

impl Checker<'_> {
    pub fn coerce(&mut self, Typed(code, found): Typed, wanted: &Ty, span: Span) -> Expr {
        if found.fits(wanted) {
            return code;
        }
        if *wanted == Ty::Unit {
            return Expr::Sequence(vec![code, Expr::None]);
        }
        if let Some(builtin) = conversion(&found, wanted) {
            return Expr::builtin(builtin, [code]);
        }
        let mut error = Diagnostic::error(span, format!("expected {}, found {}", self.show(wanted), self.show(&found)));
        if found.required().fits(wanted) {
            error = error.help("it may be `none`: give a default with `??`, or match it with `some(..)`");
        } else if found == Ty::Int && Ty::Value.fits(wanted) {
            error = error.help("`constant(number, type)` builds a value from an integer");
        }
        self.report.add(error);
        Expr::None
    }

    /// The type, unless it is past the limit on its size.
    pub fn bounded(&mut self, ty: Ty, span: Span) -> Ty {
        if ty.parts() <= limits::TYPE_PARTS {
            return ty;
        }
        self.error(span, format!("the type of this has more than the limit of {} parts", limits::TYPE_PARTS));
        Ty::Error
    }

    pub fn resolve_type(&mut self, name: &TypeName, generics: &[Rc<str>]) -> Ty {
        let ty = match &name.kind {
            TypeKind::List(item) => self.resolve_type(item, generics).list(),
            TypeKind::Optional(inner) => self.resolve_type(inner, generics).optional(),
            TypeKind::Tuple(items) => Ty::Tuple(items.iter().map(|item| self.resolve_type(item, generics)).collect()),
            TypeKind::Named(text) if text.contains('.') => self.dialect_type(text, name.span),
            TypeKind::Named(text) if generics.iter().any(|generic| **generic == **text) => {
                Ty::Generic(text.as_str().into())
            }
            TypeKind::Named(text) => {
                match (NAMED.iter().find(|(own, _)| own == text), self.lookup(Space::Type, text, name.span)) {
                    (Some((_, ty)), _) => ty.clone(),
                    (_, Some(Entity::Type(ty))) => ty,
                    _ => {
                        let known = self.names.visible(Space::Type).chain(NAMED.map(|(name, _)| name));
                        let error =
                            Diagnostic::error(name.span, format!("no type is named `{text}`")).suggest(text, known);
                        self.report.add(error);
                        Ty::Error
                    }
                }
            }
        };
        self.bounded(ty, name.span)
    }

    /// A type for a message, in backticks or in words.
    pub fn show(&self, ty: &Ty) -> String {
        match ty {
            Ty::Unit => "nothing".into(),
            Ty::Values | Ty::Outcome => "a `Value` or a list of them".into(),
            Ty::Types => "a `Type` or a list of them".into(),
            Ty::Optional(inner) if **inner == Ty::Never => "`none`".into(),
            _ => format!("`{}`", self.spell(ty)),
        }
    }

    fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::List(item) => format!("[{}]", self.spell(item)),
            Ty::Optional(inner) => format!("{}?", self.spell(inner)),
            Ty::Tuple(items) => {
                format!("({})", items.iter().map(|item| self.spell(item)).collect::<Vec<_>>().join(", "))
            }
            Ty::Op(Some(ops)) => {
                let names: Vec<&str> = ops.iter().take(3).map(|&op| self.tables.ops[op].name.as_str()).collect();
                names.join(" | ") + if ops.len() > 3 { " | …" } else { "" }
            }
            Ty::Record(record) => self.records[*record].name.clone(),
            Ty::Enum(id) => self.tables.enums[*id].name.clone(),
            Ty::Generic(name) => name.to_string(),
            _ => NAMED.iter().find(|(_, own)| own == ty).map_or("_", |(name, _)| name).into(),
        }
    }
}
