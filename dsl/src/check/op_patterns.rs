//! Patterns over ops.

use std::rc::Rc;

use super::Checker;
use super::fields::{has_one_result, positional};
use super::matcher::Matcher;
use super::patterns::Matched;
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::shape::{Head, Key, Shape};
use crate::syntax::ast::{CallPattern, Label, Pattern, PatternKind, Text};
use crate::tables::{Arity, OpId, Part};

impl Checker<'_> {
    pub fn op_pattern(
        &mut self,
        ops: Rc<[OpId]>,
        call: &CallPattern,
        Typed(subject, ty): Typed,
        matcher: &mut Matcher,
    ) -> Matched {
        let op = match &ty {
            Ty::Op(_) => subject.clone(),
            Ty::Value => self.hold(Expr::builtin("value_definition", [subject.clone()]), matcher),
            _ => {
                self.mismatch(call.name.span, "an op or its result", &ty);
                return self.skip(call.parts(), matcher);
            }
        };
        let Some(fields) = self.pattern_fields(&ops, call) else { return self.skip(call.parts(), matcher) };
        let is_op = self.is_op(op.clone(), &ops);
        self.test(is_op, call.name.span, &subject, matcher);

        let mut parts = self.absent_operands(&ops, call, &fields, &op, matcher);
        let is_commutative = ops.iter().all(|&op| {
            let operands = self.tables.ops[op].parts(Part::Operand).map(|(_, arity)| arity);
            self.dialects.definitions[op].has_trait("Commutative") && operands.eq([&Arity::One; 2])
        });
        let operand_of = |checker: &Self, name: &str| {
            let schema = &checker.tables.ops[ops[0]];
            schema.parts(Part::Operand).position(|(field, _)| schema.fields[field].name == name)
        };
        let looks_at_operands = fields.iter().zip(&call.arguments).any(|(field, argument)| {
            !matches!(argument.value.kind, PatternKind::Wildcard)
                && matches!(field, Label::Field(name) if operand_of(self, &name.text).is_some())
        });
        let way = (is_commutative && looks_at_operands).then(|| self.choose(2, call.name.span, matcher));
        for (field, argument) in fields.iter().zip(&call.arguments) {
            let (key, value) = match field {
                Label::Discardable(name) => {
                    let read = Expr::builtin("attribute", [op.clone(), self.string(&name.text)]);
                    (Key::Named(name.text.clone()), Typed(read, Ty::Attr.optional()))
                }
                Label::Field(name) => {
                    let mut read = self.read_field(&ops, &name.text, op.clone()).unwrap_or(Typed::ERROR);
                    let mut position = self.fixed_operand(&ops, &name.text);
                    if let (Some(way), Some(own)) = (way, operand_of(self, &name.text)) {
                        if position.is_none() {
                            // Reading the field checks how many operands a declared op has.
                            self.hold(read.0, matcher);
                        }
                        read.0 = Expr::builtin(
                            "operand",
                            [op.clone(), Expr::builtin("bit_xor", [Expr::Get(way), Expr::index(own)])],
                        );
                        position = Some(own);
                    }
                    (position.map_or_else(|| Key::Named(name.text.clone()), Key::Operand), read)
                }
            };
            parts.push((key, self.part(&argument.value, value, matcher).0));
        }
        let is_single = ops.iter().all(|&op| has_one_result(&self.tables.ops[op]));
        if let Some(results) = &call.results {
            parts.push((Key::Named("->".into()), self.result_pattern(results, &op, matcher)));
        }

        let mut shape = Shape::Node(Head::Ops(ops.clone()), parts.clone().into());
        if way.is_some() {
            let swap = |(key, shape): (Key, Shape)| {
                (if let Key::Operand(position) = key { Key::Operand(position ^ 1) } else { key }, shape)
            };
            shape =
                Shape::Or([shape, Shape::Node(Head::Ops(ops.clone()), parts.into_iter().map(swap).collect())].into());
        }
        // One of several results is not the same as its op, so a name for it stays a value.
        Matched(shape, if ty == Ty::Value && !is_single { ty } else { Ty::Op(Some(ops)) })
    }

    /// `-> type` matches an op with one result, and `-> [..]` the list of its result types.
    fn result_pattern(&mut self, pattern: &Pattern, op: &Expr, matcher: &mut Matcher) -> Shape {
        let inner = if let PatternKind::Alias(_, inner) = &pattern.kind { inner } else { pattern };
        let types = self.hold(Expr::builtin("op_types", [op.clone()]), matcher);
        if let PatternKind::List { .. } = inner.kind {
            return self.part(pattern, Typed(types, Ty::Type.list()), matcher).0;
        }
        self.test(
            Expr::builtin("equal", [Expr::builtin("len", [types.clone()]), Expr::Int(1)]),
            pattern.span,
            &types,
            matcher,
        );
        self.part(pattern, Typed(types.part(0), Ty::Type), matcher).0
    }

    /// The field that each argument stands for.
    fn pattern_fields(&mut self, ops: &Rc<[OpId]>, call: &CallPattern) -> Option<Vec<Label>> {
        let is_family = !call.name.text.contains('.');
        let fields = self.op_labels(ops, &call.name, &call.arguments, |pattern| {
            (pattern.span, own_name(pattern).filter(|_| is_family))
        })?;
        if is_family && !call.is_open {
            self.report.add(Diagnostic::error(call.name.span, "a pattern for a family of ops ends in `..`"));
            return None;
        }
        let schema = &self.tables.ops[ops[0]];
        for (field, argument) in
            fields.iter().zip(&call.arguments).filter(|(_, argument)| call.is_open && argument.label.is_none())
        {
            if let (Label::Field(field), PatternKind::Name(name)) = (field, &argument.value.kind)
                && field.text != *name
                && positional(schema).iter().any(|other| other.name == *name)
            {
                let message = format!("this binds the field `{}`, not the field `{name}`", field.text);
                self.report.add(
                    Diagnostic::error(argument.value.span, message)
                        .help(format!("write `{name} = {name}`, or use another name")),
                );
                return None;
            }
        }
        let missing = schema
            .parts(Part::Operand)
            .find(|(field, arity)| **arity == Arity::One && !names(&fields, &schema.fields[*field].name));
        if let Some((field, _)) = missing.filter(|_| !call.is_open) {
            let message =
                format!("this pattern lacks the operand `{}` of `{}`", schema.fields[field].name, schema.name);
            let help = format!("{}; `..` ignores what is not named", self.usage(ops[0]));
            self.report.add(Diagnostic::error(call.name.span, message).help(help));
            return None;
        }
        Some(fields)
    }

    /// Without `..`, the optional and variadic operands that a pattern does not name must be absent.
    fn absent_operands(
        &mut self,
        ops: &[OpId],
        call: &CallPattern,
        fields: &[Label],
        op: &Expr,
        matcher: &mut Matcher,
    ) -> Vec<(Key, Shape)> {
        let schema = &self.tables.ops[ops[0]];
        let unnamed = schema
            .parts(Part::Operand)
            .map(|(field, arity)| (schema.fields[field].name.clone(), *arity == Arity::Optional));
        let unnamed: Vec<(String, bool)> = unnamed.filter(|(name, _)| !call.is_open && !names(fields, name)).collect();
        let mut shapes = Vec::new();
        for (name, is_optional) in unnamed {
            let Some(Typed(read, _)) = self.read_field(ops, &name, op.clone()) else { continue };
            let found = self.hold(read, matcher);
            let (nothing, head) = match is_optional {
                true => (Expr::None, Head::None),
                false => (Expr::List(Vec::new()), Head::List { length: 0, is_open: false }),
            };
            let first_new = self.tables.checks.len();
            self.test(Expr::builtin("equal", [found.clone(), nothing]), call.name.span, &found, matcher);
            for check in &mut self.tables.checks[first_new..] {
                check.text = format!("{} with no {name}", check.text);
            }
            shapes.push((Key::Named(name), Shape::node(head, [])));
        }
        shapes
    }

    /// Gives each argument of an op its field. `describe` tells an argument's place, and the field
    /// that it names without a label, if any.
    pub fn op_labels<T>(
        &mut self,
        ops: &Rc<[OpId]>,
        name: &Text,
        arguments: &[crate::syntax::ast::Argument<T>],
        describe: impl Fn(&T) -> (crate::source::Span, Option<String>),
    ) -> Option<Vec<Label>> {
        let by_position: Vec<String> = match name.text.contains('.') {
            true => positional(&self.tables.ops[ops[0]]).iter().map(|field| field.name.clone()).collect(),
            false => Vec::new(),
        };
        let mut labels: Vec<Label> = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let (span, implied) = describe(&argument.value);
            let follows_label = position > 0 && arguments[position - 1].label.is_some();
            let field = match (&argument.label, implied, by_position.get(position)) {
                (Some(Label::Discardable(name)), ..) => {
                    labels.push(Label::Discardable(name.clone()));
                    continue;
                }
                (Some(Label::Field(name)), ..) => name.clone(),
                (None, Some(text), _) => Text { text, span },
                (None, None, Some(text)) if !follows_label => Text { text: text.clone(), span },
                (None, None, _) if follows_label || !name.text.contains('.') => {
                    self.error(span, "this needs the name of its field, as in `name = …`");
                    return None;
                }
                (None, None, _) => {
                    let message = format!(
                        "`{}` takes {} by position, but is given more",
                        name.text,
                        super::calls::count(by_position.len(), "argument")
                    );
                    self.report.add(Diagnostic::error(span, message).help(self.usage(ops[0])));
                    return None;
                }
            };
            if self.read_field(ops, &field.text, Expr::None).is_none() {
                self.report_unknown_field(&Ty::Op(Some(ops.clone())), &field, false);
                return None;
            }
            if names(&labels, &field.text) {
                self.error(field.span, format!("the field `{}` is given twice", field.text));
                return None;
            }
            labels.push(Label::Field(field));
        }
        Some(labels)
    }
}

/// The name that a pattern such as `name` or `name: type` gives its whole subject.
fn own_name(pattern: &Pattern) -> Option<String> {
    match &pattern.kind {
        PatternKind::Name(name) => Some(name.clone()),
        PatternKind::Typed(inner, _) => own_name(inner),
        _ => None,
    }
}

pub fn names(labels: &[Label], field: &str) -> bool {
    labels.iter().any(|label| matches!(label, Label::Field(name) if name.text == field))
}
