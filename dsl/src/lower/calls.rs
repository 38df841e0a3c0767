//! Calls, bodies and records.

use super::Lowerer;
use super::reprs::cast;
use crate::core::{Code, Repr};
use crate::resolve::{FunctionId, RecordId};
use crate::typed::{Expr, ExprKind, FunctionBody, LocalId, Ty};

impl Lowerer<'_, '_> {
    /// Calls the built-in that has this name in the runtime.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        generics: impl Into<Vec<Repr>>,
        arguments: impl Into<Vec<Code>>,
    ) -> Code {
        self.invoke(self.builtins[name], generics.into(), arguments.into())
    }

    /// A built-in whose results are remembered gets a function around it.
    pub(super) fn invoke(&mut self, id: FunctionId, generics: Vec<Repr>, arguments: Vec<Code>) -> Code {
        match self.program.functions[id].body {
            FunctionBody::Builtin(builtin, ..) if !self.is_remembered(id) => {
                Code::Builtin(builtin, generics, arguments)
            }
            ref body => {
                self.frame.makes_calls |= !matches!(body, FunctionBody::Builtin(..));
                Code::Call(self.used.rules.len() + self.used.functions.insert_full(id).0, generics, arguments)
            }
        }
    }

    pub(super) fn call(&mut self, id: FunctionId, types: &[Ty], arguments: &[(usize, Expr)], wanted: &Repr) -> Code {
        let function = &self.program.functions[id];
        // Rust would make a function for each of endlessly many types, if they grew from call to call.
        let is_builtin = matches!(function.body, FunctionBody::Builtin(..));
        let is_bounded = |repr: &Repr| is_builtin || matches!(repr, Repr::Generic(_)) || !repr.is_generic();
        let generics =
            Vec::from_iter(types.iter().map(|ty| Some(self.repr(ty)).filter(is_bounded).unwrap_or(Repr::Any)));
        let (parameters, result) = self.signature(function);
        let parameters = Vec::from_iter(parameters.iter().map(|repr| repr.substitute(&generics)));
        let (mut setup, result) = (Vec::new(), result.substitute(&generics));
        let arguments = self.by_position(arguments, &parameters, &mut setup).into_iter().zip(&parameters);
        let arguments = arguments.map(|(given, repr)| given.unwrap_or_else(|| none(repr))).collect();
        Code::after(setup, cast(self.invoke(id, generics, arguments), &result, wanted))
    }

    /// Arguments in the order of their parameters. If they were written in another, `setup` evaluates them.
    fn by_position(
        &mut self,
        arguments: &[(usize, Expr)],
        parameters: &[Repr],
        setup: &mut Vec<Code>,
    ) -> Vec<Option<Code>> {
        let (mut values, is_sorted) =
            (vec![None; parameters.len()], arguments.is_sorted_by_key(|(position, _)| position));
        for (position, argument) in arguments {
            let repr = &parameters[*position];
            let value = if let Repr::Body(parts) = repr {
                self.lambda(argument, parts)
            } else {
                self.expression_as(argument, repr)
            };
            values[*position] = Some(if is_sorted { value } else { self.hold("argument", value, repr.clone(), setup) });
        }
        values
    }

    /// A body, or a parameter that holds one, with these forms for its parameters and its result.
    fn lambda(&mut self, body: &Expr, parts: &[Repr]) -> Code {
        let (result, parameters) = (&parts[parts.len() - 1], &parts[..parts.len() - 1]);
        let locals = Vec::from_iter(parameters.iter().map(|repr| self.local("argument", repr.clone())));
        let (body, mut code) = (body.uncoerced(), Vec::new());
        let own = self.repr(&body.ty);
        let given = locals
            .iter()
            .zip(parameters)
            .zip(own.children())
            .map(|((&local, from), to)| cast(Code::Get(local), from, to));
        let value = match &body.kind {
            ExprKind::Body(patterns, value) => {
                patterns
                    .iter()
                    .zip(given)
                    .for_each(|(pattern, given)| self.bind_or_fault(pattern, given, pattern.span, &mut code));
                self.expression_as(value, result)
            }
            ExprKind::Local(local) => {
                cast(Code::Apply(self.frame.variables[local], given.collect()), &own.children()[locals.len()], result)
            }
            _ => self.expression_as(body, result),
        };
        Code::Lambda(locals, Box::new(Code::after(code, value)))
    }

    pub(super) fn apply(&mut self, body: LocalId, arguments: &[Expr]) -> Code {
        self.frame.makes_calls = true;
        Code::Apply(self.frame.variables[&body], arguments.iter().map(|argument| self.expression(argument)).collect())
    }

    pub(super) fn record(&mut self, id: RecordId, original: Option<&Expr>, given: &[(usize, Expr)]) -> Code {
        let (index, mut setup) = (self.used.records.insert_full(id).0, Vec::new());
        let original = original.map(|original| self.expression(original));
        let original = original.map(|original| self.hold("original", original, Repr::Record(index), &mut setup));
        let reprs =
            Vec::from_iter((0..self.program.records[id].fields.len()).map(|position| self.field_repr(id, position)));
        let fields = self.by_position(given, &reprs, &mut setup).into_iter().enumerate().map(|(position, given)| {
            let kept = || original.clone().map(|original| Code::Part(Box::new(original), Some(index), position));
            given.or_else(kept).unwrap_or_else(|| none(&reprs[position]))
        });
        let record = Code::Tuple(Some(index), fields.collect());
        Code::after(setup, record)
    }
}

fn none(repr: &Repr) -> Code {
    cast(Code::None(Repr::Unit), &Repr::Unit.optional(), repr)
}
