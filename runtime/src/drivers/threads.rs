//! Sharing ops out among threads, if MLIR may use several.

use std::mem::take;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::eval::{Cx, Job};
use crate::mlir::{self, Block, Op, Trait};
use crate::value::Done;

/// A thread takes up to this many ops at once, and gets this many of their parts into the cache together.
const BATCH: usize = 8;
const FETCHED: usize = 2048;

/// An observer is told of all in order.
pub fn count(job: Job) -> usize {
    let is_sequential = job.observer.is_some() || job.setup.stage.is_some_and(|stage| stage.sequential);
    if is_sequential { 1 } else { job.setup.context.threads() }
}

/// The ops of a symbol table, if none shares a value with another, and only units among them have regions.
pub fn children_apart(top: Op) -> Option<Vec<Op>> {
    let children = Vec::from_iter(top.blocks().flat_map(Block::ops));
    let is_apart =
        |&op: &Op| op.operand_count() + op.result_count() == 0 && (op.region_count() == 0 || mlir::is_unit(op));
    let is_table = top.has(Trait::SymbolTable) && top.blocks().all(|block| block.argument_count() == 0);
    (is_table && children.iter().all(is_apart)).then_some(children)
}

/// Runs `work` on some threads, each of which takes runs of the ops in order, with the position of the first. It gives
/// what they all gave, in no order. Findings that `work` leaves behind are dropped.
///
/// One thread works in this `Cx`, with all that it has learned. Of several, each has a new one.
pub fn share<T: Send>(
    cx: &mut Cx,
    ops: &[Op],
    work: impl Fn(&mut Cx, &mut dyn Iterator<Item = (usize, &[Op])>) -> Vec<T> + Sync,
) -> Vec<T> {
    let (job, threads, next) = (cx.job, count(cx.job).min(ops.len()), AtomicUsize::new(0));
    let batch = (ops.len() / (8 * threads).max(1)).clamp(1, BATCH);
    let runs = || {
        std::iter::from_fn(|| {
            let first = next.fetch_add(batch, Ordering::Relaxed);
            Some((first, ops.get(first..)?.chunks(batch).next()?))
        })
    };
    if threads < 2 {
        let (findings, casts) = (take(&mut cx.reporter.findings), take(&mut cx.converter.casts));
        cx.rewriter.symbols.forget_tables();
        let all = work(cx, &mut runs());
        (cx.reporter.findings, cx.converter.casts, cx.rewriter.unit) = (findings, casts, None);
        return all;
    }
    let all = Mutex::new(Vec::new());
    job.setup.context.in_parallel(threads, |_| {
        let (mut cx, _listener) = (Cx::new(job), job.setup.context.listen());
        let own = work(&mut cx, &mut runs());
        all.lock().unwrap_or_else(PoisonError::into_inner).extend(own);
    });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// What `work` gives for each op, in order, with rules confined to that op. It is absent after any fault.
pub fn map_confined<S, T: Send>(
    cx: &mut Cx,
    ops: &[Op],
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut Cx, &mut S, Op) -> Done<T> + Sync,
) -> Option<Vec<T>> {
    let has_fault = AtomicBool::new(false);
    let mut all = share(cx, ops, |cx, runs| {
        let (mut state, mut own) = (state(), Vec::new());
        for (position, op) in runs.flat_map(fetched).take_while(|_| !has_fault.load(Ordering::Relaxed)) {
            cx.rewriter.unit = Some(op);
            match cx.guarded(|cx| work(cx, &mut state, op)) {
                Some(result) => own.push((position, result)),
                None => has_fault.store(true, Ordering::Relaxed),
            }
        }
        own
    });
    all.sort_by_key(|(position, _)| *position);
    (!has_fault.into_inner()).then(|| all.into_iter().map(|(_, result)| result).collect())
}

/// Each op of a run with its position, once what is in them is in the cache.
pub fn fetched((first, ops): (usize, &[Op])) -> impl Iterator<Item = (usize, Op)> {
    if ops.len() > 1 {
        mlir::fetch(ops, FETCHED);
    }
    (first..).zip(ops.iter().copied())
}
