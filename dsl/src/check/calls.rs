//! Calls of functions, and building records.

use std::rc::Rc;

use super::Checker;
use super::build::{punned, sequence};
use super::effects::Effects;
use super::items::{Signature, Target};
use super::names::{Entity, Frame, Space};
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Call, ExprKind, Label, Text};

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

type Bindings = Vec<(Rc<str>, Ty)>;

impl Checker<'_> {
    pub fn call(&mut self, name: &Text, call: &Call) -> Typed {
        if name.text.contains('.') {
            return self.build_op(name, call);
        }
        let entity = self
            .lookup(Space::Function, &name.text, name.span)
            .or_else(|| self.lookup(Space::Type, &name.text, name.span));
        if let (Some(extra), Some(_)) =
            (call.results.as_ref().or(call.regions.first().map(|region| &region.body)), &entity)
        {
            self.error(extra.span, "only an op has result types and regions");
            return Typed::ERROR;
        }
        match entity {
            Some(Entity::Callable(signature)) => self.call_signature(name, call, &self.signatures[signature].clone()),
            Some(Entity::Type(ty @ Ty::Record(record))) => {
                let (fields, mut code) = (self.records[record].fields.clone(), Vec::new());
                let Some((values, _)) = self.arguments(name, call, &fields, &mut Vec::new(), &mut code) else {
                    return self.skip_call(call);
                };
                code.push(Expr::List(values));
                Typed(sequence(code), ty)
            }
            _ => {
                let known = self.names.visible(Space::Function).chain(self.names.visible(Space::Type));
                let error = Diagnostic::error(name.span, format!("no function is named `{}`", name.text))
                    .suggest(&name.text, known);
                self.report.add(error);
                self.skip_call(call)
            }
        }
    }

    /// Checks the arguments of a call that is wrong already, for mistakes of their own.
    pub fn skip_call(&mut self, call: &Call) -> Typed {
        for argument in &call.arguments {
            self.expect(&argument.value, &Ty::Error);
        }
        Typed::ERROR
    }

    fn call_signature(&mut self, name: &Text, call: &Call, signature: &Signature) -> Typed {
        if let (Target::Builtin(builtin, _), [only]) = (&signature.target, &call.arguments[..])
            && matches!(builtin.as_str(), "parse_type" | "attr")
            && let ExprKind::Template(parts) = &only.value.kind
        {
            return Typed(self.cached_template(builtin, parts, name.span), signature.result.clone());
        }
        let mut bindings: Bindings = signature.generics.iter().map(|name| (name.clone(), Ty::Never)).collect();
        let mut code = Vec::new();
        let Some((values, types)) = self.arguments(name, call, &signature.parameters, &mut bindings, &mut code) else {
            return self.skip_call(call);
        };
        code.push(self.invoke(&signature.target, name.span, values, &types));
        Typed(sequence(code), self.bounded(substitute(&signature.result, &bindings), name.span))
    }

    /// `type("…{hole}…")` is remembered by its holes, so that no text is made once it is known.
    fn cached_template(&mut self, builtin: &str, parts: &[ast::Expr], span: Span) -> Expr {
        let (mut pieces, mut arguments, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            match self.printable(part) {
                Typed(text @ Expr::Str(_), _) => pieces.push(text),
                Typed(code, ty) => {
                    pieces.push(Expr::Get(arguments.len()));
                    arguments.push(code);
                    types.push(ty);
                }
            }
        }
        self.cached(&format!("{builtin}_template"), span, arguments, &types, vec![Expr::List(pieces)])
    }

    /// Calls a built-in through a function of its own, whose results are remembered.
    fn cached(&mut self, builtin: &str, span: Span, arguments: Vec<Expr>, types: &[Ty], inner: Vec<Expr>) -> Expr {
        let function = self.reserve_function();
        self.define_function(Frame::new(function, None), (builtin, span), types, |checker| {
            checker.note_effect(span, Effects::COSTLY);
            Expr::builtin(builtin, inner)
        });
        self.call_function(span, function, arguments)
    }

    pub fn invoke(&mut self, target: &Target, span: Span, arguments: Vec<Expr>, types: &[Ty]) -> Expr {
        match target {
            Target::Function(function) => self.call_function(span, *function, arguments),
            Target::Builtin(name, Effects::COSTLY) if !types.iter().any(|ty| self.holds_ir(ty)) => {
                // Literals stay inside, which keeps the key of the cache short.
                let (mut outer, mut outer_types) = (Vec::new(), Vec::new());
                let inner = arguments.into_iter().zip(types).map(|(argument, ty)| {
                    if let Expr::Str(_) | Expr::Int(_) | Expr::None = argument {
                        return argument;
                    }
                    outer.push(argument);
                    outer_types.push(ty.clone());
                    Expr::Get(outer.len() - 1)
                });
                let inner = inner.collect();
                self.cached(name, span, outer, &outer_types, inner)
            }
            Target::Builtin(name, effects) => {
                self.note_effect(span, *effects);
                Expr::builtin(name, arguments)
            }
            Target::Extern(signature) => {
                self.note_effect(span, Effects::READS);
                Expr::Extern(signature.clone(), arguments)
            }
        }
    }

    /// The value and type for each parameter. Arguments that are out of order are evaluated in `setup`.
    fn arguments(
        &mut self,
        name: &Text,
        call: &Call,
        parameters: &[(String, Ty)],
        bindings: &mut Bindings,
        setup: &mut Vec<Expr>,
    ) -> Option<(Vec<Expr>, Vec<Ty>)> {
        let positions = self.assign(name, &call.arguments, parameters, false)?;
        let (mut checked, is_generic) = (Vec::new(), !bindings.is_empty());
        for (argument, &position) in call.arguments.iter().zip(&positions) {
            let wanted = &parameters[position].1;
            checked.push(if is_generic && wanted.contains(&|ty| matches!(ty, Ty::Generic(_))) {
                let hint = matches!(argument.value.kind, ExprKind::Literal(_)).then(|| substitute(wanted, bindings));
                let found = self.expression(&argument.value, hint.as_ref());
                unify(wanted, &found.1, bindings);
                found
            } else {
                Typed(self.expect(&argument.value, wanted), wanted.clone())
            });
        }
        let types: Vec<Ty> = parameters.iter().map(|(_, ty)| substitute(ty, bindings)).collect();
        let mut values = vec![Expr::None; parameters.len()];
        let is_in_order = positions.is_sorted();
        for ((found, argument), &position) in checked.into_iter().zip(&call.arguments).zip(&positions) {
            let value = self.coerce(found, &types[position], argument.value.span);
            values[position] = if is_in_order { value } else { self.frame.share(value, |code| setup.push(code)) };
        }
        Some((values, types))
    }

    /// The parameter that each argument goes to. Optional parameters can be left out, and all can if `is_open`.
    pub fn assign<T>(
        &mut self,
        name: &Text,
        arguments: &[Argument<T>],
        parameters: &[(String, Ty)],
        is_open: bool,
    ) -> Option<Vec<usize>> {
        let names = || parameters.iter().map(|(name, _)| name.as_str());
        let fail = |checker: &mut Self, span: Span, message: String, label: &str| {
            let usage = format!("it is written `{}({})`", name.text, names().collect::<Vec<_>>().join(", "));
            checker.report.add(Diagnostic::error(span, message).help(usage).suggest(label, names()));
            None
        };
        let (mut positions, mut is_given) = (Vec::new(), vec![false; parameters.len()]);
        for (position, argument) in arguments.iter().enumerate() {
            let position = match &argument.label {
                Some(Label::Field(label) | Label::Discardable(label)) => {
                    match names().position(|own| own == label.text) {
                        Some(position) => position,
                        None => {
                            return fail(
                                self,
                                label.span,
                                format!("`{}` has no `{}`", name.text, label.text),
                                &label.text,
                            );
                        }
                    }
                }
                None if position < parameters.len() => position,
                None => {
                    let message = format!(
                        "`{}` takes {}, but is given {}",
                        name.text,
                        count(parameters.len(), "argument"),
                        arguments.len()
                    );
                    return fail(self, name.span, message, "");
                }
            };
            if std::mem::replace(&mut is_given[position], true) {
                return fail(self, name.span, format!("`{}` is given twice", parameters[position].0), "");
            }
            positions.push(position);
        }
        match parameters.iter().zip(is_given).find(|((_, ty), is_given)| !is_given && !matches!(ty, Ty::Optional(_))) {
            Some(((missing, _), _)) if !is_open => {
                fail(self, name.span, format!("`{}` needs its `{missing}`", name.text), "")
            }
            _ => Some(positions),
        }
    }

    /// `value with (field = …)`, for an op or a record.
    pub fn with(&mut self, original: &ast::Expr, call: &Call) -> Typed {
        let Typed(code, ty) = self.infer(original);
        let record = match &ty {
            Ty::Op(Some(ops)) => return self.rebuild_op(code, ops, call, original.span),
            Ty::Record(record) if call.results.is_none() => *record,
            Ty::Error => return self.skip_call(call),
            _ => {
                self.error(
                    original.span,
                    format!("`with` needs a record or an op of a known kind, but is given {}", self.show(&ty)),
                );
                return self.skip_call(call);
            }
        };
        let (fields, mut setup) = (self.records[record].fields.clone(), Vec::new());
        let original = self.frame.share(code, |code| setup.push(code));
        let mut values: Vec<Expr> = (0..fields.len()).map(|position| original.clone().part(position)).collect();
        for Argument { label, value } in &call.arguments {
            let name = match (label, punned(value)) {
                (Some(Label::Field(name) | Label::Discardable(name)), _) => name.clone(),
                (None, (span, Some(text))) => Text { text, span },
                (None, (span, None)) => {
                    self.error(span, "this needs the name of its field, as in `name = …`");
                    continue;
                }
            };
            let Some(position) = fields.iter().position(|(own, _)| *own == name.text) else {
                self.report_unknown_field(&ty, &name, false);
                continue;
            };
            let value = self.expect(value, &fields[position].1);
            values[position] = self.frame.share(value, |code| setup.push(code));
        }
        setup.push(Expr::List(values));
        Typed(sequence(setup), ty)
    }
}

/// Widens the generics in `wanted` so that `found` fits it, where that can be done.
fn unify(wanted: &Ty, found: &Ty, bindings: &mut Bindings) {
    match (wanted, found) {
        (Ty::Generic(name), _) => {
            for (_, bound) in bindings.iter_mut().filter(|(own, _)| own == name) {
                *bound = bound.join(found).unwrap_or(bound.clone());
            }
        }
        (Ty::Optional(inner), _) => unify(inner, found.required(), bindings),
        (Ty::List(_), Ty::List(_)) | (Ty::Tuple(_), Ty::Tuple(_)) => {
            for (wanted, found) in wanted.children().iter().zip(found.children()) {
                unify(wanted, found, bindings);
            }
        }
        _ => {
            for wanted in wanted.children() {
                unify(wanted, &Ty::Error, bindings);
            }
        }
    }
}

fn substitute(ty: &Ty, bindings: &Bindings) -> Ty {
    match ty {
        Ty::Generic(name) => bindings.iter().find(|(own, _)| own == name).map_or(ty, |(_, bound)| bound).clone(),
        Ty::List(item) => substitute(item, bindings).list(),
        Ty::Optional(inner) => substitute(inner, bindings).optional(),
        Ty::Tuple(items) => Ty::Tuple(items.iter().map(|item| substitute(item, bindings)).collect()),
        _ => ty.clone(),
    }
}
