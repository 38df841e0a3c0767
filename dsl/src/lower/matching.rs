//! Matching as a list of steps, and how those become jumps.

use std::collections::BTreeSet;

use super::Lowerer;
use super::reprs::SHORT_TUPLE;
use crate::base::Span;
use crate::core::{Code, Local, Miss};
use crate::typed::{Clause, Condition, Expr, ExprKind, LocalId, Node, Pattern, PatternKind, Ty};

/// What a failed step records, if anything.
type Record = Option<Code>;

pub enum Step {
    Do(Code),
    Test(Code, Record),
    /// Sets a local to an optional value, which must be there.
    Unwrap(Local, Code, Record),
    /// Tries the later steps with the local set to each number below the count, until they hold.
    Choose(Local, usize),
    /// Runs the steps that a chosen local selects. They hold no `Choose`.
    Branch(Local, Vec<Vec<Step>>),
}

impl From<Code> for Step {
    fn from(code: Code) -> Step {
        Step::Do(code)
    }
}

#[derive(Default)]
pub struct Matcher {
    pub steps: Vec<Step>,
    /// Whether failed tests are recorded for `--explain`.
    pub explains: bool,
    /// What every failed test records instead, in a clause with a reason.
    pub reason: Record,
    /// Whether the driver has tested the kind of the op that the next pattern is matched against.
    pub knows_root: bool,
}

impl Matcher {
    pub fn has_choices(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Choose(..)))
    }

    /// The steps, and then the value of a function. `failure` jumps away.
    pub fn leading_to(self, value: Code, failure: &Code) -> Code {
        let success = if self.has_choices() { Code::Return(Box::new(value)) } else { value };
        self.attempt(success, failure)
    }

    /// The steps, and then `success`, which must jump away if there are choices. `failure` jumps away.
    pub fn attempt(mut self, success: Code, failure: &Code) -> Code {
        let choice = self.steps.iter().enumerate().find_map(|(position, step)| match step {
            Step::Choose(way, count) => Some((position, *way, *count)),
            _ => None,
        });
        let Some((position, way, count)) = choice else { return Code::after(jumps(self.steps, failure), success) };
        let rest = Matcher { steps: self.steps.split_off(position).split_off(1), ..Matcher::default() };
        let mut code = jumps(self.steps, failure);
        code.push(Code::Choose(way, count, Box::new(rest.attempt(success, &Code::Next))));
        Code::after(code, failure.clone())
    }
}

fn jumps(steps: Vec<Step>, failure: &Code) -> Vec<Code> {
    let fail = |record: Record| Code::after(Vec::from_iter(record), failure.clone());
    let jump = |step: Step| match step {
        Step::Do(code) => code,
        Step::Test(condition, record) => Code::choice(condition.negated(), fail(record), Code::Unit),
        Step::Unwrap(local, value, record) => Code::Unwrap(local, Box::new([value, fail(record)])),
        Step::Branch(way, branches) => halves(
            way,
            &mut branches.into_iter().map(|steps| Code::after(jumps(steps, failure), Code::Unit)).enumerate().collect(),
        ),
        Step::Choose(..) => Code::Unit,
    };
    steps.into_iter().map(jump).collect()
}

/// Picks among numbered branches by halving, so that many of them do not nest deep.
fn halves(way: Local, branches: &mut Vec<(usize, Code)>) -> Code {
    if branches.len() < 2 {
        return branches.pop().map_or(Code::Unit, |(_, code)| code);
    }
    let mut upper = branches.split_off(branches.len() / 2);
    Code::choice(Code::IsBelow(way, upper[0].0), halves(way, branches), halves(way, &mut upper))
}

/// An `if` with more arms than this is flat.
const NESTED_ARMS: usize = 6;

impl Lowerer<'_, '_> {
    /// What is recorded when a part of a pattern does not match `found`.
    pub(super) fn miss(&mut self, span: Span, suffix: &str, found: &Code, matcher: &Matcher) -> Record {
        matcher.reason.clone().or_else(|| matcher.explains.then(|| self.record_miss(span, suffix, None, found.clone())))
    }

    fn record_miss(&mut self, span: Span, suffix: &str, names: Option<Vec<String>>, found: Code) -> Code {
        self.frame.checks += 1;
        let check = self.check(&(self.sources.excerpt(span) + suffix), span);
        Code::Miss(Box::new(Miss { order: self.frame.checks, check, names, found }))
    }

    /// Code that records a reason, which is only computed when someone will read it.
    pub(super) fn refusal(&mut self, text: &str, span: Span, reason: &Expr) -> Code {
        let arguments = [Code::Str(self.check(text, span)), self.expression(reason)];
        Code::choice(self.builtin("wants_reasons", [], []), self.builtin("refuse", [], arguments), Code::Unit)
    }

    /// Code that faults, since nothing at a place matches a value.
    pub(super) fn unmatched(&mut self, span: Span, found: Code, ty: &Ty) -> Code {
        let (check, repr) = (Code::Str(self.check(&self.sources.excerpt(span), span)), self.repr(ty));
        Code::after(vec![self.builtin("unmatched", [repr], [check, found])], Code::Decline)
    }

    pub(super) fn clause(&mut self, clause: &Clause, matcher: &mut Matcher) {
        matcher.reason =
            clause.reason.as_ref().map(|reason| self.refusal(&self.sources.excerpt(clause.span), clause.span, reason));
        self.conditions(&clause.conditions, matcher);
        matcher.reason = None;
    }

    pub(super) fn conditions(&mut self, conditions: &[Condition], matcher: &mut Matcher) {
        for condition in conditions {
            match condition {
                Condition::Is(subject, pattern) => {
                    let value = self.expression(subject);
                    self.pattern(pattern, value, matcher);
                }
                Condition::Test(test) => {
                    let record = matcher.reason.clone().or_else(|| matcher.explains.then(|| self.false_guard(test)));
                    matcher.steps.push(Step::Test(self.expression(test), record));
                }
            }
        }
    }

    /// Records a guard that is not lowered yet, with the values of the names in it.
    fn false_guard(&mut self, test: &Expr) -> Code {
        let mentioned = Node::all([Node::Expr(test)]).filter_map(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Local(local), .. }) => self.frame.variables.get(local).copied(),
            _ => None,
        });
        let locals = Vec::from_iter(BTreeSet::from_iter(mentioned).into_iter().take(SHORT_TUPLE));
        let names = locals.iter().map(|&local| self.frame.locals[local].0.clone()).collect();
        self.record_miss(test.span, "", Some(names), Code::Tuple(None, locals.into_iter().map(Code::Get).collect()))
    }

    /// The value of the first arm that matches, or else of `otherwise`.
    pub(super) fn first_match(&mut self, mut arms: Vec<(Matcher, Code)>, mut otherwise: Code) -> Code {
        if let Some(sure) =
            arms.iter().position(|(matcher, _)| matcher.steps.iter().all(|step| matches!(step, Step::Do(_))))
        {
            let (matcher, value) = arms.swap_remove(sure);
            arms.truncate(sure);
            otherwise = matcher.attempt(value, &Code::Decline);
        }
        if arms.len() <= NESTED_ARMS
            && arms.iter().all(|(matcher, _)| matches!(matcher.steps[..], [Step::Test(_, None)]))
        {
            return arms.into_iter().rfold(otherwise, |otherwise, (mut matcher, value)| match matcher.steps.pop() {
                Some(Step::Test(condition, _)) => Code::choice(condition, value, otherwise),
                _ => otherwise,
            });
        }
        let done = self.label();
        let arm = |(matcher, value): (Matcher, Code)| {
            let next = self.label();
            Code::Label(
                next,
                Box::new(matcher.attempt(Code::Exit(done, Box::new(value)), &Code::Exit(next, Box::new(Code::Unit)))),
            )
        };
        Code::Label(done, Box::new(Code::after(arms.into_iter().map(arm).collect(), otherwise)))
    }

    /// Adds statements that bind the names of a pattern, and fault if it does not match.
    pub(super) fn bind_or_fault(&mut self, pattern: &Pattern, mut value: Code, span: Span, code: &mut Vec<Code>) {
        let mut matcher = Matcher::default();
        if !matches!(pattern.kind, PatternKind::Any | PatternKind::Bind(_)) {
            let repr = self.repr(&pattern.ty);
            value = self.hold("subject", value, repr, code);
        }
        let fault = if let Code::Get(_) | Code::Int(_) = value {
            self.unmatched(span, value.clone(), &pattern.ty)
        } else {
            Code::Decline
        };
        self.pattern(pattern, value, &mut matcher);
        self.bind(matcher, [Node::Pattern(pattern)], &fault, code);
    }

    /// Adds the steps as statements. The names that `nodes` bind last to the end of `code`.
    pub(super) fn bind<'n>(
        &mut self,
        matcher: Matcher,
        nodes: impl IntoIterator<Item = Node<'n>>,
        failure: &Code,
        code: &mut Vec<Code>,
    ) {
        if !matcher.has_choices() {
            return code.extend(jumps(matcher.steps, failure));
        }
        let (mut names, mut sets, done) = (Vec::new(), Vec::new(), self.label());
        nodes.into_iter().for_each(|node| bound_names(node, &mut names));
        for name in names {
            let (inner, outer) = (self.frame.variables[&name], self.variable(name));
            code.push(Code::Let(outer, None));
            sets.push(Code::Set(outer, Box::new(Code::Get(inner))));
        }
        code.push(Code::Label(
            done,
            Box::new(matcher.attempt(Code::after(sets, Code::Exit(done, Box::new(Code::Unit))), failure)),
        ));
    }
}

fn bound_names(node: Node, names: &mut Vec<LocalId>) {
    match node {
        Node::Pattern(Pattern { kind: PatternKind::Bind(local), .. }) => names.push(*local),
        Node::Pattern(Pattern { kind: PatternKind::Or(locals, _), .. }) => names.extend(locals),
        Node::Expr(_) => {}
        _ => node.parts().into_iter().for_each(|part| bound_names(part, names)),
    }
}
