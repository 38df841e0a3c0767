//! Making blocks and moving regions for a recipe. The rule has done the same before, so nothing is checked or promised.

use super::Rewriter;
use super::places::Spot;
use crate::mlir::{Block, Op, Trait, Value};
use crate::value::Handle;

impl Rewriter<'_> {
    /// Whether blocks can follow the root's, and the last of them will have a terminator.
    #[inline]
    pub fn can_branch(&self) -> bool {
        let Some(block) = self.root.block() else { return false };
        block.last().is_some_and(|last| last != self.root && self.has(last, Trait::Terminator))
            && block.parent().is_some_and(|parent| !self.has(parent, Trait::SingleBlock))
    }

    /// As `new_block`.
    #[inline]
    pub fn replay_new_block(&mut self) -> Handle {
        let block = self.place().0;
        self.handles.of(block.region().add_block(Some(block), &mut self.pool))
    }

    /// As `split_block`.
    #[inline]
    pub fn replay_split(&mut self) -> Handle {
        let (_, rest) = self.cut(self.place().0);
        self.handles.of(rest)
    }

    /// As `resume`.
    #[inline]
    pub fn replay_resume(&mut self, block: Handle) {
        let block = self.handles.block(block);
        self.edit.spot = Some(Spot { place: (block, block.first()), ..self.spot() });
    }

    /// Moves the ops of the one block of a region of the root here, and gives its terminator, which stays.
    #[inline]
    pub fn replay_inline(&mut self, region: usize, arguments: impl Iterator<Item = Value>) -> Op {
        let block = self.root.region(region).and_then(|region| region.first());
        let (block, end) = block.zip(block.and_then(Block::last)).expect("the key of the recipe says so");
        block.arguments().zip(arguments).for_each(|(old, new)| old.replace_with(new));
        block.move_ops(Some(end), self.place());
        end
    }
}
