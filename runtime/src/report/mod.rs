//! Faults, findings, and why rules decline. Threads collect findings, which are emitted in the order of the IR.

mod observer;

use std::any::Any;

use meliorate_tables::Rule;

pub use self::observer::{Observer, RuleCount};
use crate::mlir::{Location, Op, Severity};
use crate::value::Stop;

pub struct Finding {
    severity: Severity,
    location: Location,
    message: String,
    notes: Vec<(Location, String)>,
}

/// Gives the findings to MLIR's handlers. It is false if one is an error.
pub fn emit(findings: impl IntoIterator<Item = Finding>) -> bool {
    let mut is_clean = true;
    for finding in findings {
        finding.location.diagnose(finding.severity, &finding.message, &finding.notes);
        is_clean &= finding.severity != Severity::Error;
    }
    is_clean
}

/// Why a rule declined. Of the ways that it tried to match, this is the one that got furthest.
pub struct Miss {
    order: usize,
    /// The part that declined, its place, and what was found there.
    pub account: String,
    /// What the rule's author says.
    pub reason: Option<String>,
}

#[derive(Default)]
pub struct Reporter<'a> {
    pub observer: Option<&'a Observer>,
    pub findings: Vec<Finding>,
    /// Where the findings of the current rule start.
    pub first_finding: usize,
    pub wants_reasons: bool,
    /// Whether only the reasons that rules give are wanted, and no account of what they found.
    pub is_brief: bool,
    pub miss: Option<Miss>,
}

impl Reporter<'_> {
    pub fn report(&mut self, severity: Severity, op: Op, message: String) {
        self.findings.push(Finding { severity, location: op.location(), message, notes: Vec::new() });
    }

    /// Reports an error that stops the driver.
    pub fn halt(&mut self, op: Op, message: String) -> Stop {
        self.report(Severity::Error, op, message);
        Stop::DECLINE
    }

    /// Adds to the rule's last finding. Without one, it is a remark.
    pub fn note(&mut self, op: Op, message: String) {
        match self.findings[self.first_finding..].last_mut() {
            Some(finding) => finding.notes.push((op.location(), message)),
            None => self.report(Severity::Remark, op, message),
        }
    }

    /// Turns a fault into an error that names the rule and the op.
    #[cold]
    pub fn fault(&mut self, stop: Stop, rule: Option<&Rule>, root: Op) -> Stop {
        let Some(fault) = stop.into_fault() else { return Stop::DECLINE };
        let culprit = rule.map_or("the pass".into(), |rule| format!("the rule `{}` ({})", rule.name, rule.place));
        self.halt(root, format!("{culprit} failed on '{}': {fault}", root.name()))
    }

    #[cold]
    pub fn note_miss(&mut self, order: usize, account: impl FnOnce() -> String) {
        if !self.is_brief && self.miss.as_ref().is_none_or(|miss| miss.reason.is_none() && miss.order < order) {
            self.miss = Some(Miss { order, account: account(), reason: None });
        }
    }

    /// `check` is the part of the rule that gives the reason, if one does.
    pub fn note_reason(&mut self, check: Option<String>, reason: impl FnOnce() -> String) {
        if self.wants_reasons {
            let reason = reason();
            let account = check.map_or(reason.clone(), |check| format!("{check}: {reason}"));
            self.miss = Some(Miss { order: 0, account, reason: Some(reason) });
        }
    }

    #[inline]
    pub fn count(&self, rule: &Rule, is_hit: bool) {
        self.observer.inspect(|observer| observer.add(rule, 1, is_hit.into()));
    }
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
