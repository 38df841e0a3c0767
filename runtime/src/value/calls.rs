//! Tables of the results of calls.

use rustc_hash::FxHashMap;

use super::Val;
use super::keys::{Key, Keyed, word_of};

/// A function, and at most three arguments of one word each.
pub type ShortKey = [u64; 4];

#[inline(always)]
pub fn short_key(function: usize, arguments: &[Val]) -> Option<ShortKey> {
    let word = |position: usize| arguments.get(position).map_or(Some(0), |&argument| word_of(argument));
    if arguments.len() > 3 { None } else { Some([function as u64, word(0)?, word(1)?, word(2)?]) }
}

/// A call with longer lists and strings is not worth keeping, and would rarely come again.
const KEY_WORDS: usize = 128;

/// Where a table has the result of a call, until it is cleared.
#[derive(Clone, Copy)]
pub enum Call {
    Short(ShortKey),
    Long(Key),
}

pub struct Calls<T> {
    short: FxHashMap<ShortKey, T>,
    long: Keyed<T>,
}

impl<T: Copy> Default for Calls<T> {
    fn default() -> Self {
        Calls { short: FxHashMap::default(), long: Keyed::default() }
    }
}

impl<T: Copy> Calls<T> {
    #[inline(always)]
    pub fn find(&mut self, function: usize, arguments: &[Val]) -> Option<Call> {
        short_key(function, arguments).map(Call::Short).or_else(|| self.long_key(function, arguments).map(Call::Long))
    }

    #[inline(never)]
    fn long_key(&mut self, function: usize, arguments: &[Val]) -> Option<Key> {
        let (start, mut room) = (self.long.start(function), KEY_WORDS);
        arguments.iter().try_fold(start, |key, &argument| self.long.value(key, argument, &mut room))
    }

    #[inline(always)]
    pub fn get(&mut self, call: Call) -> Option<T> {
        match call {
            Call::Short(key) => self.short.get(&key).copied(),
            Call::Long(key) => *self.long.at(key),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, call: Call, result: T) {
        match call {
            Call::Short(key) => _ = self.short.insert(key, result),
            Call::Long(key) => *self.long.at(key) = Some(result),
        }
    }

    pub fn clear(&mut self) {
        self.short.clear();
        if self.long.words() > 0 {
            self.long.clear();
        }
    }

    /// How much it holds, in keys and words of keys.
    #[inline]
    pub fn size(&self) -> usize {
        self.short.len() + self.long.words()
    }
}
