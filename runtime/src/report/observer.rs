//! Watching rules work: why they decline, what they change, and how often.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use meliorate_tables::{Rule, Stage, Tables};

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

    pub(crate) fn write(&self, text: &str) {
        if self.prints {
            // A closed pipe is no reason to stop the pass.
            let _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
        } else {
            self.record().log += text;
        }
    }

    pub(crate) fn add(&self, rule: &Rule, tries: u64, hits: u64) {
        let mut record = self.record();
        let count = record.counts.entry((rule.name.into(), rule.place.into())).or_default();
        *count = (count.0 + tries, count.1 + hits);
    }

    /// Lists the rules of a stage, so that those that are never tried show too.
    pub(crate) fn start(&self, tables: &Tables, stage: &Stage) {
        stage.rules.iter().chain(stage.type_rules).for_each(|&rule| self.add(&tables.rules[rule], 0, 0));
    }

    pub(crate) fn traces(&self) -> bool {
        self.traces
    }

    pub(crate) fn explains(&self, name: &str) -> bool {
        self.explained.as_ref().is_some_and(|wanted| wanted.is_empty() || wanted == name)
    }

    pub(crate) fn explains_any(&self) -> bool {
        self.explained.is_some()
    }
}
