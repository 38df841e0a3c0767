//! Making, linking and freeing ops in place, which takes a fifth of the time that MLIR's calls do.
//!
//! An op is one allocation: its results, its own fields, the head of its operands, its properties, its successors, its
//! regions and its operands. `bridge/layout.cpp` asserts what this relies on.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use super::direct::{INLINE_RESULTS, KIND_MASK, RESULT_BYTES, field};
use super::{Block, Heap, Location, Op, Place, Pool, Run, Type, Value};

/// An operand or a successor. The uses of a value or a block are a list, whose head is that one's first field.
#[repr(C)]
struct Link {
    next: *mut Link,
    /// What points to this.
    back: *mut *mut Link,
    owner: *mut c_void,
    used: *mut *mut Link,
}

/// # Safety
///
/// The link must be in no list, and `used` must be a live value or block.
#[inline(always)]
unsafe fn attach(link: *mut Link, used: NonNull<c_void>) {
    let head = used.as_ptr().cast::<*mut Link>();
    // SAFETY: the caller's promise.
    unsafe {
        ((*link).next, (*link).back, (*link).used) = (*head, head, head);
        if let Some(next) = (*head).as_mut() {
            next.back = &raw mut (*link).next;
        }
        *head = link;
    }
}

/// # Safety
///
/// The link must be live.
#[inline(always)]
unsafe fn release(link: *mut Link) {
    // SAFETY: a link that is in a list has live neighbours.
    unsafe {
        let Link { next, back, .. } = *link;
        if !back.is_null() {
            *back = next;
            next.as_mut().into_iter().for_each(|next| next.back = back);
        }
    }
}

/// # Safety
///
/// The object must be live, and have a `T` at this offset.
#[inline(always)]
pub(super) unsafe fn set<T>(object: NonNull<c_void>, offset: usize, value: T) {
    // SAFETY: the caller's promise.
    unsafe { object.byte_add(offset).cast::<T>().write(value) }
}

/// The bytes of an op up to its successors, from which others like it are made. It is good until its heap is reset.
#[derive(Clone, Copy)]
pub struct Stamp {
    words: Run<u64>,
    /// Of the whole op.
    bytes: u32,
    counts: Counts,
    results: u8,
    has_operand_list: bool,
}

/// How many of each an op has.
#[derive(Clone, Copy)]
pub struct Counts {
    operands: u16,
    successors: u16,
    regions: u16,
}

impl Counts {
    /// It is absent if no stamp can have so many.
    pub fn new(operands: usize, successors: usize, regions: usize) -> Option<Counts> {
        let [operands, successors, regions] = [operands, successors, regions].map(|count| count.try_into().ok());
        Some(Counts { operands: operands?, successors: successors?, regions: regions? })
    }
}

const REGION_BYTES: usize = 24;

impl Stamp {
    /// It is absent for an op with regions or with many results.
    ///
    /// # Safety
    ///
    /// The op's properties must be plain bytes.
    pub(crate) unsafe fn of(op: Op, heap: &Heap) -> Option<Stamp> {
        let counts = Counts::new(op.operand_count(), op.successor_count(), 0).filter(|_| op.region_count() == 0)?;
        // SAFETY: the caller's promise.
        unsafe { Stamp::like(op, op.results().map(Value::ty), counts, heap) }
    }

    /// As [`Stamp::of`], for ops with other results and other counts. Their regions are empty.
    ///
    /// # Safety
    ///
    /// As there.
    #[inline]
    pub(crate) unsafe fn like(
        op: Op,
        types: impl ExactSizeIterator<Item = Type>,
        counts: Counts,
        heap: &Heap,
    ) -> Option<Stamp> {
        let (results, [properties, end, _]) = (types.len(), op.offsets());
        let has_operand_list = properties > 64;
        if results > INLINE_RESULTS || counts.operands > 0 && !has_operand_list {
            return None;
        }
        let [operands, successors, regions] = [counts.operands, counts.successors, counts.regions].map(u64::from);
        let length = 2 * results + end / 8;
        // SAFETY: each word is written, and these are the op's own bytes.
        let words = unsafe {
            let (words, start) = heap.room(length);
            let own = start.add(2 * results);
            for (number, ty) in types.take(results).enumerate() {
                own.sub(2 + 2 * number).cast::<[u64; 2]>().write([0, ty.identity() | number as u64]);
            }
            let flags = u64::from(field::<u32>(op.0, 44) >> 23) << 55;
            let counts = [(results as u64) << 32 | u64::from(u32::MAX), flags | regions << 32 | successors];
            own.cast::<[u64; 8]>().write([0, 0, 0, 0, counts[0], counts[1], field(op.0, 48), field(op.0, 56)]);
            if has_operand_list {
                own.add(8).cast::<[u64; 2]>().write([operands * (1 << 32 | 1), 0]);
            }
            for position in properties / 8..end / 8 {
                own.add(position).write(word(op.0.byte_add(8 * position)));
            }
            words
        };
        let rest = size_of::<Link>() * (operands + successors) as usize + REGION_BYTES * regions as usize;
        let bytes = (8 * length + rest) as u32;
        Some(Stamp { words, bytes, counts, results: results as u8, has_operand_list })
    }

    #[inline(always)]
    pub(crate) fn make(
        &self,
        location: Location,
        operands: impl ExactSizeIterator<Item = Value>,
        successors: impl ExactSizeIterator<Item = Block>,
        (block, before): Place,
        pool: &mut Pool,
    ) -> Op {
        assert!(operands.len() == self.counts.operands.into() && successors.len() == self.counts.successors.into());
        let (memory, words) = (pool.ops.take(self.bytes as usize), self.words.items());
        // SAFETY: there is room for the words, the links and the regions, and the handles are live.
        unsafe {
            copy_words(words, memory.cast().as_ptr());
            let op = Op(memory.byte_add(usize::from(self.results) * RESULT_BYTES));
            let link = |at: NonNull<c_void>, used: NonNull<c_void>| {
                (*at.cast::<Link>().as_ptr()).owner = op.0.as_ptr();
                attach(at.cast().as_ptr(), used);
                at.byte_add(size_of::<Link>())
            };
            let mut at = successors.fold(memory.byte_add(8 * words.len()), |at, block| link(at, block.0));
            for _ in 0..self.counts.regions {
                // Its blocks are a ring through itself.
                set(at, 0, [at, at, op.0]);
                at = at.byte_add(REGION_BYTES);
            }
            if self.has_operand_list {
                set(op.0, 72, at);
            }
            operands.fold(at, |at, value| link(at, value.0));
            set(op.0, 24, location);
            op.link_into(block, before);
            op
        }
    }
}

/// Copies eight words or more, eight at a time. `memcpy` writes in a way that stalls the reads which follow.
///
/// # Safety
///
/// There must be room for them.
#[inline(always)]
unsafe fn copy_words(words: &[u64], target: *mut u64) {
    // SAFETY: each piece is within both.
    let copy = |at: usize| unsafe {
        target.add(at).cast::<[u64; 8]>().write(words.as_ptr().add(at).cast::<[u64; 8]>().read())
    };
    let mut at = words.len() - 8;
    while at > 0 {
        copy(at);
        at = at.saturating_sub(8);
    }
    copy(0);
}

/// Eight bytes that C++ has written, of which some may be padding.
///
/// # Safety
///
/// They must be within a live object.
#[inline(always)]
unsafe fn word(place: NonNull<c_void>) -> u64 {
    // SAFETY: the caller's promise. A volatile read takes the bytes as they are.
    unsafe { place.cast::<u64>().read_volatile() }
}

impl Op {
    /// Words that are the same for two ops of one name only if their properties are.
    #[inline(always)]
    pub(crate) fn property_words(self) -> impl Iterator<Item = u64> {
        let [start, end, _] = self.offsets();
        // SAFETY: these are the op's own bytes.
        (start / 8..end / 8).map(move |position| unsafe { word(self.0.byte_add(8 * position)) })
    }

    /// # Safety
    ///
    /// The op must be in no block.
    #[inline(always)]
    unsafe fn link_into(self, block: Block, before: Option<Op>) {
        assert!(before.is_none_or(|before| before.block() == Some(block)));
        // SAFETY: the ops of a block are a ring through the block, and each link has the previous and the next.
        unsafe {
            let next = before.map_or(block.0.byte_add(32), |before| before.0);
            let previous: NonNull<c_void> = field(next, 0);
            set(self.0, 0, [previous, next, block.0]);
            set(previous, 8, self);
            set(next, 0, self);
        }
    }

    /// Takes the op out of its block, if it is in one, and frees nothing.
    #[inline]
    pub(crate) fn detach(self) {
        if self.block().is_some() {
            // SAFETY: as above.
            unsafe {
                let [previous, next]: [NonNull<c_void>; 2] = field(self.0, 0);
                set(previous, 8, next);
                set(next, 0, previous);
                set(self.0, 0, [null_mut::<c_void>(); 3]);
            }
        }
    }

    /// Drops the uses that this op makes, but not those of the ops in it. It is then fit only to be erased.
    #[inline]
    pub(crate) fn drop_own_references(self) {
        // SAFETY: the op has these links, which are left as MLIR leaves a dropped one.
        unsafe {
            let drop = |link: *mut Link| {
                release(link);
                ((*link).next, (*link).back, (*link).used) = (null_mut(), null_mut(), null_mut());
            };
            let successors = self.0.as_ptr().byte_add(self.offsets()[1]).cast::<Link>();
            (0..self.successor_count()).for_each(|position| drop(successors.add(position)));
            (0..self.operand_count()).for_each(|position| drop(field::<*mut Link>(self.0, 72).add(position)));
        }
    }

    /// As [`Op::free`].
    ///
    /// # Safety
    ///
    /// As there, and its properties must be plain bytes.
    #[inline]
    pub(crate) unsafe fn free_plain(self, pool: &mut Pool) {
        // SAFETY: the caller's promise. The highest bit of the operands' capacity says that they have moved elsewhere.
        unsafe {
            let ([_, successors, regions], results) = (self.offsets(), self.result_count());
            let has_moved_operands = self.offsets()[0] > 64 && field::<u32>(self.0, 64) >> 31 != 0;
            if results > INLINE_RESULTS || has_moved_operands || self.region_count() > 0 && self.has_blocks() {
                return self.free();
            }
            let (operands, count) = (regions + REGION_BYTES * self.region_count(), self.operand_count());
            let link = |offset: usize| self.0.as_ptr().byte_add(offset).cast::<Link>();
            (0..self.successor_count()).for_each(|position| release(link(successors).add(position)));
            (0..count).for_each(|position| release(link(operands).add(position)));
            self.detach();
            let before = results * RESULT_BYTES;
            pool.ops.give(self.0.byte_sub(before), before + operands + size_of::<Link>() * count);
        }
    }

    #[inline(never)]
    fn has_blocks(self) -> bool {
        self.regions().any(|region| region.first().is_some())
    }
}

impl Value {
    #[inline(always)]
    pub(crate) fn set_type(self, ty: Type) {
        // SAFETY: the value is live, and keeps its kind.
        unsafe { set(self.0, 8, ty.0.as_ptr().map_addr(|address| address | field::<usize>(self.0, 8) & KIND_MASK)) }
    }

    #[inline]
    pub(crate) fn replace_with(self, other: Value) {
        while let Some(link) = self.newest_use().filter(|_| self != other) {
            // SAFETY: the use and the values are live.
            unsafe {
                release(link.0.as_ptr().cast());
                attach(link.0.as_ptr().cast(), other.0);
            }
        }
    }
}
