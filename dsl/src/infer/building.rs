//! Expressions that build: ops, copies, regions, named blocks and places.

use meliorate_tables::{Absence, Arity, FieldKind, Part, Results};

use super::Inferrer;
use super::expressions::Checked;
use super::families::Need;
use super::patterns::Rebinding;
use crate::base::{Diagnostic, Span, count};
use crate::resolve::{Def, Place, Space, require_distinct};
use crate::syntax::ast::{self, Argument, Call, ExprKind as Syntax, Text};
use crate::typed::{Build, Expr, ExprKind, Label, OpId, OpSet, Region, Ty};

impl Inferrer<'_> {
    /// `dialect.op(arguments) -> types do { … }`.
    pub(super) fn build_op(&mut self, name: &Text, call: &Call) -> Checked {
        let Some(op) = self.resolve_op(&name.text, name.span) else { return self.skip_call(call) };
        let ops = OpSet::of(op);
        let Some(labels) = self.op_labels(&ops, name, &call.arguments, |value| (value.span, None, is_spread(value)))
        else {
            return self.skip_call(call);
        };
        let definition = self.program.ops[op].clone();
        let is_missing = |index: &usize| {
            definition.is_required(*index) && !labels.contains(&Label::Field(definition.fields[*index].name.clone()))
        };
        if let Some(missing) = (0..definition.fields.len()).find(is_missing) {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` needs its `{}`", name.text, definition.fields[missing].name),
            );
            self.report.add(error.help(definition.usage()));
            return self.skip_call(call);
        }
        let arguments = self.op_arguments(&ops, labels, &call.arguments);
        let (results, mut ty) = self.result_types(op, call.results.as_ref());
        if results.is_none() && definition.results == Results::Given {
            if definition.parts(Part::Result).any(|(_, arity)| arity == Arity::One) {
                let error =
                    Diagnostic::error(name.span, format!("the result type of `{}` cannot be inferred", name.text));
                self.report.add(error.help("give it after the arguments, as in `(…) -> i32`"));
            } else {
                ty = Ty::Unit;
            }
        }
        let regions = definition.parts(Part::Region).count();
        let is_variadic = definition.parts(Part::Region).any(|(_, arity)| arity != Arity::One);
        if let Some(extra) = call.regions.get(regions).filter(|_| !is_variadic) {
            self.error(
                extra.body.span,
                format!("`{}` has {}, but is given {}", name.text, count(regions, "region"), call.regions.len()),
            );
        }
        let terminator = definition
            .terminator
            .as_ref()
            .filter(|_| !call.regions.is_empty())
            .and_then(|own| self.resolve_op(own, name.span));
        let yields = terminator.is_some_and(|op| self.program.ops[op].parts(Part::Operand).next().is_some());
        let region = |region: &ast::Region| {
            let list = region.each.as_ref().map(|(_, list)| self.items(list));
            let is_last = call.regions.last().is_some_and(|last| std::ptr::eq(last, region));
            if list.is_some() && !(is_last && call.regions.len() >= regions && is_variadic) {
                self.error(
                    region.body.span,
                    "`do for` is for the regions that an op has any number of, and comes last",
                );
            }
            self.scoped(|own| {
                let each = region.each.as_ref().zip(list);
                let each = each.map(|((item, _), (list, ty))| (own.pattern(item, &ty, Rebinding::Hides), list));
                let types = own.parameter_types(region);
                let parameters = own.block_parameters(region, types);
                Region {
                    each,
                    parameters,
                    body: own.expect(&region.body, if yields { &Ty::Values } else { &Ty::Unit }),
                }
            })
        };
        let regions = call.regions.iter().map(region).collect();
        (ExprKind::Build(Box::new(Build { ops, original: None, arguments, results, regions, terminator })), ty)
    }

    /// `op with (field = value) -> types`: a copy of an op, with what is not named kept.
    pub(super) fn rebuild_op(&mut self, original: Expr, ops: OpSet, call: &Call) -> Checked {
        let name = Text { text: "with".into(), span: original.span };
        let describe = |value: &ast::Expr| (value.span, punned(value).1, is_spread(value));
        let Some(labels) = self.op_labels(&ops, &name, &call.arguments, describe) else { return self.skip_call(call) };
        let arguments = self.op_arguments(&ops, labels, &call.arguments);
        let results = call.results.as_ref().map(|types| self.expect(types, &Ty::Types));
        let is_single = ops.ops.iter().all(|&op| self.program.ops[op].has_one_result());
        self.need(&ops, || if is_single { Need::OneResult } else { Need::Definition });
        let build = Build { ops, original: Some(original), arguments, results, regions: Vec::new(), terminator: None };
        (ExprKind::Build(Box::new(build)), if is_single { Ty::Value } else { Ty::Value.list() })
    }

    fn op_arguments(
        &mut self,
        ops: &OpSet,
        labels: Vec<Label>,
        arguments: &[Argument<ast::Expr>],
    ) -> Vec<(Label, Expr)> {
        let argument = |(label, Argument { label: written, value }): (Label, &Argument<ast::Expr>)| {
            let place = written
                .as_ref()
                .map_or(value.span, |(ast::Label::Field(name) | ast::Label::Discardable(name))| name.span);
            let wanted = self.argument_type(ops, &label, place);
            (label, self.expect(if let Syntax::Spread(list) = &value.kind { list } else { value }, &wanted))
        };
        labels.into_iter().zip(arguments).map(argument).collect()
    }

    fn argument_type(&mut self, ops: &OpSet, label: &Label, span: Span) -> Ty {
        let definition = &self.program.ops[ops.ops[0]];
        let name = match label {
            Label::Field(name) => name,
            Label::Attributes => return Ty::Tuple([Ty::Str, Ty::Attr].into()).list(),
            Label::Discardable(name) => {
                if name.is_empty() || definition.field_index(name).is_some() || name.ends_with("SegmentSizes") {
                    self.error(span, "quotes are for the name of an attribute that the op's definition does not have");
                }
                return Ty::Attr.optional();
            }
        };
        let kind = definition.fields[definition.field_index(name).unwrap_or_default()].kind;
        let ty = self.program.field_type(ops.ops[0], name).unwrap_or(Ty::Error);
        self.need(ops, || Need::Argument(name.clone(), ty.clone()));
        match (kind, kind.attribute()) {
            (FieldKind::Listed(Part::Operand, Arity::Variadic), _) => Ty::Values,
            (FieldKind::Listed(Part::Result | Part::Region, _), _) => {
                self.wrong(span, "result types follow `->`, and regions follow `do`").1
            }
            (_, Some((.., absence))) if absence != Absence::Required => ty.optional(),
            _ => ty,
        }
    }

    /// `-> types`, and the type of the expression that builds the op.
    fn result_types(&mut self, op: OpId, types: Option<&ast::Expr>) -> (Option<Expr>, Ty) {
        let definition = &self.program.ops[op];
        let (is_single, has_results) = (definition.has_one_result(), definition.parts(Part::Result).next().is_some());
        match types {
            None if is_single => (None, Ty::Value),
            None => (None, if has_results { Ty::Value.list() } else { Ty::Unit }),
            Some(types) if is_single => (Some(self.expect(types, &Ty::Type)), Ty::Value),
            Some(types) => {
                if !has_results {
                    self.error(types.span, format!("`{}` has no results", definition.name));
                }
                let types = self.one_type_or_list(types);
                let ty = values_of(&types.ty);
                (Some(types), ty)
            }
        }
    }

    fn one_type_or_list(&mut self, types: &ast::Expr) -> Expr {
        let found = self.infer(types);
        match found.ty {
            Ty::Type => found,
            _ if found.ty.fits(&Ty::Types) => self.coerce(found, &Ty::Type.list()),
            _ => self.coerce(found, &Ty::Types),
        }
    }

    fn parameter_types(&mut self, region: &ast::Region) -> Vec<Expr> {
        let ty = |(pattern, ty): &(ast::Pattern, Option<ast::Expr>)| match ty {
            Some(ty) => self.one_type_or_list(ty),
            None => {
                self.error(pattern.span, "the argument of a block needs its type, as in `i: index`");
                Expr::error(pattern.span)
            }
        };
        region.parameters.iter().map(ty).collect()
    }

    fn block_parameters(&mut self, region: &ast::Region, types: Vec<Expr>) -> Vec<(crate::typed::Pattern, Expr)> {
        let patterns = region.parameters.iter().map(|(pattern, _)| pattern);
        patterns
            .zip(types)
            .map(|(pattern, ty)| (self.pattern(pattern, &values_of(&ty.ty), Rebinding::Hides), ty))
            .collect()
    }

    /// All blocks can be named from the start. The parameters and the names of one are seen in those after it.
    pub(super) fn branches(
        &mut self,
        head: &[ast::Statement],
        blocks: &[(Text, ast::Region)],
        wanted: Option<&Ty>,
    ) -> Checked {
        require_distinct(blocks.iter().map(|(name, _)| name), self.report);
        let types = Vec::from_iter(blocks.iter().map(|(_, region)| self.parameter_types(region)));
        let locals = Vec::from_iter(blocks.iter().map(|(name, _)| self.bind(&name.text, Ty::Block, name.span)));
        let (head, mut checked, mut ty) = (self.statements(head, false), Vec::new(), Ty::Unit);
        for ((local, (_, region)), types) in locals.into_iter().zip(blocks).zip(types) {
            let Syntax::Block(statements, last) = &region.body.kind else { continue };
            let (parameters, span) = (self.block_parameters(region, types), region.body.span);
            let kind;
            (kind, ty) = self.block(
                statements,
                last.as_deref(),
                span,
                if checked.len() + 1 == blocks.len() { wanted } else { Some(&Ty::Unit) },
            );
            checked.push((local, Region { each: None, parameters, body: Expr { kind, ty: ty.clone(), span } }));
        }
        (ExprKind::Branches(head, checked), ty)
    }

    pub(super) fn at(&mut self, place: &ast::Expr, body: &ast::Expr, wanted: Option<&Ty>) -> Checked {
        let record = match self.items.scopes.lookup(Space::Type, "Place", Place { file: 0, pass: None }) {
            Some((Def::Record(record), _)) => Ty::Record(record),
            _ => Ty::Error,
        };
        let place = self.infer(place);
        let place = if place.ty == Ty::Location { place } else { self.coerce(place, &record) };
        let body = self.expression(body, wanted);
        let ty = body.ty.clone();
        (ExprKind::At(Box::new([place, body])), ty)
    }
}

/// One type makes one value, and a list of them a list.
fn values_of(types: &Ty) -> Ty {
    match types {
        Ty::Type => Ty::Value,
        Ty::Error => Ty::Error,
        _ => Ty::Value.list(),
    }
}

fn is_spread(value: &ast::Expr) -> bool {
    matches!(value.kind, Syntax::Spread(_))
}

/// In `with`, a lone name stands for `name = name`.
pub fn punned(value: &ast::Expr) -> (Span, Option<String>) {
    (value.span, if let ast::ExprKind::Name(name) = &value.kind { Some(name.clone()) } else { None })
}
