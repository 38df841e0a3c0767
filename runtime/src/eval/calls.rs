//! What stands around the body of a function, for both back ends.

use meliorate_tables::Protocol;

use super::Cx;
use super::replay::replayed;
use crate::value::{Data, Done, Val, fault, limits};

/// Runs the body of a function, or gives what it gave before. Generated code calls the protocol's own function.
#[inline(always)]
pub fn call(protocol: Protocol, arguments: &[Val], cx: &mut Cx, body: impl FnOnce(&mut Cx) -> Done<Val>) -> Done<Val> {
    match protocol {
        Protocol::Once(slot) => once(slot, cx, body),
        Protocol::Remembered(function) => remembered(function, arguments, cx, body),
        Protocol::Shared(function) => shared(function, arguments, cx, body),
        Protocol::Replayed(function, gives_list) => replayed(function, gives_list, arguments, cx, body),
        Protocol::Recursive => deeper(cx, body),
    }
}

/// For [`Protocol::Once`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn once<R: Data>(slot: usize, cx: &mut Cx, body: impl FnOnce(&mut Cx) -> Done<R>) -> Done<R> {
    match cx.store.constant(slot) {
        Some(known) => Ok(known.to()),
        None => compute(slot, None, cx, body),
    }
}

/// For [`Protocol::Remembered`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn remembered<R: Data>(
    function: usize,
    arguments: &[Val],
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
    match cx.store.recall(function, arguments) {
        Some(known) => Ok(known.to()),
        None => compute(function, Some(arguments), cx, body),
    }
}

#[cold]
#[inline(never)]
fn compute<R: Data>(
    number: usize,
    arguments: Option<&[Val]>,
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
    cx.store.spend(16)?;
    let result = body(cx)?;
    match arguments {
        None => cx.store.set_constant(number, result.pack(&cx.store.heap)),
        Some(arguments) => cx.store.remember(number, arguments, result.pack(&cx.store.heap)),
    }
    Ok(result)
}

/// For [`Protocol::Shared`].
#[inline]
pub fn shared<R: Data>(
    function: usize,
    arguments: &[Val],
    cx: &mut Cx,
    body: impl FnOnce(&mut Cx) -> Done<R>,
) -> Done<R> {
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
pub fn deeper<'a, R>(cx: &mut Cx<'a>, body: impl FnOnce(&mut Cx<'a>) -> Done<R>) -> Done<R> {
    if cx.depth >= limits::CALL_DEPTH {
        return fault(format_args!("its calls nest deeper than the limit of {} levels", limits::CALL_DEPTH));
    }
    cx.store.spend(8)?;
    cx.depth += 1;
    let outcome = stacker::maybe_grow(1 << 20, 8 << 20, || body(cx));
    cx.depth -= 1;
    outcome
}
