//! Statements, branches and loops.

use super::Lowerer;
use super::matching::{Matcher, Step};
use super::reprs::{INT, cast};
use crate::base::Span;
use crate::core::{Branch, Code, Repr};
use crate::typed::{Arm, Condition, Expr, Loop, Node, Pattern, Statement};

impl Lowerer<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement], code: &mut Vec<Code>) {
        for statement in statements {
            match statement {
                Statement::Expr(expression) => code.push(self.expression(expression.uncoerced())),
                Statement::Let(binding) => match (&binding.conditions[..], &binding.reason) {
                    ([Condition::Is(value, pattern)], None) => {
                        let value = self.expression(value);
                        self.bind_or_fault(pattern, value, pattern.span, code);
                    }
                    _ => {
                        let mut matcher = Matcher::default();
                        self.clause(binding, &mut matcher);
                        self.bind(matcher, [Node::Clause(binding)], &Code::Decline, code);
                    }
                },
            }
        }
    }

    pub(super) fn holds(&mut self, conditions: &[Condition]) -> Code {
        let mut matcher = Matcher::default();
        self.conditions(conditions, &mut matcher);
        self.first_match(vec![(joined(matcher), Code::Bool(true))], Code::Bool(false))
    }

    pub(super) fn or_else(&mut self, optional: &Expr, default: &Expr, repr: &Repr) -> Code {
        let present = self.repr(optional.ty.required());
        let local = self.local("present", present.clone());
        let matcher =
            Matcher { steps: vec![Step::Unwrap(local, self.expression(optional), None)], ..Matcher::default() };
        let default = self.expression_as(default, repr);
        self.first_match(vec![(matcher, cast(Code::Get(local), &present, repr))], default)
    }

    /// The body of a branch, marked for coverage.
    fn branch(&mut self, head: Span, body: &Expr, repr: &Repr) -> Code {
        let code = self.expression_as(body, repr);
        if self.sources.is_prelude(head) {
            return code;
        }
        self.used.branches.push(Branch { place: self.sources.place(head), text: self.sources.excerpt(head) });
        Code::after(vec![Code::Reached(self.used.branches.len() - 1)], code)
    }

    fn arms(&mut self, subject: &Code, arms: &[Arm], repr: &Repr) -> Vec<(Matcher, Code)> {
        let arm = |arm: &Arm| {
            let mut matcher = Matcher::default();
            arm.pattern.iter().for_each(|pattern| self.pattern(pattern, subject.clone(), &mut matcher));
            self.conditions(&arm.conditions, &mut matcher);
            (joined(matcher), self.branch(arm.head, &arm.body, repr))
        };
        arms.iter().map(arm).collect()
    }

    pub(super) fn if_chain(&mut self, arms: &[Arm], otherwise: Option<&Expr>, repr: &Repr) -> Code {
        let arms = self.arms(&Code::Unit, arms, repr);
        let otherwise =
            otherwise.map_or(cast(Code::Unit, &Repr::Unit, repr), |body| self.branch(body.span, body, repr));
        self.first_match(arms, otherwise)
    }

    pub(super) fn match_on(&mut self, subject: &Expr, arms: &[Arm], repr: &Repr) -> Code {
        let (value, own, mut setup) = (self.expression(subject), self.repr(&subject.ty), Vec::new());
        let value = self.hold("subject", value, own, &mut setup);
        let (arms, fault) = (self.arms(&value, arms, repr), self.unmatched(subject.span, value, &subject.ty));
        Code::after(setup, self.first_match(arms, fault))
    }

    /// Runs `start`, and then what `body` makes, for each item that matches the pattern and the filter.
    fn repeat(&mut self, each: &Loop, list: Code, start: Vec<Code>, body: impl FnOnce(&mut Self) -> Code) -> Code {
        let (repr, mut matcher) = (self.repr(&each.pattern.ty), Matcher::default());
        let item = self.local("item", repr);
        self.pattern(&each.pattern, Code::Get(item), &mut matcher);
        self.conditions(&each.filter, &mut matcher);
        let body = Code::after(vec![body(self)], Code::Unit);
        let trip = if matcher.has_choices() {
            self.first_match(vec![(matcher, body)], Code::Unit)
        } else {
            matcher.attempt(body, &Code::Next)
        };
        Code::ForEach(item, Box::new([list, Code::after(start, trip)]))
    }

    pub(super) fn for_each(&mut self, each: &Loop, repr: &Repr) -> Code {
        let list = self.expression(&each.list);
        let Repr::List(item) = repr else {
            return self.repeat(each, list, Vec::new(), |own| own.expression(each.body.uncoerced()));
        };
        let (start, begin) = (self.local("start", INT), self.builtin("begin_list", [], []));
        let trips = self.repeat(each, list, Vec::new(), |own| {
            let value = own.expression_as(&each.body, item);
            own.builtin("collect", [(**item).clone()], [value])
        });
        Code::after(
            vec![Code::bind(start, begin), trips],
            self.builtin("end_list", [(**item).clone()], [Code::Get(start)]),
        )
    }

    pub(super) fn fold(&mut self, pattern: &Pattern, first: &Expr, each: &Loop) -> Code {
        let (repr, mut start) = (self.repr(&pattern.ty), Vec::new());
        let (state, first, list) =
            (self.local("state", repr.clone()), self.expression_as(first, &repr), self.expression(&each.list));
        self.bind_or_fault(pattern, Code::Get(state), pattern.span, &mut start);
        let trips =
            self.repeat(each, list, start, |own| Code::Set(state, Box::new(own.expression_as(&each.body, &repr))));
        Code::Sequence(vec![Code::Let(state, None), Code::Set(state, Box::new(first)), trips, Code::Get(state)])
    }
}

/// A few plain tests as one.
fn joined(mut matcher: Matcher) -> Matcher {
    if (2..8).contains(&matcher.steps.len()) && matcher.steps.iter().all(|step| matches!(step, Step::Test(_, None))) {
        let tests =
            matcher.steps.drain(..).filter_map(|step| if let Step::Test(test, _) = step { Some(test) } else { None });
        let all = tests.reduce(|earlier, test| Code::choice(earlier, test, Code::Bool(false)));
        matcher.steps.extend(all.map(|all| Step::Test(all, None)));
    }
    matcher
}
