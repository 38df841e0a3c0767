//! Patterns written as calls, other than ops: named patterns, records, and templates over text.

use super::Checker;
use super::effects::Effects;
use super::items::Target;
use super::matcher::Matcher;
use super::names::{Entity, Frame, Space};
use super::patterns::Matched;
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::shape::{Head, Shape};
use crate::source::Span;
use crate::syntax::ast::{CallPattern, Pattern, PatternKind};

impl CallPattern {
    pub fn parts(&self) -> impl Iterator<Item = &Pattern> {
        self.arguments.iter().map(|argument| &argument.value).chain(self.results.as_deref())
    }
}

impl Checker<'_> {
    pub fn call_pattern(&mut self, call: &CallPattern, span: Span, subject: Typed, matcher: &mut Matcher) -> Matched {
        let name = &call.name;
        if name.text.contains('.') {
            return match self.resolve_op(&name.text, name.span) {
                Some(op) => self.op_pattern([op].into(), call, subject, matcher),
                None => self.skip(call.parts(), matcher),
            };
        }
        let entity = self
            .lookup(Space::Pattern, &name.text, name.span)
            .or_else(|| self.lookup(Space::Type, &name.text, name.span));
        if let (Some(results), false) =
            (&call.results, matches!(entity, None | Some(Entity::Type(Ty::Op(_) | Ty::Error))))
        {
            self.error(results.span, "only an op has results; the type of a value follows a `:`");
            return self.skip(call.parts(), matcher);
        }
        match entity {
            Some(Entity::Callable(signature)) => return self.view(signature, call, span, subject, matcher),
            Some(Entity::Type(Ty::Op(Some(ops)))) => return self.op_pattern(ops, call, subject, matcher),
            Some(Entity::Type(ty @ Ty::Record(record))) if subject.1 == ty => {
                let shapes = self.listed_parts(
                    call,
                    &self.records[record].fields.clone(),
                    |position| subject.0.clone().part(position),
                    matcher,
                );
                return shapes.map_or(Matched::ERROR, |shapes| Matched(Shape::node(Head::Tuple, shapes), ty));
            }
            Some(Entity::Type(Ty::Error)) => {}
            Some(Entity::Type(ty @ Ty::Record(_))) => self.mismatch(name.span, &self.show(&ty), &subject.1),
            _ => {
                let known = self.names.visible(Space::Pattern).chain(self.names.visible(Space::Type)).chain(["some"]);
                let error = Diagnostic::error(name.span, format!("no pattern is named `{}`", name.text))
                    .suggest(&name.text, known);
                self.report.add(error);
            }
        }
        self.skip(call.parts(), matcher)
    }

    fn view(
        &mut self,
        signature: usize,
        call: &CallPattern,
        span: Span,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let (id, signature) = (signature, self.signatures[signature].clone());
        if !ty.fits(&signature.result) {
            self.mismatch(call.name.span, &self.show(&signature.result), &ty);
            return self.skip(call.parts(), matcher);
        }
        let (head, is_costly) = match &signature.target {
            Target::Builtin(name, effects) => (name.clone(), effects.has_any(Effects::COSTLY)),
            _ => (id.to_string(), false),
        };
        if let ([only], true) =
            (&call.arguments[..], is_costly && signature.gives_bare_part() && signature.parameters[0].1 == Ty::Str)
            && let PatternKind::Template(..) = only.value.kind
        {
            return self.template_pattern(&only.value, Some(&head), Typed(subject, ty), matcher);
        }
        let parts =
            self.invoke(&signature.target, span, vec![subject.clone()], std::slice::from_ref(&signature.result));
        let parts = self.hold(parts, matcher);
        self.test(Expr::builtin("is_some", [parts.clone()]), span, &subject, matcher);
        let part =
            |position: usize| if signature.gives_bare_part() { parts.clone() } else { parts.clone().part(position) };
        let shapes = self.listed_parts(call, &signature.parameters, part, matcher);
        shapes.map_or(Matched::ERROR, |shapes| Matched(Shape::node(Head::View(head), shapes), ty))
    }

    /// Matches the arguments of a call against named parts. An optional part that is left out must be `none`.
    fn listed_parts(
        &mut self,
        call: &CallPattern,
        parts: &[(String, Ty)],
        read: impl Fn(usize) -> Expr,
        matcher: &mut Matcher,
    ) -> Option<Vec<Shape>> {
        let Some(positions) = self.assign(&call.name, &call.arguments, parts, call.is_open) else {
            self.skip(call.parts(), matcher);
            return None;
        };
        let mut shapes = vec![Shape::Any; parts.len()];
        for (argument, &position) in call.arguments.iter().zip(&positions) {
            shapes[position] = self.part(&argument.value, Typed(read(position), parts[position].1.clone()), matcher).0;
        }
        for position in (0..parts.len()).filter(|position| !call.is_open && !positions.contains(position)) {
            self.test(Expr::builtin("equal", [read(position), Expr::None]), call.name.span, &read(position), matcher);
            shapes[position] = Shape::node(Head::None, []);
        }
        Some(shapes)
    }

    /// Takes text apart. `printer` is the built-in that gives the subject's text, if it is not a string.
    ///
    /// The printing, scanning and parsing go in a function of their own, which is cached.
    pub fn template_pattern(
        &mut self,
        pattern: &Pattern,
        printer: Option<&str>,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let PatternKind::Template(texts, holes) = &pattern.kind else { return Matched::ERROR };
        if printer.is_none() && ty != Ty::Str {
            self.mismatch(pattern.span, "`Str`", &ty);
        }
        let mut types = Vec::new();
        let mut kinds = String::new();
        for (_, name) in holes {
            let ty = name.as_ref().map_or(Ty::Str, |name| self.resolve_type(name, &[]));
            let (item, is_list) = if let Ty::List(item) = &ty { (&**item, true) } else { (&ty, false) };
            let kind = match item {
                Ty::Int => 'i',
                Ty::Type => 't',
                Ty::Attr => 'a',
                Ty::Str | Ty::Error => 's',
                _ => {
                    self.error(
                        name.as_ref().map_or(pattern.span, |name| name.span),
                        "a hole is a `Str`, an `Int`, a `Type`, an `Attr`, or a list of one of them",
                    );
                    's'
                }
            };
            kinds.push(if is_list { kind.to_ascii_uppercase() } else { kind });
            types.push(ty);
        }
        let scanner = self.reserve_function();
        self.define_function(Frame::new(scanner, None), ("scan", pattern.span), &[Ty::Str], |checker| {
            checker.note_effect(pattern.span, Effects::COSTLY);
            let text = printer.map_or(Expr::Get(0), |printer| Expr::builtin(printer, [Expr::Get(0)]));
            let texts = texts.iter().map(|text| checker.string(text)).collect();
            Expr::builtin("scan", [text, Expr::List(texts), checker.string(&kinds), Expr::Get(0)])
        });
        let parts = self.call_function(pattern.span, scanner, vec![subject.clone()]);
        let parts = self.hold(parts, matcher);
        self.test(Expr::builtin("is_some", [parts.clone()]), pattern.span, &subject, matcher);
        let shapes = holes.iter().zip(types).enumerate().map(|(position, ((name, _), ty))| {
            self.name_pattern(&name.text, name.span, Typed(parts.clone().part(position), ty), matcher).0
        });
        Matched(Shape::node(Head::View(format!("{texts:?}{kinds}")), shapes), ty)
    }
}
