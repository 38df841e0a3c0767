//! The drivers: which ops a pass tries its rules on, in what order, and on which threads.

mod conversion;
mod fixpoint;
mod retype;
mod threads;
mod units;
mod walk;

use meliorate_tables::Driver;

use crate::eval::{Cx, Job};
use crate::mlir::{Op, Scope};
use crate::report;
use crate::value::{Done, Stop, limits};

/// Runs the rules on the ops of a scope. It gives a rule that changed something, if the driver goes on until none does.
type Drive = fn(&mut Cx, Scope, Round) -> Done<Option<usize>>;

/// How often `fixpoint` has gone back from the functions to their module.
type Round = usize;

/// An op of each name that is below the anchor, where an earlier stage has seen all and changed none.
pub type Census = Option<Vec<Op>>;

/// Runs one stage of a pass, and says whether it succeeded.
pub fn run(job: Job, census: &mut Census) -> bool {
    let (setup, Some(stage)) = (job.setup, job.setup.stage) else { return false };
    job.observer.inspect(|observer| observer.start(setup.tables, stage));
    if stage.driver == Driver::Walk
        && !setup.settings.verifies_all
        && census.as_ref().is_some_and(|ops| ops.iter().all(|&op| !setup.treatment(op).has_rules))
    {
        return true;
    }
    let drive: Drive = match stage.driver {
        Driver::Walk => walk::rewrite,
        Driver::Verify => walk::verify,
        Driver::Fixpoint => fixpoint::run,
        Driver::Conversion => conversion::run,
        Driver::Retype => retype::run,
    };
    // A verifier only reads, so its rules may look anywhere. `retype` shares out its work itself.
    let is_whole = stage.sequential || matches!(stage.driver, Driver::Retype | Driver::Verify);
    let (outside, mut cx) = (Scope { top: setup.anchor, enters_units: is_whole }, Cx::new(job));
    let _listener = setup.context.listen();
    *census = (stage.driver == Driver::Retype).then(|| retype::census_if_idle(&mut cx)).flatten();
    if census.is_some() {
        return true;
    }
    for round in 0.. {
        let Some(fired) = cx.guarded(|cx| drive(cx, outside, round)) else { break };
        if let Some(rule) = fired.filter(|_| round + 1 == limits::ROUNDS) {
            report_rounds(&mut cx, rule);
            break;
        }
        // Under `fixpoint`, a rule on a function may apply once the body has changed.
        if is_whole
            || round > 0 && fired.is_none()
            || !units::run(|cx, unit| drive(cx, unit, round).map(drop), &mut cx)
            || stage.driver != Driver::Fixpoint
        {
            break;
        }
        cx.rewriter.symbols.forget_tables();
    }
    tidy(&mut cx);
    report::emit(cx.reporter.findings.drain(..))
}

/// Frees what a driver has left.
fn tidy(cx: &mut Cx) {
    cx.rewriter.free_erased();
    cx.converter.reconcile(&mut cx.rewriter);
}

fn report_rounds(cx: &mut Cx, rule: usize) -> Stop {
    let (rule, limit) = (&cx.setup.tables.rules[rule], limits::ROUNDS);
    let message = format!(
        "the rules do not settle within the limit of {limit} rounds between the module and its functions; \
         this keeps firing: `{}` ({})",
        rule.name, rule.place
    );
    cx.reporter.halt(cx.setup.anchor, message)
}
