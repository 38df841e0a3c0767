//! Expressions: names, literals, lists and operators.

use super::Checker;
use super::effects::Effects;
use super::names::{Entity, Space};
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Literal, Text};

impl Checker<'_> {
    pub fn infer(&mut self, expression: &ast::Expr) -> Typed {
        self.expression(expression, None)
    }

    pub fn expect(&mut self, expression: &ast::Expr, wanted: &Ty) -> Expr {
        let found = self.expression(expression, Some(wanted));
        self.coerce(found, wanted, expression.span)
    }

    /// Checks an expression. `wanted` reaches into branches and lists; the caller checks the whole.
    pub fn expression(&mut self, expression: &ast::Expr, wanted: Option<&Ty>) -> Typed {
        let span = expression.span;
        match &expression.kind {
            _ if self.report.is_full() => Typed::ERROR,
            ExprKind::Literal(literal) => self.literal(literal, span, wanted),
            ExprKind::Keep => {
                if !matches!(wanted, Some(Ty::Outcome | Ty::Error)) {
                    self.error(span, "`keep` can only be the result of a rewrite rule");
                }
                Typed(Expr::Keep, Ty::Never)
            }
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::Template(parts) => {
                let parts = parts.iter().map(|part| self.printable(part).0).collect();
                Typed(Expr::builtin("format", [Expr::List(parts)]), Ty::Str)
            }
            ExprKind::Decline(reason) => {
                self.note_effect(span, Effects::DECLINES);
                Typed(Expr::Sequence(vec![self.refusal(span, reason), Expr::builtin("no_match", [])]), Ty::Never)
            }
            ExprKind::Tuple(items) => self.tuple(items, span, wanted),
            ExprKind::List(items) => self.list(items, span, wanted),
            ExprKind::Spread(list) => self.infer(list),
            ExprKind::Prefix('!', operand) => Typed(Expr::builtin("not", [self.expect(operand, &Ty::Bool)]), Ty::Bool),
            ExprKind::Prefix(_, operand) => {
                let Typed(code, ty) = self.infer(operand);
                let minus_one =
                    if ty == Ty::Float { Typed(Expr::Float(-1.0), Ty::Float) } else { Typed(Expr::Int(-1), Ty::Int) };
                self.arithmetic("-", "multiply", [Typed(code, ty), minus_one], span)
            }
            ExprKind::Infix(operator, left, right) if operator.text != "&&" => {
                self.infix(operator, left, right, wanted)
            }
            ExprKind::Infix(..) | ExprKind::Is(..) => self.truth(expression),
            ExprKind::Field(base, name) => {
                let base = self.infer(base);
                self.field(base, name)
            }
            ExprKind::Index(list, position) => {
                let (list, item) = self.items(list);
                Typed(Expr::builtin("item", [list, self.expect(position, &Ty::Int)]), item)
            }
            ExprKind::Call(name, call) => self.call(name, call),
            ExprKind::With(original, call) => self.with(original, call),
            ExprKind::Block(statements, last) => {
                self.scoped(|checker| checker.block(statements, last.as_deref(), span, wanted))
            }
            ExprKind::If(branches, otherwise) => self.if_chain(branches, otherwise.as_deref(), span, wanted),
            ExprKind::Match(subject, arms) => self.match_on(subject, arms, wanted),
            ExprKind::For(each) => self.for_each(each, wanted),
            ExprKind::Fold(state, start, each) => self.fold(state, start, each, wanted),
            ExprKind::At(place, body) => self.at(place, body, wanted),
            ExprKind::Declare(name, body) => self.declare(name, body),
        }
    }

    /// An expression that must be a list, and the type of its items.
    pub fn items(&mut self, list: &ast::Expr) -> (Expr, Ty) {
        match self.infer(list) {
            Typed(code, Ty::List(item)) => (code, (*item).clone()),
            Typed(code, ty) => {
                if ty != Ty::Error {
                    self.error(list.span, format!("expected a list, found {}", self.show(&ty)));
                }
                (code, Ty::Error)
            }
        }
    }

    /// A hole of a template. An enum case becomes its name.
    pub fn printable(&mut self, part: &ast::Expr) -> Typed {
        let Typed(code, ty) = self.infer(part);
        let item = if let Ty::List(item) = &ty { item.required() } else { ty.required() };
        match item {
            Ty::Enum(id) => Typed(Expr::builtin("case_text", [code, Expr::index(*id)]), Ty::Str),
            _ => Typed(code, ty),
        }
    }

    pub fn literal(&mut self, literal: &Literal, span: Span, wanted: Option<&Ty>) -> Typed {
        match literal {
            Literal::None => Typed(Expr::None, Ty::Never.optional()),
            Literal::Bool(truth) => Typed(Expr::Bool(*truth), Ty::Bool),
            Literal::Int(number) => Typed(Expr::Int(*number), Ty::Int),
            Literal::Float(number) => Typed(Expr::Float(*number), Ty::Float),
            Literal::Str(text) => Typed(self.string(text), Ty::Str),
            Literal::Case(name) => self.case(name, span, wanted.map(Ty::required)),
        }
    }

    fn case(&mut self, name: &str, span: Span, wanted: Option<&Ty>) -> Typed {
        let error = match wanted {
            Some(Ty::Error) => return Typed::ERROR,
            Some(Ty::Enum(id)) => {
                let cases = &self.tables.enums[*id].cases;
                if let Some(case) = cases.iter().find(|case| case.name == name) {
                    return Typed(Expr::Int(case.value), Ty::Enum(*id));
                }
                let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
                Diagnostic::error(span, format!("`{}` has no case `{name}`", self.tables.enums[*id].name))
                    .help(format!("its cases are {}", names[..names.len().min(30)].join(", ")))
                    .suggest(name, names)
            }
            Some(other) if *other != Ty::Never => {
                Diagnostic::error(span, format!("expected {}, found an enum case", self.show(other)))
            }
            _ => Diagnostic::error(span, format!("nothing here says which enum `.{name}` belongs to"))
                .help("give it to an op, or return it from a function"),
        };
        self.report.add(error);
        Typed::ERROR
    }

    fn name(&mut self, name: &str, span: Span) -> Typed {
        if let Some((_, variable)) = self.frame.find(name) {
            variable.is_used = true;
            let (local, ty) = (variable.local, variable.ty.clone());
            self.frame.mentions.push((name.into(), local));
            return Typed(Expr::Get(local), ty);
        }
        match self.lookup(Space::Value, name, span) {
            Some(Entity::Constant(function, ty)) => Typed(self.call_function(span, function, Vec::new()), ty),
            Some(Entity::Option(option, ty)) => Typed(Expr::builtin("option", [Expr::index(option)]), ty),
            _ => {
                let known = self.frame.visible().chain(self.names.visible(Space::Value));
                let error = Diagnostic::error(span, format!("`{name}` is not bound")).suggest(name, known);
                self.report.add(error);
                Typed::ERROR
            }
        }
    }

    fn tuple(&mut self, items: &[ast::Expr], span: Span, wanted: Option<&Ty>) -> Typed {
        if let Some(ty @ Ty::Tuple(types)) = wanted.map(Ty::required).filter(|ty| ty.children().len() == items.len()) {
            return Typed(
                Expr::List(items.iter().zip(types.iter()).map(|(item, ty)| self.expect(item, ty)).collect()),
                ty.clone(),
            );
        }
        let (code, types): (Vec<_>, Vec<_>) =
            items.iter().map(|item| self.infer(item)).map(|Typed(code, ty)| (code, ty)).unzip();
        Typed(Expr::List(code), self.bounded(Ty::Tuple(types.into()), span))
    }

    fn list(&mut self, items: &[ast::Expr], span: Span, wanted: Option<&Ty>) -> Typed {
        let is_spread = |item: &ast::Expr| matches!(item.kind, ExprKind::Spread(_));
        let mut found = Vec::new();
        let wanted = item_type(wanted);
        for item in items {
            found.push(match &item.kind {
                ExprKind::Spread(list) => {
                    let (code, ty) = self.items(list);
                    (Typed(code, ty), item.span)
                }
                _ => (self.expression(item, wanted.as_ref()), item.span),
            });
        }
        let ty = wanted.unwrap_or_else(|| self.common_type(&found));
        let mut code = Vec::new();
        for ((found, span), item) in found.into_iter().zip(items) {
            code.push(match is_spread(item) {
                true => self.coerce(Typed(found.0, found.1.list()), &ty.clone().list(), span),
                false => self.coerce(found, &ty, span),
            });
        }
        let ty = self.bounded(ty.list(), span);
        if !items.iter().any(is_spread) {
            return Typed(Expr::List(code), ty);
        }
        let lists =
            code.into_iter().zip(items).map(|(code, item)| if is_spread(item) { code } else { Expr::List(vec![code]) });
        Typed(Expr::builtin("flatten", [Expr::List(lists.collect())]), ty)
    }

    /// The type that all can be given. One that stands out is left for `coerce` to report.
    pub fn common_type(&self, found: &[(Typed, Span)]) -> Ty {
        found.iter().fold(Ty::Never, |common, (Typed(_, ty), _)| common.join_converting(ty).unwrap_or(common))
    }

    pub fn equality(&mut self, left: Typed, right: Typed, span: Span) -> Expr {
        let Some(ty) = left.1.join_converting(&right.1) else {
            self.error(span, format!("{} and {} cannot be compared", self.show(&left.1), self.show(&right.1)));
            return Expr::None;
        };
        Expr::builtin("equal", [self.coerce(left, &ty, span), self.coerce(right, &ty, span)])
    }

    /// Both sides of an operator. An enum case takes its enum from the other side.
    fn sides(&mut self, left: &ast::Expr, right: &ast::Expr, wanted: Option<&Ty>) -> [Typed; 2] {
        if is_case(left) && !is_case(right) {
            let right = self.infer(right);
            return [self.expression(left, Some(&right.1)), right];
        }
        let first = self.expression(left, wanted.filter(|_| is_case(left)));
        let second = self.expression(right, Some(&first.1).filter(|_| is_case(right)));
        [first, second]
    }

    fn infix(&mut self, operator: &Text, left: &ast::Expr, right: &ast::Expr, wanted: Option<&Ty>) -> Typed {
        let builtin = match operator.text.as_str() {
            "||" => {
                return Typed(
                    Expr::choice(self.expect(left, &Ty::Bool), Expr::Bool(true), self.expect(right, &Ty::Bool)),
                    Ty::Bool,
                );
            }
            "??" => return self.or_else(left, right),
            ".." => {
                return Typed(
                    Expr::builtin("range", [self.expect(left, &Ty::Int), self.expect(right, &Ty::Int)]),
                    Ty::Int.list(),
                );
            }
            "==" | "!=" => {
                let [left, right] = self.sides(left, right, None);
                let same = self.equality(left, right, operator.span);
                return Typed(if operator.text == "==" { same } else { Expr::builtin("not", [same]) }, Ty::Bool);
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
        self.arithmetic(&operator.text, builtin, sides, operator.span)
    }

    fn arithmetic(&mut self, operator: &str, builtin: &str, [left, right]: [Typed; 2], span: Span) -> Typed {
        let ty = left.1.join_converting(&right.1).unwrap_or(Ty::Unit);
        let is_comparison = matches!(operator, "<" | "<=" | ">" | ">=");
        let is_defined = match &ty {
            Ty::Int | Ty::Error => true,
            Ty::Float => is_comparison || matches!(operator, "+" | "-" | "*" | "/"),
            Ty::AffineExpr => matches!(operator, "+" | "-" | "*" | "/" | "%"),
            Ty::Enum(id) => self.tables.enums[*id].separator.is_some() && matches!(operator, "&" | "|" | "^"),
            _ => false,
        };
        if !is_defined {
            let mut error = Diagnostic::error(
                span,
                format!("`{operator}` does not apply to {} and {}", self.show(&left.1), self.show(&right.1)),
            );
            if left.1 == Ty::Value || right.1 == Ty::Value {
                error = error.help("operators compute while the rule runs; for values of the program, build an op such as `arith.addi`");
            }
            self.report.add(error);
            return Typed::ERROR;
        }
        if ty == Ty::AffineExpr {
            self.note_effect(span, Effects::COSTLY);
        }
        let code = Expr::builtin(builtin, [self.coerce(left, &ty, span), self.coerce(right, &ty, span)]);
        Typed(code, if is_comparison { Ty::Bool } else { ty })
    }

    fn or_else(&mut self, left: &ast::Expr, right: &ast::Expr) -> Typed {
        let Typed(first, optional) = self.infer(left);
        if !matches!(optional, Ty::Optional(_) | Ty::Error) {
            self.error(left.span, format!("`??` needs an optional value, but is given {}", self.show(&optional)));
        }
        let second = self.expression(right, Some(optional.required()).filter(|_| is_case(right)));
        let ty = optional.required().join(&second.1).unwrap_or(optional.required().clone());
        let second = self.coerce(second, &ty, right.span);
        let mut code = Vec::new();
        let first = self.frame.share(first, |setup| code.push(setup));
        code.push(Expr::choice(Expr::builtin("is_some", [first.clone()]), first, second));
        Typed(Expr::Sequence(code), ty)
    }
}

/// Whether an expression is made of enum cases alone, and so has no type of its own.
fn is_case(expression: &ast::Expr) -> bool {
    match &expression.kind {
        ExprKind::Literal(literal) => matches!(literal, Literal::Case(_)),
        ExprKind::Infix(_, left, right) => is_case(right) && is_case(left),
        _ => false,
    }
}

/// What the items must be, where a list is wanted.
pub fn item_type(wanted: Option<&Ty>) -> Option<Ty> {
    match wanted?.required() {
        Ty::List(item) => Some((**item).clone()),
        Ty::Values | Ty::Outcome => Some(Ty::Value),
        Ty::Types => Some(Ty::Type),
        Ty::Error => Some(Ty::Error),
        _ => None,
    }
}
