//! Splitting a block in time that follows its shorter part.
//!
//! MLIR moves the ops after the cut, which is quadratic if many ops of one block each split it. Where
//! the ops before the cut are fewer, they move instead, and the two blocks trade handles. So to a rule,
//! the block that it holds is the first part either way.

use std::iter::successors;

use rustc_hash::FxHashMap;

use crate::cx::Cx;
use crate::edit::Place;
use crate::raw::{Block, Op};

/// What a rule holds of a block: the block itself, or one of the same region that it has traded with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(pub(crate) Block);

/// The handles that were traded during the current rule.
#[derive(Default)]
pub struct Handles {
    blocks: FxHashMap<Handle, Block>,
    handles: FxHashMap<Block, Handle>,
}

impl Handles {
    pub fn of(&self, block: Block) -> Handle {
        self.handles.get(&block).copied().unwrap_or(Handle(block))
    }

    pub fn block(&self, handle: Handle) -> Block {
        self.blocks.get(&handle).copied().unwrap_or(handle.0)
    }

    #[inline]
    pub fn reset(&mut self) {
        if !self.blocks.is_empty() {
            *self = Handles::default();
        }
    }

    fn trade(&mut self, one: Block, other: Block) {
        for (handle, block) in [(self.of(one), other), (self.of(other), one)] {
            self.blocks.insert(handle, block);
            self.handles.insert(block, handle);
        }
    }
}

impl Cx<'_> {
    /// Cuts a block at a place, and gives its two parts.
    pub(crate) fn split(&mut self, (block, before): Place) -> (Block, Block) {
        // Code outside the rules may hold an entry block, and under one of MLIR's drivers any block.
        let may_trade = self.setup.pass().is_some() && block.region().first() != Some(block);
        let Some(cut) = before.filter(|&cut| may_trade && is_in_first_half(cut, block)) else {
            return (block, block.split(before));
        };
        let head = block.split_off_head(cut);
        self.handles.trade(block, head);
        self.edit.move_end(block, head);
        self.sharing.leave_block();
        (head, block)
    }
}

fn is_in_first_half(op: Op, block: Block) -> bool {
    block.ops().zip(successors(Some(op), |op| op.next())).any(|(early, _)| early == op)
}
