//! Rewrites the bodies of isolated ops, in parallel if MLIR may.
//!
//! Each thread takes units in their order, and what they leave is sorted again, so the result is the
//! same for any number of threads. After a fault, only the units up to it are reported.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Drive, Round, tidy};
use crate::eval::{Cx, Job};
use crate::mlir::{self, Op, Scope};
use crate::report::Finding;
use crate::rewrite::symbols::{self, Declaration};

/// What rewriting one unit left to be done in order.
struct Leftover {
    unit: usize,
    findings: Vec<Finding>,
    declarations: Vec<Declaration>,
}

/// A thread takes up to this many units at once, and gets this many of their parts into the cache together.
const BATCH: usize = 8;
const FETCHED: usize = 2048;

/// It is false after a fault.
pub fn run(job: Job, drive: Drive, round: Round, outer: &mut Cx) -> bool {
    let units = mlir::units(job.setup.anchor);
    let threads = if job.observer.is_some() { 1 } else { job.setup.context.threads() }.min(units.len());
    let batch = (units.len() / (8 * threads).max(1)).clamp(1, BATCH);
    let casts = hand_over_casts(&units, outer);
    let (next, first_fault, leftovers) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX), Mutex::new(Vec::new()));
    let work = |_thread: usize| {
        let (mut cx, _listener) = (Cx::new(job), job.setup.context.listen());
        let take = || {
            let first = next.fetch_add(batch, Ordering::Relaxed);
            let own = first..units.len().min(first + batch);
            if own.len() > 1 {
                mlir::parts_within(&units[own.clone()]).take(FETCHED).for_each(drop);
            }
            (!own.is_empty()).then_some(own)
        };
        for unit in std::iter::from_fn(take).flatten().take_while(|&unit| unit < first_fault.load(Ordering::Relaxed)) {
            cx.rewriter.unit = Some(units[unit]);
            cx.converter.adopt(casts.get(&units[unit]).map_or(&[], Vec::as_slice));
            cx.enter_layout(units[unit].blocks().next());
            if cx.guarded(|cx| drive(cx, Scope { top: units[unit], enters_units: true }, round)).is_none() {
                first_fault.fetch_min(unit, Ordering::Relaxed);
            }
            tidy(&mut cx);
            let (findings, declarations) =
                (std::mem::take(&mut cx.reporter.findings), std::mem::take(&mut cx.rewriter.symbols.declarations));
            if !findings.is_empty() || !declarations.is_empty() {
                leftovers.lock().unwrap_or_else(PoisonError::into_inner).push(Leftover {
                    unit,
                    findings,
                    declarations,
                });
            }
        }
    };
    match threads {
        0 => {}
        1 => work(0),
        _ => job.setup.context.in_parallel(threads, work),
    }

    let (mut leftovers, first_fault) =
        (leftovers.into_inner().unwrap_or_else(PoisonError::into_inner), first_fault.into_inner());
    leftovers.retain(|leftover| leftover.unit <= first_fault);
    leftovers.sort_by_key(|leftover| leftover.unit);
    outer.reporter.findings.extend(leftovers.iter_mut().flat_map(|leftover| leftover.findings.drain(..)));
    symbols::insert(leftovers.into_iter().flat_map(|leftover| leftover.declarations));
    first_fault == usize::MAX
}

/// The casts in each unit that were made from outside it. Its thread sees to them from now on.
fn hand_over_casts(units: &[Op], outer: &mut Cx) -> FxHashMap<Op, Vec<Op>> {
    let takers = if outer.converter.casts.is_empty() { &[] } else { units };
    let mut casts = FxHashMap::from_iter(takers.iter().map(|&unit| (unit, Vec::new())));
    outer.converter.stand_ins.clear();
    outer.converter.casts.retain(|cast| {
        let unit = cast.ancestors().find(|op| casts.contains_key(op));
        unit.and_then(|unit| casts.get_mut(&unit)).map(|own| own.push(cast)).is_none()
    });
    casts
}
