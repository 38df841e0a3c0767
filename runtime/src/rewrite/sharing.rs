//! The values that `shared` functions have built in the current block, for later rules to use again.

use super::Rewriter;
use crate::mlir::{Block, Op, Value};
use crate::value::{Calls, LazySet, Val};

/// Past this size of its table, sharing starts afresh, so that a long block takes no more memory.
const KEPT_SIZE: usize = 1 << 13;

#[derive(Default)]
pub struct Sharing {
    /// Whether the driver takes a block's ops in order. Only then does what was built before one root stand before the next.
    pub is_on: bool,
    /// Whether a rule has moved an op out of that order.
    pub is_spoiled: bool,
    /// Whether the root is the only op around whose rules share, so that nothing is shared before it or after.
    pub is_alone: bool,
    block: Option<Block>,
    results: Calls<Value>,
    /// The values among the arguments and the results.
    mentioned: LazySet<Value>,
}

impl Sharing {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.is_on && !self.is_spoiled
    }

    /// Whether what a rule builds may depend on what others have built, or they on it.
    #[inline]
    pub fn involves_others(&self) -> bool {
        self.is_active() && !self.is_alone
    }

    fn clear(&mut self) {
        if self.results.size() > 0 {
            self.results.clear();
            self.mentioned.clear();
        }
    }

    /// To be called when the current block no longer holds what was built in it.
    #[inline]
    pub fn leave_block(&mut self) {
        self.block = None;
        if !self.mentioned.is_empty() {
            self.clear();
        }
    }

    /// MLIR will give the addresses of an erased op to other objects.
    #[inline(always)]
    pub(super) fn forget(&mut self, op: Op) {
        if !self.mentioned.is_empty() && op.region_count() + op.result_count() > 0 {
            self.forget_values(op);
        }
    }

    fn forget_values(&mut self, op: Op) {
        if op.region_count() > 0 || op.results().any(|result| self.mentioned.contains(result)) {
            self.clear();
        }
    }

    fn mention(&mut self, arguments: &[Val]) {
        for &argument in arguments {
            match argument {
                Val::Value(value) => self.mentioned.insert(value),
                Val::List(list) => self.mention(list.items()),
                _ => {}
            }
        }
    }
}

impl Rewriter<'_> {
    /// The block that values are shared in, if they are now.
    #[inline]
    pub fn sharing_block(&mut self) -> Option<Block> {
        let block = self.block_before_root().filter(|_| self.sharing.is_active())?;
        if self.sharing.block.replace(block) != Some(block) || self.sharing.results.size() > KEPT_SIZE {
            self.sharing.clear();
        }
        Some(block)
    }

    #[inline]
    pub fn shared(&mut self, function: usize, arguments: &[Val]) -> Option<Value> {
        let results = &mut self.sharing.results;
        results.find(function, arguments).and_then(|call| results.get(call))
    }

    /// Keeps a result that was built in a block, if building still goes on there.
    pub fn share(&mut self, block: Block, function: usize, arguments: &[Val], result: Value) {
        let is_there = self.sharing.block == Some(block) && self.block_before_root() == Some(block);
        let sharing = &mut self.sharing;
        if is_there && let Some(call) = sharing.results.find(function, arguments) {
            sharing.results.insert(call, result);
            sharing.mention(arguments);
            sharing.mentioned.insert(result);
        }
    }
}
