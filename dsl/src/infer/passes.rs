//! Pass declarations.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use meliorate_tables::Driver;

use super::Inferrer;
use crate::base::Diagnostic;
use crate::resolve::{Def, PassId, PassItem, RuleId, Space};
use crate::syntax::ast::{RuleKind, Text};
use crate::typed::{Pass, Stage};

const DRIVERS: [(&str, Driver); 5] = [
    ("walk", Driver::Walk),
    ("fixpoint", Driver::Fixpoint),
    ("conversion", Driver::Conversion),
    ("retype", Driver::Retype),
    ("verify", Driver::Verify),
];

impl Inferrer<'_> {
    pub(super) fn check_passes(&mut self) {
        for (id, item) in self.items.passes.iter() {
            self.check_name(&item.syntax.name);
            let driver = &item.syntax.driver;
            let pass = match DRIVERS.iter().find(|(own, _)| *own == driver.text) {
                Some(&(_, driver)) => Pass::Stage(self.stage(item, driver)),
                None if driver.text == "sequence" => Pass::Sequence(self.sequence(item)),
                None => {
                    let error = Diagnostic::error(driver.span, format!("no driver is named `{}`", driver.text))
                        .help("the drivers are walk, fixpoint, conversion, retype, verify and sequence");
                    self.report.add(error.suggest(&driver.text, DRIVERS.map(|(name, _)| name)));
                    Pass::Sequence(Vec::new())
                }
            };
            self.program.passes.insert(id, pass);
        }
    }

    fn check_name(&mut self, Text { text: name, span }: &Text) {
        let is_flag = name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-');
        if !is_flag
            || matches!(name.as_str(), "rules" | "explain" | "trace" | "rule-stats" | "self" | "super" | "crate")
        {
            let error = Diagnostic::error(*span, "a pass cannot have this name");
            self.report.add(error.help(
                "it becomes a flag and a Rust function: use lowercase words joined by dashes, as in \"lower-toy\"",
            ));
        }
    }

    /// A sequence names passes that stand before it, so it cannot hold itself.
    fn sequence(&mut self, item: &PassItem) -> Vec<PassId> {
        let rules = item.rules.iter().map(|&rule| &self.items.rules[rule].syntax.name);
        if let Some(extra) = rules.chain(item.legality()).chain(&item.settings).next() {
            self.error(extra.span, "a sequence holds only the passes in its parentheses");
        }
        let mut passes = Vec::new();
        for name in &item.syntax.listed {
            match self.lookup(Space::Pass, &name.text, name.span) {
                Some(Def::Pass(pass)) => match self.program.passes.get(pass) {
                    Some(Pass::Sequence(inner)) => passes.extend(inner),
                    Some(Pass::Stage(_)) => passes.push(pass),
                    None => self.error(name.span, format!("the pass `{}` must stand before this one", name.text)),
                },
                _ => self.unknown(
                    (&name.text, name.span),
                    format!("no pass is named `{}`", name.text),
                    &[Space::Pass],
                    Vec::new(),
                ),
            }
        }
        if passes.len() > crate::base::limits::MEMBERS {
            self.error(
                item.syntax.name.span,
                format!("this runs more than the limit of {} passes", crate::base::limits::MEMBERS),
            );
            passes.clear();
        }
        passes
    }

    /// The rules that some names stand for, each with its name in the list.
    pub(super) fn listed_rules<'n>(&mut self, names: &'n [Text]) -> Vec<(RuleId, &'n Text)> {
        let mut rules = Vec::new();
        for name in names {
            match self.lookup(Space::Rule, &name.text, name.span) {
                Some(Def::Group(group)) => rules.extend(self.items.groups[group].iter().map(|&rule| (rule, name))),
                Some(_) => {}
                None => {
                    let message = format!("no rule or group of rules is named `{}`", name.text);
                    self.unknown((&name.text, name.span), message, &[Space::Rule], Vec::new());
                }
            }
        }
        rules
    }

    fn stage(&mut self, item: &PassItem, driver: Driver) -> Stage {
        let own = item.rules.iter().map(|&rule| (rule, &self.items.rules[rule].syntax.name));
        let mut members: Vec<(RuleId, &Text)> = own.collect();
        members.extend(self.listed_rules(&item.syntax.listed));
        for &(rule, listed) in &members {
            let (kind, is_allowed) = match self.program.rules[rule].kind {
                RuleKind::Rewrite => ("rewrite", driver != Driver::Verify),
                RuleKind::Verify => ("verify", driver == Driver::Verify),
                RuleKind::Type => ("type", matches!(driver, Driver::Conversion | Driver::Retype)),
                RuleKind::Meaning => continue,
            };
            if !is_allowed {
                let (name, driver) = (&self.items.rules[rule].syntax.name.text, &item.syntax.driver.text);
                self.error(
                    listed.span,
                    format!("`{name}` is a {kind} rule, which the `{driver}` driver does not take"),
                );
            }
        }
        self.check_settings(item, driver);
        // A library's rules come after those of its user.
        let order = |&(rule, _): &(RuleId, &Text)| {
            (Reverse(self.program.rules[rule].benefit), !self.items.rules[rule].is_own, rule)
        };
        let ordered = BTreeSet::from_iter(members.iter().map(order)).into_iter().map(|(.., rule)| rule);
        let (type_rules, rules) = ordered.partition(|&rule| self.program.rules[rule].kind == RuleKind::Type);
        let has = |setting: &str| item.settings.iter().any(|own| own.text == setting);
        Stage { driver, rules, type_rules, signatures: has("signatures"), sequential: has("sequential") }
    }

    fn check_settings(&mut self, pass: &PassItem, driver: Driver) {
        for name in pass.legality() {
            self.check_op_or_dialect(name);
        }
        const SETTINGS: [&str; 2] = ["signatures", "sequential"];
        for setting in pass.settings.iter().filter(|setting| !SETTINGS.contains(&setting.text.as_str())) {
            let error = Diagnostic::error(setting.span, format!("a pass has no setting `{}`", setting.text));
            self.report.add(error.suggest(&setting.text, SETTINGS));
        }
        let signatures = pass.settings.iter().find(|setting| setting.text == "signatures");
        if let Some(name) = pass.legality().next().or(signatures).filter(|_| driver != Driver::Conversion) {
            self.error(name.span, "`illegal`, `legal` and `signatures` are for the `conversion` driver");
        }
    }
}
