//! Blocks, branches, loops and insertion points.

use super::Checker;
use super::build::sequence;
use super::effects::Effects;
use super::expressions::item_type;
use super::matcher::{Matcher, Rebinding, Step};
use super::names::{Entity, Space};
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast::{self, Arm, Clause, Loop, Pattern, Statement};

impl Checker<'_> {
    pub fn block(
        &mut self,
        statements: &[Statement],
        last: Option<&ast::Expr>,
        span: Span,
        wanted: Option<&Ty>,
    ) -> Typed {
        let mut code = Vec::new();
        for (position, statement) in statements.iter().enumerate() {
            let ends_rule = wanted == Some(&Ty::Outcome) && last.is_none() && position + 1 == statements.len();
            code.push(match statement {
                Statement::Expr(expression) if ends_rule => self.dropped_result(expression),
                Statement::Let(binding) => self.binding(binding),
                Statement::Expr(expression) => self.expect(expression, &Ty::Unit),
            });
        }
        let Typed(value, ty) = match (last, wanted) {
            (Some(last), Some(wanted)) => Typed(self.expect(last, wanted), wanted.clone()),
            (Some(last), None) => self.infer(last),
            (None, Some(wanted)) if !Ty::Unit.fits(wanted) => {
                let error =
                    Diagnostic::error(span, format!("expected {}, but this block gives nothing", self.show(wanted)));
                self.report.add(error.help("a block gives its last expression, when no `;` follows it"));
                Typed::ERROR
            }
            (None, _) => Typed(Expr::None, Ty::Unit),
        };
        code.push(value);
        Typed(sequence(code), ty)
    }

    /// The last statement of a rule that gives nothing. A value there was most likely meant as the replacement.
    fn dropped_result(&mut self, expression: &ast::Expr) -> Expr {
        let may_be_meant =
            matches!(expression.kind, ast::ExprKind::Call(..) | ast::ExprKind::With(..) | ast::ExprKind::Name(_));
        if !may_be_meant {
            return self.expect(expression, &Ty::Unit);
        }
        let found = self.infer(expression);
        if self.frame.root_has_result && matches!(found.1, Ty::Value | Ty::List(_) | Ty::Op(_)) {
            let error = Diagnostic::error(
                expression.span,
                "the `;` drops this value, so the rule would erase an op that has a result",
            );
            self.report.add(error.help("remove the `;` to replace the op, or write `let _ = …;` if that is meant"));
        }
        self.coerce(found, &Ty::Unit, expression.span)
    }

    /// `let`. If the pattern does not match, it declines if it has a reason, and is a fault if not.
    fn binding(&mut self, binding: &Clause) -> Expr {
        let mut matcher = Matcher::default();
        let (None, Some(pattern)) = (&binding.reason, &binding.pattern) else {
            self.note_effect(binding.value.span, Effects::DECLINES);
            self.clause(binding, &mut matcher);
            return self.first_match(vec![(matcher, Expr::None)], Expr::builtin("no_match", []));
        };
        let Typed(mut value, ty) = self.infer(&binding.value);
        if ty == Ty::Unit {
            self.error(binding.value.span, "this gives nothing to bind");
        }
        if !matches!(pattern.kind, ast::PatternKind::Name(_)) {
            value = self.hold(value, &mut matcher);
        }
        let found = if let Expr::Get(_) = value { value.clone() } else { Expr::None };
        self.pattern(pattern, Typed(value, ty), Rebinding::Hides, &mut matcher);
        self.bind_or_fault(matcher, pattern.span, found)
    }

    pub fn bind_or_fault(&mut self, matcher: Matcher, span: Span, found: Expr) -> Expr {
        if !matcher.can_fail() {
            return sequence(
                matcher
                    .steps
                    .into_iter()
                    .filter_map(|step| if let Step::Do(code) = step { Some(code) } else { None })
                    .collect(),
            );
        }
        let fault = Expr::builtin("unmatched", [self.check_id(span, Vec::new()), found]);
        self.first_match(vec![(matcher, Expr::None)], fault)
    }

    /// The body of a branch, marked for coverage.
    fn branch(&mut self, head: Span, body: &ast::Expr, wanted: Option<&Ty>) -> (Typed, Span) {
        let Typed(code, ty) = self.expression(body, wanted);
        if self.in_prelude(head) {
            return (Typed(code, ty), body.span);
        }
        self.branches.push(self.describe(head));
        (Typed(Expr::Sequence(vec![Expr::Reached(self.branches.len() - 1), code]), ty), body.span)
    }

    /// Gives the bodies of branches one type.
    fn unite(&mut self, bodies: Vec<(Typed, Span)>, wanted: Option<&Ty>) -> (Vec<Expr>, Ty) {
        let ty = wanted.cloned().unwrap_or_else(|| self.common_type(&bodies));
        (bodies.into_iter().map(|(body, span)| self.coerce(body, &ty, span)).collect(), ty)
    }

    pub fn if_chain(
        &mut self,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
        span: Span,
        wanted: Option<&Ty>,
    ) -> Typed {
        let mut wanted = wanted;
        if otherwise.is_none() {
            if let Some(ty) = wanted.filter(|ty| !Ty::Unit.fits(ty)) {
                self.error(span, format!("expected {}, so this `if` needs an `else`", self.show(ty)));
                wanted = Some(&Ty::Error);
            }
            wanted = wanted.or(Some(&Ty::Unit));
        }
        let (mut matchers, mut bodies) = (Vec::new(), Vec::new());
        for (condition, body) in branches {
            let mut matcher = Matcher::default();
            bodies.push(self.scoped(|checker| {
                checker.condition(condition, &mut matcher);
                checker.branch(condition.span, body, wanted)
            }));
            matchers.push(matcher);
        }
        bodies.extend(otherwise.map(|body| self.branch(body.span, body, wanted)));
        let (mut bodies, ty) = self.unite(bodies, wanted);
        let last = bodies.pop_if(|_| otherwise.is_some()).unwrap_or(Expr::None);
        Typed(self.first_match(matchers.into_iter().zip(bodies).collect(), last), ty)
    }

    pub fn match_on(&mut self, subject: &ast::Expr, arms: &[Arm], wanted: Option<&Ty>) -> Typed {
        let Typed(value, subject_ty) = self.infer(subject);
        let mut code = Vec::new();
        let value = self.frame.share(value, |setup| code.push(setup));
        let (mut matchers, mut bodies, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
        for arm in arms {
            let mut matcher = Matcher::default();
            bodies.push(self.scoped(|checker| {
                let shape = checker.pattern(
                    &arm.pattern,
                    Typed(value.clone(), subject_ty.clone()),
                    Rebinding::Refused(subject),
                    &mut matcher,
                );
                match &arm.filter {
                    Some(filter) => checker.condition(filter, &mut matcher),
                    None => shapes.push(shape),
                }
                checker.branch(arm.pattern.span, &arm.body, wanted)
            }));
            matchers.push(matcher);
        }
        self.require_exhaustive(&shapes, &subject_ty, subject.span, arms.last().map(|arm| arm.pattern.span));
        let (bodies, ty) = self.unite(bodies, wanted);
        let fault = Expr::builtin("unmatched", [self.check_id(subject.span, Vec::new()), value]);
        code.push(self.first_match(matchers.into_iter().zip(bodies).collect(), fault));
        Typed(sequence(code), ty)
    }

    /// Runs the code that `body` makes for each item that matches the pattern and the filter.
    fn repeat(&mut self, each: &Loop, (list, item): (Expr, Ty), body: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.note_effect(each.list.span, Effects::COSTLY);
        let local = self.frame.local("item");
        let mut matcher = Matcher::default();
        let body = self.scoped(|checker| {
            checker.pattern(&each.pattern, Typed(Expr::Get(local), item), Rebinding::Hides, &mut matcher);
            if let Some(filter) = &each.filter {
                checker.condition(filter, &mut matcher);
            }
            body(checker)
        });
        let trip = match matcher.can_fail() {
            true => self.first_match(vec![(matcher, body)], Expr::None),
            false => Expr::Sequence(vec![self.bind_or_fault(matcher, each.pattern.span, Expr::None), body]),
        };
        Expr::ForEach(local, Box::new([list, trip]))
    }

    pub fn for_each(&mut self, each: &Loop, wanted: Option<&Ty>) -> Typed {
        let list = self.items(&each.list);
        let mut item = Ty::Unit;
        let trips = self.repeat(each, list, |checker| {
            let Typed(body, ty) = match (wanted, item_type(wanted)) {
                (Some(Ty::Unit), _) => Typed(checker.expect(&each.body, &Ty::Unit), Ty::Unit),
                (Some(Ty::Values | Ty::Outcome), _) | (_, None) => checker.infer(&each.body),
                (_, Some(ty)) => Typed(checker.expect(&each.body, &ty), ty),
            };
            item = ty;
            if item == Ty::Unit { body } else { Expr::builtin("collect", [body]) }
        });
        if item == Ty::Unit {
            return Typed(trips, Ty::Unit);
        }
        let mark = self.frame.local("");
        let code =
            vec![Expr::set(mark, Expr::builtin("begin_list", [])), trips, Expr::builtin("end_list", [Expr::Get(mark)])];
        Typed(Expr::Sequence(code), self.bounded(item.list(), each.body.span))
    }

    pub fn fold(&mut self, pattern: &Pattern, start: &ast::Expr, each: &Loop, wanted: Option<&Ty>) -> Typed {
        let Typed(first, mut ty) = self.infer(start);
        let is_open = ty.contains(&|part| *part == Ty::Never);
        let first = match wanted
            .filter(|wanted| is_open && ty.fits(wanted) && !matches!(wanted, Ty::Values | Ty::Outcome | Ty::Types))
        {
            Some(wanted) => {
                ty = wanted.clone();
                first
            }
            None if is_open => {
                let error = Diagnostic::error(start.span, "nothing here says what this will hold");
                self.report.add(error.help("make the `fold` the result of a function, whose type then says so"));
                ty = Ty::Error;
                Expr::None
            }
            None => first,
        };
        let (state, list) = (self.frame.local("state"), self.items(&each.list));
        let mut matcher = Matcher::default();
        let trips = self.scoped(|checker| {
            checker.pattern(pattern, Typed(Expr::Get(state), ty.clone()), Rebinding::Hides, &mut matcher);
            checker.repeat(each, list, |checker| Expr::set(state, checker.expect(&each.body, &ty)))
        });
        // The state is taken apart at the start of each trip, so that the filter sees it too.
        let Expr::ForEach(item, parts) = trips else { return Typed::ERROR };
        let [list, trip] = *parts;
        let trip = Expr::Sequence(vec![self.bind_or_fault(matcher, pattern.span, Expr::Get(state)), trip]);
        Typed(
            Expr::Sequence(vec![
                Expr::set(state, first),
                Expr::ForEach(item, Box::new([list, trip])),
                Expr::Get(state),
            ]),
            ty,
        )
    }

    pub fn at(&mut self, place: &ast::Expr, body: &ast::Expr, wanted: Option<&Ty>) -> Typed {
        self.note_effect(place.span, Effects::EMITS);
        let place_ty = if let Some(Entity::Type(ty)) = self.lookup(Space::Type, "Place", Span::default()) {
            ty
        } else {
            Ty::Error
        };
        let mut code = vec![Expr::builtin("enter_place", [self.expect(place, &place_ty)])];
        let Typed(value, ty) = self.expression(body, wanted);
        let value = self.frame.share(value, |setup| code.push(setup));
        code.extend([Expr::builtin("leave", []), value]);
        Typed(Expr::Sequence(code), ty)
    }

    pub fn declare(&mut self, name: &ast::Expr, body: &ast::Expr) -> Typed {
        self.note_effect(name.span, Effects::EMITS);
        let is_first = Expr::builtin("enter_declaration", [self.expect(name, &Ty::Str)]);
        let body = Expr::Sequence(vec![self.expect(body, &Ty::Unit), Expr::builtin("leave", [])]);
        Typed(Expr::choice(is_first, body, Expr::None), Ty::Unit)
    }
}
