//! Making and freeing blocks and their arguments in place, as `stamps.rs` does for ops.
//!
//! A block holds its newest use, its links, its region, the ring of its ops, and a `std::vector` of its arguments.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::direct::{KIND_MASK, field};
use super::stamps::set;
use super::{Block, Location, Op, Place, Pool, Region, Type, Value};

const BLOCK_BYTES: usize = 72;
const ARGUMENT_BYTES: usize = 40;
/// Where a block has the start, the end and the limit of its list of arguments.
const LIST: usize = 48;

impl Region {
    /// Adds an empty block after another of this region, or at its start.
    #[inline]
    pub(crate) fn add_block(self, after: Option<Block>, pool: &mut Pool) -> Block {
        assert!(after.is_none_or(|block| block.region() == self));
        let block = pool.others.take(BLOCK_BYTES);
        // SAFETY: there is room for a block. The blocks of a region are a ring through the region.
        unsafe {
            let (previous, links) = (after.map_or(self.0, |after| after.0.byte_add(8)), block.byte_add(8));
            let (next, ops): (NonNull<c_void>, _) = (field(previous, 8), block.byte_add(32));
            set(block, 0, 0_usize);
            set(block, 8, [previous, next, self.0, ops, ops]);
            set(block, LIST, [0_usize; 3]);
            set(previous, 8, links);
            set(next, 0, links);
        }
        Block(block)
    }
}

impl Block {
    #[inline]
    pub(crate) fn add_argument(self, ty: Type, location: Location, pool: &mut Pool) -> Value {
        let (argument, count) = (pool.others.take(ARGUMENT_BYTES), self.argument_count());
        // SAFETY: there is room for an argument, and the list is grown as `std::vector` would grow it.
        unsafe {
            set(argument, 0, [0, ty.identity() | KIND_MASK as u64, self.identity(), count as u64, location.identity()]);
            let [mut start, end, mut limit]: [*mut Value; 3] = field(self.0, LIST);
            if end == limit {
                let room = (3 * count).max(3);
                let old = NonNull::new(std::mem::replace(&mut start, pool.others.take(8 * room).as_ptr().cast()));
                limit = start.add(room);
                if let Some(old) = old {
                    start.copy_from_nonoverlapping(old.as_ptr(), count);
                    pool.others.give(old.cast(), 8 * count);
                }
            }
            start.add(count).write(Value(argument));
            set(self.0, LIST, [start, start.add(count + 1), limit]);
        }
        Value(argument)
    }

    /// Moves `first` and the ops after it to a new block after this one.
    pub(crate) fn split(self, first: Option<Op>, pool: &mut Pool) -> Block {
        assert!(first.is_none_or(|first| first.block() == Some(self)));
        let rest = self.region().add_block(Some(self), pool);
        self.move_range(first, None, (rest, None));
        rest
    }

    /// Moves the ops before `end`, or all, to a place outside them.
    pub(crate) fn move_ops(self, end: Option<Op>, place: Place) {
        assert!(end.is_none_or(|op| op.block() == Some(self)));
        self.move_range(self.first(), end, place);
    }

    /// `first` and `end` are ops of this block, in that order, or its end.
    fn move_range(self, first: Option<Op>, end: Option<Op>, (block, before): Place) {
        assert!(self != block && before.is_none_or(|op| op.block() == Some(block)));
        let Some(Op(first)) = first.filter(|_| first != end) else { return };
        // SAFETY: the ops of a block are a ring through the block, and each link has the previous and the next.
        unsafe {
            let link = |block: Block, op: Option<Op>| op.map_or(block.0.byte_add(32), |op| op.0);
            let (end, next) = (link(self, end), link(block, before));
            let [earlier, last, previous]: [NonNull<c_void>; 3] = [first, end, next].map(|link| field(link, 0));
            let mut op = first;
            while op != end {
                set(op, 16, block);
                op = field(op, 8);
            }
            for (one, other) in [(earlier, end), (previous, first), (last, next)] {
                set(one, 8, other);
                set(other, 0, one);
            }
            // This clears the bit which says that the ops are numbered in order.
            set(block.0, 24, block.region());
        }
    }

    /// # Safety
    ///
    /// It must have no ops, nothing may use it or its arguments, and no handle of those may be used again.
    #[inline]
    pub(super) unsafe fn free(self, pool: &mut Pool) {
        // SAFETY: the caller's promise.
        unsafe {
            let [previous, next]: [NonNull<c_void>; 2] = field(self.0, 8);
            set(previous, 8, next);
            set(next, 0, previous);
            self.arguments().for_each(|argument| pool.others.give(argument.0, ARGUMENT_BYTES));
            let [start, _, limit]: [*mut c_void; 3] = field(self.0, LIST);
            NonNull::new(start).inspect(|&list| pool.others.give(list, limit.addr() - start.addr()));
            pool.others.give(self.0, BLOCK_BYTES);
        }
    }
}
