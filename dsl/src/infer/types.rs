//! The names of types, and giving an expression the type that is wanted.

use super::Inferrer;
use super::families::Need;
use crate::base::{Diagnostic, Span, limits};
use crate::resolve::{Def, Space};
use crate::syntax::ast::{TypeKind, TypeName};
use crate::typed::{Expr, ExprKind, HIDEABLE, RESERVED, Ty};

impl Inferrer<'_> {
    pub(super) fn coerce(&mut self, found: Expr, wanted: &Ty) -> Expr {
        let (ty, span) = (&found.ty, found.span);
        if ty == wanted || *ty == Ty::Error {
            return found;
        }
        if ty.fits(wanted) || *wanted == Ty::Unit || ty.conversion(wanted).is_some() {
            self.close_narrowed(ty, wanted);
            return Expr { kind: ExprKind::Coerce(Box::new(found)), ty: wanted.clone(), span };
        }
        let mut error = Diagnostic::error(span, format!("expected {}, found {}", self.show(wanted), self.show(ty)));
        if ty.required().fits(wanted) {
            error = error.help("it may be `none`: give a default with `??`, or match it with `some(..)`");
        } else if *ty == Ty::Int && Ty::Value.fits(wanted) {
            error = error.help("`constant(number, type)` builds a value from an integer");
        }
        self.report.add(if matches!(wanted.required(), Ty::List(_)) {
            self.hint_at_results(error, &found)
        } else {
            error
        });
        Expr::error(span)
    }

    /// A name that `-> name` bound is one type, though a list may have been meant.
    pub(super) fn hint_at_results(&self, error: Diagnostic, found: &Expr) -> Diagnostic {
        match found.kind {
            ExprKind::Local(local) if self.frame.result_names.contains(&local) => {
                let name = &self.program.locals[local].name;
                error.help(format!("`-> {name}` matches one result type; for the list of all, write `-> [..{name}]`"))
            }
            _ => error,
        }
    }

    /// A family by trait that stands where only some ops can has no others.
    fn close_narrowed(&mut self, found: &Ty, wanted: &Ty) {
        match (found.required(), wanted.required()) {
            (Ty::Op(Some(found)), Ty::Op(Some(wanted))) => {
                let narrowed = found.open.iter().filter(|family| !wanted.open.contains(family));
                self.needs.extend(narrowed.map(|&family| (family, Need::Closed)));
            }
            (found, wanted) => {
                found.children().iter().zip(wanted.children()).for_each(|(own, other)| self.close_narrowed(own, other))
            }
        }
    }

    /// The type, unless it is past the limit on its size.
    pub(super) fn bounded(&mut self, ty: Ty, span: Span) -> Ty {
        if ty.parts() <= limits::TYPE_PARTS {
            return ty;
        }
        self.error(span, format!("the type of this has more than the limit of {} parts", limits::TYPE_PARTS));
        Ty::Error
    }

    pub(super) fn resolve_type(&mut self, name: &TypeName) -> Ty {
        let ty = match &name.kind {
            TypeKind::List(item) => self.resolve_type(item).list(),
            TypeKind::Optional(inner) => self.resolve_type(inner).optional(),
            TypeKind::Tuple(items) => Ty::Tuple(items.iter().map(|item| self.resolve_type(item)).collect()),
            TypeKind::Map(sides) => Ty::Map(sides.iter().map(|side| self.resolve_type(side)).collect()),
            TypeKind::Body(..) => {
                self.error(name.span, "only a parameter of a `fn` can be a body");
                Ty::Error
            }
            TypeKind::Named(text) => self.named_type(text, name.span),
        };
        self.bounded(ty, name.span)
    }

    /// As `resolve_type`, where a body is allowed.
    pub(super) fn parameter_type(&mut self, name: &TypeName) -> Ty {
        let TypeKind::Body(parameters, result) = &name.kind else { return self.resolve_type(name) };
        let mut parts = Vec::from_iter(parameters.iter().map(|own| self.resolve_type(own)));
        parts.push(result.as_ref().map_or(Ty::Unit, |result| self.resolve_type(result)));
        Ty::Body(parts.into())
    }

    pub(super) fn named_type(&mut self, text: &str, span: Span) -> Ty {
        let named = |types: &[(&str, Ty)]| types.iter().find(|(own, _)| *own == text).map(|(_, ty)| ty.clone());
        if text.contains('.') {
            return self.dialect_type(text, span);
        }
        if let Some(generic) = self.frame.generics.iter().find(|generic| ***generic == *text) {
            return Ty::Generic(generic.clone());
        }
        let prelude = named(&[("Values", Ty::Values), ("Types", Ty::Types)]).filter(|_| self.in_prelude(span));
        let found = named(&RESERVED).or_else(|| self.item_type(text, span)).or(named(&HIDEABLE)).or(prelude);
        found.unwrap_or_else(|| {
            let own = RESERVED.iter().chain(&HIDEABLE).map(|(name, _)| (*name).into()).collect();
            self.unknown((text, span), format!("no type is named `{text}`"), &[Space::Type], own);
            Ty::Error
        })
    }

    /// The record, enum or family of this name. A family is unknown until it is checked.
    pub(super) fn item_type(&mut self, name: &str, span: Span) -> Option<Ty> {
        Some(match self.lookup(Space::Type, name, span)? {
            Def::Record(record) => Ty::Record(record),
            Def::Enum(item) => Ty::Enum(self.enums[item]),
            Def::Family(family) => {
                self.program.families.get(family)?.known.clone().map_or(Ty::Error, |set| Ty::Op(Some(set)))
            }
            _ => Ty::Error,
        })
    }

    /// The type that all can be given. One that stands out is left for `coerce` to report.
    pub(super) fn common_type<'t>(&self, types: impl IntoIterator<Item = &'t Ty>) -> Ty {
        types.into_iter().fold(Ty::Never, |common, ty| common.join_converting(ty).unwrap_or(common))
    }
}
