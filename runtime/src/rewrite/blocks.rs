//! Making and splitting blocks, and replacing their arguments.
//!
//! MLIR splits by moving the ops after the cut, which is quadratic if many ops of one block each split it. Where the
//! ops before the cut are fewer, they move instead, and the two blocks trade handles. So to a rule, the block that it
//! holds is the first part either way. The old arguments stay as ghosts until the rule ends, since it may hold them.

use std::iter::successors;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::places::Spot;
use super::{Reach, Rewriter};
use crate::mlir::{Block, Op, Trait, Type, Value};
use crate::value::{Done, Handle, fault};

/// The handles that were traded during the current rule.
#[derive(Default)]
pub struct Handles {
    blocks: FxHashMap<Handle, Block>,
    handles: FxHashMap<Block, Handle>,
}

impl Handles {
    #[inline]
    pub fn of(&self, block: Block) -> Handle {
        self.handles.get(&block).copied().unwrap_or(Handle(block))
    }

    #[inline]
    pub fn block(&self, handle: Handle) -> Block {
        self.blocks.get(&handle).copied().unwrap_or(handle.0)
    }

    #[inline(always)]
    pub(super) fn reset(&mut self) {
        if !self.blocks.is_empty() {
            self.clear();
        }
    }

    #[inline(never)]
    fn clear(&mut self) {
        self.blocks.clear();
        self.handles.clear();
        self.blocks.shrink_to(64);
        self.handles.shrink_to(64);
    }

    fn trade(&mut self, one: Block, other: Block) {
        for (handle, block) in [(self.of(one), other), (self.of(other), one)] {
            self.blocks.insert(handle, block);
            self.handles.insert(block, handle);
        }
    }
}

impl Rewriter<'_> {
    /// Adds a block to the first empty region of a new op from a position on, and builds in it until `leave`.
    pub fn enter_region(&mut self, op: Op, position: usize) -> Done<Block> {
        self.require_shallow(op, 1)?;
        let region = (position..).map_while(|own| op.region(own)).find(|region| region.first().is_none());
        let block = region.expect("the op was built with this region").add_block(None, &mut self.pool);
        let outer = self.spot();
        self.push_spot(Spot {
            place: (block, None),
            is_isolated: outer.is_isolated || self.has(op, Trait::IsolatedFromAbove),
            ..outer
        });
        Ok(self.adopt(block))
    }

    /// Records a block that follows from the current place.
    pub(super) fn adopt(&mut self, block: Block) -> Block {
        self.widen(Reach::Regions);
        let (is_near, structure) = (self.spot().is_near, self.edit.structure());
        structure.blocks.push(block);
        if is_near {
            structure.near.insert(block);
        }
        block
    }

    /// The current block, which is to get others beside it.
    pub(super) fn branching_block(&mut self) -> Done<Block> {
        let block = self.place().0;
        if let Some(parent) = block.parent().filter(|&parent| self.has(parent, Trait::SingleBlock)) {
            return fault(format_args!("it adds a block to '{}', whose regions have only one", parent.name()));
        }
        Ok(block)
    }

    /// Adds an empty block after the current one.
    pub fn new_block(&mut self) -> Done<Block> {
        let block = self.branching_block()?;
        if self.edit.structure().blocks.last() != Some(&block) {
            self.edit.structure.blocks.push(block);
        }
        let new = block.region().add_block(Some(block), &mut self.pool);
        Ok(self.adopt(new))
    }

    #[inline]
    pub fn add_argument(&mut self, block: Handle, ty: Type) -> Value {
        self.handles.block(block).add_argument(ty, self.edit.location, &mut self.pool)
    }

    /// Cuts the current block, and gives its second part. Building goes on at the end of the first.
    pub fn split_block(&mut self) -> Done<Block> {
        let block = self.branching_block()?;
        let (head, rest) = self.cut(block);
        self.edit.structure().blocks.push(head);
        Ok(self.adopt(rest))
    }

    /// The two parts of the current block.
    pub(super) fn cut(&mut self, block: Block) -> (Block, Block) {
        let before = self.place().1;
        // Code outside the rules may hold an entry block, and under one of MLIR's drivers any block.
        let may_trade = !self.setup.settings.is_pattern && block.region().first() != Some(block);
        let (head, rest) = match before.filter(|&cut| may_trade && is_in_first_half(cut, block)) {
            Some(cut) => (self.split_off_head(block, cut), block),
            None => (block, block.split(before, &mut self.pool)),
        };
        self.edit.spot = Some(Spot { place: (head, None), ..self.spot() });
        (head, rest)
    }

    fn split_off_head(&mut self, block: Block, cut: Op) -> Block {
        let head = block.add_head();
        block.move_ops(Some(cut), (head, None));
        for old in self.live_arguments(block) {
            let new = head.add_argument(old.ty(), old.location(), &mut self.pool);
            self.edit.structure().ghosts.push((old, new));
        }
        if self.edit.structure().near.remove(block) {
            self.edit.structure.near.insert(head);
        }
        self.handles.trade(block, head);
        self.spots().filter(|spot| spot.place == (block, None)).for_each(|spot| spot.place.0 = head);
        self.sharing.leave_block();
        head
    }

    pub fn live_arguments(&self, block: Block) -> Vec<Value> {
        block
            .arguments()
            .filter(|argument| self.edit.structure.ghosts.iter().all(|(ghost, _)| ghost != argument))
            .collect()
    }

    /// The arguments of a block, as the rule has known them.
    pub fn arguments(&self, block: Block) -> SmallVec<[Value; 4]> {
        if self.edit.structure.ghosts.is_empty() {
            return block.arguments().collect();
        }
        let original = |value: Value| {
            self.edit.structure.ghosts.iter().rfold(value, |value, &(old, new)| if new == value { old } else { value })
        };
        self.live_arguments(block).into_iter().map(original).collect()
    }

    /// What will stand for a value that may be a ghost.
    pub fn successor_of(&self, value: Value) -> Value {
        self.edit.structure.ghosts.iter().fold(value, |value, &(old, new)| if old == value { new } else { value })
    }

    /// Gives a block these types for each of its live arguments. `back` makes what stands for an old one of other types.
    pub fn retype_arguments(
        &mut self,
        block: Block,
        types: &[Vec<Type>],
        mut back: impl FnMut(&mut Self, &[Value], Value) -> Value,
    ) {
        let kept = self.live_arguments(block).into_iter().zip(types).skip_while(|(old, types)| types[..] == [old.ty()]);
        for (old, types) in kept {
            let parts = Vec::from_iter(types.iter().map(|&ty| block.add_argument(ty, old.location(), &mut self.pool)));
            let new = if types[..] == [old.ty()] { parts[0] } else { back(self, &parts, old) };
            self.edit.structure().ghosts.push((old, new));
            self.edit.structure.has_moved = true;
        }
    }

    /// Replaces the ghosts. `forget` sees each.
    #[inline]
    pub fn lay_ghosts(&mut self, forget: impl FnMut(Value)) {
        if !self.edit.structure.ghosts.is_empty() {
            self.replace_ghosts(forget);
        }
    }

    #[inline(never)]
    fn replace_ghosts(&mut self, mut forget: impl FnMut(Value)) {
        for position in 0..self.edit.values.len() {
            self.edit.values[position] = self.successor_of(self.edit.values[position]);
        }
        let ghosts = std::mem::take(&mut self.edit.structure.ghosts);
        for &(old, new) in &ghosts {
            old.replace_with(new);
            forget(old);
            self.sharing.leave_block();
        }
        for (old, _) in ghosts.into_iter().rev() {
            // SAFETY: the rule has ended, and the caches are told.
            #[allow(unsafe_code)]
            unsafe {
                old.erase_argument();
            }
        }
    }
}

fn is_in_first_half(op: Op, block: Block) -> bool {
    // Trading costs as much as moving a few ops.
    const FEW: usize = 16;
    block.ops().zip(successors(Some(op), |op| op.next()).skip(FEW)).any(|(early, _)| early == op)
}
