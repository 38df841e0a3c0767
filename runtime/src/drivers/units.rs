//! Rewrites the bodies of isolated ops, in parallel if MLIR may.
//!
//! Each thread takes units in their order, and what they leave is sorted again, so the result is the
//! same for any number of threads. After a fault, only the units up to it are reported.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::{threads, tidy};
use crate::eval::Cx;
use crate::mlir::{self, Op, Scope};
use crate::report::Finding;
use crate::rewrite::symbols::{self, Declaration};
use crate::value::Done;

/// What rewriting one unit left to be done in order.
struct Leftover {
    unit: usize,
    findings: Vec<Finding>,
    declarations: Vec<Declaration>,
}

/// It is false after a fault.
pub fn run(drive: impl Fn(&mut Cx, Scope) -> Done + Sync, outer: &mut Cx) -> bool {
    let units = mlir::units(outer.setup.anchor);
    let (casts, first_fault) = (hand_over_casts(&units, outer), AtomicUsize::new(usize::MAX));
    let mut leftovers = threads::share(outer, &units, |cx, runs| {
        let mut leftovers = Vec::new();
        for (unit, top) in runs.flat_map(threads::fetched).take_while(|own| own.0 < first_fault.load(Ordering::Relaxed))
        {
            cx.rewriter.unit = Some(top);
            cx.converter.adopt(casts.get(&top).map_or(&[], Vec::as_slice));
            cx.enter_layout(top.blocks().next());
            if cx.guarded(|cx| drive(cx, Scope { top, enters_units: true })).is_none() {
                first_fault.fetch_min(unit, Ordering::Relaxed);
            }
            tidy(cx);
            let (findings, declarations) =
                (std::mem::take(&mut cx.reporter.findings), std::mem::take(&mut cx.rewriter.symbols.declarations));
            if !findings.is_empty() || !declarations.is_empty() {
                leftovers.push(Leftover { unit, findings, declarations });
            }
        }
        leftovers
    });

    let first_fault = first_fault.into_inner();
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
