//! Mistakes that are no type errors: rules that hide, overlap or undo nothing, and unused items.

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Argument, Expr, ExprKind, Label, Pattern, PatternKind, RuleKind};
use crate::tables::RuleId;

/// How many pairs of rules one list is checked for, which keeps huge generated files linear.
const PAIRS: usize = 1_000_000;

impl Checker<'_> {
    /// Compares rules that compete for one op or type, given in the order in which they are tried.
    pub fn compare_rules(&mut self, rules: &[RuleId]) {
        let window = PAIRS / rules.len().max(1);
        for (position, &later) in rules.iter().enumerate() {
            let (second, name) = (&self.rules[later], &self.tables.rules[later].name);
            let earlier = || {
                rules[position.saturating_sub(window)..position]
                    .iter()
                    .map(|&id| (&self.rules[id], &self.tables.rules[id]))
            };
            let shadow = earlier()
                .find(|(first, _)| first.head == second.head || !first.is_guarded && first.shape.covers(&second.shape));
            if let Some((first, _)) = shadow {
                let error = Diagnostic::error(second.name, format!("the rule `{name}` can never fire"))
                    .related(first.name, "this rule is tried first, and takes all that it matches");
                self.report.add(error.help("give the narrower rule a higher benefit, as in `rule name benefit 2:`"));
                continue;
            }
            let rival = earlier().find(|(first, rule)| {
                let is_open = !first.is_guarded && !second.is_guarded;
                is_open && rule.benefit == self.tables.rules[later].benefit && first.shape.overlaps(&second.shape)
            });
            if let Some((first, rule)) = rival {
                let warning = Diagnostic::warning(
                    second.name,
                    format!("the rules `{}` and `{name}` overlap, with equal benefit", rule.name),
                )
                .related(first.name, "where both match, this one wins because it stands first");
                self.report.add(warning.help("give one a higher benefit, as in `rule name benefit 2:`"));
            }
        }
    }

    pub fn report_endless(&mut self, rule: RuleId) {
        if let Some(body) = self.rules[rule].rebuilds_input {
            let message = format!(
                "the rule `{}` rebuilds its own input, so `fixpoint` would never end",
                self.tables.rules[rule].name
            );
            self.report
                .add(Diagnostic::error(self.rules[rule].name, message).related(body, "this matches its pattern again"));
        }
    }

    /// A file without passes may be a library for other files, so only one with passes is held to this.
    pub fn report_unused(&mut self) {
        for (name, span) in self.names.unused() {
            self.report.add(Diagnostic::warning(span, format!("`{name}` is never used")));
        }
        for (rule, entry) in self.rules.iter().zip(&self.tables.rules) {
            if !rule.is_in_pass && rule.name.file == crate::load::ROOT_FILE {
                self.report.add(Diagnostic::warning(rule.name, format!("the rule `{}` is in no pass", entry.name)));
            }
        }
    }
}

/// Whether a rule builds an op that its own pattern is sure to match again.
pub fn rebuilds(rule: &ast::Rule) -> bool {
    let body = match &rule.body.kind {
        ExprKind::Block(statements, Some(last)) if statements.is_empty() => last,
        _ => &rule.body,
    };
    let (alias, pattern) = match &rule.pattern.kind {
        PatternKind::Alias(name, inner) => (Some(&name.text), &**inner),
        _ => (None, &rule.pattern),
    };
    let is_root = |expression: &Expr| matches!(&expression.kind, ExprKind::Name(name) if Some(name) == alias);
    let is_unguarded = rule.clauses.is_empty() && rule.parent.is_none();
    rule.kind == RuleKind::Rewrite
        && match &body.kind {
            ExprKind::With(original, call) if is_root(original) => {
                call.results.is_none() && call.arguments.is_empty() || is_unguarded && takes_every(pattern)
            }
            // A guard that looks at the root may test what a new op does not carry, such as its flags.
            ExprKind::Call(name, _) if name.text.contains('.') => {
                let is_same_op = matches!(&pattern.kind, PatternKind::Call(call) if call.name.text == name.text);
                (alias.is_none() || is_unguarded) && is_same(pattern, body)
                    || is_unguarded && is_same_op && takes_every(pattern)
            }
            _ => false,
        }
}

/// Whether an op pattern is made of distinct names alone.
fn takes_every(pattern: &Pattern) -> bool {
    let PatternKind::Call(call) = &pattern.kind else { return false };
    let mut names = std::collections::BTreeSet::new();
    call.results.is_none()
        && call.arguments.iter().all(|argument| match &argument.value.kind {
            PatternKind::Name(name) => names.insert(name),
            kind => matches!(kind, PatternKind::Wildcard),
        })
}

fn is_same(pattern: &Pattern, expression: &Expr) -> bool {
    fn label<T>(argument: &Argument<T>) -> Option<&str> {
        argument.label.as_ref().map(|(Label::Field(name) | Label::Discardable(name))| name.text.as_str())
    }
    match (&pattern.kind, &expression.kind) {
        (PatternKind::Name(name) | PatternKind::Alias(ast::Text { text: name, .. }, _), ExprKind::Name(other)) => {
            name == other
        }
        (PatternKind::Literal(literal), ExprKind::Literal(other)) => literal == other,
        (PatternKind::Call(call), ExprKind::Call(name, other)) => {
            let mut pairs = call.arguments.iter().zip(&other.arguments);
            call.name.text == name.text
                && call.results.is_none()
                && call.arguments.len() <= other.arguments.len()
                && pairs.all(|(own, other)| label(own) == label(other) && is_same(&own.value, &other.value))
        }
        _ => false,
    }
}
