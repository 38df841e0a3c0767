//! Calls of functions, and building records.

use std::rc::Rc;

use super::Inferrer;
use super::building::punned;
use super::expressions::{Checked, ERROR};
use super::patterns::Rebinding;
use crate::base::{Diagnostic, Span, count};
use crate::resolve::{Def, FunctionId, RecordId, Space};
use crate::syntax::ast::{self, Argument, Call, ExprKind as Syntax, Label, Role, Text};
use crate::typed::{Expr, ExprKind, Function, FunctionBody, LocalId, Ty};

/// The generics of a function, and what each is bound to so far.
struct Bindings(Rc<[Rc<str>]>, Vec<Ty>);

impl Inferrer<'_> {
    pub(super) fn call(&mut self, name: &Text, call: &Call, wanted: Option<&Ty>) -> Checked {
        let form = self.form(name, Role::Function, wanted);
        if name.text.contains('.') && form.is_none() {
            return self.build_op(name, call);
        }
        if let Some(results) = &call.results {
            return self.wrong(results.span, "only an op has result types");
        }
        match form {
            Some(Some(function)) => return self.call_function(name, call, function, wanted),
            Some(None) => return self.skip_call(call),
            None => {}
        }
        if let Some((_, local)) = self.frame.find(&name.text)
            && let Ty::Body(parts) = self.program.locals[local].ty.clone()
        {
            return self.apply(local, &parts, name, call);
        }
        match self
            .lookup(Space::Function, &name.text, name.span)
            .or_else(|| self.lookup(Space::Type, &name.text, name.span))
        {
            Some(Def::Function(function)) => self.call_function(name, call, function, wanted),
            Some(Def::Record(record)) => {
                let fields = self.program.records[record].fields.clone();
                let given = self.arguments(name, call, &fields, &mut Bindings(Rc::new([]), Vec::new()));
                given.map_or_else(
                    || self.skip_call(call),
                    |given| (ExprKind::Record(record, None, given), Ty::Record(record)),
                )
            }
            Some(Def::Broken) => self.skip_call(call),
            _ => {
                let message = format!("no function is named `{}`", name.text);
                self.unknown((&name.text, name.span), message, &[Space::Function, Space::Type], Vec::new());
                self.skip_call(call)
            }
        }
    }

    /// Checks the arguments of a call that is wrong already, for mistakes of their own.
    pub(super) fn skip_call(&mut self, call: &Call) -> Checked {
        for argument in &call.arguments {
            self.expect(
                if let Syntax::Spread(list) = &argument.value.kind { list } else { &argument.value },
                &Ty::Error,
            );
        }
        ERROR
    }

    fn apply(&mut self, body: LocalId, parts: &[Ty], name: &Text, call: &Call) -> Checked {
        self.mention(body, name.span);
        let parameters = &parts[..parts.len() - 1];
        if call.arguments.len() != parameters.len()
            || !call.regions.is_empty()
            || call.arguments.iter().any(|own| own.label.is_some())
        {
            self.error(
                name.span,
                format!("`{}` takes {}, by position", name.text, count(parameters.len(), "argument")),
            );
            return self.skip_call(call);
        }
        let arguments = call.arguments.iter().zip(parameters).map(|(argument, ty)| self.expect(&argument.value, ty));
        (ExprKind::Apply(body, arguments.collect()), parts[parts.len() - 1].clone())
    }

    fn call_function(&mut self, name: &Text, call: &Call, id: FunctionId, wanted: Option<&Ty>) -> Checked {
        let Function { generics, parameters, result, body, .. } = &self.program.functions[id];
        let (parameters, result) = (parameters.clone(), result.clone());
        let mut bindings = Bindings(generics.clone(), vec![Ty::Never; generics.len()]);
        if let (FunctionBody::Builtin(_, builtin, _), [only]) = (body, &call.arguments[..])
            && matches!(builtin.as_str(), "parse_type" | "attr")
        {
            self.check_text_expression(&result, &only.value);
            if let Syntax::Template(parts) = &only.value.kind {
                return (ExprKind::Parse(parts.iter().map(|part| self.infer(part)).collect()), result);
            }
        }
        if let Some(wanted @ Ty::Map(_)) = wanted {
            bindings.unify(&result, wanted);
        }
        let Some(arguments) = self.arguments(name, call, &parameters, &mut bindings) else {
            return self.skip_call(call);
        };
        // An argument of another shape than its parameter leaves a generic unknown.
        if bindings.1.contains(&Ty::Error) && !self.report.has_errors() {
            let found = Vec::from_iter(arguments.iter().map(|(_, own)| self.show(&own.uncoerced().ty))).join(" and ");
            return self.wrong(name.span, format!("`{}` cannot take {found}", name.text));
        }
        let ty = self.bounded(bindings.substitute(&result), name.span);
        (ExprKind::Call(id, bindings.1, arguments), ty)
    }

    /// The arguments, each with the position of its parameter. Each `do` is the next body that is not given otherwise.
    fn arguments(
        &mut self,
        name: &Text,
        call: &Call,
        parameters: &[(String, Ty)],
        bindings: &mut Bindings,
    ) -> Option<Vec<(usize, Expr)>> {
        let mut positions = self.assign(name, &call.arguments, parameters, !call.regions.is_empty())?;
        let mut checked = Vec::new();
        for (argument, &position) in call.arguments.iter().zip(&positions) {
            let wanted = &parameters[position].1;
            checked.push(if wanted.contains(&|ty| matches!(ty, Ty::Generic(_))) && !bindings.0.is_empty() {
                let is_hinted = matches!(argument.value.kind, Syntax::Literal(_)) || matches!(wanted, Ty::Body(_));
                let found = self.expression(&argument.value, is_hinted.then(|| bindings.substitute(wanted)).as_ref());
                bindings.unify(wanted, &found.ty);
                found
            } else {
                self.expect(&argument.value, wanted)
            });
        }
        for region in &call.regions {
            let is_open =
                |position: &usize| matches!(parameters[*position].1, Ty::Body(_)) && !positions.contains(position);
            let Some(position) = (0..parameters.len()).find(is_open) else {
                self.error(region.body.span, format!("`{}` takes no further body", name.text));
                return None;
            };
            checked.push(self.body(region, parameters[position].1.children(), bindings));
            positions.push(position);
        }
        let is_missing = |(position, (_, ty)): &(usize, &(String, Ty))| {
            !positions.contains(position) && !matches!(ty, Ty::Optional(_))
        };
        if let Some((_, (missing, _))) = parameters.iter().enumerate().find(is_missing) {
            self.error(name.span, format!("`{}` needs its `{missing}`", name.text));
        }
        let coerce = |(position, found): (usize, Expr)| {
            (position, self.coerce(found, &bindings.substitute(&parameters[position].1)))
        };
        Some(positions.into_iter().zip(checked).map(coerce).collect())
    }

    /// `do |parameters| { … }` for a function. `parts` are the types of the parameters and of the result.
    fn body(&mut self, region: &ast::Region, parts: &[Ty], bindings: &mut Bindings) -> Expr {
        let (span, result) = (region.body.span, &parts[parts.len() - 1]);
        let mut types = Vec::from_iter(parts[..parts.len() - 1].iter().map(|ty| bindings.substitute(ty)));
        if region.each.is_some()
            || region.parameters.len() != types.len()
            || region.parameters.iter().any(|(_, ty)| ty.is_some())
        {
            self.error(span, format!("this body takes {}, without types", count(types.len(), "parameter")));
            return Expr::error(span);
        }
        self.scoped(|own| {
            let parameters = region
                .parameters
                .iter()
                .zip(&types)
                .map(|((pattern, _), ty)| own.pattern(pattern, ty, Rebinding::Hides))
                .collect();
            let hint = Some(bindings.substitute(result)).filter(|ty| !ty.contains(&|part| *part == Ty::Never));
            let code = own.expression(&region.body, hint.as_ref());
            bindings.unify(result, &code.ty);
            types.push(bindings.substitute(result));
            let code = own.coerce(code, &types[types.len() - 1]);
            Expr { kind: ExprKind::Body(parameters, Box::new(code)), ty: Ty::Body(types.into()), span }
        })
    }

    /// The parameter that each argument goes to. Optional parameters can be left out, and all can if `is_open`.
    pub(super) fn assign<T>(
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
    pub(super) fn with(&mut self, original: &ast::Expr, call: &Call) -> Checked {
        let original = self.infer(original);
        match original.ty.clone() {
            Ty::Op(Some(set)) => self.rebuild_op(original, set, call),
            Ty::Record(record) if call.results.is_none() => self.updated_record(original, record, call),
            Ty::Error => self.skip_call(call),
            ty => {
                let error = Diagnostic::error(
                    original.span,
                    format!("`with` needs a record or an op of a known kind, but is given {}", self.show(&ty)),
                );
                self.report.add(if ty == Ty::Op(None) { error.help("`copy(op)` copies any op") } else { error });
                self.skip_call(call)
            }
        }
    }

    fn updated_record(&mut self, original: Expr, record: RecordId, call: &Call) -> Checked {
        let (fields, mut given) = (self.program.records[record].fields.clone(), Vec::new());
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
                self.report_unknown_field(&original.ty, &name, false);
                continue;
            };
            given.push((position, self.expect(value, &fields[position].1)));
        }
        (ExprKind::Record(record, Some(Box::new(original)), given), Ty::Record(record))
    }
}

impl Bindings {
    fn substitute(&self, ty: &Ty) -> Ty {
        ty.substitute(&self.0, &self.1)
    }

    /// Widens the generics in `wanted` so that `found` fits it, where that can be done.
    fn unify(&mut self, wanted: &Ty, found: &Ty) {
        match (wanted, found) {
            (Ty::Generic(name), _) => {
                for (_, bound) in self.0.iter().zip(&mut self.1).filter(|(own, _)| *own == name) {
                    *bound = bound.join(found).unwrap_or(bound.clone());
                }
            }
            (Ty::Optional(inner), _) => self.unify(inner, found.required()),
            (Ty::List(_), Ty::List(_))
            | (Ty::Tuple(_), Ty::Tuple(_))
            | (Ty::Map(_), Ty::Map(_))
            | (Ty::Body(_), Ty::Body(_)) => {
                wanted.children().iter().zip(found.children()).for_each(|(wanted, found)| self.unify(wanted, found));
            }
            (_, Ty::Never) => {}
            _ => wanted.children().iter().for_each(|wanted| self.unify(wanted, &Ty::Error)),
        }
    }
}
