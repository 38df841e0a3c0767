//! Pass declarations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Checker;
use super::names::{Entity, Space};
use crate::core::Expr;
use crate::diagnostic::Diagnostic;
use crate::plan::plan;
use crate::syntax::ast::{self, Item, RuleKind, Text};
use crate::tables::{Driver, OpId, Pass, Plan, RuleId};

const DRIVERS: [(&str, Driver); 5] = [
    ("walk", Driver::Walk),
    ("fixpoint", Driver::Fixpoint),
    ("conversion", Driver::Conversion),
    ("retype", Driver::Retype),
    ("verify", Driver::Verify),
];

impl Checker<'_> {
    pub fn check_passes(&mut self, items: &[Item]) {
        if self.report.is_full() {
            return;
        }
        let passes: Vec<&ast::Pass> =
            items.iter().filter_map(|item| if let Item::Pass(pass) = item { Some(pass) } else { None }).collect();
        self.require_distinct(passes.iter().map(|pass| &pass.name));
        for pass in &passes {
            self.check_pass(pass);
        }
        if !passes.is_empty() {
            return self.report_unused();
        }
        // Without a pass, the rules are meant for one pattern set.
        let rules = self.in_order((0..self.rules.len()).filter(|&rule| self.tables.rules[rule].is_pattern));
        self.plans(&rules, true);
    }

    fn in_order(&self, rules: impl IntoIterator<Item = RuleId>) -> Vec<RuleId> {
        let mut rules = Vec::from_iter(rules);
        rules.sort_by_key(|&rule| (Reverse(self.tables.rules[rule].benefit), rule));
        rules
    }

    fn check_pass(&mut self, pass: &ast::Pass) {
        let name = &pass.name.text;
        let is_flag = name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-');
        if !is_flag
            || matches!(name.as_str(), "rules" | "explain" | "trace" | "rule-stats" | "self" | "super" | "crate")
        {
            let error = Diagnostic::error(pass.name.span, "a pass cannot have this name");
            self.report.add(error.help(
                "it becomes a flag and a Rust function: use lowercase words joined by dashes, as in \"lower-toy\"",
            ));
        }
        let Some(&(_, driver)) = DRIVERS.iter().find(|(own, _)| *own == pass.driver.text) else {
            let error = Diagnostic::error(pass.driver.span, format!("no driver is named `{}`", pass.driver.text))
                .help("the drivers are walk, fixpoint, conversion, retype and verify");
            return self.report.add(error.suggest(&pass.driver.text, DRIVERS.map(|(name, _)| name)));
        };
        let mut members = BTreeSet::new();
        for name in &pass.rules {
            self.add_rules(name, name, (driver, &pass.driver.text), &mut members);
        }
        let (type_rules, rules): (Vec<_>, Vec<_>) =
            self.in_order(members.clone()).into_iter().partition(|&rule| self.rules[rule].kind == RuleKind::Type);
        if driver == Driver::Fixpoint {
            rules.iter().for_each(|&rule| self.report_endless(rule));
        }
        if !self.report.has_errors() {
            self.compare_rules(&type_rules);
        }
        self.check_settings(pass, driver);

        let has = |setting: &str| pass.settings.iter().any(|own| own.text == setting);
        let any_op = rules.iter().copied().filter(|&rule| self.tables.rules[rule].roots.is_none()).collect();
        let pass = Pass {
            name: name.clone(),
            doc: pass.doc.clone(),
            driver,
            plans: self.plans(&rules, driver != Driver::Verify),
            any_op: Plan { rules: any_op, nodes: Vec::new() },
            rules,
            type_rules,
            illegal: pass.illegal.iter().map(|name| name.text.clone()).collect(),
            legal_within: pass.legal_within.iter().map(|name| name.text.clone()).collect(),
            signatures: has("signatures"),
            sequential: has("sequential"),
            options: self.options_read_by(&members),
        };
        self.tables.passes.push(pass);
    }

    /// Adds a rule, or the rules of a group. `listed` is the name that the pass gives.
    fn add_rules(&mut self, name: &Text, listed: &Text, driver: (Driver, &str), rules: &mut BTreeSet<RuleId>) {
        match self.lookup(Space::Rule, &name.text, name.span) {
            Some(Entity::Group(members)) if name.span == listed.span => {
                members.iter().for_each(|member| self.add_rules(member, listed, driver, rules));
            }
            Some(Entity::Rule(rule)) => {
                let (kind, is_allowed) = match self.rules[rule].kind {
                    RuleKind::Rewrite => ("rewrite", driver.0 != Driver::Verify),
                    RuleKind::Verify => ("verify", driver.0 == Driver::Verify),
                    RuleKind::Type => ("type", matches!(driver.0, Driver::Conversion | Driver::Retype)),
                };
                if !is_allowed {
                    self.error(
                        listed.span,
                        format!("`{}` is a {kind} rule, which the `{}` driver does not take", name.text, driver.1),
                    );
                }
                self.rules[rule].is_in_pass = true;
                rules.insert(rule);
            }
            Some(_) => {}
            None => {
                let error = Diagnostic::error(name.span, format!("no rule or group of rules is named `{}`", name.text));
                self.report.add(error.suggest(&name.text, self.names.visible(Space::Rule)));
            }
        }
    }

    fn check_settings(&mut self, pass: &ast::Pass, driver: Driver) {
        for name in pass.illegal.iter().chain(&pass.legal_within) {
            self.check_op_or_dialect(name);
        }
        const SETTINGS: [&str; 2] = ["signatures", "sequential"];
        for setting in pass.settings.iter().filter(|setting| !SETTINGS.contains(&setting.text.as_str())) {
            let error = Diagnostic::error(setting.span, format!("a pass has no setting `{}`", setting.text));
            self.report.add(error.suggest(&setting.text, SETTINGS));
        }
        let signatures = pass.settings.iter().find(|setting| setting.text == "signatures");
        if let Some(name) =
            pass.illegal.first().or(pass.legal_within.first()).or(signatures).filter(|_| driver != Driver::Conversion)
        {
            self.error(name.span, "`illegal`, `legal` and `signatures` are for the `conversion` driver");
        }
    }

    /// A plan for each root op. Where only the first match fires, it also compares the rules.
    fn plans(&mut self, rules: &[RuleId], compete: bool) -> Vec<(OpId, Plan)> {
        let mut by_root: BTreeMap<OpId, Vec<RuleId>> = rules
            .iter()
            .flat_map(|&rule| self.tables.rules[rule].roots.iter().flatten())
            .map(|&root| (root, Vec::new()))
            .collect();
        let mut any_op = Vec::new();
        for &rule in rules {
            match &self.tables.rules[rule].roots {
                Some(roots) => roots.iter().for_each(|root| by_root.entry(*root).or_default().push(rule)),
                None => by_root.values_mut().chain([&mut any_op]).for_each(|rules| rules.push(rule)),
            }
        }
        if self.report.has_errors() {
            return Vec::new();
        }
        if compete {
            by_root
                .values()
                .chain([&any_op])
                .collect::<BTreeSet<_>>()
                .into_iter()
                .for_each(|rules| self.compare_rules(rules));
        }
        let planned = |(root, rules): (OpId, Vec<RuleId>)| {
            let shapes: Vec<_> = rules.into_iter().map(|rule| (rule, &self.rules[rule].shape)).collect();
            (root, plan(root, &shapes))
        };
        by_root.into_iter().map(planned).collect()
    }

    fn options_read_by(&self, rules: &BTreeSet<RuleId>) -> Vec<usize> {
        let mut options = BTreeSet::new();
        for function in self.reachable(rules.iter().map(|&rule| self.tables.rules[rule].function)) {
            let Some(function) = &self.functions[function] else { continue };
            function.body.walk(&mut |code| {
                if let Expr::Builtin(name, arguments) = code
                    && let ("option", [Expr::Int(option)]) = (name.as_str(), &arguments[..])
                {
                    options.insert(*option as usize);
                }
            });
        }
        options.into_iter().collect()
    }
}
