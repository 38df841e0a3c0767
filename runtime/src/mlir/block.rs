//! Regions, blocks and values.

use std::iter::successors;

use mlir_sys as c;
use rustc_hash::FxHashSet;

use super::bridge::*;
use super::{Block, FromC, Location, Op, Region, ToC, Type, Use, Value};

impl Region {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.first(), |block| block.next())
    }

    pub(crate) fn copy_from(self, original: Region) {
        meliorate_copy_region(original, self);
    }

    /// Adds an empty block after another of this region, or at its start.
    pub(crate) fn add_block(self, after: Option<Block>) -> Block {
        assert!(after.is_none_or(|block| block.region() == self));
        // SAFETY: the region takes the new block, and holds `after`.
        unsafe {
            let block = c::mlirBlockCreate(0, std::ptr::null(), std::ptr::null());
            c::mlirRegionInsertOwnedBlockAfter(self.to_c(), after.to_c(), block);
            Block::from_c(block)
        }
    }
}

impl Block {
    forward!(fn add_argument(ty: Type, location: Location) -> Value = mlirBlockAddArgument;);

    pub(crate) fn ops(self) -> impl Iterator<Item = Op> {
        successors(self.first(), |op| op.next())
    }

    pub(crate) fn arguments(self) -> impl ExactSizeIterator<Item = Value> {
        // SAFETY: the positions are in range, and no argument is removed while the others are read.
        (0..self.argument_count()).map(move |position| unsafe { self.argument_at(position) })
    }

    /// Puts a detached op before another of this block, or at its end.
    pub(crate) fn insert(self, op: Op, before: Option<Op>) {
        assert!(op.block().is_none() && before.is_none_or(|before| before.block() == Some(self)));
        // SAFETY: the block takes the op, and holds `before`.
        unsafe { c::mlirBlockInsertOwnedOperationBefore(self.to_c(), before.to_c(), op.to_c()) }
    }

    /// Moves `first` and the ops after it to a new block after this one.
    pub(crate) fn split(self, first: Option<Op>) -> Block {
        assert!(first.is_none_or(|first| first.block() == Some(self)));
        meliorate_split_block(self, first)
    }

    /// Copies ops into this block, with each value of `from` replaced by the one of `to`.
    pub(crate) fn add_copies(self, ops: &[Op], from: &[Value], to: &[Value], before: Option<Op>) -> Vec<Op> {
        gather(|sink| meliorate_copy(ops.into(), &from.into(), &to.into(), self, before, &sink)).0
    }

    /// In a block that never runs, MLIR lets ops stand in any order.
    #[cold]
    pub(crate) fn is_reachable(self) -> bool {
        self.region().first().is_some_and(|entry| entry == self || entry.descendants().contains(&self))
    }

    /// The blocks that branches lead to from this one.
    pub(crate) fn descendants(self) -> FxHashSet<Block> {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(next) = pending.pop() {
            pending
                .extend(next.last().into_iter().flat_map(Op::successors).filter(|&successor| seen.insert(successor)));
        }
        seen
    }

    /// The ops around it, innermost first.
    pub(crate) fn holders(self) -> impl Iterator<Item = Op> {
        self.parent().into_iter().flat_map(Op::ancestors)
    }

    pub(crate) fn lacks_terminator(self) -> bool {
        meliorate_lacks_terminator(self)
    }
}

impl Value {
    #[inline]
    pub(crate) fn block(self) -> Option<Block> {
        self.definition().map_or_else(|| self.as_argument().map(|(block, _)| block), Op::block)
    }

    pub(crate) fn users(self) -> impl Iterator<Item = Op> {
        successors(self.newest_use(), |found| found.next()).map(Use::owner)
    }
}

impl Use {
    forward! {
        fn next() -> Option<Use> = mlirOpOperandGetNextUse;
        fn owner() -> Op = mlirOpOperandGetOwner;
    }
}
