//! Sharing ops out among threads, if MLIR may use several.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::eval::{Cx, Job};
use crate::mlir::{self, Op};

/// A thread takes up to this many ops at once, and gets this many of their parts into the cache together.
const BATCH: usize = 8;
const FETCHED: usize = 2048;

/// An observer is told of all in order.
pub fn count(job: Job) -> usize {
    let is_sequential = job.observer.is_some() || job.setup.stage.is_some_and(|stage| stage.sequential);
    if is_sequential { 1 } else { job.setup.context.threads() }
}

/// Runs `work` on some threads. Each has a `Cx` of its own, and takes runs of the ops in order, with the position of
/// the first. It gives what they all gave, in no order.
pub fn share<T: Send>(
    job: Job,
    ops: &[Op],
    work: impl Fn(&mut Cx, &mut dyn Iterator<Item = (usize, &[Op])>) -> Vec<T> + Sync,
) -> Vec<T> {
    let (threads, next, all) = (count(job).min(ops.len()), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let batch = (ops.len() / (8 * threads).max(1)).clamp(1, BATCH);
    let thread = |_number: usize| {
        let mut take = std::iter::from_fn(|| {
            let first = next.fetch_add(batch, Ordering::Relaxed);
            Some((first, ops.get(first..)?.chunks(batch).next()?))
        });
        let (mut cx, _listener) = (Cx::new(job), job.setup.context.listen());
        let own = work(&mut cx, &mut take);
        all.lock().unwrap_or_else(PoisonError::into_inner).extend(own);
    };
    match threads {
        0 => {}
        1 => thread(0),
        _ => job.setup.context.in_parallel(threads, thread),
    }
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Each op of a run with its position, once what is in them is in the cache.
pub fn fetched((first, ops): (usize, &[Op])) -> impl Iterator<Item = (usize, Op)> {
    if ops.len() > 1 {
        mlir::fetch(ops, FETCHED);
    }
    (first..).zip(ops.iter().copied())
}
