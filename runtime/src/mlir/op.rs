//! Ops.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;

use mlir_sys as c;

use super::bridge::*;
use super::{Attr, Block, Context, Location, Name, Op, Region, ToC, Trait, Type, Value, printed};

/// A trait or an interface, as MLIR tells them apart.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct TraitId(std::num::NonZeroUsize);

impl TraitId {
    /// By its name in C++.
    pub fn named(name: &str) -> TraitId {
        meliorate_trait_id(name.into())
    }
}

/// Remembers traits that follow from an op's name, since MLIR goes through all of an op's to find one.
pub struct Traits([Cell<Option<(Name, u32, u32)>>; 128]);

impl Default for Traits {
    fn default() -> Traits {
        Traits(std::array::from_fn(|_| Cell::new(None)))
    }
}

impl Traits {
    #[inline]
    pub fn has(&self, op: Op, wanted: Trait) -> bool {
        let (name, bit) = (op.name(), 1 << wanted as u32);
        let slot = &self.0[(name.identity().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57) as usize];
        let (_, known, mut held) = slot.get().filter(|own| own.0 == name).unwrap_or((name, 0, 0));
        if known & bit == 0 {
            held |= if op.has(wanted) { bit } else { 0 };
            slot.set(Some((name, known | bit, held)));
        }
        held & bit != 0
    }
}

/// For each list of an op: the item at a position, and all items.
macro_rules! lists {
    ($($one:ident $all:ident: $item:ty = $count:ident $get:expr;)*) => {$(
        #[inline]
        pub(crate) fn $one(self, position: usize) -> Option<$item> {
            // SAFETY: the position is in range.
            (position < self.$count()).then(|| unsafe { $get(self, position) })
        }

        #[inline]
        pub(crate) fn $all(self) -> impl ExactSizeIterator<Item = $item> + DoubleEndedIterator + Clone {
            // SAFETY: the positions are in range, and an op's lists keep their lengths.
            (0..self.$count()).map(move |position| unsafe { $get(self, position) })
        }
    )*};
}

impl Op {
    forward! {
        fn context() -> Context = mlirOperationGetContext;
        /// An inherent or a discardable attribute.
        fn attribute(name: &[u8]) -> Option<Attr> = mlirOperationGetAttributeByName;
    }

    lists! {
        operand operands: Value = operand_count Op::operand_at;
        result results: Value = result_count Op::result_at;
        region regions: Region = region_count Op::region_at;
        successor successors: Block = successor_count Op::successor_at;
    }

    /// The operands at some positions, if it has them.
    #[inline]
    pub(crate) fn some_operands(self, positions: Range<usize>) -> Option<impl ExactSizeIterator<Item = Value>> {
        let has_them = positions.start <= positions.end && positions.end <= self.operand_count();
        // SAFETY: the positions are in range.
        has_them.then(|| positions.map(move |position| unsafe { self.operand_at(position) }))
    }

    pub(crate) fn set_operand(self, position: usize, value: Value) {
        assert!(position < self.operand_count());
        // SAFETY: the position is in range.
        unsafe { c::mlirOperationSetOperand(self.to_c(), position as isize, value.to_c()) }
    }

    pub(crate) fn blocks(self) -> impl Iterator<Item = Block> {
        self.regions().flat_map(Region::blocks)
    }

    /// This op, its parent, and so on.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), |op| op.parent())
    }

    #[inline]
    pub(crate) fn has(self, wanted: Trait) -> bool {
        meliorate_has_trait(self, wanted)
    }

    pub(crate) fn has_id(self, wanted: TraitId) -> bool {
        meliorate_has_trait_id(self, wanted)
    }

    pub(crate) fn is_within(self, outer: Op) -> bool {
        self.ancestors().any(|op| op == outer)
    }

    /// Its results, and the arguments of its blocks.
    pub(crate) fn defined_values(self) -> impl Iterator<Item = Value> {
        self.results().chain(self.blocks().flat_map(Block::arguments))
    }

    /// Whether MLIR accepts an op that it has not verified, and the ops in it.
    pub(crate) fn is_valid(self) -> bool {
        let is_valid_block = |block: Block| !block.lacks_terminator() && block.ops().all(Op::is_valid);
        stacker::maybe_grow(256 << 10, 4 << 20, || {
            self.quietly_verifies(false) && self.blocks().all(is_valid_block) && self.quietly_verifies(true)
        })
    }

    /// Verifiers may leave caches among the op's attributes, which this takes out again.
    pub(crate) fn quietly_verifies(self, after_regions: bool) -> bool {
        let (attributes, verdict) = (self.discardable_attributes(), self.verify(after_regions));
        // SAFETY: it is the op's own dictionary.
        unsafe { meliorate_set_discardable(self, attributes) };
        verdict.is_ok()
    }

    /// As `quietly_verifies`, before and after the regions.
    pub(crate) fn quietly_verifies_whole(self) -> bool {
        let attributes = self.discardable_attributes();
        let verdict =
            self.context().attempt(|| (meliorate_verify(self, false) && meliorate_verify(self, true)).then_some(()));
        // SAFETY: it is the op's own dictionary.
        unsafe { meliorate_set_discardable(self, attributes) };
        verdict.is_ok()
    }

    pub(crate) fn has_sound_attributes(self) -> bool {
        self.context().attempt(|| meliorate_has_sound_attributes(self).then_some(())).is_ok()
    }

    pub(crate) fn has_layout_spec(self) -> bool {
        meliorate_has_layout_spec(self)
    }

    /// Whether this op, with the other created ones, only repeats `old` and what defines its operands.
    pub(crate) fn repeats(self, old: Op, created: &[Op]) -> bool {
        meliorate_repeats(self, old, created.into())
    }

    pub(crate) fn constant(self) -> Option<Attr> {
        self.has(Trait::Constant).then(|| self.constant_value())?
    }

    /// What an op without operands folds to.
    #[inline]
    pub(crate) fn constant_value(self) -> Option<Attr> {
        // SAFETY: its folder reads no operand.
        (self.operand_count() == 0).then(|| unsafe { meliorate_constant(self) })?
    }

    pub(crate) fn indexing_maps(self) -> Option<Attr> {
        meliorate_indexing_maps(self)
    }

    pub(crate) fn attributes(self) -> Vec<Attr> {
        gather(|sink| meliorate_attributes(self, sink)).0
    }

    /// The properties, as a dictionary. It is slow.
    pub(crate) fn properties(self) -> Option<Attr> {
        meliorate_properties_attribute(self)
    }

    /// Where ops of this name store each of some attributes. It ends early if they store none.
    pub(crate) fn find_attributes(self, names: &[&str]) -> impl Iterator<Item = Option<AttributeSlot>> + use<> {
        // SAFETY: the accessor of an inherent attribute copies a pointer, and does not follow it.
        let offsets = unsafe { self.find_offsets(names, false) };
        offsets.into_iter().map(move |offset| Some(AttributeSlot(self.name(), offset?)))
    }

    /// Where ops of this name store an array of `count` segment sizes.
    pub(crate) fn find_segments(self, name: &str, count: usize) -> Option<SegmentSlot> {
        _ = self.attribute(name.as_bytes())?.i32_array().filter(|sizes| count > 0 && sizes.len() == count)?;
        // SAFETY: it is an array of sizes, and not empty.
        Some(SegmentSlot(self.name(), unsafe { self.find_offsets(&[name], true) }.pop()??, count))
    }

    unsafe fn find_offsets(self, names: &[&str], are_segment_sizes: bool) -> Vec<Option<usize>> {
        let (names, mut offsets) = (Vec::from_iter(names.iter().map(|&name| Slice::from(name))), Vec::new());
        let mut add = |offset: isize| offsets.push(offset.try_into().ok());
        // SAFETY: the caller knows what the names stand for.
        unsafe { meliorate_offsets(self, names[..].into(), are_segment_sizes, Sink::new(&mut add)) };
        offsets
    }

    /// The operands that this branch, or the terminators of this region branch, pass on.
    pub(crate) fn flows(self) -> Vec<Flow> {
        gather(|sink| meliorate_flows(self, sink)).0
    }

    /// Which operands of a call are its arguments.
    pub(crate) fn call_arguments(self) -> Option<Range<usize>> {
        let (mut start, mut count) = (0, 0);
        // SAFETY: the op is a call.
        self.has(Trait::Call).then(|| unsafe { meliorate_call_arguments(self, &mut start, &mut count) })?;
        Some(start..start + count)
    }

    /// A function's signature, as a builtin function type.
    pub(crate) fn signature(self) -> Option<Type> {
        meliorate_signature(self)
    }

    /// False if the function cannot have these types.
    pub(crate) fn set_signature(self, signature: Type) -> bool {
        // SAFETY: the op is a function, and the type is a function's.
        self.has(Trait::Function) && signature.is_function() && unsafe { meliorate_set_signature(self, signature) }
    }

    /// Runs the op's own verifier: the part before its regions are looked at, or the part after.
    pub(crate) fn verify(self, after_regions: bool) -> Result<(), String> {
        self.context().attempt(|| meliorate_verify(self, after_regions).then_some(()))
    }

    /// A new op like this prototype.
    #[inline]
    pub(crate) fn instantiate(
        self,
        location: Location,
        operands: &[Value],
        successors: &[Block],
        (block, before): (Block, Option<Op>),
    ) -> Op {
        meliorate_instantiate(self, location, &operands.into(), &successors.into(), block, before)
    }

    pub(crate) fn copy_regions_from(self, original: Op) {
        self.regions().zip(original.regions()).for_each(|(own, region)| own.copy_from(region));
    }

    /// Drops the uses that this op, and the ops in it, make. It is then fit only to be erased.
    pub(crate) fn drop_references(self) {
        meliorate_drop_references(self);
    }

    /// The text of each op and the name of each value, as they are in `scope`, which holds them all.
    pub(crate) fn print_within(scope: Op, ops: &[Op], values: &[Value]) -> (Vec<String>, Vec<String>) {
        // SAFETY: the flags and the state are freed after their last use.
        unsafe {
            let flags = c::mlirOpPrintingFlagsCreate();
            c::mlirOpPrintingFlagsUseLocalScope(flags);
            c::mlirOpPrintingFlagsElideLargeElementsAttrs(flags, 16);
            let state = c::mlirAsmStateCreateForOperation(scope.to_c(), flags);
            let texts = ops
                .iter()
                .map(|op| printed(|append, text| c::mlirOperationPrintWithState(op.to_c(), state, append, text)))
                .collect();
            let names = values
                .iter()
                .map(|value| printed(|append, text| c::mlirValuePrintAsOperand(value.to_c(), state, append, text)))
                .collect();
            c::mlirAsmStateDestroy(state);
            c::mlirOpPrintingFlagsDestroy(flags);
            (texts, names)
        }
    }
}

/// Where the ops of one name store an attribute.
#[derive(Clone, Copy)]
pub struct AttributeSlot(Name, usize);

impl AttributeSlot {
    #[inline]
    pub fn read(self, op: Op) -> Option<Attr> {
        assert!(op.name() == self.0);
        // SAFETY: ops of this name have an attribute at this offset of their properties.
        unsafe { op.0.byte_add(op.offsets()[0] + self.1).cast::<Option<Attr>>().read_unaligned() }
    }
}

/// Where the ops of one name store their segment sizes.
#[derive(Clone, Copy)]
pub struct SegmentSlot(Name, usize, usize);

impl SegmentSlot {
    #[inline]
    pub fn read(self, op: &Op) -> &[i32] {
        assert!(op.name() == self.0);
        // SAFETY: ops of this name have that many sizes at this offset of their properties.
        unsafe { std::slice::from_raw_parts(op.0.as_ptr().byte_add(op.offsets()[0] + self.1).cast(), self.2) }
    }
}

/// An op in no block, which is freed with this.
pub struct Owned(pub(crate) Op);

impl Owned {
    pub fn make(location: Location, description: &Description) -> Result<Owned, String> {
        location.context().attempt(|| meliorate_make(location, description)).map(Owned)
    }

    /// An op that the context knows, with no attributes set.
    pub fn plain(name: &str, results: &[Type], regions: usize, location: Location) -> Owned {
        let (name, settings, results, operands) = (name.into(), [][..].into(), results.into(), [][..].into());
        Owned(
            meliorate_make(location, &Description { name, settings, original: None, results, operands, regions })
                .expect("the op is known"),
        )
    }

    /// The result types that MLIR infers. Those that the op has are all `stand_in`.
    pub fn infer_results(&self, stand_in: Type) -> Result<Vec<Type>, String> {
        self.0.context().attempt(|| {
            let (types, succeeded) = gather(|sink| meliorate_infer(self.0, stand_in, sink));
            succeeded.then_some(types)
        })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: it is in no block, and its handle goes with this.
        unsafe { self.0.free() }
    }
}

/// MLIR's cache of symbol tables. It must not outlive a change to them.
pub struct Symbols(*mut c_void);

impl Symbols {
    pub fn new() -> Symbols {
        Symbols(meliorate_symbols_new())
    }

    /// The symbols that an attribute of `user` refers to.
    pub fn referred_to(&mut self, user: Op, attribute: Attr) -> Vec<Op> {
        // SAFETY: the collection is live.
        gather(|sink| unsafe { meliorate_symbols_in(self.0, user, attribute, sink) }).0
    }
}

impl Drop for Symbols {
    fn drop(&mut self) {
        // SAFETY: this is its last use.
        unsafe { meliorate_symbols_delete(self.0) }
    }
}

impl Name {
    forward!(fn bytes() -> &'static [u8] = mlirIdentifierStr;);
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&String::from_utf8_lossy(self.bytes()))
    }
}
