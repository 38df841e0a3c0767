//! The reads that matching does for nearly every op, without a call into MLIR for each.
//!
//! `bridge/layout.cpp` asserts the offsets when the crate is built, and the bit-fields before a rule runs. Debug builds
//! also hold each answer against the C API's.

use std::ffi::c_void;
use std::ptr::NonNull;

use mlir_sys as c;

use super::{Attr, Block, FromC, Location, Name, Op, Region, ToC, Type, Use, Value};

/// The results before this one are right before their op, and each knows its number.
pub(super) const INLINE_RESULTS: usize = 6;
pub(super) const RESULT_BYTES: usize = 16;
/// The low bits of a value's type say what kind of value it is.
pub(super) const KIND_MASK: usize = 7;

/// # Safety
///
/// The object must be live, and have a `T` at this offset.
#[inline(always)]
pub(super) unsafe fn field<T: Copy>(object: NonNull<c_void>, offset: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { object.byte_add(offset).cast::<T>().read() }
}

#[inline(always)]
#[allow(unused_variables)]
pub(super) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, so any address will do.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::without_provenance(address));
    }
}

/// Adds an item to a table that is filled too slowly to stay in the cache.
#[inline(always)]
pub fn push_ahead<T>(items: &mut Vec<T>, item: T) {
    prefetch(items.as_ptr_range().end.addr() + 512);
    items.push(item);
}

/// Methods that read fields, each with the function of the C API that gives the same.
macro_rules! reads {
    ($($(#[$doc:meta])* fn $name:ident($own:ident) -> $result:ty = $function:ident $body:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name($own) -> $result {
            // SAFETY: the handle is live, and the bridge has asserted the layout.
            unsafe {
                let answer: $result = $body;
                debug_assert!(answer == <$result>::from_c(c::$function($own.to_c())));
                answer
            }
        }
    )*};
}

impl Op {
    reads! {
        fn block(self) -> Option<Block> = mlirOperationGetBlock { field(self.0, 16) }
        fn location(self) -> Location = mlirOperationGetLocation { field(self.0, 24) }
        fn name(self) -> Name = mlirOperationGetName { field(field(self.0, 48), 8) }
        fn result_count(self) -> usize = mlirOperationGetNumResults { field::<u32>(self.0, 36) as usize }
        fn successor_count(self) -> usize = mlirOperationGetNumSuccessors { field::<u32>(self.0, 40) as usize }
        fn region_count(self) -> usize = mlirOperationGetNumRegions { field::<u32>(self.0, 44) as usize & 0x7f_ffff }
        fn operand_count(self) -> usize = mlirOperationGetNumOperands {
            // The bit after the number of regions says whether a list of operands follows the op.
            if field::<u32>(self.0, 44) >> 23 & 1 == 0 { 0 } else { field::<u32>(self.0, 68) as usize }
        }
    }

    #[inline(always)]
    pub(crate) fn parent(self) -> Option<Op> {
        self.block()?.parent()
    }

    #[inline(always)]
    pub(crate) fn discardable_attributes(self) -> Attr {
        // SAFETY: the op is live.
        unsafe { field(self.0, 56) }
    }

    /// Where its properties, its successors and its regions start, one after the other.
    #[inline(always)]
    pub(super) fn offsets(self) -> [usize; 3] {
        // SAFETY: the op is live.
        let bits = unsafe { field::<u32>(self.0, 44) } as usize;
        let properties = 64 + 16 * (bits >> 23 & 1);
        let successors = properties + 8 * (bits >> 24);
        [properties, successors, successors + 32 * self.successor_count()]
    }

    /// # Safety
    ///
    /// The position must be in range.
    #[inline(always)]
    pub(super) unsafe fn successor_at(self, position: usize) -> Block {
        // SAFETY: the op has this successor.
        unsafe {
            let block = field(self.0, self.offsets()[1] + position * 32 + 24);
            debug_assert!(block == Block::from_c(c::mlirOperationGetSuccessor(self.to_c(), position as isize)));
            block
        }
    }

    /// # Safety
    ///
    /// The position must be in range.
    #[inline(always)]
    pub(super) unsafe fn region_at(self, position: usize) -> Region {
        // SAFETY: the op has this region.
        unsafe {
            let region = Region(self.0.byte_add(self.offsets()[2] + position * 24));
            debug_assert!(region == Region::from_c(c::mlirOperationGetRegion(self.to_c(), position as isize)));
            region
        }
    }

    /// Asks the processor for the memory a few ops further on, where the parser has put the next ones.
    /// The first walk over a function takes a third of the time with it.
    #[inline(always)]
    pub(crate) fn prefetch_followers(self) {
        (0..4).for_each(|line| prefetch(self.0.addr().get() + 1536 + 64 * line));
    }

    /// Asks the processor for its results, its own fields, and most often its operands.
    #[inline(always)]
    pub(super) fn prefetch(self) {
        (0..3).for_each(|line| prefetch(self.0.addr().get() - RESULT_BYTES + 64 * line));
    }

    /// The list of a block's ops is a ring through the block itself.
    #[inline(always)]
    pub(crate) fn next(self) -> Option<Op> {
        let ring = self.block()?.0.as_ptr().wrapping_byte_add(32);
        // SAFETY: the op is live and in a block.
        unsafe {
            let next = Some(field::<Op>(self.0, 8)).filter(|next| next.0.as_ptr() != ring);
            debug_assert!(next == FromC::from_c(c::mlirOperationGetNextInBlock(self.to_c())));
            next
        }
    }

    /// # Safety
    ///
    /// The position must be in range.
    #[inline(always)]
    pub(super) unsafe fn operand_at(self, position: usize) -> Value {
        // SAFETY: the op has a list with this operand.
        unsafe {
            let operand = field(field(self.0, 72), position * 32 + 24);
            debug_assert!(operand == Value::from_c(c::mlirOperationGetOperand(self.to_c(), position as isize)));
            operand
        }
    }

    /// # Safety
    ///
    /// The position must be in range.
    #[inline(always)]
    pub(super) unsafe fn result_at(self, position: usize) -> Value {
        // SAFETY: the op has this result.
        unsafe {
            let by_call = || Value::from_c(c::mlirOperationGetResult(self.to_c(), position as isize));
            let result = if position < INLINE_RESULTS {
                Value(self.0.byte_sub((position + 1) * RESULT_BYTES))
            } else {
                by_call()
            };
            debug_assert!(result == by_call());
            result
        }
    }
}

/// The item that a link of a ring leads to, unless that is the ring's owner.
///
/// # Safety
///
/// The link must be live.
#[inline(always)]
unsafe fn follow(link: NonNull<c_void>, ring: NonNull<c_void>) -> Option<NonNull<c_void>> {
    // SAFETY: the caller's promise.
    Some(unsafe { field(link, 0) }).filter(|&node| node != ring)
}

// A block's links come after the list of its uses.
impl Region {
    reads! {
        fn first(self) -> Option<Block> = mlirRegionGetFirstBlock {
            follow(self.0.byte_add(8), self.0).map(|node| Block(node.byte_sub(8)))
        }
    }
}

/// Every block that the runtime sees is in a region.
impl Block {
    reads! {
        fn region(self) -> Region = mlirBlockGetParentRegion {
            Region(NonNull::new_unchecked(field::<*mut c_void>(self.0, 24).map_addr(|address| address & !KIND_MASK)))
        }
        fn parent(self) -> Option<Op> = mlirBlockGetParentOperation { field(self.region().0, 16) }
        fn next(self) -> Option<Block> = mlirBlockGetNextInRegion {
            follow(self.0.byte_add(16), self.region().0).map(|node| Block(node.byte_sub(8)))
        }
        fn first(self) -> Option<Op> = mlirBlockGetFirstOperation { follow(self.0.byte_add(40), self.0.byte_add(32)).map(Op) }
        fn argument_count(self) -> usize = mlirBlockGetNumArguments {
            (field::<usize>(self.0, 56) - field::<usize>(self.0, 48)) / 8
        }
    }

    #[inline(always)]
    pub(crate) fn last(self) -> Option<Op> {
        // SAFETY: the block is live.
        unsafe { follow(self.0.byte_add(32), self.0.byte_add(32)).map(Op) }
    }

    /// # Safety
    ///
    /// The position must be in range.
    #[inline(always)]
    pub(super) unsafe fn argument_at(self, position: usize) -> Value {
        // SAFETY: the block has this argument.
        unsafe {
            let argument = field(field(self.0, 48), position * 8);
            debug_assert!(argument == Value::from_c(c::mlirBlockGetArgument(self.to_c(), position as isize)));
            argument
        }
    }
}

impl Value {
    /// The block whose argument it is, and its position there.
    #[inline(always)]
    pub(crate) fn as_argument(self) -> Option<(Block, usize)> {
        // SAFETY: the value is live, and one of this kind is an argument.
        unsafe {
            let place =
                (field::<usize>(self.0, 8) & KIND_MASK == KIND_MASK).then(|| (field(self.0, 16), field(self.0, 24)));
            debug_assert!(place.is_none_or(|(block, position)| Block::argument_at(block, position) == self));
            place
        }
    }

    reads! {
        /// The use that was made last.
        fn newest_use(self) -> Option<Use> = mlirValueGetFirstUse { field(self.0, 0) }
        fn location(self) -> Location = mlirValueGetLocation {
            self.definition().map_or_else(|| field(self.0, 32), Op::location)
        }
        fn ty(self) -> Type = mlirValueGetType {
            Type(NonNull::new_unchecked(field::<*mut c_void>(self.0, 8).map_addr(|address| address & !KIND_MASK)))
        }
    }

    #[inline(always)]
    pub(crate) fn definition(self) -> Option<Op> {
        // SAFETY: the value is live, and the C API is asked only for the owner of a result.
        unsafe {
            let by_call = || Op::from_c(c::mlirOpResultGetOwner(self.to_c()));
            let owner = match field::<usize>(self.0, 8) & KIND_MASK {
                number @ ..INLINE_RESULTS => Some(Op(self.0.byte_add((number + 1) * RESULT_BYTES))),
                INLINE_RESULTS => Some(by_call()),
                _ => None,
            };
            debug_assert!(owner == c::mlirValueIsAOpResult(self.to_c()).then(by_call));
            owner
        }
    }
}

impl Use {
    reads! {
        fn next(self) -> Option<Use> = mlirOpOperandGetNextUse { field(self.0, 0) }
        fn owner(self) -> Op = mlirOpOperandGetOwner { field(self.0, 16) }
    }
}

pub fn assert_layout() {
    assert!(super::bridge::meliorate_has_expected_bit_fields(), "MLIR's ops are not laid out as in version 22");
}
