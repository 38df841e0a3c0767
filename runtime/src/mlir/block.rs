//! Regions, blocks and values.

use std::iter::successors;

use mlir_sys as c;
use rustc_hash::FxHashSet;

use super::bridge::*;
use super::{Block, Op, Region, ToC, Use, Value};

impl Region {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.first(), |block| block.next())
    }

    pub(crate) fn copy_from(self, original: Region) {
        meliorate_copy_region(original, self);
    }
}

impl Block {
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

    #[inline]
    pub(crate) fn only_user(self) -> Option<Op> {
        self.newest_use().filter(|own| own.next().is_none()).map(Use::owner)
    }

    pub(crate) fn users(self) -> impl Iterator<Item = Op> {
        successors(self.newest_use(), |found| found.next()).map(Use::owner)
    }
}
