//! A set that hashes nothing while it is small, or while nobody asks what it holds.

use std::hash::Hash;

use rustc_hash::FxHashSet;

pub struct LazySet<T> {
    /// The latest, some of which may be there twice.
    new: Vec<T>,
    hashed: FxHashSet<T>,
}

/// So many are searched one by one.
const FEW: usize = 16;

impl<T> Default for LazySet<T> {
    fn default() -> Self {
        LazySet { new: Vec::new(), hashed: FxHashSet::default() }
    }
}

impl<T: Copy + Eq + Hash> LazySet<T> {
    #[inline]
    pub fn insert(&mut self, item: T) {
        self.new.push(item);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.new.is_empty() && self.hashed.is_empty()
    }

    #[inline]
    pub fn contains(&mut self, item: T) -> bool {
        if self.new.len() > FEW {
            self.hash_all();
        }
        self.new.contains(&item) || self.hashed.contains(&item)
    }

    #[inline(never)]
    fn hash_all(&mut self) {
        self.hashed.extend(self.new.drain(..));
    }

    /// It is true if the item was there.
    pub fn remove(&mut self, item: T) -> bool {
        let was_there = self.contains(item);
        if was_there {
            self.new.retain(|&own| own != item);
            self.hashed.remove(&item);
        }
        was_there
    }

    /// Each item, as often as it was inserted at most.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.new.iter().chain(&self.hashed).copied()
    }

    /// Tests the latest first.
    #[inline]
    pub fn retain(&mut self, mut stays: impl FnMut(T) -> bool) {
        self.new.reverse();
        self.new.retain(|&item| stays(item));
        self.hashed.retain(|&item| stays(item));
    }

    #[inline]
    pub fn clear(&mut self) {
        self.new.clear();
        if !self.hashed.is_empty() || self.hashed.capacity() > 1024 {
            // Clearing takes time for all the room that a table has, so one large use must not leave it large.
            self.hashed.clear();
            self.hashed.shrink_to(256);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_plain_set_does() {
        let (mut lazy, mut plain) = (LazySet::default(), FxHashSet::default());
        for step in 0..20_000_u32 {
            let item = step.wrapping_mul(2_654_435_761) >> 26;
            match step % 61 {
                0..=39 => (lazy.insert(item), _ = plain.insert(item)).0,
                40..=45 => assert_eq!(lazy.contains(item), plain.contains(&item)),
                _ => assert_eq!(lazy.remove(item), plain.remove(&item)),
            }
            assert_eq!(FxHashSet::from_iter(lazy.iter()), plain);
        }
    }
}
