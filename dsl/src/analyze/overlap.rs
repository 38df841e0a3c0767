//! Compares the rules that compete for one op or type.

use std::collections::{BTreeMap, BTreeSet};

use meliorate_tables::Driver;

use super::{Analysis, Effects, Owner};
use crate::base::{Diagnostic, Report, Span};
use crate::resolve::{Items, RuleId};
use crate::syntax::ast::RuleKind;
use crate::typed::{Node, OpId, Pass, PatternKind, Program, Rule};

/// How many pairs of rules one list is checked for, which keeps huge generated files linear.
const PAIRS: usize = 1_000_000;

pub fn check(items: &Items, program: &Program, analysis: &Analysis, report: &mut Report) {
    let mut lists = BTreeSet::new();
    for pass in program.passes.values() {
        let Pass::Stage(stage) = pass else { continue };
        lists.insert(stage.type_rules.clone());
        if stage.driver != Driver::Verify {
            lists.extend(program.by_root(&stage.rules).into_values());
        }
    }
    // Without a pass, the rules are meant for one pattern set.
    if items.passes.values().all(|pass| !pass.is_offered) {
        let mut rules = Vec::from_iter(
            program.rules.iter().map(|(id, _)| id).filter(|&id| analysis.stands_alone(id, items, program)),
        );
        rules.sort_by_key(|&id| std::cmp::Reverse(program.rules[id].benefit));
        lists.extend(program.by_root(&rules).into_values());
    }
    for list in lists {
        let rival = |id: &RuleId| Rival { id: *id, rule: &program.rules[*id], head: head(*id, items, report) };
        compare(&Vec::from_iter(list.iter().map(rival)), items, analysis, report);
    }
}

impl Analysis {
    /// Whether a rule can be a melior pattern without a pass.
    pub fn stands_alone(&self, rule: RuleId, items: &Items, program: &Program) -> bool {
        let converts = self.behaviour.effects(Owner::Rule(rule)).contains(Effects::CONVERTS);
        items.rules[rule].is_own && program.rules[rule].kind == RuleKind::Rewrite && !converts
    }
}

impl Program {
    /// For each op that some of the rules name as their root, those that can match it. Under `None` are those that
    /// can match other ops.
    pub fn by_root(&self, rules: &[RuleId]) -> BTreeMap<Option<OpId>, Vec<RuleId>> {
        let roots = Vec::from_iter(rules.iter().map(|&rule| self.rules[rule].pattern.roots()));
        let named = roots.iter().flatten().flat_map(|set| self.members(set)).map(Some);
        let mut lists: BTreeMap<Option<OpId>, Vec<RuleId>> =
            named.chain([None]).map(|root| (root, Vec::new())).collect();
        for (&rule, set) in rules.iter().zip(roots) {
            let members = set.as_ref().map(|set| self.members(set));
            let tests = Vec::from_iter(
                set.iter().flat_map(|set| set.open.iter()).flat_map(|&family| &self.families[family].tests),
            );
            let is_open = set.is_none() || !tests.is_empty();
            // Only a running MLIR knows the traits of an op without a definition. An interface may be added to any.
            let may_match = |root: Option<OpId>| match (root, &members) {
                (Some(op), Some(members)) if members.binary_search(&op).is_ok() => true,
                (Some(op), Some(_)) => {
                    is_open && (self.ops[op].is_declared || tests.iter().any(|test| !test.ends_with("<Empty>")))
                }
                _ => is_open,
            };
            lists.iter_mut().filter(|(root, _)| may_match(**root)).for_each(|(_, list)| list.push(rule));
        }
        lists
    }
}

struct Rival<'a> {
    id: RuleId,
    rule: &'a Rule,
    head: String,
}

impl Rival<'_> {
    /// Whether more than its pattern decides if it applies.
    fn is_guarded(&self) -> bool {
        self.rule.parent.is_some() || !self.rule.clauses.is_empty()
    }

    fn repeated_names(&self) -> usize {
        Node::all([Node::Pattern(&self.rule.pattern)])
            .filter(|node| matches!(node, Node::Pattern(own) if matches!(own.kind, PatternKind::Same(..))))
            .count()
    }
}

/// The rules are given in the order in which they are tried.
fn compare(rivals: &[Rival], items: &Items, analysis: &Analysis, report: &mut Report) {
    let (window, shapes) = (PAIRS / rivals.len().max(1), &analysis.shapes);
    for (position, second) in rivals.iter().enumerate() {
        // A rule may take the place of a library's.
        let is_peer = |first: &&Rival| items.rules[first.id].is_own && items.rules[second.id].is_own;
        let (earlier, name) =
            (rivals[position.saturating_sub(window)..position].iter().filter(is_peer), &second.rule.name);
        let shadows = |first: &&Rival| {
            first.head == second.head || !first.is_guarded() && shapes[first.id].covers(&shapes[second.id])
        };
        let is_unclear = |first: &&Rival| {
            let [own, other] = [first, &second].map(|rival| || shapes[rival.id].tests() + rival.repeated_names());
            // A named group is a list that its author has put in order.
            items.rules[first.id].group.is_none_or(|group| items.rules[second.id].group != Some(group))
                && !first.is_guarded()
                && !second.is_guarded()
                && first.rule.benefit == second.rule.benefit
                && shapes[first.id].overlaps(&shapes[second.id])
                && !shapes[second.id].covers(&shapes[first.id])
                && own() <= other()
        };
        if let Some(first) = earlier.clone().find(shadows) {
            let error = Diagnostic::error(name.span, format!("the rule `{}` can never fire", name.text))
                .related(first.rule.name.span, "this rule is tried first, and takes all that it matches");
            report.add(error.help("put the narrower rule first"));
        } else if let Some(first) = earlier.clone().find(is_unclear) {
            let message = format!(
                "the rules `{}` and `{}` overlap, and the first is no more specific",
                first.rule.name.text, name.text
            );
            let warning = Diagnostic::warning(name.span, message)
                .related(first.rule.name.span, "where both match, this one wins because it stands first");
            report.add(
                warning.help(
                    "put the more specific rule first, or give one a higher benefit, as in `rule name benefit 2:`",
                ),
            );
        }
    }
}

/// The source of a rule's pattern and guards, with all that decides what it means, and without spaces outside strings.
fn head(id: RuleId, items: &Items, report: &Report) -> String {
    let item = &items.rules[id];
    let span = Span { end: item.syntax.body.span.start, ..item.syntax.pattern.span };
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_kept = |letter: &char| {
        is_quoted ^= *letter == '"' && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        is_quoted || !letter.is_whitespace()
    };
    let text: String = report.sources.text(span).chars().filter(is_kept).collect();
    format!("{:?}{text}", (span.file, item.pass, item.row.map(|_| id)))
}
