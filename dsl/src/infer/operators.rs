//! Operators.

use super::Inferrer;
use super::expressions::{Checked, ERROR};
use crate::base::{Diagnostic, Span};
use crate::ods::Case;
use crate::syntax::ast::{self, ExprKind as Syntax, Literal, Text};
use crate::typed::{Expr, ExprKind, Ty};

impl Inferrer<'_> {
    /// The type in which two values are compared.
    pub(super) fn comparable(&mut self, left: &Ty, right: &Ty, span: Span) -> Ty {
        left.join_converting(right).unwrap_or_else(|| {
            self.wrong(span, format!("{} and {} cannot be compared", self.show(left), self.show(right))).1
        })
    }

    /// Both sides of an operator. An enum case takes its enum from the other side.
    fn sides(&mut self, left: &ast::Expr, right: &ast::Expr, wanted: Option<&Ty>) -> [Expr; 2] {
        if self.is_case(left) && !self.is_case(right) {
            let right = self.infer(right);
            return [self.expression(left, Some(&right.ty)), right];
        }
        let first = self.expression(left, wanted.filter(|_| self.is_case(left)));
        let second = self.expression(right, Some(&first.ty).filter(|_| self.is_case(right)));
        [first, second]
    }

    pub(super) fn infix(
        &mut self,
        operator: &Text,
        left: &ast::Expr,
        right: &ast::Expr,
        wanted: Option<&Ty>,
    ) -> Checked {
        let intrinsic = match operator.text.as_str() {
            "||" => return (ExprKind::Or(Box::new([left, right].map(|side| self.expect(side, &Ty::Bool)))), Ty::Bool),
            "??" => return self.or_else(left, right),
            ".." => {
                return (
                    ExprKind::Operator("range", [left, right].map(|side| self.expect(side, &Ty::Int)).into()),
                    Ty::Int.list(),
                );
            }
            "==" | "!=" => {
                let sides = self.sides(left, right, None);
                let ty = self.comparable(&sides[0].ty, &sides[1].ty, operator.span);
                let kind = ExprKind::Operator("equal", sides.map(|side| self.coerce(side, &ty)).into());
                let same = |kind: ExprKind| Box::new(Expr { kind, ty: Ty::Bool, span: operator.span });
                return (if operator.text == "==" { kind } else { ExprKind::Not(same(kind)) }, Ty::Bool);
            }
            "<" => "less",
            "<=" => "less_or_equal",
            ">" => "greater",
            ">=" => "greater_or_equal",
            "+" => "add",
            "-" => "subtract",
            "*" => "multiply",
            "/" => "divide",
            "%" => "remainder",
            "<<" => "shift_left",
            ">>" => "shift_right",
            "&" => "bit_and",
            "|" => "bit_or",
            _ => "bit_xor",
        };
        let sides = self.sides(left, right, wanted);
        self.arithmetic(&operator.text, intrinsic, sides, operator.span)
    }

    pub(super) fn negation(&mut self, operand: &ast::Expr, span: Span) -> Checked {
        let operand = self.infer(operand);
        match operand.ty.clone() {
            ty @ (Ty::Int | Ty::Float | Ty::Ieee | Ty::AffineExpr | Ty::Error) => {
                (ExprKind::Operator("negate", vec![operand]), ty)
            }
            ty => self.wrong(span, format!("`-` does not apply to {}", self.show(&ty))),
        }
    }

    fn arithmetic(&mut self, operator: &str, intrinsic: &'static str, [left, right]: [Expr; 2], span: Span) -> Checked {
        let ty = left.ty.join_converting(&right.ty).unwrap_or(Ty::Unit);
        let is_comparison = matches!(operator, "<" | "<=" | ">" | ">=");
        let is_defined = match &ty {
            Ty::Int | Ty::Error => true,
            Ty::Float => is_comparison || matches!(operator, "+" | "-" | "*" | "/"),
            Ty::Ieee => is_comparison || matches!(operator, "+" | "-" | "*" | "/" | "%"),
            Ty::AffineExpr => matches!(operator, "+" | "-" | "*" | "/" | "%"),
            Ty::Enum(id) => self.program.enums[*id].separator.is_some() && matches!(operator, "&" | "|" | "^"),
            _ => false,
        };
        if !is_defined {
            let mut error = Diagnostic::error(
                span,
                format!("`{operator}` does not apply to {} and {}", self.show(&left.ty), self.show(&right.ty)),
            );
            if left.ty == Ty::Value || right.ty == Ty::Value {
                error = error.help("operators compute while the rule runs; for values of the program, build an op such as `arith.addi`");
            }
            self.report.add(error);
            return ERROR;
        }
        let sides = [left, right].map(|side| self.coerce(side, &ty));
        (ExprKind::Operator(intrinsic, sides.into()), if is_comparison { Ty::Bool } else { ty })
    }

    fn or_else(&mut self, left: &ast::Expr, right: &ast::Expr) -> Checked {
        let first = self.infer(left);
        if !matches!(first.ty, Ty::Optional(_) | Ty::Error) {
            self.error(left.span, format!("`??` needs an optional value, but is given {}", self.show(&first.ty)));
        }
        let present = first.ty.required().clone();
        let second = self.expression(right, Some(&present).filter(|_| self.is_case(right)));
        let ty = present.join(&second.ty).unwrap_or(present);
        (ExprKind::OrElse(Box::new([first, self.coerce(second, &ty)])), ty)
    }

    /// `value as Enum`. It is optional unless each case has its namesake.
    pub(super) fn recast(&mut self, value: &ast::Expr, name: &Text) -> Checked {
        let (value, target) = (self.infer(value), self.named_type(&name.text, name.span));
        let (from, to) = match (&value.ty, &target) {
            (Ty::Error, _) | (_, Ty::Error) => return ERROR,
            (Ty::Enum(from), Ty::Enum(to)) => (&self.program.enums[*from], &self.program.enums[*to]),
            (ty, _) => {
                return self.wrong(
                    value.span,
                    format!("`as` goes from one enum to another, not from {} to {}", self.show(ty), self.show(&target)),
                );
            }
        };
        let plain = |case: &Case| case.name.trim_start_matches('_').to_lowercase();
        let is_flags = from.separator.is_some();
        let cases = Vec::from_iter(from.cases.iter().filter(|case| !is_flags || case.value.count_ones() == 1));
        let pair = |case: &&Case| Some((case.value, to.cases.iter().find(|other| plain(other) == plain(case))?.value));
        let pairs = Vec::from_iter(cases.iter().filter_map(pair));
        if pairs.is_empty() || is_flags != to.separator.is_some() {
            return self.wrong(name.span, format!("`{}` and `{}` have no cases in common", from.name, to.name));
        }
        let ty = if pairs.len() == cases.len() { target } else { target.optional() };
        (ExprKind::Recast(Box::new(value), pairs), ty)
    }

    /// Whether an expression is made of enum cases alone, and so has no type of its own.
    fn is_case(&self, expression: &ast::Expr) -> bool {
        match &expression.kind {
            Syntax::Literal(literal) => matches!(literal, Literal::Case(_)),
            Syntax::Name(name) => {
                self.frame.cell(name).is_some_and(|cell| matches!(cell.kind, Syntax::Literal(Literal::Case(_))))
            }
            Syntax::Infix(_, left, right) => self.is_case(right) && self.is_case(left),
            _ => false,
        }
    }
}
