//! Where values are made, and what pays for them.

use rustc_hash::FxHashMap;

use super::memo::Memo;
use super::{Data, Done, List, Str, Val, fault, limits};
use crate::mlir::Heap;

#[derive(Default)]
pub struct Store {
    /// For the values of one rule.
    pub heap: Heap,
    /// For options and remembered results.
    pub lasting: Heap,
    /// The items of the lists that `for` is making.
    pub collected: Vec<Val>,
    pub(super) memo: Memo,
    spent: i64,
    /// How deep each type, attribute and location that rules built from others nests, and how many parts it has.
    sizes: FxHashMap<u64, (usize, usize)>,
}

impl Store {
    /// Forgets what the last rule made, and gives the next its full number of steps.
    ///
    /// # Safety
    ///
    /// No list or string of the last rule may be read again.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn begin(&mut self) {
        self.spent = 0;
        self.collected.clear();
        // SAFETY: the caller's promise.
        unsafe {
            self.heap.reset();
            self.trim_results();
        }
    }

    pub fn forget_results(&mut self) {
        self.memo = Memo::default();
    }

    /// Counts work, so that every rule ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spend(&mut self, steps: usize) -> Done {
        self.spent += steps as i64;
        if self.spent > limits::STEPS { exhausted() } else { Ok(()) }
    }

    #[inline]
    pub fn require_length(&self, length: usize) -> Done {
        if length > limits::LENGTH { too_long(length) } else { Ok(()) }
    }

    /// Pays for looking into a list at some depth.
    pub fn descend(&mut self, depth: usize, length: usize) -> Done {
        if depth > limits::DATA_DEPTH {
            return fault(format_args!(
                "lists and records nest deeper than the limit of {} levels",
                limits::DATA_DEPTH
            ));
        }
        self.spend(length + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn list<T: Data>(&mut self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Done<List<T>> {
        let items = items.into_iter();
        self.require_length(items.len())?;
        self.spend(items.len() * size_of::<T>().div_ceil(size_of::<Val>()).max(1) + 1)?;
        Ok(Val::List(self.heap.run(items.map(|item| item.pack(&self.heap)))).to())
    }

    /// The items of some lists, as one.
    pub fn flatten(&mut self, lists: &[Val]) -> Done<Val> {
        let length = lists.iter().map(|list| list.items().len()).sum();
        self.require_length(length).and_then(|()| self.spend(lists.len() + length + 1))?;
        let (mut rest, mut current) = (lists.iter(), [].iter());
        let next = |_| loop {
            match current.next() {
                Some(&item) => break item,
                None => current = rest.next().expect("the items are counted").items().iter(),
            }
        };
        Ok(Val::List(self.heap.run((0..length).map(next))))
    }

    /// A list of items whose number is not known beforehand.
    pub fn gather<T: Data>(&mut self, items: impl Iterator<Item = T>) -> Done<List<T>> {
        let start = self.collected.len();
        items.for_each(|item| self.collected.push(item.pack(&self.heap)));
        self.spend(self.collected.len() - start + 1)?;
        Ok(self.take_collected(start))
    }

    /// The items that were collected from a position on, as a list.
    #[inline]
    pub fn take_collected<T: Data>(&mut self, start: usize) -> List<T> {
        let list = Val::List(self.heap.run(self.collected[start..].iter().copied()));
        self.collected.truncate(start);
        list.to()
    }

    /// A list of the results of a function that may itself make values.
    pub fn map<T, R: Data>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Store, T) -> Done<R>,
    ) -> Done<List<R>> {
        let start = self.collected.len();
        for item in items {
            let made = make(self, item)?;
            self.collected.push(made.pack(&self.heap));
        }
        self.require_length(self.collected.len() - start)?;
        self.spend(self.collected.len() - start + 1)?;
        Ok(self.take_collected(start))
    }

    #[inline]
    pub fn text(&mut self, bytes: &[u8]) -> Done<Str> {
        self.require_length(bytes.len())?;
        self.spend(bytes.len() / 8 + 1)?;
        Ok(self.heap.run(bytes.iter().copied()))
    }

    /// Accounts for something of MLIR's that is made of others. MLIR prints those by recursion, part by part.
    pub fn nest<T: Data>(&mut self, whole: T, parts: impl IntoIterator<Item = impl Data>) -> Done<T> {
        let sizes =
            parts.into_iter().map(|part| self.sizes.get(&part.pack(&self.heap).words()[1]).copied().unwrap_or((0, 1)));
        let (depth, count) =
            sizes.fold((1, 1), |(depth, count), (own_depth, own_count)| (depth.max(own_depth + 1), count + own_count));
        if depth > limits::DATA_DEPTH || count > limits::LENGTH {
            let (depth, count) = (limits::DATA_DEPTH, limits::LENGTH);
            return fault(format_args!("a type or an attribute is past the limit of {depth} levels or {count} parts"));
        }
        self.sizes.insert(whole.pack(&self.heap).words()[1], (depth, count));
        Ok(whole)
    }

    /// Floats are equal when their bits are, so `0.0` is not `-0.0`.
    #[inline]
    pub fn is_equal(&mut self, left: Val, right: Val) -> Done<bool> {
        match (left, right) {
            (Val::Int(left), Val::Int(right)) => Ok(left == right),
            (Val::List(_) | Val::Str(_) | Val::Big(_), _) => self.is_deeply_equal(left, right, 0),
            _ => Ok(left.words() == right.words()),
        }
    }

    fn is_deeply_equal(&mut self, left: Val, right: Val, depth: usize) -> Done<bool> {
        match (left, right) {
            _ if left.words() != right.words() => Ok(false),
            (Val::Str(left), Val::Str(right)) | (Val::Big(left), Val::Big(right)) => {
                self.spend(left.items().len() / 8).map(|()| left.items() == right.items())
            }
            (Val::List(left), Val::List(right)) => {
                self.descend(depth, left.items().len())?;
                for (&left, &right) in left.items().iter().zip(right.items()) {
                    if !self.is_deeply_equal(left, right, depth + 1)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(true),
        }
    }
}

#[cold]
fn exhausted() -> Done {
    fault(format_args!("it takes more than the limit of {} steps", limits::STEPS))
}

#[cold]
fn too_long(length: usize) -> Done {
    fault(format_args!("a list or a string of length {length} is past the limit of {}", limits::LENGTH))
}
