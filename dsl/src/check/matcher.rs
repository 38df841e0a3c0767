//! Matching as a list of steps, and how those steps become jumps.

use super::Checker;
use super::ty::{Ty, Typed};
use crate::core::{Expr, Label, Local};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Clause, ExprKind};

pub enum Step {
    Do(Expr),
    /// A condition, and what to record if it is false.
    Test(Expr, Option<Expr>),
    /// Tries the later steps with the local set to each number below the count, until they hold.
    Choose(Local, usize),
    /// Runs the steps that a chosen local selects. They hold no `Choose`.
    Branch(Local, Vec<Vec<Step>>),
}

/// What a name in a pattern means when a variable outside the pattern has it already.
#[derive(Clone, Copy)]
pub enum Rebinding<'a> {
    Hides,
    /// It could as well be meant as a comparison. Only the subject's own name may be hidden.
    Refused(&'a ast::Expr),
}

#[derive(Default)]
pub struct Matcher {
    pub steps: Vec<Step>,
    /// Whether failed tests are recorded for `--explain`.
    pub explains: bool,
    /// What every failed test records instead, while a clause with a reason is checked.
    pub reason: Option<Expr>,
    /// The scope's depth where the current pattern starts. A name above it stands a second time.
    pub start: usize,
    /// The only name that the pattern may hide, if it may not hide all.
    pub may_hide: Option<String>,
    pub choices: usize,
}

impl Matcher {
    pub fn can_fail(&self) -> bool {
        self.steps.iter().any(|step| !matches!(step, Step::Do(_)))
    }
}

impl Checker<'_> {
    pub fn hold(&mut self, value: Expr, matcher: &mut Matcher) -> Expr {
        self.frame.share(value, |setup| matcher.steps.push(Step::Do(setup)))
    }

    pub fn check_id(&mut self, span: Span, names: Vec<String>) -> Expr {
        self.tables.checks.push(crate::tables::Check { names, ..self.describe(span) });
        Expr::index(self.tables.checks.len() - 1)
    }

    /// Adds the test of one part of a pattern. `found` is what an explanation shows.
    pub fn test(&mut self, condition: Expr, span: Span, found: &Expr, matcher: &mut Matcher) {
        let record = matcher.reason.clone().or_else(|| {
            matcher.explains.then(|| Expr::builtin("miss", [self.check_id(span, Vec::new()), found.clone()]))
        });
        matcher.steps.push(Step::Test(condition, record));
    }

    pub fn choose(&mut self, count: usize, span: Span, matcher: &mut Matcher) -> Local {
        matcher.choices += 1;
        if matcher.choices == limits::CHOICES + 1 {
            let limit = limits::CHOICES;
            self.error(
                span,
                format!("this pattern has more than the limit of {limit} commutative ops and or-patterns"),
            );
        }
        let local = self.frame.local("way");
        if matcher.choices <= limits::CHOICES {
            matcher.steps.push(Step::Choose(local, count));
        }
        local
    }

    /// Code that records a reason, which is only computed when someone will read it.
    pub fn refusal(&mut self, span: Span, reason: &ast::Expr) -> Expr {
        let record = Expr::builtin("refuse", [self.check_id(span, Vec::new()), self.expect(reason, &Ty::Str)]);
        Expr::choice(Expr::builtin("wants_reasons", []), record, Expr::None)
    }

    pub fn clause(&mut self, clause: &Clause, matcher: &mut Matcher) {
        let span = clause.pattern.as_ref().map_or(clause.value.span, |pattern| pattern.span.to(clause.value.span));
        matcher.reason = clause.reason.as_ref().map(|reason| self.refusal(span, reason));
        match &clause.pattern {
            Some(pattern) => {
                let value = self.infer(&clause.value);
                self.pattern(pattern, value, Rebinding::Hides, matcher);
            }
            None => self.condition(&clause.value, matcher),
        }
        matcher.reason = None;
    }

    /// Adds a condition. The names that its `is` tests bind stay in scope.
    pub fn condition(&mut self, condition: &ast::Expr, matcher: &mut Matcher) {
        match &condition.kind {
            ExprKind::Infix(operator, left, right) if operator.text == "&&" => {
                self.condition(left, matcher);
                self.condition(right, matcher);
            }
            ExprKind::Is(subject, pattern) => {
                let value = self.infer(subject);
                self.pattern(pattern, value, Rebinding::Refused(subject), matcher);
            }
            _ => {
                let (outer, first_inner) = (self.frame.mentions.len(), self.frame.locals.len());
                let code = self.expect(condition, &Ty::Bool);
                let record = matcher
                    .reason
                    .clone()
                    .or_else(|| matcher.explains.then(|| self.guard_miss(condition.span, outer, first_inner)));
                matcher.steps.push(Step::Test(code, record));
            }
        }
    }

    /// Code that records a false guard, with the values of the names in it.
    fn guard_miss(&mut self, span: Span, first_mention: usize, first_inner: Local) -> Expr {
        let mut mentions = self.frame.mentions.split_off(first_mention);
        mentions.retain(|(_, local)| *local < first_inner);
        mentions.sort_by_key(|(_, local)| *local);
        mentions.dedup();
        let (names, values): (Vec<_>, Vec<_>) =
            mentions.into_iter().map(|(name, local)| (name, Expr::Get(local))).unzip();
        let found = if values.is_empty() { Expr::Bool(false) } else { Expr::List(values) };
        let record = Expr::builtin("miss", [self.check_id(span, names), found]);
        Expr::choice(Expr::builtin("wants_reasons", []), record, Expr::None)
    }

    /// Whether a condition holds. Its names are not seen outside it.
    pub fn truth(&mut self, condition: &ast::Expr) -> Typed {
        let mut matcher = Matcher::default();
        self.scoped(|checker| checker.condition(condition, &mut matcher));
        Typed(self.first_match(vec![(matcher, Expr::Bool(true))], Expr::Bool(false)), Ty::Bool)
    }

    /// The value of the first arm that matches, or else of `otherwise`.
    pub fn first_match(&mut self, mut arms: Vec<(Matcher, Expr)>, otherwise: Expr) -> Expr {
        if let [(matcher, _)] = &arms[..]
            && let [Step::Test(condition, None)] = &matcher.steps[..]
        {
            let condition = condition.clone();
            return Expr::choice(condition, arms.remove(0).1, otherwise);
        }
        let done = self.frame.label();
        let mut code: Vec<Expr> =
            arms.into_iter().map(|(matcher, value)| self.attempt(matcher.steps, Expr::exit(done, value))).collect();
        code.push(otherwise);
        Expr::Label(done, Box::new(Expr::Sequence(code)))
    }

    /// Runs the steps and then `success`, which must jump away. It falls through if they fail.
    fn attempt(&mut self, steps: Vec<Step>, success: Expr) -> Expr {
        let (mut backwards, mut fail) = (vec![success], self.frame.label());
        let close = |fail: Label, backwards: Vec<Expr>| {
            Expr::Label(fail, Box::new(Expr::Sequence(backwards.into_iter().rev().collect())))
        };
        for step in steps.into_iter().rev() {
            if let Step::Choose(local, count) = step {
                backwards = vec![Expr::Choose(local, count, Box::new(close(fail, backwards)))];
                fail = self.frame.label();
            } else {
                backwards.push(lower(step, fail));
            }
        }
        close(fail, backwards)
    }
}

fn lower(step: Step, fail: Label) -> Expr {
    match step {
        Step::Do(code) => code,
        Step::Test(condition, record) => {
            let leave = record.into_iter().chain([Expr::exit(fail, Expr::None)]);
            Expr::choice(condition, Expr::None, Expr::Sequence(leave.collect()))
        }
        Step::Branch(local, branches) => {
            let branch = |(number, steps): (usize, Vec<Step>)| {
                let code = steps.into_iter().map(|step| lower(step, fail)).chain([Expr::None]).collect();
                Expr::choice(
                    Expr::builtin("equal", [Expr::Get(local), Expr::index(number)]),
                    Expr::Sequence(code),
                    Expr::None,
                )
            };
            Expr::Sequence(branches.into_iter().enumerate().map(branch).collect())
        }
        Step::Choose(..) => Expr::None,
    }
}
