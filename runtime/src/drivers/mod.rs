//! The drivers: which ops a pass tries its rules on, in what order, and on which threads.

mod conversion;
mod fixpoint;
mod groups;
mod retype;
mod select;
mod traverse;
mod walk;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use meliorate_dsl::tables::Driver;

pub use self::select::Selector;
use self::traverse::Scope;
pub use self::traverse::for_each_nested;
use crate::cx::{Cx, Done, Stop};
use crate::findings::{self, Finding};
use crate::limits;
use crate::raw::{Op, Severity};
use crate::setup::Setup;
use crate::symbols::{self, Declaration};

/// Runs the rules on the ops of a scope, and says whether anything changed.
type Drive = fn(&mut Cx, Scope) -> Done<bool>;

/// Runs a pass, and says whether it succeeded.
pub fn run(setup: &Setup) -> bool {
    let Some(pass) = setup.pass() else { return false };
    if let Some(observer) = setup.rules.observer() {
        observer.start(setup.rules.tables(), pass);
    }
    let drive: Drive = match pass.driver {
        Driver::Walk => walk::rewrite,
        Driver::Verify => walk::verify,
        Driver::Fixpoint => fixpoint::run,
        Driver::Conversion => conversion::run,
        Driver::Retype => retype::run,
    };
    // A verifier only reads, so its rules may look anywhere. A group of `retype` may reach anywhere.
    let is_whole = pass.sequential || matches!(pass.driver, Driver::Retype | Driver::Verify);
    let outside = Scope { top: setup.anchor, enters_units: is_whole };

    let mut cx = Cx::new(setup);
    let mut is_running = cx.guarded(|cx| drive(cx, outside)).is_ok();
    while is_running && !is_whole {
        is_running = run_units(setup, &traverse::units(setup.anchor), drive, &mut cx);
        // Under `fixpoint`, a rule on a function may apply once the body has changed.
        (cx.symbols, cx.round) = (Default::default(), cx.round + 1);
        let again = |cx: &mut Cx| if cx.round < limits::ROUNDS { drive(cx, outside) } else { Err(report_rounds(cx)) };
        is_running = is_running && pass.driver == Driver::Fixpoint && cx.guarded(again).unwrap_or(false);
    }
    cx.erase_unused_casts();
    findings::emit(cx.findings.drain(..))
}

fn report_rounds(cx: &mut Cx) -> Stop {
    let (rule, limit) = (&cx.tables.rules[cx.last_fired], limits::ROUNDS);
    let message = format!(
        "the rules do not settle within the limit of {limit} rounds between the module and its functions; \
         this keeps firing: `{}` ({})",
        rule.name, rule.place
    );
    cx.report(Severity::Error, cx.setup.anchor, message);
    Stop
}

/// What rewriting one function left to be done in order.
struct Leftover {
    unit: usize,
    findings: Vec<Finding>,
    declarations: Vec<Declaration>,
}

/// Rewrites the bodies of isolated ops, in parallel if MLIR may. It is false after a fault.
///
/// Each thread takes units in their order, and what they leave is sorted again, so the result is the
/// same for any number of threads. After a fault, only the units up to it are reported.
fn run_units(setup: &Setup, units: &[Op], drive: Drive, outer: &mut Cx) -> bool {
    let (round, findings) = (outer.round, &mut outer.findings);
    let (next, first_fault, leftovers) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX), Mutex::new(Vec::new()));
    let work = |_thread: usize| {
        let mut cx = Cx::new(setup);
        cx.round = round;
        let take = || {
            Some(next.fetch_add(1, Ordering::Relaxed))
                .filter(|&unit| unit < units.len().min(first_fault.load(Ordering::Relaxed)))
        };
        while let Some(unit) = take() {
            cx.unit = Some(units[unit]);
            cx.enter_layout(units[unit].blocks().next());
            if cx.guarded(|cx| drive(cx, Scope { top: units[unit], enters_units: true })).is_err() {
                first_fault.fetch_min(unit, Ordering::Relaxed);
            }
            cx.erase_unused_casts();
            if !cx.findings.is_empty() || !cx.symbols.declarations.is_empty() {
                let (findings, declarations) =
                    (std::mem::take(&mut cx.findings), std::mem::take(&mut cx.symbols.declarations));
                leftovers.lock().unwrap_or_else(PoisonError::into_inner).push(Leftover {
                    unit,
                    findings,
                    declarations,
                });
            }
        }
    };
    match setup.context.threads().min(units.len()) {
        0 => {}
        threads if threads > 1 && setup.rules.observer().is_none() => setup.context.in_parallel(threads, work),
        _ => work(0),
    }

    let (mut leftovers, first_fault) =
        (leftovers.into_inner().unwrap_or_else(PoisonError::into_inner), first_fault.into_inner());
    leftovers.retain(|leftover| leftover.unit <= first_fault);
    leftovers.sort_by_key(|leftover| leftover.unit);
    findings.extend(leftovers.iter_mut().flat_map(|leftover| leftover.findings.drain(..)));
    symbols::insert(leftovers.into_iter().flat_map(|leftover| leftover.declarations));
    first_fault == usize::MAX
}
