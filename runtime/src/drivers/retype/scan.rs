//! Tells quickly that a stage has nothing to do.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::drivers::{Census, threads};
use crate::eval::Cx;
use crate::mlir::{Attr, Block, Op, Part, Trait, Type, any_part_within};
use crate::value::Done;

/// The census, if no value, signature or symbol has a type that would change. That is much quicker to tell than the groups.
pub fn census_if_idle(cx: &mut Cx) -> Census {
    let (top, is_outdated) = (cx.setup.anchor, AtomicBool::new(false));
    // An observer counts the type rules once.
    let is_watched = cx.setup.settings.remarks || cx.job.observer.is_some();
    if is_watched || !top.has(Trait::SymbolTable) || top.blocks().any(|block| block.argument_count() > 0) {
        return None;
    }
    let samples = threads::share(cx, &Vec::from_iter(top.blocks().flat_map(Block::ops)), |cx, runs| {
        // The long way reports a fault.
        let mut runs = runs.take_while(|_| !is_outdated.load(Ordering::Relaxed));
        if cx.guarded(|cx| any(&mut runs, |(_, ops)| holds_outdated_type(cx, ops))) != Some(false) {
            is_outdated.store(true, Ordering::Relaxed);
        }
        cx.selector.samples().collect()
    });
    (!is_outdated.into_inner()).then_some(samples)
}

/// Whether such a type is in some ops of a symbol table.
fn holds_outdated_type(cx: &mut Cx, ops: &[Op]) -> Done<bool> {
    cx.begin(cx.setup.anchor);
    // Some types that stay, each in the slot that it leads to.
    let mut staying = [None; 64];
    let mut changes = |ty: Type, cx: &mut Cx| {
        if staying[ty.identity() as usize / 8 % 64].replace(ty) == Some(ty) { Ok(false) } else { cx.changes(ty) }
    };
    let held =
        ops.iter().filter(|op| op.result_count() == 0).flat_map(|op| op.attributes()).filter_map(Attr::held_type);
    if any(held, |ty| changes(ty, cx))? {
        return Ok(true);
    }
    let mut test = |part: Part| match part {
        Part::Argument(argument) => changes(argument.ty(), cx),
        // An op that may have symbols or a data layout of its own is left to the long way.
        Part::Op(op) if cx.selector.treatment(op).is_module && op.region_count() > 0 => Ok(true),
        Part::Op(op) => any(op.results(), |result| changes(result.ty(), cx)),
    };
    Ok(any(ops.iter(), |&op| test(Part::Op(op)))? || any_part_within(ops, test)?)
}

#[inline(always)]
fn any<T>(items: impl Iterator<Item = T>, mut test: impl FnMut(T) -> Done<bool>) -> Done<bool> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}
