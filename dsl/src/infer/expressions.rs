//! Expressions: names, literals, lists and fields.

use super::Inferrer;
use super::families::Need;
use crate::base::{Diagnostic, Span};
use crate::resolve::{Def, Place, Space};
use crate::syntax::ast::{self, ExprKind as Syntax, Literal, Text};
use crate::typed::{Expr, ExprKind, Ty};

/// What an expression is, and its type.
pub type Checked = (ExprKind, Ty);

pub const ERROR: Checked = (ExprKind::Error, Ty::Error);

impl Inferrer<'_> {
    pub(super) fn infer(&mut self, expression: &ast::Expr) -> Expr {
        self.expression(expression, None)
    }

    pub(super) fn expect(&mut self, expression: &ast::Expr, wanted: &Ty) -> Expr {
        let found = self.expression(expression, Some(wanted));
        self.coerce(found, wanted)
    }

    /// Checks an expression. `wanted` reaches into branches and lists; the caller checks the whole.
    pub(super) fn expression(&mut self, expression: &ast::Expr, wanted: Option<&Ty>) -> Expr {
        let span = expression.span;
        let (kind, ty) = match &expression.kind {
            _ if self.report.is_full() => ERROR,
            Syntax::Literal(literal) => (ExprKind::Literal(literal.clone()), self.literal(literal, span, wanted)),
            Syntax::Keep if matches!(wanted, Some(Ty::Outcome | Ty::Error)) => (ExprKind::Keep, Ty::Outcome),
            Syntax::Keep => self.wrong(span, "`keep` can only be the result of a rewrite rule"),
            Syntax::Name(name) => self.name(name, span, wanted),
            Syntax::Template(parts) => {
                (ExprKind::Template(parts.iter().map(|part| self.infer(part)).collect()), Ty::Str)
            }
            Syntax::Decline(reason) => (ExprKind::Decline(Box::new(self.expect(reason, &Ty::Str))), Ty::Never),
            Syntax::Fault(reason) => (ExprKind::Fault(Box::new(self.expect(reason, &Ty::Str))), Ty::Never),
            Syntax::Caveat(caveat, condition) => {
                (ExprKind::Caveat(*caveat, Box::new(self.expect(condition, &Ty::Bool))), Ty::Unit)
            }
            Syntax::Tuple(items) => self.tuple(items, span, wanted),
            Syntax::List(items) => self.list(items, span, wanted),
            Syntax::Spread(_) => {
                self.wrong(span, "`..` spreads a list in a list, or attributes among the arguments of an op")
            }
            Syntax::Prefix('!', operand) => (ExprKind::Not(Box::new(self.expect(operand, &Ty::Bool))), Ty::Bool),
            Syntax::Prefix(_, operand) => self.negation(operand, span),
            Syntax::Infix(operator, left, right) if operator.text != "&&" => self.infix(operator, left, right, wanted),
            Syntax::Infix(..) | Syntax::Is(..) => {
                (ExprKind::Holds(self.scoped(|own| own.conditions(expression))), Ty::Bool)
            }
            Syntax::Recast(value, name) => self.recast(value, name),
            Syntax::Field(base, name) => self.field(base, name),
            Syntax::Index(list, position) => {
                let (list, item) = self.items(list);
                (ExprKind::Index(Box::new([list, self.expect(position, &Ty::Int)])), item)
            }
            Syntax::Call(name, call) => self.call(&self.frame.op_name(name), call, wanted),
            Syntax::With(original, call) => self.with(original, call),
            Syntax::Block(statements, last) => self.scoped(|own| own.block(statements, last.as_deref(), span, wanted)),
            Syntax::If(branches, otherwise) => self.if_chain(branches, otherwise.as_deref(), span, wanted),
            Syntax::Match(subject, arms) => self.match_on(subject, arms, wanted),
            Syntax::For(each) => self.for_each(each, wanted),
            Syntax::Fold(state, each) => self.fold(state, each, wanted),
            Syntax::At(place, body) => self.at(place, body, wanted),
            Syntax::Declare(name, body) => {
                (ExprKind::Declare(Box::new([self.expect(name, &Ty::Str), self.expect(body, &Ty::Unit)])), Ty::Unit)
            }
            Syntax::Branches(head, blocks) => self.scoped(|own| own.branches(head, blocks, wanted)),
        };
        Expr { kind, ty, span }
    }

    pub(super) fn wrong(&mut self, span: Span, message: impl Into<String>) -> Checked {
        self.error(span, message);
        ERROR
    }

    /// An expression that must be a list, and the type of its items.
    pub(super) fn items(&mut self, list: &ast::Expr) -> (Expr, Ty) {
        let found = self.infer(list);
        let item = match &found.ty {
            Ty::List(item) => (**item).clone(),
            Ty::Error => Ty::Error,
            ty => {
                self.report.add(self.hint_at_results(
                    Diagnostic::error(list.span, format!("expected a list, found {}", self.show(ty))),
                    &found,
                ));
                Ty::Error
            }
        };
        (found, item)
    }

    pub(super) fn literal(&mut self, literal: &Literal, span: Span, wanted: Option<&Ty>) -> Ty {
        match literal {
            Literal::None => Ty::Never.optional(),
            Literal::Bool(_) => Ty::Bool,
            Literal::Int(_) => Ty::Int,
            Literal::Float(_) => Ty::Float,
            Literal::Str(_) => Ty::Str,
            Literal::Case(name) => self.case(name, span, wanted.map(Ty::required)),
        }
    }

    fn case(&mut self, name: &str, span: Span, wanted: Option<&Ty>) -> Ty {
        let error = match wanted {
            Some(Ty::Error) => return Ty::Error,
            Some(Ty::Enum(id)) => {
                let cases = &self.program.enums[*id].cases;
                if cases.iter().any(|case| case.name == name) {
                    return Ty::Enum(*id);
                }
                let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
                Diagnostic::error(span, format!("`{}` has no case `{name}`", self.program.enums[*id].name))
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
        Ty::Error
    }

    fn name(&mut self, name: &str, span: Span, wanted: Option<&Ty>) -> Checked {
        if let Some((_, local)) = self.frame.find(name) {
            return match self.mention(local, span) {
                Ty::Body(_) if !matches!(wanted, Some(Ty::Body(_))) => {
                    self.wrong(span, "a body can only be called, or given to a function")
                }
                ty => (ExprKind::Local(local), ty),
            };
        }
        if let Some(cell) = self.frame.cell(name) {
            let row = std::mem::take(&mut self.frame.row);
            let found = self.expression(cell, wanted);
            self.frame.row = row;
            return (found.kind, found.ty);
        }
        match self.lookup(Space::Value, name, span) {
            Some(Def::Function(id)) => {
                (ExprKind::Call(id, Vec::new(), Vec::new()), self.program.functions[id].result.clone())
            }
            Some(Def::Option(id)) => (ExprKind::Option(id), self.program.options[id].ty.clone()),
            Some(_) => ERROR,
            None => {
                self.unknown((name, span), format!("`{name}` is not bound"), &[Space::Value], self.variables());
                ERROR
            }
        }
    }

    fn tuple(&mut self, items: &[ast::Expr], span: Span, wanted: Option<&Ty>) -> Checked {
        if let Some(ty @ Ty::Tuple(types)) = wanted.map(Ty::required).filter(|ty| ty.children().len() == items.len()) {
            return (
                ExprKind::Tuple(items.iter().zip(types.iter()).map(|(item, ty)| self.expect(item, ty)).collect()),
                ty.clone(),
            );
        }
        let items = Vec::from_iter(items.iter().map(|item| self.infer(item)));
        let ty = self.bounded(Ty::Tuple(items.iter().map(|item| item.ty.clone()).collect()), span);
        (ExprKind::Tuple(items), ty)
    }

    fn list(&mut self, items: &[ast::Expr], span: Span, wanted: Option<&Ty>) -> Checked {
        let wanted = item_type(wanted);
        let (mut found, mut types) = (Vec::new(), Vec::new());
        for item in items {
            let is_spread = matches!(item.kind, Syntax::Spread(_));
            let (own, ty) = match &item.kind {
                Syntax::Spread(list) => self.items(list),
                _ => {
                    let own = self.expression(item, wanted.as_ref());
                    let ty = own.ty.clone();
                    (own, ty)
                }
            };
            found.push((is_spread, own));
            types.push(ty);
        }
        let item = wanted.unwrap_or_else(|| self.common_type(&types));
        let list = item.clone().list();
        let coerce =
            |(is_spread, own): (bool, Expr)| (is_spread, self.coerce(own, if is_spread { &list } else { &item }));
        (ExprKind::List(found.into_iter().map(coerce).collect()), self.bounded(list, span))
    }

    /// `value.name`. An op's own fields come before those that every op has.
    fn field(&mut self, base: &ast::Expr, name: &Text) -> Checked {
        let base = self.infer(base);
        match base.ty.clone() {
            Ty::Error => return ERROR,
            Ty::Op(Some(set)) => {
                if let Some(ty) = self.program.common_field_type(&set.ops, &name.text) {
                    self.need(&set, || Need::Field(name.text.clone(), ty.clone()));
                    return (ExprKind::OpField(Box::new(base), name.text.clone()), ty);
                }
            }
            Ty::Record(record) => {
                let mut fields = self.program.records[record].fields.iter().enumerate();
                if let Some((position, (_, ty))) = fields.find(|(_, (own, _))| *own == name.text) {
                    return (ExprKind::RecordField(Box::new(base), position), ty.clone());
                }
            }
            _ => {}
        }
        let Some(Def::Function(field)) =
            self.lookup(Space::Field, &(self.field_prefix(&base.ty) + &name.text), name.span)
        else {
            self.report_unknown_field(&base.ty, name, true);
            return ERROR;
        };
        (ExprKind::Call(field, Vec::new(), vec![(0, base)]), self.program.functions[field].result.clone())
    }

    fn field_prefix(&self, ty: &Ty) -> String {
        format!("{}.", self.program.spell(if let Ty::Op(_) = ty { &Ty::Op(None) } else { ty }))
    }

    pub(super) fn report_unknown_field(&mut self, ty: &Ty, name: &Text, builtins: bool) {
        let mut known: Vec<String> = Vec::new();
        let mut message = format!("{} has no field `{}`", self.show(ty), name.text);
        match ty {
            Ty::Op(Some(set)) => {
                let schemas = || set.ops.iter().map(|&op| &self.program.ops[op]);
                known.extend(schemas().flat_map(|schema| &schema.fields).map(|field| field.name.clone()));
                if known.contains(&name.text) {
                    message = match schemas().find(|schema| schema.field_index(&name.text).is_none()) {
                        Some(schema) => format!("this may be `{}`, which has no field `{}`", schema.name, name.text),
                        None => format!("the field `{}` has different types in {}", name.text, self.show(ty)),
                    };
                    return self.error(name.span, message);
                }
            }
            Ty::Record(record) => {
                known.extend(self.program.records[*record].fields.iter().map(|(name, _)| name.clone()))
            }
            _ => {}
        }
        if builtins {
            let prefix = self.field_prefix(ty);
            known.extend(
                self.items
                    .scopes
                    .visible(Space::Field, "", Place { file: name.span.file, pass: None })
                    .iter()
                    .filter_map(|field| field.strip_prefix(&prefix))
                    .map(String::from),
            );
        }
        known.sort();
        known.dedup();
        let mut error = Diagnostic::error(name.span, message);
        if matches!(ty, Ty::Optional(_)) {
            error = error.help("it may be `none`: match it with `some(..)` first");
        } else if (1..20).contains(&known.len()) {
            error = error.help(format!("its fields are {}", known.join(", ")));
        }
        self.report.add(error.suggest(&name.text, &known));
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
