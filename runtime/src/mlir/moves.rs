//! Moving and erasing ops and blocks, and changing how many values they take.

use mlir_sys as c;

use super::bridge::*;
use super::{Attr, Block, Location, Op, Place, Pool, ToC, Type, Value, for_each_nested};

impl Block {
    /// Moves the other blocks of this entry block's region.
    pub(crate) fn move_followers(self, after: Block) {
        assert!(self.region().first() == Some(self) && self.region() != after.region());
        meliorate_move_followers(self, after);
    }

    /// A new block before this one, which takes its predecessors.
    pub(crate) fn add_head(self) -> Block {
        meliorate_add_head(self)
    }

    /// The op of each branch to this block.
    pub(crate) fn predecessors(self) -> Vec<Op> {
        gather(|sink| meliorate_predecessors(self, sink)).0
    }
}

impl Value {
    pub(crate) fn set_argument_location(self, location: Location) {
        // SAFETY: it is an argument.
        self.as_argument().inspect(|_| unsafe { c::mlirBlockArgumentSetLocation(self.to_c(), location.to_c()) });
    }

    /// # Safety
    ///
    /// No handle of this argument may be used again.
    pub(crate) unsafe fn erase_argument(self) {
        let (Some((block, number)), None) = (self.as_argument(), self.newest_use()) else {
            return;
        };
        // SAFETY: the block has this argument, which no op uses.
        unsafe { c::mlirBlockEraseArgument(block.to_c(), number as u32) }
    }
}

impl Op {
    forward!(fn set_location(location: Location) = mlirOperationSetLocation;);

    pub(crate) fn take_regions_from(self, original: Op) {
        assert!(self != original && self.blocks().next().is_none());
        meliorate_take_regions(original, self);
    }

    /// An op like this one, with empty regions.
    pub(crate) fn like(self, location: Location, types: &[Type], operands: &[Value], (block, before): Place) -> Op {
        meliorate_like(self, location, &types.into(), &operands.into(), block, before)
    }

    /// The positions of the operands that this branch passes to a block, or to any.
    pub(crate) fn passed_operands(self, target: Option<Block>) -> Vec<usize> {
        gather(|sink| meliorate_passed_operands(self, target, sink)).0
    }

    /// How many operands this terminator of a region has before those that it passes on.
    pub(crate) fn leading_operands(self) -> usize {
        meliorate_leading_operands(self)
    }

    /// Replaces each operand by as many values as its count says.
    pub(crate) fn expand_operands(self, counts: &[usize], values: &[Value]) {
        assert!(counts.len() == self.operand_count() && counts.iter().sum::<usize>() == values.len());
        meliorate_expand_operands(self, counts.into(), &values.into());
    }

    /// Gives each part of an argument or a result the attributes of the whole.
    pub(crate) fn expand_attributes(self, arguments: &[usize], results: &[usize]) {
        meliorate_expand_attributes(self, arguments.into(), results.into());
    }

    /// What MLIR's folder makes of each result: another value, or a constant.
    pub(crate) fn folded(self) -> Option<Vec<Folded>> {
        let can_fold = self.region_count() == 0 && self.block().is_some() && self.result_count() > 0;
        can_fold
            .then(|| gather(|sink| meliorate_fold(self, sink)).0)
            .filter(|results| results.len() == self.result_count())
    }

    /// A constant of this op's dialect, in no block.
    pub(crate) fn materialize(self, constant: Attr, ty: Type, location: Location) -> Option<Op> {
        meliorate_materialize(self, constant, ty, location)
    }

    /// Frees the op.
    ///
    /// # Safety
    ///
    /// Nothing may use its results, and no handle of it or of anything in it may be used again.
    #[inline]
    pub(crate) unsafe fn free(self) {
        // SAFETY: the caller's promise.
        unsafe { c::mlirOperationDestroy(self.to_c()) }
    }
}

/// Erased ops whose handles are still good. Such an op is told by its having no block. They are freed with this.
#[derive(Default)]
pub struct Graveyard(Vec<Op>);

impl Graveyard {
    /// Takes an op and all in it out of the IR. `notice` sees each of them first.
    pub fn bury(&mut self, op: Op, mut notice: impl FnMut(Op)) {
        let first = self.0.len();
        self.0.push(op);
        self.add_content(op);
        self.0[first..].iter().rev().for_each(|&op| notice(op));
        for op in &self.0[first..] {
            op.drop_own_references();
            op.detach();
        }
    }

    #[inline(always)]
    fn add_content(&mut self, op: Op) {
        // After a rewrite, a region most often holds only its terminator.
        for region in op.regions() {
            for block in region.blocks() {
                for inner in block.ops() {
                    self.0.push(inner);
                    for_each_nested(inner, &mut |inner, _| self.0.push(inner));
                }
            }
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// # Safety
    ///
    /// No handle of a buried op may be used again. `is_plain` may hold only for one whose properties are plain bytes.
    #[inline]
    pub unsafe fn empty(&mut self, pool: &mut Pool, is_plain: impl Fn(Op) -> bool) {
        for op in self.0.drain(..) {
            // SAFETY: the ops are apart and use nothing, and the caller's promise.
            unsafe {
                for region in op.regions() {
                    while let Some(block) = region.first() {
                        block.free(pool);
                    }
                }
                if op.property_words().next().is_none() || is_plain(op) { op.free_plain(pool) } else { op.free() }
            }
        }
    }
}

impl Drop for Graveyard {
    fn drop(&mut self) {
        // SAFETY: it goes with the state that holds all other handles.
        self.0.drain(..).for_each(|op| unsafe { op.free() });
    }
}
