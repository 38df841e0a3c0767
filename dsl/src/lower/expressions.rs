//! Expressions.

use super::Lowerer;
use super::reprs::{BOOL, INT, cast};
use crate::core::{Code, Repr};
use crate::ods;
use crate::syntax::ast::Literal;
use crate::typed::{Expr, ExprKind, OpSet, Ty, enum_index};

impl Lowerer<'_, '_> {
    pub(super) fn expression_as(&mut self, expression: &Expr, wanted: &Repr) -> Code {
        let own = self.without_casts(expression);
        cast(self.expression(own), &self.repr(&own.ty), wanted)
    }

    /// The expression under its own type, where that is the same value.
    pub(super) fn without_casts<'e>(&self, expression: &'e Expr) -> &'e Expr {
        match &expression.kind {
            ExprKind::Coerce(inner) if inner.ty.fits(&expression.ty) => self.without_casts(inner),
            _ => expression,
        }
    }

    /// Code whose value has the form of the expression's type.
    pub(super) fn expression(&mut self, expression: &Expr) -> Code {
        let (Expr { kind, ty, span }, repr) = (expression, self.repr(&expression.ty));
        match kind {
            ExprKind::Error | ExprKind::Body(..) | ExprKind::Caveat(..) => Code::Decline,
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Keep => Code::Keep,
            ExprKind::Local(local) => Code::Get(self.frame.variables[local]),
            ExprKind::Option(option) => Code::Option(option.into_raw().into_u32() as usize, repr),
            ExprKind::Coerce(inner) => {
                let code = self.expression(inner);
                self.convert(code, &inner.ty, ty)
            }
            ExprKind::Template(parts) => self.template("format", parts),
            ExprKind::Parse(parts) => {
                self.template(if *ty == Ty::Type { "type_template" } else { "attr_template" }, parts)
            }
            ExprKind::Decline(reason) => Code::after(vec![self.refusal("decline", *span, reason)], Code::Decline),
            ExprKind::Fault(reason) => {
                let reason = self.expression(reason);
                Code::after(vec![self.builtin("fault_here", [], [reason])], Code::Decline)
            }
            ExprKind::Tuple(items) => {
                let parts = items.iter().map(|item| (self.expression(item), self.repr(&item.ty))).collect();
                self.tuple(parts)
            }
            ExprKind::List(items) => self.list(items, &repr),
            ExprKind::Record(record, original, fields) => self.record(*record, original.as_deref(), fields),
            ExprKind::RecordField(record, position) => {
                let (whole, own) = (self.expression(record), self.repr(&record.ty));
                self.part_of(whole, &own, *position, &repr)
            }
            ExprKind::OpField(op, name) => {
                let (code, Ty::Op(Some(ops))) = (self.expression(op), &op.ty) else { return Code::Decline };
                self.field(code, ops, name, repr)
            }
            ExprKind::Call(function, types, arguments) => self.call(*function, types, arguments, &repr),
            ExprKind::Apply(body, arguments) => self.apply(*body, arguments),
            ExprKind::Operator(name, operands) => {
                let generics = Vec::from_iter((*name != "range").then(|| self.repr(&operands[0].ty)));
                let operands = Vec::from_iter(operands.iter().map(|operand| self.expression(operand)));
                self.builtin(name, generics, operands)
            }
            ExprKind::Index(pair) => {
                let arguments = pair.each_ref().map(|own| self.expression(own));
                self.builtin("item", [repr], arguments)
            }
            ExprKind::Recast(case, pairs)
                if matches!(expression.ty, Ty::Enum(_)) && pairs.iter().all(|(from, to)| from == to) =>
            {
                self.expression(case)
            }
            ExprKind::Recast(case, pairs) => {
                let is_flags = matches!(case.ty, Ty::Enum(id) if self.program.enums[id].separator.is_some());
                let pairs = pairs.iter().flat_map(|&(from, to)| [Code::Int(from), Code::Int(to)]).collect();
                let arguments = [self.expression(case), Code::List(INT, pairs), Code::Bool(is_flags)];
                cast(self.builtin("recast", [], arguments), &INT.optional(), &repr)
            }
            ExprKind::Not(operand) => self.expression(operand).negated(),
            ExprKind::Or(pair) => {
                Code::choice(self.expression(&pair[0]), Code::Bool(true), self.expression_as(&pair[1], &BOOL))
            }
            ExprKind::OrElse(pair) => self.or_else(&pair[0], &pair[1], &repr),
            ExprKind::Holds(conditions) => self.holds(conditions),
            ExprKind::Block(statements, last) => {
                let mut code = Vec::new();
                self.statements(statements, &mut code);
                Code::after(code, last.as_ref().map_or(Code::Unit, |last| self.expression_as(last, &repr)))
            }
            ExprKind::If(arms, otherwise) => self.if_chain(arms, otherwise.as_deref(), &repr),
            ExprKind::Match(subject, arms) => self.match_on(subject, arms, &repr),
            ExprKind::For(each) => self.for_each(each, &repr),
            ExprKind::Fold(fold) => self.fold(&fold.0, &fold.1, &fold.2),
            ExprKind::At(pair) => self.at(&pair[0], &pair[1]),
            ExprKind::Declare(pair) => self.declare(&pair[0], &pair[1]),
            ExprKind::Build(build) => self.build(build, ty),
            ExprKind::Branches(head, blocks) => self.branches(head, blocks),
        }
    }

    fn literal(&mut self, literal: &Literal, ty: &Ty) -> Code {
        match (literal, ty.required()) {
            (Literal::Bool(truth), _) => Code::Bool(*truth),
            (Literal::Int(number), _) => number
                .try_into()
                .map_or_else(|_| self.builtin("big_int", [], [Code::Str(number.to_string())]), Code::Int),
            (Literal::Float(number), _) => Code::Float(*number),
            (Literal::Str(text), _) => {
                // A dialect must not be loaded while threads run, so those that a text may name come first.
                let words = text.split(['!', '#']).skip(1).filter_map(|rest| rest.split(['.', '<']).next());
                self.used
                    .dialects
                    .extend(words.filter(|word| ods::installed_dialects().contains(word)).map(String::from));
                Code::Str(text.clone())
            }
            (Literal::Case(name), Ty::Enum(id)) => {
                let own = &self.program.enums[*id];
                let value = own.cases.iter().find(|case| case.name == *name).map_or(0, |case| case.value);
                Code::Case(value, format!("{} {name}", own.name))
            }
            (_, inner) => Code::None(self.repr(inner)),
        }
    }

    /// An enum case in a hole becomes its name.
    fn template(&mut self, builtin: &str, parts: &[Expr]) -> Code {
        let part = |part: &Expr| {
            let code = self.expression_as(part, &Repr::Any);
            match if let Ty::List(item) = &part.ty { item.required() } else { part.ty.required() } {
                Ty::Enum(id) => self.builtin("case_text", [Repr::Any], [code, Code::Int(enum_index(*id) as i64)]),
                _ => code,
            }
        };
        let parts = Code::List(Repr::Any, parts.iter().map(part).collect());
        self.builtin(builtin, [Repr::Any], [parts])
    }

    fn list(&mut self, items: &[(bool, Expr)], repr: &Repr) -> Code {
        let item = &repr.children()[0];
        let group = |group: &[(bool, Expr)]| match group {
            [(true, list)] => self.expression_as(list, repr),
            _ => Code::List(item.clone(), group.iter().map(|(_, own)| self.expression_as(own, item)).collect()),
        };
        let mut groups = Vec::from_iter(items.chunk_by(|one, next| !one.0 && !next.0).map(group));
        match groups.len() {
            0 => Code::List(item.clone(), groups),
            1 => groups.remove(0),
            _ => self.builtin("flatten", [item.clone()], [Code::List(repr.clone(), groups)]),
        }
    }

    pub(super) fn field(&mut self, op: Code, ops: &OpSet, name: &str, repr: Repr) -> Code {
        let members = self.program.members(ops);
        if let Some(position) = self.program.fixed_operand(&members, name) {
            return cast(Code::Operand(Box::new(op), position, None), &super::reprs::VALUE, &repr);
        }
        let site =
            members.iter().filter_map(|&op| Some((super::tables::op_id(op), self.program.ops[op].field_index(name)?)));
        Code::Field(Box::new(op), site.collect(), repr)
    }
}
