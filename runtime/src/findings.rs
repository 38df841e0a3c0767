//! Diagnostics. Threads collect them, and they are emitted at the end in the order of the IR.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::cx::{Cx, Done, Stop};
use crate::raw::{Location, Op, Severity};

pub struct Finding {
    severity: Severity,
    location: Location,
    message: String,
    pub notes: Vec<(Location, String)>,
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

impl Cx<'_> {
    pub(crate) fn report(&mut self, severity: Severity, op: Op, message: String) {
        self.findings.push(Finding { severity, location: op.location(), message, notes: Vec::new() });
    }

    /// Runs work that C++ called, so that no panic unwinds into it.
    pub(crate) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Done<T>) -> Done<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let message = format!("Meliorate has a bug; please report it: {}", panic_message(&*panic));
            self.report(Severity::Error, self.setup.anchor, message);
            Err(Stop)
        })
    }
}

pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
