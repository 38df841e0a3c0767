//! Expressions that build ops: calls, `with`, and regions.

use std::rc::Rc;

use super::Checker;
use super::effects::Effects;
use super::fields::{field_index, field_type, has_one_result, is_required};
use super::matcher::{Matcher, Rebinding};
use super::op_patterns::names;
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{self, Call, Label, Region, Text};
use crate::tables::{Absence, Arity, Builder, FieldKind, Gives, OpId, Part, Results, Slot};

impl Checker<'_> {
    /// `dialect.op(arguments) -> types do { … }`.
    pub fn build_op(&mut self, name: &Text, call: &Call) -> Typed {
        self.note_effect(name.span, Effects::EMITS);
        let Some(op) = self.resolve_op(&name.text, name.span) else { return self.skip_call(call) };
        let ops: Rc<[OpId]> = [op].into();
        let Some(labels) = self.op_labels(&ops, name, &call.arguments, |value| (value.span, None)) else {
            return self.skip_call(call);
        };
        let definition = self.dialects.definitions[op].clone();
        let schema = &definition.schema;
        if let Some(field) =
            schema.fields.iter().find(|field| is_required(schema, field) && !names(&labels, &field.name))
        {
            let error = Diagnostic::error(name.span, format!("`{}` needs its `{}`", name.text, field.name));
            self.report.add(error.help(self.usage(op)));
            return self.skip_call(call);
        }

        let mut setup = Vec::new();
        let mut arguments = self.op_arguments(op, &labels, call, &mut setup);
        let (types, mut ty) = self.result_types(op, call.results.as_ref());
        let results = if types.is_some() { Results::Given } else { definition.results.clone() };
        if types.is_none() && results == Results::Given {
            if schema.parts(Part::Result).any(|(_, arity)| *arity == Arity::One) {
                let error =
                    Diagnostic::error(name.span, format!("the result type of `{}` cannot be inferred", name.text));
                self.report.add(error.help("give it after the arguments, as in `(…) -> i32`"));
            } else {
                ty = Ty::Unit;
            }
        }
        arguments.extend(types.map(|types| (Slot::Results, types)));

        let fixed_regions = schema.parts(Part::Region).filter(|(_, arity)| **arity == Arity::One).count();
        if let Some(extra) =
            call.regions.get(fixed_regions).filter(|_| schema.parts(Part::Region).count() == fixed_regions)
        {
            self.error(
                extra.body.span,
                format!("`{}` has {}", name.text, super::calls::count(fixed_regions, "region")),
            );
        }
        let gives = if call.regions.is_empty() { gives(&ty) } else { Gives::Op };
        let built = self.builder(op, arguments, results, fixed_regions.max(call.regions.len()), gives);
        if call.regions.is_empty() {
            setup.push(built);
            return Typed(sequence(setup), ty);
        }
        let built = self.frame.share(built, |code| setup.push(code));
        let terminator = definition.terminator.as_ref().and_then(|terminator| self.resolve_op(terminator, name.span));
        for (position, region) in call.regions.iter().enumerate() {
            setup.push(self.scoped(|checker| checker.region(&built, position, region, terminator)));
        }
        setup.push(match ty {
            Ty::Value => Expr::builtin("only_result", [built]),
            Ty::Unit => Expr::None,
            _ => Expr::builtin("op_results", [built]),
        });
        Typed(sequence(setup), ty)
    }

    fn builder(
        &mut self,
        op: OpId,
        arguments: Vec<(Slot, Expr)>,
        results: Results,
        regions: usize,
        gives: Gives,
    ) -> Expr {
        let (slots, arguments) = arguments.into_iter().unzip();
        self.tables.builders.push(Builder { op, slots, results, regions, gives });
        Expr::Build(self.tables.builders.len() - 1, arguments)
    }

    /// The arguments in the op's order. If they were written in another, `setup` evaluates them first.
    fn op_arguments(&mut self, op: OpId, labels: &[Label], call: &Call, setup: &mut Vec<Expr>) -> Vec<(Slot, Expr)> {
        let mut arguments = Vec::new();
        for (label, argument) in labels.iter().zip(&call.arguments) {
            let (order, value) = (self.label_order(op, label), self.op_argument(op, label, &argument.value));
            arguments.push((order, self.slot(op, label), value));
        }
        if !arguments.is_sorted_by_key(|(order, ..)| *order) {
            for (_, _, value) in &mut arguments {
                *value = self.frame.share(std::mem::replace(value, Expr::None), |code| setup.push(code));
            }
            arguments.sort_by_key(|(order, ..)| *order);
        }
        arguments.into_iter().map(|(_, slot, value)| (slot, value)).collect()
    }

    fn label_order(&self, op: OpId, label: &Label) -> usize {
        match label {
            Label::Field(name) => field_index(&self.tables.ops[op], &name.text).unwrap_or_default(),
            Label::Discardable(_) => usize::MAX,
        }
    }

    fn slot(&self, op: OpId, label: &Label) -> Slot {
        match label {
            Label::Discardable(name) => Slot::Discardable(name.text.clone()),
            Label::Field(_) => self.field_slot(op, self.label_order(op, label)),
        }
    }

    fn field_slot(&self, op: OpId, field: usize) -> Slot {
        match self.tables.ops[op].fields[field].kind {
            FieldKind::Attribute(_) => Slot::Attribute(field),
            FieldKind::Part(Part::Successor, _) => Slot::Successors,
            FieldKind::Part(..) => Slot::Operands(field),
        }
    }

    fn op_argument(&mut self, op: OpId, label: &Label, value: &ast::Expr) -> Expr {
        let name = match label {
            Label::Field(name) => name,
            Label::Discardable(name) => {
                if name.text.is_empty()
                    || field_index(&self.tables.ops[op], &name.text).is_some()
                    || name.text.ends_with("SegmentSizes")
                {
                    self.error(
                        name.span,
                        "quotes are for the name of an attribute that the op's definition does not have",
                    );
                }
                return self.expect(value, &Ty::Attr.optional());
            }
        };
        let field = self.tables.ops[op].fields[self.label_order(op, label)].clone();
        let wanted = match &field.kind {
            FieldKind::Part(Part::Operand, Arity::Variadic) => Ty::Values,
            FieldKind::Part(Part::Result | Part::Region, _) => {
                self.error(name.span, "result types follow `->`, and regions follow `do`");
                Ty::Error
            }
            FieldKind::Attribute(attribute) if attribute.absence != Absence::Required => field_type(&field).optional(),
            _ => field_type(&field),
        };
        self.expect(value, &wanted)
    }

    /// The code of `-> types`, and the type of the expression that builds the op.
    fn result_types(&mut self, op: OpId, types: Option<&ast::Expr>) -> (Option<Expr>, Ty) {
        let schema = &self.tables.ops[op];
        let (is_single, has_results) = (has_one_result(schema), schema.parts(Part::Result).next().is_some());
        match types {
            None if is_single => (None, Ty::Value),
            None => (None, if has_results { Ty::Value.list() } else { Ty::Unit }),
            Some(types) if is_single => (Some(self.expect(types, &Ty::Type)), Ty::Value),
            Some(types) => {
                if !has_results {
                    self.error(types.span, format!("`{}` has no results", schema.name));
                }
                let found = self.infer(types);
                let ty = match found.1 {
                    Ty::Type => Ty::Value,
                    Ty::Error => Ty::Error,
                    _ => Ty::Value.list(),
                };
                (Some(self.coerce(found, &Ty::Types, types.span)), ty)
            }
        }
    }

    /// Fills a region. Unless its body ends it, the op's implicit terminator yields the body's value.
    fn region(&mut self, op: &Expr, position: usize, region: &Region, terminator: Option<OpId>) -> Expr {
        let (mut types, mut parameters) = (Vec::new(), Vec::new());
        for (_, ty) in &region.parameters {
            let found = self.infer(ty);
            parameters.push(match found.1 {
                Ty::Type => Ty::Value,
                Ty::Error => Ty::Error,
                _ => Ty::Value.list(),
            });
            types.push(self.coerce(found, &Ty::Types, ty.span));
        }
        let mut matcher = Matcher::default();
        let arguments = self
            .hold(Expr::builtin("enter_region", [op.clone(), Expr::index(position), Expr::List(types)]), &mut matcher);
        for (position, ((pattern, _), ty)) in region.parameters.iter().zip(parameters).enumerate() {
            self.pattern(pattern, Typed(arguments.clone().part(position), ty), Rebinding::Hides, &mut matcher);
        }
        let mut code = vec![self.bind_or_fault(matcher, region.body.span, arguments)];
        let yields = terminator.and_then(|op| self.tables.ops[op].parts(Part::Operand).next());
        let yields = yields.map(|(field, _)| Slot::Operands(field));
        let body = self.expect(&region.body, if yields.is_some() { &Ty::Values } else { &Ty::Unit });
        let body = self.frame.share(body, |setup| code.push(setup));
        if let Some(terminator) = terminator {
            let end = self.builder(
                terminator,
                Vec::from_iter(yields.map(|slot| (slot, body))),
                Results::Given,
                0,
                Gives::Nothing,
            );
            code.push(Expr::choice(Expr::builtin("is_terminated", []), Expr::None, end));
        }
        code.push(Expr::builtin("leave", []));
        Expr::Sequence(code)
    }

    /// `op with (field = value) -> types`: a copy of an op, with what is not named kept.
    pub fn rebuild_op(&mut self, original: Expr, ops: &Rc<[OpId]>, call: &Call, span: Span) -> Typed {
        self.note_effect(span, Effects::EMITS);
        let name = Text { text: "with".into(), span };
        let Some(labels) = self.op_labels(ops, &name, &call.arguments, punned) else { return self.skip_call(call) };
        let mut code = Vec::new();
        let original = self.frame.share(original, |setup| code.push(setup));
        let mut given = Vec::new();
        for (label, argument) in labels.iter().zip(&call.arguments) {
            let value = self.op_argument(ops[0], label, &argument.value);
            given.push((label, self.frame.share(value, |setup| code.push(setup))));
        }
        let types = match &call.results {
            Some(types) => self.expect(types, &Ty::Types),
            None => Expr::builtin("op_types", [original.clone()]),
        };
        let types = self.frame.share(types, |setup| code.push(setup));
        let ty = if ops.iter().all(|&op| has_one_result(&self.tables.ops[op])) { Ty::Value } else { Ty::Value.list() };

        let mut arms = Vec::new();
        for &op in ops.iter() {
            let mut arguments: Vec<_> = given
                .iter()
                .map(|(label, value)| (self.label_order(op, label), self.slot(op, label), value.clone()))
                .collect();
            for (index, field) in self.tables.ops[op].fields.clone().iter().enumerate() {
                if matches!(field.kind, FieldKind::Part(Part::Operand | Part::Successor, _))
                    && !names(&labels, &field.name)
                {
                    let Typed(kept, _) = self.read_field(&[op], &field.name, original.clone()).unwrap_or(Typed::ERROR);
                    arguments.push((index, self.field_slot(op, index), kept));
                }
            }
            arguments.sort_by_key(|(order, ..)| *order);
            let arguments = arguments.into_iter().map(|(_, slot, value)| (slot, value));
            let arguments = arguments.chain([(Slot::Results, types.clone()), (Slot::Original, original.clone())]);
            let built = self.builder(op, arguments.collect(), Results::Given, 0, gives(&ty));
            let mut matcher = Matcher::default();
            let is_op = self.is_op(original.clone(), &[op]);
            self.test(is_op, span, &original, &mut matcher);
            arms.push((matcher, built));
        }
        let (_, last) = arms.pop().unwrap_or((Matcher::default(), Expr::None));
        code.push(if arms.is_empty() { last } else { self.first_match(arms, last) });
        Typed(sequence(code), ty)
    }
}

/// In `with`, a lone name stands for `name = name`.
pub fn punned(value: &ast::Expr) -> (Span, Option<String>) {
    (value.span, if let ast::ExprKind::Name(name) = &value.kind { Some(name.clone()) } else { None })
}

fn gives(ty: &Ty) -> Gives {
    match ty {
        Ty::Value => Gives::Value,
        Ty::Unit => Gives::Nothing,
        _ => Gives::Values,
    }
}

pub fn sequence(mut code: Vec<Expr>) -> Expr {
    if code.len() == 1 { code.remove(0) } else { Expr::Sequence(code) }
}
