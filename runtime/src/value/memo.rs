//! The remembered results of functions.

use super::keys::Keyed;
use super::{Store, Val};
use crate::mlir::Heap;

/// The results of functions that depend on their arguments alone.
pub struct Memo {
    /// The latest results, each in the one slot that its key leads to.
    recent: Box<[(ShortKey, Val); RECENT]>,
    results: Keyed<Val>,
    /// The results of functions that take nothing.
    constants: Vec<Option<Val>>,
    /// How many items the results hold.
    items: usize,
    /// How many of those are in `heap`, which holds all but the constants.
    passing_items: usize,
    heap: Heap,
    /// For each function, how many more of its calls with lists have missed than hit.
    misses: Vec<usize>,
}

/// A call with longer arguments is not worth remembering, and would rarely come again.
const KEY_WORDS: usize = 128;
const RESULT_ITEMS: usize = 1024;
/// Past this many items of results, nothing more is remembered. Past as many words of keys, they are forgotten.
const MEMO_SIZE: usize = 1 << 21;
/// Past this many of both, all is forgotten after the function.
const KEPT_SIZE: usize = 1 << 15;
/// After this many misses, a function's calls with lists are not remembered, for fifteen times as many.
const TRIAL: usize = 64;

impl Default for Memo {
    fn default() -> Memo {
        Memo {
            recent: Box::new([([0; 3], Val::None); RECENT]),
            results: Keyed::default(),
            constants: Vec::new(),
            items: 0,
            passing_items: 0,
            heap: Heap::default(),
            misses: Vec::new(),
        }
    }
}

/// A function, the kinds of its arguments, and the arguments, for a call with at most two scalars.
type ShortKey = [u64; 3];

const RECENT: usize = 512;

#[inline(always)]
fn short_key(function: usize, arguments: &[Val]) -> Option<(usize, ShortKey)> {
    let scalar = |value: Val| is_scalar(value).then(|| value.words());
    let ([first_tag, first], [second_tag, second]) = match *arguments {
        [] => ([0, 0], [0, 0]),
        [one] => (scalar(one)?, [0, 0]),
        [one, other] => (scalar(one)?, scalar(other)?),
        _ => return None,
    };
    let head = (function as u64) << 11 | 1 << 10 | first_tag << 5 | second_tag;
    let mixed = (head << 20 ^ first ^ second << 7).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    Some(((mixed >> 55) as usize % RECENT, [head, first, second]))
}

impl Store {
    #[inline(always)]
    pub fn recall(&mut self, function: usize, arguments: &[Val]) -> Option<Val> {
        if let Some((slot, key)) = short_key(function, arguments)
            && let (own, result) = &self.memo.recent[slot]
            && own[0] == key[0]
            && own[1] == key[1]
            && own[2] == key[2]
        {
            return Some(*result);
        }
        self.memo.look_up(function, arguments)
    }

    pub fn remember(&mut self, function: usize, arguments: &[Val], result: Val) {
        if short_key(function, arguments).is_none() {
            let misses = &mut self.memo.misses;
            misses.resize(misses.len().max(function + 1), 0);
            misses[function] = (misses[function] + 1) % (16 * TRIAL);
            if misses[function] > TRIAL {
                return;
            }
        }
        if let Some(key) = self.memo.results.call(function, arguments, KEY_WORDS) {
            *self.memo.results.at(key) = self.preserve(result, RESULT_ITEMS, false);
        }
    }

    /// Forgets the results if there are many, since most are for types that never come again.
    ///
    /// # Safety
    ///
    /// No result may be read again.
    #[allow(unsafe_code)]
    pub unsafe fn trim_results(&mut self) {
        if self.memo.results.words() + self.memo.passing_items > KEPT_SIZE {
            self.memo.items -= std::mem::take(&mut self.memo.passing_items);
            self.memo.results.clear();
            self.memo.recent.fill(([0; 3], Val::None));
            // SAFETY: the caller's promise.
            unsafe { self.memo.heap.reset() }
        }
    }

    #[inline(always)]
    pub fn constant(&self, slot: usize) -> Option<Val> {
        *self.memo.constants.get(slot)?
    }

    pub fn set_constant(&mut self, slot: usize, value: Val) {
        self.memo.constants.resize(self.memo.constants.len().max(slot + 1), None);
        self.memo.constants[slot] = self.preserve(value, MEMO_SIZE / 2, true);
    }

    /// A copy that outlives the rule, if the value has no more than that many items and there is room.
    fn preserve(&mut self, value: Val, most_items: usize, is_constant: bool) -> Option<Val> {
        let mut room = most_items;
        (self.memo.items < MEMO_SIZE && fits(value, &mut room, 0)).then(|| {
            self.memo.items += most_items - room;
            self.memo.passing_items += if is_constant { 0 } else { most_items - room };
            copy(value, if is_constant { &self.lasting } else { &self.memo.heap })
        })
    }
}

impl Memo {
    fn look_up(&mut self, function: usize, arguments: &[Val]) -> Option<Val> {
        let short = short_key(function, arguments);
        let misses = self.misses.get_mut(function).filter(|_| short.is_none());
        if misses.as_ref().is_some_and(|misses| **misses > TRIAL) {
            return None;
        }
        if self.results.words() > MEMO_SIZE {
            self.results.clear();
        }
        let result = self.results.call(function, arguments, KEY_WORDS).and_then(|key| *self.results.at(key))?;
        misses.into_iter().for_each(|misses| *misses = misses.saturating_sub(1));
        if let Some((slot, key)) = short {
            self.recent[slot] = (key, result);
        }
        Some(result)
    }
}

#[inline]
fn is_scalar(value: Val) -> bool {
    !matches!(value, Val::List(_) | Val::Str(_) | Val::Big(_))
}

fn fits(value: Val, room: &mut usize, depth: usize) -> bool {
    let size = match value {
        Val::Str(text) | Val::Big(text) => text.items().len() / 16,
        Val::List(list) => list.items().len(),
        _ => return true,
    };
    let Some(left) = room.checked_sub(size).filter(|_| depth < 16) else { return false };
    *room = left;
    !matches!(value, Val::List(list) if !list.items().iter().all(|&item| is_scalar(item) || fits(item, room, depth + 1)))
}

fn copy(value: Val, heap: &Heap) -> Val {
    match value {
        Val::Str(text) => Val::Str(heap.run(text.items().iter().copied())),
        Val::Big(bytes) => Val::Big(heap.run(bytes.items().iter().copied())),
        Val::List(list) => Val::List(heap.run(list.items().iter().map(|&item| if is_scalar(item) { item } else { copy(item, heap) }))),
        _ => value,
    }
}
