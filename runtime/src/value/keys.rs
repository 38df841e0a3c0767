//! Tables keyed by values of the language.

use std::ops::Range;

use hashbrown::HashTable;

use super::Val;

/// Makes `key` stand for a call. It is false if that takes too many words.
#[inline]
pub fn set_call_key(key: &mut Vec<u64>, function: usize, arguments: &[Val], most_words: usize) -> bool {
    key.clear();
    key.push(function as u64);
    arguments.iter().all(|&argument| push_key(key, argument, most_words))
}

/// Adds words that stand for exactly this value. It gives up, and is false, once the key is too long.
#[inline(always)]
pub fn push_key(key: &mut Vec<u64>, value: Val, most_words: usize) -> bool {
    // An address is never as small as a tag, so it needs none.
    let [tag, word] = value.words();
    match value {
        Val::None | Val::Keep | Val::False | Val::True => key.push(tag),
        Val::Int(_) | Val::Float(_) => (key.push(tag), key.push(word)).0,
        Val::List(_) | Val::Str(_) | Val::Big(_) => {
            key.push(word << 8 | tag | 1 << 63);
            return word == 0 || push_content(key, value, most_words);
        }
        _ => key.push(word),
    }
    true
}

fn push_content(key: &mut Vec<u64>, value: Val, most_words: usize) -> bool {
    match value {
        Val::Str(text) | Val::Big(text) if key.len() + text.items().len() / 8 <= most_words => {
            key.extend(
                text.items().chunks(8).map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))),
            );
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

/// Keys are addresses and small numbers, which one multiplication at the end spreads well enough.
#[inline]
pub fn hash(key: &[u64]) -> u64 {
    let folded = key.iter().fold(0_u64, |folded, &word| folded.rotate_left(23).wrapping_add(word));
    let product = u128::from(folded) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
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
