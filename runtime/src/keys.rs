//! Tables keyed by values of the language, and the remembered results of functions.

use std::hash::Hasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::cx::{Cx, Outcome};
use crate::raw::Heap;
use crate::val::Val;

/// Adds words that stand for exactly this value. It gives up, and is false, once the key is too long.
#[inline]
pub fn push_key(key: &mut Vec<u64>, value: Val, most_words: usize) -> bool {
    key.extend_from_slice(&value.words());
    match value {
        Val::List(_) | Val::Str(_) => push_content(key, value, most_words),
        _ => true,
    }
}

fn push_content(key: &mut Vec<u64>, value: Val, most_words: usize) -> bool {
    match value {
        Val::Str(text) if key.len() + text.len() / 8 <= most_words => {
            key.extend(text.chunks(8).map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))));
            true
        }
        Val::List(list) => list.items().iter().all(|&item| key.len() <= most_words && push_key(key, item, most_words)),
        _ => false,
    }
}

/// A hash table whose keys are runs of words.
pub struct Keyed<T> {
    entries: HashTable<(Range<usize>, T)>,
    words: Vec<u64>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Keyed { entries: HashTable::new(), words: Vec::new() }
    }
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

impl<T> Keyed<T> {
    #[inline]
    pub fn get(&self, key: &[u64]) -> Option<&T> {
        // Keys are a few words, for which a loop is faster than a call of `memcmp`.
        let is_same = |own: &[u64]| own.len() == key.len() && own.iter().zip(key).all(|(own, word)| own == word);
        self.entries.find(hash(key), |(range, _)| is_same(&self.words[range.clone()])).map(|(_, value)| value)
    }

    /// Adds an entry whose key the table lacks.
    pub fn insert(&mut self, key: &[u64], value: T) {
        let range = self.words.len()..self.words.len() + key.len();
        self.words.extend_from_slice(key);
        self.entries.insert_unique(hash(key), (range, value), |(range, _)| hash(&self.words[range.clone()]));
    }

    pub fn words(&self) -> usize {
        self.words.len()
    }
}

/// The results of functions that depend on their arguments alone.
#[derive(Default)]
pub struct Memo {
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

impl Memo {
    #[inline]
    fn set_key(&mut self, function: usize, arguments: &[Val]) -> bool {
        self.key.clear();
        self.key.push(function as u64);
        arguments.iter().all(|&argument| push_key(&mut self.key, argument, KEY_WORDS))
    }
}

/// The result of a function that depends on its arguments alone: remembered, or else computed.
#[inline]
pub fn cached(function: usize, arguments: &[Val], cx: &mut Cx, compute: &mut dyn FnMut(&mut Cx) -> Outcome) -> Outcome {
    if cx.memo.set_key(function, arguments)
        && let Some(&result) = cx.memo.results.get(&cx.memo.key)
    {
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
    if memo.results.words() + memo.items < MEMO_SIZE && memo.set_key(function, arguments) && fits(result, &mut room, 0)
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
