//! The remembered results of functions.

use crate::cx::{Cx, Outcome};
use crate::keys::{Keyed, set_call_key};
use crate::raw::Heap;
use crate::val::Val;

/// The results of functions that depend on their arguments alone.
pub struct Memo {
    /// The latest results, each in the one slot that its key leads to.
    recent: Box<[(ShortKey, Val); RECENT]>,
    results: Keyed<Val>,
    key: Vec<u64>,
    /// How many items the results hold.
    items: usize,
}

/// A call with longer arguments is not worth remembering, and would rarely come again.
const KEY_WORDS: usize = 128;
const RESULT_ITEMS: usize = 1024;
/// Past this many words of keys and items of results, nothing more is remembered.
const MEMO_SIZE: usize = 1 << 22;

impl Default for Memo {
    fn default() -> Memo {
        Memo { recent: Box::new([([0; 3], Val::None); RECENT]), results: Keyed::default(), key: Vec::new(), items: 0 }
    }
}

/// A function, the kinds of its arguments, and the arguments, for a call with at most two scalars.
type ShortKey = [u64; 3];

const RECENT: usize = 512;

#[inline(always)]
fn short_key(function: usize, arguments: &[Val]) -> Option<(usize, ShortKey)> {
    let scalar = |value: Val| (!matches!(value, Val::List(_) | Val::Str(_))).then(|| value.words());
    let ([first_tag, first], [second_tag, second]) = match *arguments {
        [] => ([0, 0], [0, 0]),
        [one] => (scalar(one)?, [0, 0]),
        [one, other] => (scalar(one)?, scalar(other)?),
        _ => return None,
    };
    let head = (function as u64) << 9 | 1 << 8 | first_tag << 4 | second_tag;
    let mixed = (head << 20 ^ first ^ second << 7).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    Some(((mixed >> 55) as usize % RECENT, [head, first, second]))
}

/// The result of a function that depends on its arguments alone: remembered, or else computed.
#[inline(always)]
pub fn cached(function: usize, arguments: &[Val], cx: &mut Cx, compute: &mut dyn FnMut(&mut Cx) -> Outcome) -> Outcome {
    if let Some((slot, key)) = short_key(function, arguments)
        && let (own, result) = &cx.memo.recent[slot]
        && own[0] == key[0]
        && own[1] == key[1]
        && own[2] == key[2]
    {
        return Ok(*result);
    }
    look_up(function, arguments, cx, compute)
}

fn look_up(function: usize, arguments: &[Val], cx: &mut Cx, compute: &mut dyn FnMut(&mut Cx) -> Outcome) -> Outcome {
    if set_call_key(&mut cx.memo.key, function, arguments, KEY_WORDS)
        && let Some(&result) = cx.memo.results.get(&cx.memo.key)
    {
        if let Some((slot, key)) = short_key(function, arguments) {
            cx.memo.recent[slot] = (key, result);
        }
        return Ok(result);
    }
    compute_and_remember(function, arguments, cx, compute)
}

#[cold]
fn compute_and_remember(
    function: usize,
    arguments: &[Val],
    cx: &mut Cx,
    compute: &mut dyn FnMut(&mut Cx) -> Outcome,
) -> Outcome {
    cx.spend(16)?;
    let result = compute(cx)?;
    let (memo, mut room) = (&mut cx.memo, RESULT_ITEMS);
    if memo.results.words() + memo.items < MEMO_SIZE
        && set_call_key(&mut memo.key, function, arguments, KEY_WORDS)
        && fits(result, &mut room, 0)
    {
        memo.items += RESULT_ITEMS - room;
        memo.results.insert(&memo.key, copy(result, &cx.lasting));
    }
    Ok(result)
}

fn fits(value: Val, room: &mut usize, depth: usize) -> bool {
    let size = match value {
        Val::Str(text) => text.len() / 16,
        Val::List(list) => list.items().len(),
        _ => return true,
    };
    let Some(left) = room.checked_sub(size).filter(|_| depth < 16) else { return false };
    *room = left;
    !matches!(value, Val::List(list) if !list.items().iter().all(|&item| fits(item, room, depth + 1)))
}

fn copy(value: Val, heap: &Heap) -> Val {
    match value {
        Val::Str(text) => heap.text(&text).into(),
        Val::List(list) => heap.list(list.items().iter().map(|&item| copy(item, heap))).into(),
        _ => value,
    }
}
