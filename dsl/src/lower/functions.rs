//! Functions, named patterns and rules.

use meliorate_tables::Protocol;

use super::matching::Matcher;
use super::reprs::{BOOL, cast};
use super::{Frame, Lowerer};
use crate::analyze::{Effects, Owner};
use crate::core::{Code, Function, Repr};
use crate::resolve::{FunctionId, RuleId};
use crate::syntax::ast::{Role, RuleKind, Text};
use crate::typed::{self, Clause, Expr, FunctionBody, Pattern, Ty};

/// Whether a named pattern gives its one part as it is. Otherwise it gives a tuple of them, or true if it has none.
pub fn gives_bare_part(parts: &[(String, Ty)]) -> bool {
    matches!(parts, [(_, ty)] if !matches!(ty, Ty::Optional(_)))
}

impl Lowerer<'_, '_> {
    pub(super) fn functions(&mut self) -> Vec<Function> {
        let mut functions = Vec::from_iter(self.used.rules.clone().into_iter().map(|rule| self.rule(rule)));
        while let Some(&id) = self.used.functions.get_index(functions.len() - self.used.rules.len()) {
            functions.push(self.function(id, functions.len()));
        }
        functions
    }

    /// The forms of a function's parameters and of its result, in terms of its own type parameters.
    pub(super) fn signature(&mut self, function: &typed::Function) -> (Vec<Repr>, Repr) {
        let outer = std::mem::replace(&mut self.frame.generics, function.generics.clone());
        let mut parts = Vec::from_iter(function.parameters.iter().map(|(_, ty)| self.repr(ty)));
        let result = self.repr(&function.result);
        self.frame.generics = outer;
        match function.role {
            Role::Pattern if parts.is_empty() => (vec![result], BOOL.optional()),
            Role::Pattern if gives_bare_part(&function.parameters) => (vec![result], parts.remove(0).optional()),
            Role::Pattern => (vec![result], Repr::tuple(parts).optional()),
            _ => (parts, result),
        }
    }

    fn function(&mut self, id: FunctionId, index: usize) -> Function {
        let function = &self.program.functions[id];
        self.frame = Frame { generics: function.generics.clone(), ..Frame::default() };
        let (parameters, result) = self.signature(function);
        let name =
            |position: usize| if function.role == Role::Pattern { "subject" } else { &function.parameters[position].0 };
        self.frame.locals =
            parameters.iter().enumerate().map(|(position, repr)| (name(position).into(), repr.clone())).collect();
        let mut body = match &function.body {
            FunctionBody::Code(locals, code) => {
                self.frame.variables = locals.iter().copied().zip(0..).collect();
                self.expression_as(code, &result)
            }
            FunctionBody::View(pattern, clauses, parts) => self.view(pattern, clauses, parts, &result.children()[0]),
            FunctionBody::Builtin(builtin, ..) => Code::Builtin(
                *builtin,
                (0..function.generics.len()).map(Repr::Generic).collect(),
                (0..parameters.len()).map(Code::Get).collect(),
            ),
            FunctionBody::Extern(parameters, result) => {
                Code::Extern(function.name.text.clone(), parameters.clone(), result.clone())
            }
            FunctionBody::Form(form) => {
                let name = &self.program.forms[*form].name;
                self.used.dialects.extend(name[1..].split('.').next().map(String::from));
                let given = parameters.iter().enumerate().map(|(local, repr)| cast(Code::Get(local), repr, &Repr::Any));
                let builtin = if function.role == Role::Pattern { "read_form" } else { "write_form" };
                let arguments = [Code::Int(*form as i64), Code::List(Repr::Any, given.collect())];
                cast(self.builtin(builtin, [Repr::Any], arguments), &Repr::Any, &result)
            }
            FunctionBody::Unchecked => Code::Decline,
        };
        let mut protocols = Vec::new();
        if self.analysis.behaviour.may_go_deep(id) {
            protocols.push(Protocol::Recursive);
        } else if self.frame.makes_calls {
            body = Code::after(vec![self.builtin("step", [], [])], body);
        }
        if function.is_shared {
            protocols.push(Protocol::Shared(index));
        } else if self.is_remembered(id) && parameters.is_empty() {
            protocols.push(Protocol::Once(self.used.constants));
            self.used.constants += 1;
        } else if self.is_remembered(id) {
            protocols.push(Protocol::Remembered(index));
        } else if self.analysis.is_replayed(id, self.program) {
            protocols.push(Protocol::Replayed(index, function.result != Ty::Value));
        }
        Function { protocols, ..self.finish(&function.name, parameters.len(), result, body) }
    }

    /// Whether a function depends on its arguments alone, and takes none or is costly.
    pub(super) fn is_remembered(&self, id: FunctionId) -> bool {
        let (function, effects) = (&self.program.functions[id], self.analysis.behaviour.effects(Owner::Function(id)));
        let is_builtin = matches!(function.body, FunctionBody::Builtin(..));
        let may_change = |ty: &Ty| {
            matches!(ty, Ty::Value | Ty::Op(_) | Ty::Block | Ty::Body(_)) || matches!(ty, Ty::Generic(_)) && !is_builtin
        };
        let subject = Some(&function.result).filter(|_| function.role == Role::Pattern);
        let takes_ir =
            function.parameters.iter().map(|(_, ty)| ty).chain(subject).any(|ty| self.program.holds(ty, may_change));
        let is_constant = function.parameters.is_empty() && subject.is_none() && !is_builtin;
        // The converter remembers what it is asked itself.
        let impure = Effects::EMITS
            | Effects::REPORTS
            | Effects::READS
            | if is_builtin { Effects::CONVERTS } else { Effects::empty() };
        !effects.intersects(impure) && !takes_ir && (is_constant || effects.contains(Effects::COSTLY))
    }

    fn view(&mut self, pattern: &Pattern, clauses: &[Clause], parts: &[Expr], repr: &Repr) -> Code {
        let mut matcher = Matcher::default();
        self.pattern(pattern, Code::Get(0), &mut matcher);
        clauses.iter().for_each(|clause| self.clause(clause, &mut matcher));
        let mut values = Vec::from_iter(parts.iter().map(|part| (self.expression(part), self.repr(&part.ty))));
        let found = match &values[..] {
            [] => Code::Bool(true),
            [(_, own)] if own == repr => values.remove(0).0,
            _ => self.tuple(values),
        };
        let nothing = Code::Return(Box::new(Code::None(repr.clone())));
        matcher.leading_to(Code::Some(Box::new(found)), &nothing)
    }

    fn rule(&mut self, id: RuleId) -> Function {
        let rule = &self.program.rules[id];
        self.frame = Frame::default();
        let subject = self.repr(&rule.pattern.ty);
        self.local(if rule.kind == RuleKind::Type { "subject" } else { "root" }, subject);
        let mut matcher = Matcher { explains: true, knows_root: true, ..Matcher::default() };
        self.pattern(&rule.pattern, Code::Get(0), &mut matcher);
        if let Some(parent) = &rule.parent {
            let op = self.builtin("op_parent", [], [Code::Get(0)]);
            self.pattern(parent, op, &mut matcher);
        }
        rule.clauses.iter().for_each(|clause| self.clause(clause, &mut matcher));
        let commit = Vec::from_iter((rule.kind != RuleKind::Type).then(|| self.builtin("commit", [], [])));
        let body = cast(self.expression(&rule.body), &self.repr(&rule.body.ty), &Repr::Any);
        let body = matcher.leading_to(Code::after(commit, body), &Code::Decline);
        self.finish(&rule.name, 1, Repr::Any, body)
    }

    fn finish(&mut self, name: &Text, parameters: usize, result: Repr, body: Code) -> Function {
        let Frame { generics, locals, .. } = std::mem::take(&mut self.frame);
        let (place, generics) = (self.sources.place(name.span), generics.iter().map(|name| name.to_string()).collect());
        Function { name: name.text.clone(), place, generics, parameters, locals, result, protocols: Vec::new(), body }
    }
}
