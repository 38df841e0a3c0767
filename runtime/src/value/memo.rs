//! The remembered results of functions.

use super::calls::{Call, Calls, ShortKey, short_key};
use super::{Store, Val};
use crate::mlir::Heap;

/// The results of functions that depend on their arguments alone.
pub struct Memo {
    /// The latest results, each in the one slot that its key leads to.
    recent: Box<[(ShortKey, Val); RECENT]>,
    results: Calls<Val>,
    /// The results of functions that take nothing.
    constants: Vec<Option<Val>>,
    /// How many items the results hold.
    items: usize,
    /// How many of those are in `heap`, which holds all but the constants.
    passing_items: usize,
    heap: Heap,
    /// For each function, how many more of its calls with lists have missed than hit.
    misses: Vec<usize>,
    /// Whether to forget all before the next rule, since most is for types that never come again.
    is_large: bool,
}

const RESULT_ITEMS: usize = 1024;
/// Past this many keys and items of results, nothing more is remembered.
const MEMO_SIZE: usize = 1 << 22;
/// Past this many, the memo is large.
const KEPT_SIZE: usize = 1 << 15;
/// After this many misses, a function's calls with lists are not remembered, for fifteen times as many.
const TRIAL: usize = 64;
const RECENT: usize = 512;
const VACANT: (ShortKey, Val) = ([u64::MAX; 4], Val::None);

impl Default for Memo {
    fn default() -> Memo {
        Memo {
            recent: Box::new([VACANT; RECENT]),
            results: Calls::default(),
            constants: Vec::new(),
            items: 0,
            passing_items: 0,
            heap: Heap::default(),
            misses: Vec::new(),
            is_large: false,
        }
    }
}

#[inline(always)]
fn slot_of([function, first, second, third]: ShortKey) -> usize {
    let mixed = (function << 31 ^ first ^ second << 7 ^ third << 14).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> 55) as usize % RECENT
}

impl Store {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn recall(&mut self, function: usize, arguments: &[Val]) -> Option<Val> {
        self.recent(function, arguments).or_else(|| self.memo.look_up(function, arguments))
    }

    /// As `recall`, but it finds only some.
    #[inline(always)]
    pub fn recent(&self, function: usize, arguments: &[Val]) -> Option<Val> {
        let key = short_key(function, arguments)?;
        let (own, result) = &self.memo.recent[slot_of(key)];
        // A function always has the same number of arguments.
        (0..=arguments.len()).all(|position| own[position] == key[position]).then_some(*result)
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
        if let Some(call) = self.memo.find(function, arguments)
            && let Some(result) =
                if is_scalar(result) { Some(result) } else { self.preserve(result, RESULT_ITEMS, false) }
        {
            self.memo.results.insert(call, result);
            self.memo.keep_at_hand(call, result);
        }
        self.memo.is_large = self.memo.results.size() + self.memo.passing_items > KEPT_SIZE;
    }

    /// Forgets the results if there are many.
    ///
    /// # Safety
    ///
    /// No result may be read again.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) unsafe fn trim_results(&mut self) {
        if self.memo.is_large {
            // SAFETY: the caller's promise.
            unsafe { self.memo.clear() }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant(&self, slot: usize) -> Option<Val> {
        *self.memo.constants.get(slot)?
    }

    pub fn set_constant(&mut self, slot: usize, value: Val) {
        self.memo.constants.resize(self.memo.constants.len().max(slot + 1), None);
        self.memo.constants[slot] = self.preserve(value, MEMO_SIZE / 4, true);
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
    #[inline(always)]
    fn find(&mut self, function: usize, arguments: &[Val]) -> Option<Call> {
        (self.results.size() < MEMO_SIZE / 2).then(|| self.results.find(function, arguments))?
    }

    #[inline(never)]
    fn look_up(&mut self, function: usize, arguments: &[Val]) -> Option<Val> {
        let call = match short_key(function, arguments) {
            Some(key) => Call::Short(key),
            None if self.misses.get(function).is_some_and(|&misses| misses > TRIAL) => return None,
            None => self.find(function, arguments)?,
        };
        let result = self.results.get(call)?;
        if let (Call::Long(_), Some(misses)) = (call, self.misses.get_mut(function)) {
            *misses = misses.saturating_sub(1);
        }
        self.keep_at_hand(call, result);
        Some(result)
    }

    #[inline(always)]
    fn keep_at_hand(&mut self, call: Call, result: Val) {
        if let Call::Short(key) = call {
            self.recent[slot_of(key)] = (key, result);
        }
    }

    /// # Safety
    ///
    /// No result but a constant may be read again.
    #[cold]
    #[allow(unsafe_code)]
    unsafe fn clear(&mut self) {
        self.items -= std::mem::take(&mut self.passing_items);
        self.results.clear();
        self.recent.fill(VACANT);
        self.is_large = false;
        // SAFETY: the caller's promise.
        unsafe { self.heap.reset() }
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
        Val::List(list) => {
            Val::List(heap.run(list.items().iter().map(|&item| if is_scalar(item) { item } else { copy(item, heap) })))
        }
        _ => value,
    }
}
