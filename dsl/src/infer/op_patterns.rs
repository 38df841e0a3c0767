//! Patterns over ops.

use meliorate_tables::{Arity, Part};

use super::Inferrer;
use super::families::Need;
use super::patterns::Matched;
use crate::base::{Diagnostic, Span, count};
use crate::syntax::ast::{self, Argument, CallPattern, PatternKind as Syntax, Text};
use crate::typed::{Label, OpPattern, OpSet, Pattern, PatternKind, Ty};

impl Inferrer<'_> {
    pub(super) fn op_pattern(&mut self, ops: OpSet, name: &Text, call: &CallPattern, ty: &Ty) -> Matched {
        if !matches!(ty, Ty::Op(_) | Ty::Value) {
            self.mismatch(name.span, "an op or its result", ty);
            return self.skip(call.parts());
        }
        let Some(labels) = self.pattern_fields(&ops, name, call) else { return self.skip(call.parts()) };
        let definition = &self.program.ops[ops.ops[0]];
        let operands =
            Vec::from_iter(definition.parts(Part::Operand).map(|(field, _)| definition.fields[field].name.clone()));
        let absent = operands
            .iter()
            .filter(|own| !call.is_open && !labels.contains(&Label::Field((*own).clone())))
            .cloned()
            .collect();
        let looks_at_operands = labels.iter().zip(&call.arguments).any(|(label, argument)| {
            !matches!(argument.value.kind, Syntax::Wildcard)
                && matches!(label, Label::Field(own) if operands.contains(own))
        });
        let commutes =
            looks_at_operands && !call.is_ordered && ops.ops.iter().all(|&op| self.program.ops[op].commutes());
        if commutes {
            self.need(&ops, || Need::Commutes);
            self.count_choice(name.span);
        }
        let mut fields = Vec::new();
        for (label, argument) in labels.into_iter().zip(&call.arguments) {
            let mut ty = Ty::Attr.optional();
            if let Label::Field(field) = &label {
                ty = self.program.common_field_type(&ops.ops, field).unwrap_or(Ty::Error);
                self.need(&ops, || Need::Field(field.clone(), ty.clone()));
            }
            fields.push((label, self.part(&argument.value, &ty).0));
        }
        let results = call.results.as_deref().map(|pattern| self.result_pattern(pattern));
        // One of several results is not the same as its op, so a name for it stays a value.
        let is_single = ops.ops.iter().all(|&op| self.program.ops[op].has_one_result());
        let known = if *ty == Ty::Value && !is_single { Ty::Value } else { Ty::Op(Some(ops.clone())) };
        (PatternKind::Op(Box::new(OpPattern { ops, name: name.span, absent, commutes, fields, results })), known)
    }

    /// `-> type` matches an op with one result, and `-> [..]` the list of its result types.
    fn result_pattern(&mut self, pattern: &ast::Pattern) -> Pattern {
        let inner = if let Syntax::Alias(_, inner) = &pattern.kind { inner } else { pattern };
        let checked =
            self.part(pattern, &if let Syntax::List { .. } = inner.kind { Ty::Type.list() } else { Ty::Type }).0;
        if let PatternKind::Bind(local) = checked.kind {
            self.frame.result_names.push(local);
        }
        checked
    }

    /// The field that each argument stands for.
    fn pattern_fields(&mut self, ops: &OpSet, name: &Text, call: &CallPattern) -> Option<Vec<Label>> {
        let is_family = !name.text.contains('.');
        let labels =
            self.op_labels(ops, name, &call.arguments, |own| (own.span, own_name(own).filter(|_| is_family), false))?;
        let definition = &self.program.ops[ops.ops[0]];
        let misplaced = labels.iter().zip(&call.arguments).find_map(|(label, argument)| {
            match (label, &argument.label, &argument.value.kind) {
                (Label::Field(field), None, Syntax::Name(own))
                    if call.is_open && field != own && definition.positional().contains(&own.as_str()) =>
                {
                    Some((field, own, argument.value.span))
                }
                _ => None,
            }
        });
        let is_missing = |(field, arity): &(usize, Arity)| {
            *arity == Arity::One && !labels.contains(&Label::Field(definition.fields[*field].name.clone()))
        };
        let error = if is_family && !call.is_open {
            Diagnostic::error(name.span, "a pattern for a family of ops ends in `..`")
        } else if let Some((field, own, span)) = misplaced {
            let error = Diagnostic::error(span, format!("this binds the field `{field}`, not the field `{own}`"));
            error.help(format!("write `{own} = {own}`, or use another name"))
        } else if let Some((field, _)) = definition.parts(Part::Operand).find(is_missing).filter(|_| !call.is_open) {
            let message =
                format!("this pattern lacks the operand `{}` of `{}`", definition.fields[field].name, definition.name);
            Diagnostic::error(name.span, message)
                .help(format!("{}; `..` ignores what is not named", definition.usage()))
        } else {
            return Some(labels);
        };
        self.report.add(error);
        None
    }

    /// Gives each argument of an op its field. `describe` tells an argument's place, the field that it names without
    /// a label, if any, and whether it is spread.
    pub(super) fn op_labels<T>(
        &mut self,
        ops: &OpSet,
        name: &Text,
        arguments: &[Argument<T>],
        describe: impl Fn(&T) -> (Span, Option<String>, bool),
    ) -> Option<Vec<Label>> {
        let is_op = name.text.contains('.');
        let by_position =
            Vec::from_iter(self.program.ops[ops.ops[0]].positional().into_iter().filter(|_| is_op).map(String::from));
        let mut labels: Vec<Label> = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let (span, implied, is_spread) = describe(&argument.value);
            let follows_label =
                position > 0 && (arguments[position - 1].label.is_some() || labels[position - 1] == Label::Attributes);
            let field = match (&argument.label, implied, by_position.get(position)) {
                _ if is_spread => {
                    labels.push(Label::Attributes);
                    continue;
                }
                (Some(ast::Label::Discardable(name)), ..) => {
                    labels.push(Label::Discardable(name.text.clone()));
                    continue;
                }
                (Some(ast::Label::Field(name)), ..) => name.clone(),
                (None, Some(text), _) => Text { text, span },
                (None, None, Some(text)) if !follows_label => Text { text: text.clone(), span },
                (None, None, _) if follows_label || !is_op => {
                    self.error(span, "this needs the name of its field, as in `name = …`");
                    return None;
                }
                (None, None, _) => {
                    let message = format!(
                        "`{}` takes {} by position, but is given {}",
                        name.text,
                        count(by_position.len(), "argument"),
                        arguments.len()
                    );
                    self.report.add(Diagnostic::error(span, message).help(self.program.ops[ops.ops[0]].usage()));
                    return None;
                }
            };
            if self.program.common_field_type(&ops.ops, &field.text).is_none() {
                self.report_unknown_field(&Ty::Op(Some(ops.clone())), &field, false);
                return None;
            }
            if labels.contains(&Label::Field(field.text.clone())) {
                self.error(field.span, format!("the field `{}` is given twice", field.text));
                return None;
            }
            labels.push(Label::Field(field.text));
        }
        Some(labels)
    }
}

/// The name that a pattern such as `name` or `name: type` gives its whole subject.
fn own_name(pattern: &ast::Pattern) -> Option<String> {
    match &pattern.kind {
        Syntax::Name(name) => Some(name.clone()),
        Syntax::Typed(inner, _) => own_name(inner),
        _ => None,
    }
}
