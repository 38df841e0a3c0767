//! Watching rules work: why they decline, what they change, and how often.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use meliorate_dsl::tables::{Pass, RuleId, Tables};

use crate::cx::Cx;
use crate::raw::{Op, Trait};
use crate::val::Val;

/// Collects what rules do; see [`crate::Rules::observed`]. Its clones share one log and one count.
#[derive(Clone, Default)]
pub struct Observer {
    /// `Some("")` explains every rule.
    explained: Option<String>,
    traces: bool,
    prints: bool,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    log: String,
    /// By the rule's name and place.
    counts: BTreeMap<(String, String), (u64, u64)>,
}

/// How often a rule was tried, and how often it applied.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct RuleCount {
    pub name: String,
    /// `file:line:column`.
    pub place: String,
    pub tries: u64,
    pub hits: u64,
}

impl Observer {
    /// One that only counts.
    pub fn new() -> Observer {
        Observer::default()
    }

    /// Also logs, for each op, what each rule made of it. With a name, only that rule is logged.
    pub fn explaining(self, rule: Option<&str>) -> Observer {
        Observer { explained: Some(rule.unwrap_or_default().into()), ..self }
    }

    /// Also logs each rewrite, as a diff.
    pub fn tracing(self) -> Observer {
        Observer { traces: true, ..self }
    }

    /// Writes the log to standard error as it grows, instead of keeping it.
    pub fn printing(self) -> Observer {
        Observer { prints: true, ..self }
    }

    /// Lists the rules of all these passes in the counts, whether the passes run or not.
    pub fn expect(&self, rules: &crate::Rules) {
        rules.tables().passes.iter().for_each(|pass| self.start(rules.tables(), pass));
    }

    /// The log so far.
    pub fn log(&self) -> String {
        self.record().log.clone()
    }

    /// A count for each rule of the passes that have run, by name.
    pub fn counts(&self) -> Vec<RuleCount> {
        let count = |((name, place), &(tries, hits)): (&(String, String), &(u64, u64))| RuleCount {
            name: name.clone(),
            place: place.clone(),
            tries,
            hits,
        };
        self.record().counts.iter().map(count).collect()
    }

    /// The counts as a table.
    pub fn statistics(&self) -> String {
        let mut table = format!("{:>10} {:>10}  rule\n", "tries", "hits");
        for RuleCount { name, place, tries, hits } in self.counts() {
            let _ = writeln!(table, "{tries:>10} {hits:>10}  {name} ({place})");
        }
        table
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self, text: &str) {
        if self.prints {
            // A closed pipe is no reason to stop the pass.
            let _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
        } else {
            self.record().log += text;
        }
    }

    fn add(&self, tables: &Tables, rule: RuleId, tries: u64, hits: u64) {
        let rule = &tables.rules[rule];
        let mut record = self.record();
        let count = record.counts.entry((rule.name.clone(), rule.place.clone())).or_default();
        *count = (count.0 + tries, count.1 + hits);
    }

    /// Lists the rules of a pass, so that those that are never tried show too.
    pub(crate) fn start(&self, tables: &Tables, pass: &Pass) {
        pass.rules.iter().chain(&pass.type_rules).for_each(|&rule| self.add(tables, rule, 0, 0));
    }

    pub(crate) fn explains(&self, name: &str) -> bool {
        self.explained.as_ref().is_some_and(|wanted| wanted.is_empty() || wanted == name)
    }

    pub(crate) fn explains_any(&self) -> bool {
        self.explained.is_some()
    }
}

/// Why a rule declined. Of the ways that it tried to match, this is the one that got furthest.
pub struct Miss {
    check: usize,
    /// The part that declined, its place, and what was found there.
    pub account: String,
    /// What the rule's author says.
    pub reason: Option<String>,
}

impl Cx<'_> {
    #[cold]
    pub(crate) fn note_miss(&mut self, index: usize, found: Val) {
        if self.miss.as_ref().is_some_and(|miss| miss.reason.is_some() || miss.check >= index) {
            return;
        }
        let check = &self.tables.checks[index];
        let found = match found {
            Val::False if check.names.is_empty() => "is false".into(),
            _ if check.names.is_empty() => format!("does not match {}", self.describe(found)),
            _ => {
                let values = check
                    .names
                    .iter()
                    .zip(found.items())
                    .map(|(name, &value)| format!("{name} = {}", self.describe(value)));
                format!("is false for {}", values.collect::<Vec<_>>().join(", "))
            }
        };
        self.miss =
            Some(Miss { check: index, account: format!("`{}` ({}) {found}", check.text, check.place), reason: None });
    }

    pub(crate) fn note_refusal(&mut self, index: usize, reason: String) {
        let check = &self.tables.checks[index];
        let what = if check.text.starts_with("decline") { "decline" } else { &check.text };
        self.miss =
            Some(Miss { check: index, account: format!("`{what}` ({}): {reason}", check.place), reason: Some(reason) });
    }

    pub(crate) fn note_reason(&mut self, reason: String) {
        if self.wants_reasons {
            self.miss = Some(Miss { check: 0, account: reason.clone(), reason: Some(reason) });
        }
    }

    #[inline]
    pub(crate) fn count(&self, rule: RuleId, is_hit: bool) {
        if let Some(observer) = self.setup.rules.observer() {
            observer.add(self.tables, rule, 1, is_hit.into());
        }
    }

    /// Logs what the rules made of an op.
    pub(crate) fn explain(&self, op: Op, verdicts: &[(RuleId, String)]) {
        let Some(observer) = self.setup.rules.observer().filter(|_| !verdicts.is_empty()) else { return };
        let lines = verdicts.iter().map(|(rule, verdict)| format!("  {}: {verdict}\n", self.tables.rules[*rule].name));
        observer.write(&format!("{}: {}\n{}", op.location(), op.name(), lines.collect::<String>()));
    }

    /// Logs a rewrite that is built and checked, while its root is still there.
    pub(crate) fn trace(&self, is_replaced: bool) {
        let Some(observer) = self.setup.rules.observer().filter(|observer| observer.traces) else { return };
        let (root, created) = (self.root, &self.edit.created);
        let is_new: rustc_hash::FxHashSet<&Op> = created.iter().collect();
        let scope = root.ancestors().skip(1).find(|op| op.has(Trait::IsolatedFromAbove)).unwrap_or(self.setup.anchor);
        let is_outermost = |op: &Op| {
            op.parent().is_some_and(|parent| !is_new.contains(&parent)) && op.ancestors().any(|op| op == scope)
        };
        let ops: Vec<Op> =
            is_replaced.then_some(root).into_iter().chain(created.iter().copied().filter(is_outermost)).collect();
        let (texts, names) = Op::print_within(scope, &ops, if is_replaced { &self.edit.values } else { &[] });
        let rule = &self.tables.rules[self.rule];
        let mut diff = format!("{}: {} ({})\n", root.location(), rule.name, rule.place);
        for (op, text) in ops.iter().zip(texts) {
            diff.extend(text.lines().map(|line| format!("{} {line}\n", if *op == root { '-' } else { '+' })));
        }
        if !names.is_empty() {
            let _ = writeln!(diff, "= {}", names.join(", "));
        }
        observer.write(&diff);
    }
}
