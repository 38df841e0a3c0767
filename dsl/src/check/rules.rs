//! Rewrite, verify and type rules.

use super::Checker;
use super::effects::Phase;
use super::lints::rebuilds;
use super::matcher::{Matcher, Rebinding};
use super::names::Frame;
use super::ty::{Ty, Typed};
use crate::core::Expr;
use crate::shape::Shape;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, RuleKind};
use crate::tables::{Arity, Part, Rule};

/// What the lints and the planner need to know of a rule.
pub struct CheckedRule {
    pub kind: RuleKind,
    pub name: Span,
    pub shape: Shape,
    /// Whether more than its pattern decides if it applies.
    pub is_guarded: bool,
    /// The source of its pattern and guards, without spaces.
    pub head: String,
    /// Its body, if that builds what it matched.
    pub rebuilds_input: Option<Span>,
    pub is_in_pass: bool,
}

impl Checker<'_> {
    pub fn check_rule(&mut self, rule: &ast::Rule) {
        let function = self.reserve_function();
        let (subject, phase, wanted) = match rule.kind {
            RuleKind::Rewrite => (Ty::Op(None), Phase::Building, Ty::Outcome),
            RuleKind::Verify => (Ty::Op(None), Phase::Verifying, Ty::Unit),
            RuleKind::Type => (Ty::Type, Phase::Matching, Ty::Type),
        };
        let mut shape = Shape::Any;
        let (frame, name) = (Frame::new(function, Some(Phase::Matching)), (rule.name.text.as_str(), rule.name.span));
        self.define_function(frame, name, &[Ty::Op(None)], |checker| {
            let mut matcher = Matcher { explains: true, ..Matcher::default() };
            shape =
                checker.pattern(&rule.pattern, Typed(Expr::Get(0), subject.clone()), Rebinding::Hides, &mut matcher);
            if let Some(parent) = &rule.parent {
                if rule.kind == RuleKind::Type {
                    checker.error(parent.span, "a type has no parent");
                }
                let op = Typed(Expr::builtin("op_parent", [Expr::Get(0)]), Ty::Op(None).optional());
                checker.part(parent, op, &mut matcher);
            }
            for clause in &rule.clauses {
                checker.clause(clause, &mut matcher);
            }
            checker.frame.phase = Some(phase);
            let has_result =
                |op: &usize| checker.tables.ops[*op].parts(Part::Result).any(|(_, arity)| *arity == Arity::One);
            checker.frame.root_has_result = shape.roots().is_some_and(|roots| roots.iter().all(has_result));
            let body = checker.expect(&rule.body, &wanted);
            match rule.kind {
                RuleKind::Type => checker.first_match(vec![(matcher, body)], Expr::None),
                _ => {
                    let body = Expr::Sequence(vec![Expr::builtin("commit", []), body]);
                    checker.first_match(vec![(matcher, body)], Expr::builtin("no_match", []))
                }
            }
        });

        let is_guarded = rule.parent.is_some() || !rule.clauses.is_empty();
        let head = Span { end: rule.body.span.start, ..rule.pattern.span };
        self.tables.rules.push(Rule {
            name: rule.name.text.clone(),
            place: self.report.sources.place(rule.name.span),
            function,
            benefit: rule.benefit,
            roots: shape.roots(),
            is_pattern: rule.kind == RuleKind::Rewrite,
            keeps: matches!(rule.body.kind, ExprKind::Keep),
        });
        self.rules.push(CheckedRule {
            kind: rule.kind,
            name: rule.name.span,
            shape,
            is_guarded,
            head: without_spaces(self.report.sources.text(head)),
            rebuilds_input: rebuilds(rule).then_some(rule.body.span),
            is_in_pass: false,
        });
    }
}

/// Source text without the spaces that are outside its strings.
fn without_spaces(text: &str) -> String {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_kept = |letter: &char| {
        is_quoted ^= *letter == '"' && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        is_quoted || !letter.is_whitespace()
    };
    text.chars().filter(is_kept).collect()
}
