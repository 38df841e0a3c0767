//! Recipes by their keys, and when one is worth recording.

use super::Recipe;
use crate::mlir::{Heap, push_ahead};
use crate::value::keys::{Key, Keyed};

/// Past this many words of keys, a book is full.
const KEPT_WORDS: usize = 1 << 14;
/// The bounds of an owner's balance.
const MOST_CREDIT: i32 = 64;
const MOST_DEBT: i32 = -256;
/// For how many times an owner that is at the lower bound is passed over.
const REST: i32 = 4096;

#[derive(Clone, Copy)]
pub enum Entry {
    /// How often the key has come.
    Seen(u32),
    Unused(u32),
    Used(u32),
}

#[derive(Default)]
pub struct Book {
    pub keys: Keyed<Entry>,
    /// It holds the parts of the recipes.
    pub heap: Heap,
    recipes: Vec<Recipe>,
    /// For each op or function that owns keys: 1 less for each new key, and 2 more when that comes again.
    balances: Vec<i32>,
}

pub enum Advice {
    Follow(Recipe),
    Record,
    Nothing,
}

impl Book {
    #[inline(always)]
    pub fn advice(&mut self, key: Key, owner: usize) -> Advice {
        match *self.keys.at(key) {
            Some(Entry::Used(recipe)) => Advice::Follow(self.recipes[recipe as usize]),
            _ => self.count(key, owner),
        }
    }

    /// As `advice`, where nothing can be recorded.
    #[inline(always)]
    pub fn recipe(&mut self, key: Key, owner: usize) -> Option<Recipe> {
        let is_learned = matches!(self.keys.at(key), Some(Entry::Used(_) | Entry::Unused(_)));
        if is_learned && let Advice::Follow(recipe) = self.advice(key, owner) { Some(recipe) } else { None }
    }

    #[inline(never)]
    fn count(&mut self, key: Key, owner: usize) -> Advice {
        if self.balances.len() <= owner {
            self.balances.resize(owner + 1, 0);
        }
        let (entry, balance) = (self.keys.at(key), &mut self.balances[owner]);
        let (next, gain, advice) = match *entry {
            Some(Entry::Unused(recipe) | Entry::Used(recipe)) => {
                (Entry::Used(recipe), 2, Advice::Follow(self.recipes[recipe as usize]))
            }
            None => (Entry::Seen(1), -1, if *balance > 0 { Advice::Record } else { Advice::Nothing }),
            Some(Entry::Seen(1)) => (Entry::Seen(2), 2, Advice::Record),
            // What cannot be learned is tried ever less often.
            Some(Entry::Seen(count)) => {
                let advice = if count < 8 || count.is_power_of_two() { Advice::Record } else { Advice::Nothing };
                (Entry::Seen(count.saturating_add(1)), 0, advice)
            }
        };
        (*entry, *balance) = (Some(next), (*balance + gain).clamp(MOST_DEBT, MOST_CREDIT));
        advice
    }

    /// Whether to make no key for an owner this time, since too few have come again.
    #[inline(always)]
    pub fn passes_over(&mut self, owner: usize) -> bool {
        let Some(balance) = self.balances.get_mut(owner).filter(|own| **own <= MOST_DEBT) else { return false };
        *balance = if *balance > MOST_DEBT - REST { *balance - 1 } else { MOST_DEBT / 2 };
        true
    }

    pub fn add(&mut self, key: Key, recipe: Recipe) {
        let (entry, index) = (self.keys.at(key), self.recipes.len() as u32);
        *entry = Some(if let Some(Entry::Seen(1)) = entry { Entry::Unused(index) } else { Entry::Used(index) });
        push_ahead(&mut self.recipes, recipe);
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.keys.words() > KEPT_WORDS
    }

    /// To be called only while no recipe is followed or recorded.
    pub fn clear(&mut self) {
        self.recipes.clear();
        self.keys.clear();
        // SAFETY: no recipe is left.
        #[allow(unsafe_code)]
        unsafe {
            self.heap.reset();
        }
    }
}
