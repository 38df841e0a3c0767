//! Tables keyed by values of the language.

use std::hash::Hasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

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

    pub fn clear(&mut self) {
        self.entries.clear();
        self.words.clear();
    }

    pub fn words(&self) -> usize {
        self.words.len()
    }
}
