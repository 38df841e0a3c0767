//! Patterns written as calls, other than ops: named patterns, records, and templates over text.

use super::Inferrer;
use super::patterns::Matched;
use crate::resolve::{Def, FunctionId, Space};
use crate::syntax::ast::{self, CallPattern, Literal, PatternKind as Syntax, Role};
use crate::typed::{Function, FunctionBody, OpSet, Pattern, PatternKind, Ty};

impl Inferrer<'_> {
    pub(super) fn call_pattern(&mut self, call: &CallPattern, ty: &Ty) -> Matched {
        let name = &self.frame.op_name(&call.name);
        let form = self.form(name, Role::Pattern, Some(ty)).map(|form| form.map_or(Def::Broken, Def::Function));
        if name.text.contains('.') && form.is_none() {
            return match self.resolve_op(&name.text, name.span) {
                Some(op) => self.op_pattern(OpSet::of(op), name, call, ty),
                None => self.skip(call.parts()),
            };
        }
        let view = form.or_else(|| self.lookup(Space::Pattern, &name.text, name.span));
        let named = if view.is_none() { self.item_type(&name.text, name.span) } else { None };
        match (view, named) {
            (Some(Def::Broken), _) | (_, Some(Ty::Error)) => {}
            (_, Some(Ty::Op(Some(ops)))) => return self.op_pattern(ops, name, call, ty),
            (Some(_), _) | (_, Some(_)) if call.results.is_some() || call.is_ordered => {
                let place = call.results.as_ref().map_or(name.span, |results| results.span);
                self.error(
                    place,
                    "only an op has results, and an order of operands; the type of a value follows a `:`",
                );
            }
            (Some(Def::Function(view)), _) => return self.view(view, call, ty),
            (_, Some(Ty::Record(record))) if *ty == Ty::Record(record) => {
                let parts = self.listed_parts(call, &self.program.records[record].fields.clone());
                return parts.map_or((PatternKind::Error, Ty::Error), |parts| (PatternKind::Parts(parts), ty.clone()));
            }
            (_, Some(own @ Ty::Record(_))) => self.mismatch(name.span, &self.show(&own), ty),
            _ => {
                let message = format!("no pattern is named `{}`", name.text);
                self.unknown((&name.text, name.span), message, &[Space::Pattern, Space::Type], vec!["some".into()]);
            }
        }
        self.skip(call.parts())
    }

    fn view(&mut self, view: FunctionId, call: &CallPattern, ty: &Ty) -> Matched {
        let Function { parameters, result, body, .. } = &self.program.functions[view];
        let (parameters, subject) = (parameters.clone(), result.clone());
        let prints = matches!(body, FunctionBody::Builtin(_, name, _) if name == "match_type" || name == "match_attr");
        if !ty.fits(&subject) {
            self.mismatch(call.name.span, &self.show(&subject), ty);
            return self.skip(call.parts());
        }
        match call
            .arguments
            .first()
            .filter(|_| prints && call.arguments.len() == 1)
            .map(|only| (&only.value, &only.value.kind))
        {
            Some((only, Syntax::Literal(Literal::Str(text)))) => {
                self.check_text(&subject, std::slice::from_ref(text), only.span)
            }
            Some((only, Syntax::Template(texts, _))) => {
                self.check_text(&subject, texts, only.span);
                return self.template_pattern(only, ty);
            }
            _ => {}
        }
        self.listed_parts(call, &parameters)
            .map_or((PatternKind::Error, Ty::Error), |parts| (PatternKind::View(view, parts), ty.clone()))
    }

    /// Matches the arguments of a call against named parts. An optional part that is left out must be `none`.
    fn listed_parts(&mut self, call: &CallPattern, parts: &[(String, Ty)]) -> Option<Vec<(usize, Pattern)>> {
        let Some(positions) = self.assign(&call.name, &call.arguments, parts, call.is_open) else {
            self.skip(call.parts());
            return None;
        };
        let given = call
            .arguments
            .iter()
            .zip(&positions)
            .map(|(argument, &position)| (position, self.part(&argument.value, &parts[position].1).0));
        let left_out = (0..parts.len()).filter(|position| !call.is_open && !positions.contains(position));
        let absent = |position: usize| {
            (position, Pattern { kind: PatternKind::None, ty: parts[position].1.clone(), span: call.name.span })
        };
        Some(given.chain(left_out.map(absent)).collect())
    }

    pub(super) fn template_pattern(&mut self, pattern: &ast::Pattern, ty: &Ty) -> Matched {
        let Syntax::Template(texts, holes) = &pattern.kind else { return (PatternKind::Error, Ty::Error) };
        let hole = |(name, annotation): &(ast::Text, Option<ast::TypeName>)| {
            let ty = annotation.as_ref().map_or(Ty::Str, |own| self.resolve_type(own));
            if !matches!(
                if let Ty::List(item) = &ty { item } else { &ty },
                Ty::Int | Ty::Type | Ty::Attr | Ty::Str | Ty::Error
            ) {
                let place = annotation.as_ref().map_or(pattern.span, |own| own.span);
                self.error(place, "a hole is a `Str`, an `Int`, a `Type`, an `Attr`, or a list of one of them");
            }
            Pattern { kind: self.name_pattern(&name.text, name.span, &ty).0, ty, span: name.span }
        };
        (PatternKind::Template(texts.clone(), holes.iter().map(hole).collect()), ty.clone())
    }
}
