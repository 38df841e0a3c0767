//! Mistakes that are no type errors: rules that never end, options that clash, and unused names.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use meliorate_tables::Driver;

use super::{Analysis, Effects, Owner};
use crate::base::{Diagnostic, Report};
use crate::resolve::{Def, Items, PassId, ROOT_FILE, RuleId, Space, Target};
use crate::syntax::ast::{self, Argument, Expr, ExprKind, Label, Pattern, PatternKind, RuleKind};
use crate::typed::{Pass, Program, Stage};

pub fn check(items: &Items, program: &Program, analysis: &Analysis, report: &mut Report) {
    let hooks = program.own_dialects.iter().flat_map(|own| own.canonical.iter().chain(&own.verifiers));
    let mut in_a_pass: BTreeSet<RuleId> = hooks.copied().collect();
    for &rule in program.own_dialects.iter().flat_map(|own| &own.canonical) {
        let problem = match () {
            () if program.rules[rule].kind != RuleKind::Rewrite => "is no rewrite rule",
            () if program.rules[rule].pattern.roots().is_none() => "matches any op",
            () if analysis.behaviour.effects(Owner::Rule(rule)).contains(Effects::CONVERTS) => "converts types",
            () if rebuilds(&items.rules[rule].syntax) => "rebuilds its own input",
            () => continue,
        };
        let name = &program.rules[rule].name;
        report.error(name.span, format!("`{}` {problem}, so `--canonicalize` cannot apply it", name.text));
    }
    for (id, _) in program.passes.iter() {
        let rules = || program.stages(id).flat_map(|(_, stage)| stage.rules.iter().chain(&stage.type_rules)).copied();
        in_a_pass.extend(rules());
        let mut options = BTreeMap::new();
        for name in analysis.behaviour.options(rules()).into_iter().map(|option| &program.options[option].name) {
            if let Some(first) = options.insert(&name.text, name.span) {
                let message =
                    format!("the pass \"{}\" has two options named `{}`", items.passes[id].syntax.name.text, name.text);
                report.add(
                    Diagnostic::error(name.span, message)
                        .related(first, "the other is here")
                        .help("to share one, define it outside the passes"),
                );
            }
        }
        let repeated = program
            .stages(id)
            .filter(|(_, stage)| stage.driver == Driver::Fixpoint)
            .flat_map(|(_, stage)| &stage.rules);
        for rule in repeated.map(|&rule| &items.rules[rule].syntax).filter(|rule| rebuilds(rule)) {
            let message =
                format!("the rule `{}` rebuilds its own input, so `fixpoint` would never end", rule.name.text);
            report.add(
                Diagnostic::error(rule.name.span, message).related(rule.body.span, "this matches its pattern again"),
            );
        }
    }
    for local in program.locals.values().filter(|local| !local.is_used && !local.name.starts_with('_')) {
        let warning = Diagnostic::warning(local.span, format!("`{}` is never used", local.name));
        report.add(warning.help(format!("write `_` or `_{}` if that is meant", local.name)));
    }
    // A file without passes may be a library for other files.
    if items.passes.values().any(|pass| pass.is_offered) {
        let used = program
            .references
            .iter()
            .filter_map(|found| if let Target::Item(def, _) = found.target { Some(def) } else { None });
        let used: HashSet<Def> = used.collect();
        for (space, name, def) in items.scopes.defined_in(ROOT_FILE) {
            if matches!(space, Space::Function | Space::Pattern | Space::Value)
                && !used.contains(&def)
                && !name.text.starts_with('_')
            {
                report.add(Diagnostic::warning(name.span, format!("`{}` is never used", name.text)));
            }
        }
        for name in items
            .rules
            .iter()
            .filter(|(id, _)| !in_a_pass.contains(id))
            .map(|(_, rule)| &rule.syntax.name)
            .filter(|name| name.span.file == ROOT_FILE)
        {
            report.add(Diagnostic::warning(name.span, format!("the rule `{}` is in no pass", name.text)));
        }
    }
}

impl Program {
    /// What a pass runs, each stage with the pass that defines it.
    pub fn stages(&self, pass: PassId) -> impl Iterator<Item = (PassId, &Stage)> {
        let passes = if let Pass::Sequence(passes) = &self.passes[pass] { passes.clone() } else { vec![pass] };
        passes
            .into_iter()
            .filter_map(|id| if let Pass::Stage(stage) = &self.passes[id] { Some((id, stage)) } else { None })
    }
}

/// Whether a rule builds an op that its own pattern is sure to match again.
fn rebuilds(rule: &ast::Rule) -> bool {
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
