//! Blocks, clauses, branches and loops.

use super::Inferrer;
use super::expressions::{Checked, item_type};
use super::families::Need;
use super::patterns::Rebinding;
use crate::base::{Diagnostic, Span};
use crate::syntax::ast::{self, ExprKind as Syntax};
use crate::typed::{Arm, Clause, Condition, Expr, ExprKind, Loop, PatternKind, Statement, Ty};

impl Inferrer<'_> {
    pub(super) fn statements(&mut self, statements: &[ast::Statement], ends_rule: bool) -> Vec<Statement> {
        let statement = |(position, statement): (usize, &ast::Statement)| match statement {
            ast::Statement::Let(binding) => {
                self.frame.choices = 0;
                Statement::Let(self.clause(binding))
            }
            ast::Statement::Expr(last) if ends_rule && position + 1 == statements.len() => {
                Statement::Expr(self.dropped_result(last))
            }
            ast::Statement::Expr(expression) => Statement::Expr(self.expect(expression, &Ty::Unit)),
        };
        statements.iter().enumerate().map(statement).collect()
    }

    pub(super) fn block(
        &mut self,
        statements: &[ast::Statement],
        last: Option<&ast::Expr>,
        span: Span,
        wanted: Option<&Ty>,
    ) -> Checked {
        let statements = self.statements(statements, wanted == Some(&Ty::Outcome) && last.is_none());
        let last = match (last, wanted) {
            (Some(last), Some(wanted)) => self.expect(last, wanted),
            (Some(last), None) => self.infer(last),
            (None, Some(wanted)) if !Ty::Unit.fits(wanted) => {
                let error =
                    Diagnostic::error(span, format!("expected {}, but this block gives nothing", self.show(wanted)));
                self.report.add(error.help("a block gives its last expression, when no `;` follows it"));
                Expr::error(span)
            }
            (None, _) => return (ExprKind::Block(statements, None), Ty::Unit),
        };
        let ty = last.ty.clone();
        (ExprKind::Block(statements, Some(Box::new(last))), ty)
    }

    /// The last statement of a rule that gives nothing. A value there was most likely meant as the replacement.
    fn dropped_result(&mut self, expression: &ast::Expr) -> Expr {
        if !matches!(expression.kind, Syntax::Call(..) | Syntax::With(..) | Syntax::Name(_)) {
            return self.expect(expression, &Ty::Unit);
        }
        let found = self.infer(expression);
        if self.frame.root_has_result && matches!(found.ty, Ty::Value | Ty::List(_) | Ty::Op(_)) {
            let error = Diagnostic::error(
                expression.span,
                "the `;` drops this value, so the rule would erase an op that has a result",
            );
            self.report.add(error.help("remove the `;` to replace the op, or write `let _ = …;` if that is meant"));
        }
        self.coerce(found, &Ty::Unit)
    }

    pub(super) fn clause(&mut self, clause: &ast::Clause) -> Clause {
        let span = clause.pattern.as_ref().map_or(clause.value.span, |pattern| pattern.span.to(clause.value.span));
        let reason = clause.reason.as_ref().map(|reason| self.expect(reason, &Ty::Str));
        let Some(pattern) = &clause.pattern else {
            return Clause { conditions: self.conditions(&clause.value), reason, span };
        };
        let (value, of_type) = self.annotated(clause);
        if value.ty == Ty::Unit {
            self.error(value.span, "this gives nothing to bind");
        }
        let mut pattern = self.pattern(pattern, &value.ty, Rebinding::Hides);
        if let Some(of_type) = of_type {
            pattern = self.with_type(pattern, &of_type);
        }
        Clause { conditions: vec![Condition::Is(value, pattern)], reason, span }
    }

    /// The value of a binding. What looks like its annotation may be a constant, and so a pattern for a value's type.
    fn annotated(&mut self, clause: &ast::Clause) -> (Expr, Option<ast::Pattern>) {
        let Some(annotation) = &clause.annotation else { return (self.infer(&clause.value), None) };
        if let ast::TypeKind::Named(name) = &annotation.kind
            && self.lookup(crate::resolve::Space::Value, name, annotation.span).is_some()
        {
            return (
                self.infer(&clause.value),
                Some(ast::Pattern { kind: ast::PatternKind::Name(name.clone()), span: annotation.span }),
            );
        }
        let ty = self.resolve_type(annotation);
        (Expr { ty: ty.clone(), ..self.expect(&clause.value, &ty) }, None)
    }

    /// The parts of an `&&` chain. The names that its `is` tests bind stay in scope.
    pub(super) fn conditions(&mut self, condition: &ast::Expr) -> Vec<Condition> {
        match &condition.kind {
            Syntax::Infix(operator, left, right) if operator.text == "&&" => {
                let mut conditions = self.conditions(left);
                conditions.extend(self.conditions(right));
                conditions
            }
            Syntax::Is(subject, pattern) => {
                let value = self.infer(subject);
                let pattern = self.pattern(pattern, &value.ty, Rebinding::Refused(subject));
                vec![Condition::Is(value, pattern)]
            }
            _ => vec![Condition::Test(self.expect(condition, &Ty::Bool))],
        }
    }

    fn filter(&mut self, filter: Option<&ast::Expr>) -> Vec<Condition> {
        filter.map_or(Vec::new(), |filter| self.conditions(filter))
    }

    /// Gives the bodies of branches one type.
    fn unite<'e>(&mut self, bodies: impl Iterator<Item = &'e mut Expr>, wanted: Option<&Ty>) -> Ty {
        let bodies = Vec::from_iter(bodies);
        let ty = wanted.cloned().unwrap_or_else(|| self.common_type(bodies.iter().map(|body| &body.ty)));
        for body in bodies {
            *body = self.coerce(std::mem::replace(body, Expr::error(Span::default())), &ty);
        }
        ty
    }

    pub(super) fn if_chain(
        &mut self,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
        span: Span,
        wanted: Option<&Ty>,
    ) -> Checked {
        let mut wanted = wanted;
        if otherwise.is_none() {
            if let Some(ty) = wanted.filter(|ty| !Ty::Unit.fits(ty)) {
                self.error(span, format!("expected {}, so this `if` needs an `else`", self.show(ty)));
                wanted = Some(&Ty::Error);
            }
            wanted = wanted.or(Some(&Ty::Unit));
        }
        let arm = |(condition, body): &(ast::Expr, ast::Expr)| {
            self.scoped(|own| Arm {
                head: condition.span,
                pattern: None,
                conditions: own.conditions(condition),
                body: own.expression(body, wanted),
            })
        };
        let mut arms = Vec::from_iter(branches.iter().map(arm));
        let mut last = otherwise.map(|body| self.expression(body, wanted));
        let ty = self.unite(arms.iter_mut().map(|arm| &mut arm.body).chain(&mut last), wanted);
        (ExprKind::If(arms, last.map(Box::new)), ty)
    }

    pub(super) fn match_on(&mut self, subject: &ast::Expr, arms: &[ast::Arm], wanted: Option<&Ty>) -> Checked {
        let value = self.infer(subject);
        let arm = |arm: &ast::Arm| {
            self.scoped(|own| Arm {
                head: arm.pattern.span,
                pattern: Some(own.pattern(&arm.pattern, &value.ty, Rebinding::Refused(subject))),
                conditions: own.filter(arm.filter.as_ref()),
                body: own.expression(&arm.body, wanted),
            })
        };
        let mut arms = Vec::from_iter(arms.iter().map(arm));
        let takes_rest = |arm: &Arm| {
            arm.conditions.is_empty()
                && matches!(&arm.pattern, Some(own) if matches!(own.kind, PatternKind::Any | PatternKind::Bind(_)))
        };
        if let (Ty::Op(Some(set)), false) = (value.ty.required(), arms.iter().any(takes_rest)) {
            self.need(set, || Need::Closed);
        }
        let ty = self.unite(arms.iter_mut().map(|arm| &mut arm.body), wanted);
        (ExprKind::Match(Box::new(value), arms), ty)
    }

    fn each(&mut self, each: &ast::Loop, (list, item): (Expr, Ty), body: impl FnOnce(&mut Self) -> Expr) -> Loop {
        self.scoped(|own| Loop {
            list,
            pattern: own.pattern(&each.pattern, &item, Rebinding::Hides),
            filter: own.filter(each.filter.as_ref()),
            body: body(own),
        })
    }

    pub(super) fn for_each(&mut self, each: &ast::Loop, wanted: Option<&Ty>) -> Checked {
        let list = self.items(&each.list);
        let checked = self.each(each, list, |own| match (wanted, item_type(wanted)) {
            (Some(Ty::Unit), _) => own.expect(&each.body, &Ty::Unit),
            (Some(Ty::Values | Ty::Outcome), _) | (_, None) => own.infer(&each.body),
            (_, Some(ty)) => own.expect(&each.body, &ty),
        });
        let ty = if checked.body.ty == Ty::Unit || wanted == Some(&Ty::Unit) {
            Ty::Unit
        } else {
            self.bounded(checked.body.ty.clone().list(), each.body.span)
        };
        (ExprKind::For(Box::new(checked)), ty)
    }

    pub(super) fn fold(&mut self, state: &ast::Clause, each: &ast::Loop, wanted: Option<&Ty>) -> Checked {
        let (mut first, _) = self.annotated(state);
        if first.ty.contains(&|part| *part == Ty::Never) {
            first = match wanted
                .filter(|wanted| first.ty.fits(wanted) && !matches!(wanted, Ty::Values | Ty::Outcome | Ty::Types))
            {
                Some(wanted) => self.coerce(first, wanted),
                None => {
                    let error = Diagnostic::error(first.span, "nothing here says what this will hold");
                    self.report.add(error.help("give the state a type, as in `fold found: [Value] = [] for …`"));
                    Expr::error(first.span)
                }
            };
        }
        let (ty, list) = (first.ty.clone(), self.items(&each.list));
        let Some(pattern) = &state.pattern else { return super::expressions::ERROR };
        let fold = self.scoped(|own| {
            (
                own.pattern(pattern, &ty, Rebinding::Hides),
                first,
                own.each(each, list, |own| own.expect(&each.body, &ty)),
            )
        });
        (ExprKind::Fold(Box::new(fold)), ty)
    }
}
