//! Tables keyed by runs of words, as trees with one word on each edge.
//!
//! A key is never put together, hashed or compared. Most nodes have one edge, and the others know which they took last.

use rustc_hash::FxHashMap;

use super::Val;
use crate::mlir::{Op, push_ahead};

/// The words so far, in one table and until that is cleared.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Key(u32);

const NOWHERE: Key = Key(0);
const RECENT: usize = 512;

#[derive(Clone, Copy)]
struct Node<T> {
    /// The edge that was taken last.
    word: u64,
    next: Key,
    /// Whether all its edges are in `forks`.
    is_fork: bool,
    value: Option<T>,
}

/// A key that is asked for is added, without a value.
pub struct Keyed<T> {
    nodes: Vec<Node<T>>,
    starts: Vec<Key>,
    forks: FxHashMap<(Key, u64), Key>,
    /// Some of those, each in the one slot that it leads to. It is empty until there are many.
    recent: Vec<(Key, Key, u64)>,
}

impl<T: Copy> Default for Keyed<T> {
    fn default() -> Self {
        Keyed { nodes: vec![Self::LEAF], starts: Vec::new(), forks: FxHashMap::default(), recent: Vec::new() }
    }
}

/// What a word stands for, in its low bits. Those of an address are zero.
#[derive(Clone, Copy)]
enum Tag {
    Kind = 1,
    Number,
    Length,
}

#[inline(always)]
fn tagged(number: u64, tag: Tag) -> u64 {
    number << 2 | tag as u64
}

/// The one word that stands for a value, if it is that small. It is never zero.
#[inline(always)]
pub(super) fn word_of(value: Val) -> Option<u64> {
    match value {
        Val::Int(number) => (number << 2 >> 2 == number).then(|| tagged(number as u64, Tag::Number)),
        Val::None | Val::Keep | Val::False | Val::True => Some(tagged(value.words()[0], Tag::Kind)),
        _ => value.address(),
    }
}

impl<T: Copy> Keyed<T> {
    const LEAF: Node<T> = Node { word: 0, next: NOWHERE, is_fork: false, value: None };

    /// The key that starts with a small number, such as the index of a function.
    #[inline(always)]
    pub fn start(&mut self, index: usize) -> Key {
        self.starts.get(index).copied().filter(|&key| key != NOWHERE).unwrap_or_else(|| self.add_start(index))
    }

    #[inline(never)]
    fn add_start(&mut self, index: usize) -> Key {
        self.starts.resize(self.starts.len().max(index + 1), NOWHERE);
        self.starts[index] = Key(self.nodes.len() as u32);
        self.nodes.push(Self::LEAF);
        self.starts[index]
    }

    #[inline(always)]
    pub fn word(&mut self, key: Key, word: u64) -> Key {
        let node = &self.nodes[key.0 as usize];
        if node.word == word && node.next != NOWHERE { node.next } else { self.turn(key, word) }
    }

    #[inline(never)]
    fn turn(&mut self, key: Key, word: u64) -> Key {
        let slot = ((word ^ u64::from(key.0) << 24).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize % RECENT;
        let (new, has_room) = (Key(self.nodes.len() as u32), self.nodes.len() < self.nodes.capacity());
        let node = &mut self.nodes[key.0 as usize];
        if node.next == NOWHERE && has_room {
            (node.word, node.next) = (word, new);
            push_ahead(&mut self.nodes, Self::LEAF);
            return new;
        }
        match self.recent.get(slot) {
            Some(&(from, next, own)) if (from, own) == (key, word) => {
                (node.word, node.next) = (word, next);
                next
            }
            _ => self.find_edge(key, word, slot),
        }
    }

    #[inline(never)]
    fn find_edge(&mut self, key: Key, word: u64, slot: usize) -> Key {
        let (new, node) = (Key(self.nodes.len() as u32), &mut self.nodes[key.0 as usize]);
        let mut next = new;
        if node.next != NOWHERE {
            if !std::mem::replace(&mut node.is_fork, true) {
                self.forks.insert((key, node.word), node.next);
            }
            next = *self.forks.entry((key, word)).or_insert(new);
        }
        (node.word, node.next) = (word, next);
        if next == new {
            self.nodes.push(Self::LEAF);
        } else if self.nodes.len() > RECENT / 2 {
            self.recent.resize(RECENT, (NOWHERE, NOWHERE, 0));
            self.recent[slot] = (key, next, word);
        }
        next
    }

    /// Adds a word that no address is.
    #[inline(always)]
    pub fn length(&mut self, key: Key, length: usize) -> Key {
        self.word(key, tagged(length as u64, Tag::Length))
    }

    /// Adds words that are the same for two plain ops of one name only if their attributes are.
    #[inline(always)]
    pub fn attributes(&mut self, key: Key, op: Op) -> Key {
        let key = self.word(key, op.discardable_attributes().identity());
        op.property_words().fold(key, |key, word| self.word(key, word))
    }

    /// Adds words that stand for exactly this value. It gives up once its lists and strings have used up the room.
    #[inline(always)]
    pub fn value(&mut self, key: Key, value: Val, room: &mut usize) -> Option<Key> {
        match word_of(value) {
            Some(word) => Some(self.word(key, word)),
            None => self.long_value(key, value, room),
        }
    }

    #[inline(never)]
    fn long_value(&mut self, key: Key, value: Val, room: &mut usize) -> Option<Key> {
        if let Val::List(list) = value {
            *room = room.checked_sub(list.items().len())?;
            let key = self.length(key, list.items().len());
            return list.items().iter().try_fold(key, |key, &item| self.value(key, item, room));
        }
        let [kind, word] = value.words();
        let bytes = if let Val::Str(text) | Val::Big(text) = value { text.items() } else { &[] };
        *room = room.checked_sub(bytes.len() / 8)?;
        let chunks = bytes.chunks(8).map(|chunk| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        Some([tagged(kind, Tag::Kind), word].into_iter().chain(chunks).fold(key, |key, word| self.word(key, word)))
    }

    #[inline(always)]
    pub fn at(&mut self, key: Key) -> &mut Option<T> {
        &mut self.nodes[key.0 as usize].value
    }

    pub fn clear(&mut self) {
        self.nodes.truncate(1);
        self.starts.fill(NOWHERE);
        self.forks.clear();
        self.recent.clear();
    }

    /// How many words it holds.
    #[inline]
    pub fn words(&self) -> usize {
        self.nodes.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mlir::Heap;

    #[test]
    fn two_values_have_one_key_only_if_they_are_equal() {
        let heap = Heap::default();
        let (list, text) =
            (|items: &[Val]| Val::List(heap.run(items.iter().copied())), |own: &str| Val::Str(heap.run(own.bytes())));
        let numbers = [0, 1, -1, 1 << 61, (1 << 61) - 1, -1 << 61, 1 << 62, i64::MIN, i64::MAX].map(Val::Int);
        let others =
            [Val::None, Val::False, Val::True, Val::Float(0), Val::Float(2), text(""), text("\0"), text("\0\0")];
        let scalars = Vec::from_iter(numbers.into_iter().chain(others));
        let mut all = [&scalars[..], &[list(&[]), list(&[list(&[])])]].concat();
        for &one in &scalars {
            all.extend([list(&[one]), list(&[list(&[one])]), list(&[list(&[]), one]), list(&[one, one])]);
        }
        let mut table = Keyed::default();
        for round in 0..2 {
            for (number, &value) in all.iter().enumerate() {
                let start = table.start(3);
                let key = table.value(start, value, &mut 9).unwrap();
                assert_eq!(table.at(key).replace(number), (round > 0).then_some(number));
            }
        }
    }
}
