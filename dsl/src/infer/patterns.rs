//! Patterns over the language's own data: names, literals, lists, tuples and alternatives.

use super::Inferrer;
use super::families::Need;
use crate::base::{Diagnostic, Span, limits};
use crate::resolve::{Def, Space};
use crate::syntax::ast::{self, Literal, PatternKind as Syntax};
use crate::typed::{Expr, ExprKind, LocalId, Pattern, PatternKind, Ty};

/// What a pattern is, and what its subject is known to be if it matches.
pub type Matched = (PatternKind, Ty);

/// What a name in a pattern means when a variable outside the pattern has it already.
#[derive(Clone, Copy)]
pub enum Rebinding<'a> {
    Hides,
    /// It could as well be meant as a comparison. Only the subject's own name may be hidden.
    Refused(&'a ast::Expr),
}

impl Inferrer<'_> {
    /// Checks a whole pattern, and adds its names to the scope.
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, ty: &Ty, rebinding: Rebinding) -> Pattern {
        self.frame.pattern_start = self.frame.depth();
        self.frame.may_hide = match rebinding {
            Rebinding::Hides => None,
            Rebinding::Refused(ast::Expr { kind: ast::ExprKind::Name(name), .. }) => Some(name.clone()),
            Rebinding::Refused(_) => Some(String::new()),
        };
        self.part(pattern, ty).0
    }

    /// Checks a part of a pattern. It also gives what the subject is known to be if that matches.
    pub(super) fn part(&mut self, pattern: &ast::Pattern, ty: &Ty) -> (Pattern, Ty) {
        let span = pattern.span;
        let (kind, known) = match &pattern.kind {
            Syntax::Wildcard => (PatternKind::Any, ty.clone()),
            Syntax::Name(name) => self.name_pattern(name, span, ty),
            Syntax::Alias(name, inner) => {
                let (inner, known) = self.part(inner, ty);
                if let (Ty::Value, Ty::Op(Some(ops))) = (ty.required(), &known) {
                    self.need(ops, || Need::OneResult);
                }
                let own = Pattern {
                    kind: self.name_pattern(&name.text, name.span, &known).0,
                    ty: known.clone(),
                    span: name.span,
                };
                (PatternKind::Alias(Box::new([own, inner])), known)
            }
            Syntax::Or(alternatives) => self.alternatives(alternatives, span, ty),
            Syntax::Literal(Literal::None) => {
                self.require_optional(ty, span);
                (PatternKind::None, ty.clone())
            }
            Syntax::Call(call) if call.name.text == "some" && call.arguments.len() == 1 => {
                self.require_optional(ty, span);
                self.present(&call.arguments[0].value, ty)
            }
            // Every other pattern looks into a value, so on an optional one it first needs `some`.
            _ if matches!(ty, Ty::Optional(_)) => self.present(pattern, ty),
            Syntax::Literal(literal) => self.literal_pattern(literal, span, ty),
            Syntax::Typed(inner, of_type) => {
                let (inner, known) = self.part(inner, ty);
                (self.with_type(inner, of_type).kind, known)
            }
            Syntax::Tuple(items) if matches!(ty, Ty::Tuple(types) if types.len() == items.len()) => {
                let parts = items.iter().zip(ty.children()).map(|(item, ty)| self.part(item, ty).0);
                (PatternKind::Parts(parts.enumerate().collect()), ty.clone())
            }
            Syntax::Tuple(items) => {
                self.mismatch(span, &format!("a tuple of {}", items.len()), ty);
                self.skip(items)
            }
            Syntax::List { before, rest, after } => self.list_pattern((before, rest.as_deref(), after), span, ty),
            Syntax::Template(..) => {
                if *ty != Ty::Str {
                    self.mismatch(span, "`Str`", ty);
                }
                self.template_pattern(pattern, ty)
            }
            Syntax::Call(call) => self.call_pattern(call, ty),
        };
        (Pattern { kind, ty: ty.clone(), span }, known)
    }

    fn present(&mut self, inner: &ast::Pattern, ty: &Ty) -> Matched {
        let (inner, known) = self.part(inner, ty.required());
        (PatternKind::Some(Box::new(inner)), known)
    }

    /// `value: type`.
    pub(super) fn with_type(&mut self, value: Pattern, of_type: &ast::Pattern) -> Pattern {
        let (ty, span) = (value.ty.clone(), value.span.to(of_type.span));
        if ty != Ty::Value {
            self.mismatch(of_type.span, "the type of a `Value`", &ty);
        }
        let of_type = self.part(of_type, if ty == Ty::Value { &Ty::Type } else { &Ty::Error }).0;
        Pattern { kind: PatternKind::Typed(Box::new([value, of_type])), ty, span }
    }

    fn require_optional(&mut self, ty: &Ty, span: Span) {
        if !matches!(ty, Ty::Optional(_) | Ty::Error) {
            self.error(span, format!("this matches an optional value, but is given {}", self.show(ty)));
        }
    }

    /// Reports that a pattern for `expected` stands where a value of another type is.
    pub(super) fn mismatch(&mut self, span: Span, expected: &str, found: &Ty) {
        if *found != Ty::Error {
            self.error(span, format!("this matches {expected}, but is given {}", self.show(found)));
        }
    }

    /// Binds the names of patterns that could not be checked, so that their uses are no further errors.
    pub(super) fn skip<'p>(&mut self, patterns: impl IntoIterator<Item = &'p ast::Pattern>) -> Matched {
        patterns.into_iter().for_each(|pattern| drop(self.part(pattern, &Ty::Error)));
        (PatternKind::Error, Ty::Error)
    }

    pub(super) fn count_choice(&mut self, span: Span) {
        self.frame.choices += 1;
        if self.frame.choices == limits::CHOICES + 1 {
            let limit = limits::CHOICES;
            self.error(
                span,
                format!("this pattern has more than the limit of {limit} commutative ops and or-patterns"),
            );
        }
    }

    pub(super) fn name_pattern(&mut self, name: &str, span: Span, ty: &Ty) -> Matched {
        match self.frame.find(name) {
            _ if name == "_" => return (PatternKind::Any, ty.clone()),
            Some((depth, first)) if depth >= self.frame.pattern_start => {
                let first_ty = self.mention(first, span);
                return (PatternKind::Same(first, self.comparable(&first_ty, ty, span)), ty.clone());
            }
            Some((_, outer)) if self.frame.may_hide.as_ref().is_some_and(|own| own != name) && *ty != Ty::Error => {
                let error = Diagnostic::error(span, format!("`{name}` is bound already"))
                    .related(self.program.locals[outer].span, "bound here");
                self.report.add(error.help("give this another name, and compare the two with `==` if that is meant"));
            }
            Some(_) => {}
            None => {
                if let Some(value) = self.constant(name, span, ty.required()) {
                    let equal = PatternKind::Equal(Box::new(value));
                    let present = |kind: PatternKind| {
                        PatternKind::Some(Box::new(Pattern { kind, ty: ty.required().clone(), span }))
                    };
                    return (if let Ty::Optional(_) = ty { present(equal) } else { equal }, ty.required().clone());
                }
            }
        }
        (PatternKind::Bind(self.bind(name, ty.clone(), span)), ty.clone())
    }

    /// The constant of this name and type, or what the name stands for in the rule's table.
    fn constant(&mut self, name: &str, span: Span, ty: &Ty) -> Option<Expr> {
        let is_constant = match self.lookup(Space::Value, name, span) {
            Some(Def::Function(constant)) => self.program.functions[constant].result == *ty,
            _ => false,
        };
        let is_value = is_constant || name.contains("::") || self.frame.cell(name).is_some();
        is_value.then(|| self.expect(&ast::Expr { kind: ast::ExprKind::Name(name.into()), span }, ty))
    }

    fn literal_pattern(&mut self, literal: &Literal, span: Span, ty: &Ty) -> Matched {
        let own = self.literal(literal, span, Some(ty));
        if !own.fits(ty) {
            self.mismatch(span, &self.show(&own), ty);
            return (PatternKind::Error, Ty::Error);
        }
        (PatternKind::Equal(Box::new(Expr { kind: ExprKind::Literal(literal.clone()), ty: own, span })), ty.clone())
    }

    fn list_pattern(
        &mut self,
        (before, rest, after): (&[ast::Pattern], Option<&ast::Pattern>, &[ast::Pattern]),
        span: Span,
        ty: &Ty,
    ) -> Matched {
        let Ty::List(item) = ty else {
            self.mismatch(span, "a list", ty);
            return self.skip(before.iter().chain(rest).chain(after));
        };
        let before = before.iter().map(|own| self.part(own, item).0).collect();
        let rest = rest.map(|own| Box::new(self.part(own, ty).0));
        (PatternKind::List(before, rest, after.iter().map(|own| self.part(own, item).0).collect()), ty.clone())
    }

    fn alternatives(&mut self, patterns: &[ast::Pattern], span: Span, ty: &Ty) -> Matched {
        let (depth, mut known, mut alternatives) = (self.frame.depth(), Some(Ty::Never), Vec::new());
        let mut shared: Vec<(String, Ty, Span)> = Vec::new();
        for (position, pattern) in patterns.iter().enumerate() {
            let (checked, own) = self.part(pattern, ty);
            known = known.and_then(|known| known.join(&own));
            let locals = self.unbind(depth);
            alternatives.push((checked, self.merge_names(&mut shared, locals, (position > 0).then_some(pattern.span))));
        }
        if !shared.is_empty() {
            self.count_choice(span);
        }
        let locals: Vec<LocalId> = shared.into_iter().map(|(name, ty, span)| self.bind(&name, ty, span)).collect();
        for (&local, &own) in alternatives.iter().flat_map(|(_, own)| locals.iter().zip(own)) {
            self.program.locals[local].is_used |= std::mem::replace(&mut self.program.locals[own].is_used, true);
        }
        (PatternKind::Or(locals, alternatives), known.unwrap_or(ty.clone()))
    }

    /// Joins the names of an alternative with those before it, and gives its variables in their order.
    fn merge_names(
        &mut self,
        shared: &mut Vec<(String, Ty, Span)>,
        own: Vec<LocalId>,
        later: Option<Span>,
    ) -> Vec<LocalId> {
        let (locals, known) = (&self.program.locals, shared.len());
        for local in own.iter().map(|&local| &locals[local]) {
            let Some((_, ty, _)) = shared.iter_mut().find(|(name, ..)| *name == local.name) else {
                shared.push((local.name.clone(), local.ty.clone(), local.span));
                continue;
            };
            *ty = ty.join(&local.ty).unwrap_or_else(|| {
                let (here, there) = (self.program.show(&local.ty), self.program.show(ty));
                self.report
                    .error(local.span, format!("`{}` is {here} here, but {there} in another alternative", local.name));
                Ty::Error
            });
        }
        let find = |name: &String| own.iter().copied().find(|&local| locals[local].name == *name);
        let odd = shared.iter().find(|(name, ..)| find(name).is_none()).or(shared.get(known));
        if let (Some((name, ..)), Some(span)) = (odd, later) {
            self.report.error(span, format!("`{name}` is not bound by every alternative"));
        }
        shared.iter().filter_map(|(name, ..)| find(name)).collect()
    }
}
