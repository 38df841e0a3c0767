//! What stands around the body of a function, for both back ends.

use meliorate_tables::Protocol;

use super::Cx;
use super::replay::replayed;
use crate::value::{Data, Done, Val, fault, limits};

/// Runs the body of a function, or gives what it gave before.
#[inline(always)]
pub fn call<R: Data>(
    protocol: Protocol,
    arguments: &[Val],
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
    let known = match protocol {
        Protocol::Once(slot) => cx.store.constant(slot),
        Protocol::Remembered(function) => cx.store.recall(function, arguments),
        Protocol::Shared(function) => return shared(function, arguments, cx, body),
        Protocol::Replayed(function, gives_list) => return replayed(function, gives_list, arguments, cx, body),
        Protocol::Recursive => return deeper(cx, body),
    };
    known.map_or_else(|| compute(protocol, arguments, cx, body), |known| Ok(known.to()))
}

#[cold]
#[inline(never)]
fn compute<R: Data>(
    protocol: Protocol,
    arguments: &[Val],
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
    cx.store.spend(16)?;
    let result = body(cx)?;
    match protocol {
        Protocol::Once(slot) => cx.store.set_constant(slot, result.pack(&cx.store.heap)),
        Protocol::Remembered(function) => cx.store.remember(function, arguments, result.pack(&cx.store.heap)),
        Protocol::Shared(_) | Protocol::Replayed(..) | Protocol::Recursive => {}
    }
    Ok(result)
}

#[inline]
fn shared<R: Data>(function: usize, arguments: &[Val], cx: &mut Cx, body: impl FnOnce(&mut Cx) -> Done<R>) -> Done<R> {
    let (block, impure) = (cx.has_matched.then(|| cx.rewriter.sharing_block()).flatten(), cx.rewriter.edit.impure);
    if let Some(value) = block.and_then(|_| cx.rewriter.shared(function, arguments)) {
        return Ok(Val::Value(value).to());
    }
    let result = body(cx)?;
    if let Some(block) = block.filter(|_| cx.rewriter.edit.impure == impure) {
        cx.rewriter.share(block, function, arguments, result.pack(&cx.store.heap).to());
    }
    Ok(result)
}

/// Runs code that may recurse, on as much stack as that takes.
pub(super) fn deeper<'a, R>(cx: &mut Cx<'a>, body: impl FnOnce(&mut Cx<'a>) -> Done<R>) -> Done<R> {
    if cx.depth >= limits::CALL_DEPTH {
        return fault(format_args!("its calls nest deeper than the limit of {} levels", limits::CALL_DEPTH));
    }
    cx.store.spend(8)?;
    cx.depth += 1;
    let outcome = stacker::maybe_grow(1 << 20, 8 << 20, || body(cx));
    cx.depth -= 1;
    outcome
}
