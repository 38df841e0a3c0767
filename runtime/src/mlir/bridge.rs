//! The functions of the C++ bridge, which documents them. Those marked `safe` accept any live handles.

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;
use std::ptr::NonNull;

use mlir_sys::{MlirDialectRegistry, MlirOpPassManager, MlirPass, MlirRewriterBase};

use super::composites::Composite;
use super::pass::PassInfo;
use super::{
    AffineExpr, AffineMap, Arithmetic, Attr, Block, Context, Ieee, Location, Op, Region, Trait, TraitId, Type, Value,
};

/// C++'s `ArrayRef` and `StringRef`.
#[repr(C)]
pub struct Slice<'a, T>(*const T, usize, PhantomData<&'a [T]>);

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    #[inline]
    fn from(items: &'a [T]) -> Self {
        Slice(items.as_ptr(), items.len(), PhantomData)
    }
}

impl<'a> From<&'a str> for Slice<'a, u8> {
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

impl<'a, T> Slice<'a, T> {
    pub fn get(&self) -> &'a [T] {
        // SAFETY: it was made from a slice, here or in C++, where an empty one may be null.
        if self.1 == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

/// A closure that C++ can call. It must not panic.
#[repr(C)]
pub struct Sink<'a, T>(*mut c_void, unsafe extern "C" fn(*mut c_void, T), PhantomData<&'a mut ()>);

impl<'a, T> Sink<'a, T> {
    pub fn new<F: FnMut(T)>(closure: &'a mut F) -> Self {
        unsafe extern "C" fn call<T, F: FnMut(T)>(closure: *mut c_void, item: T) {
            // SAFETY: it is the closure below, which is borrowed for as long as the sink lives.
            (unsafe { &mut *closure.cast::<F>() })(item);
        }
        Sink((&raw mut *closure).cast(), call::<T, F>, PhantomData)
    }

    /// A sink that several threads may call at once.
    pub fn shared<F: Fn(T) + Sync>(closure: &'a F) -> Self {
        unsafe extern "C" fn call<T, F: Fn(T)>(closure: *mut c_void, item: T) {
            // SAFETY: as above.
            (unsafe { &*closure.cast::<F>() })(item);
        }
        Sink((&raw const *closure).cast_mut().cast(), call::<T, F>, PhantomData)
    }

    pub fn send(&mut self, item: T) {
        // SAFETY: the function and its state were made together.
        unsafe { (self.1)(self.0, item) }
    }
}

/// The items that a call gives to a sink, with the call's own result.
pub fn gather<T, R>(call: impl FnOnce(Sink<T>) -> R) -> (Vec<T>, R) {
    let mut items = Vec::new();
    let result = call(Sink::new(&mut |item| items.push(item)));
    (items, result)
}

/// An attribute to set, or to remove.
#[repr(C)]
pub struct Setting<'a> {
    pub name: Slice<'a, u8>,
    pub value: Option<Attr>,
    pub is_inherent: bool,
}

/// An op to make.
#[repr(C)]
pub struct Description<'a> {
    pub name: Slice<'a, u8>,
    pub settings: Slice<'a, Setting<'a>>,
    /// An op of the same name, whose attributes are the ones to start from.
    pub original: Option<Op>,
    pub results: Slice<'a, Type>,
    pub operands: Slice<'a, Value>,
    pub regions: usize,
}

/// An operand, and a value that it is passed to.
#[repr(C)]
pub struct Flow {
    pub user: Op,
    pub operand: usize,
    pub target: Value,
}

#[derive(Default)]
#[repr(C)]
pub struct Layout {
    pub bits: i64,
    pub bytes: i64,
    pub alignment: i64,
}

/// What a result folds to.
#[repr(C)]
pub struct Folded(pub Option<Value>, pub Option<Attr>);

#[repr(C)]
pub struct Note<'a>(pub Location, pub Slice<'a, u8>);

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Severity {
    Warning = 1,
    Error = 2,
    Remark = 3,
}

unsafe extern "C" {
    pub safe fn meliorate_make(location: Location, description: &Description) -> Option<Op>;
    pub safe fn meliorate_set_in_place(op: Op, settings: Slice<Setting>) -> bool;
    pub safe fn meliorate_affine_parts(expression: AffineExpr, number: &mut i64, sides: &mut [AffineExpr; 2]) -> u32;
    pub safe fn meliorate_new(bytes: usize) -> Option<NonNull<c_void>>;
    pub fn meliorate_delete(memory: NonNull<c_void>);
    pub safe fn meliorate_shape(ty: Type, sizes: &mut Slice<i64>) -> Option<Type>;
    pub safe fn meliorate_element(ty: Type) -> Option<Type>;
    pub safe fn meliorate_holds_symbol(attribute: Attr) -> bool;
    pub safe fn meliorate_infer(op: Op, stand_in: Type, sink: Sink<Type>) -> bool;
    pub safe fn meliorate_repeats(fresh: Op, old: Op, created: Slice<Op>) -> bool;
    pub safe fn meliorate_instantiate(
        prototype: Op,
        location: Location,
        operands: &Slice<Value>,
        successors: &Slice<Block>,
        block: Block,
        before: Option<Op>,
    ) -> Op;
    pub safe fn meliorate_copy_region(from: Region, to: Region);
    pub safe fn meliorate_copy(
        ops: Slice<Op>,
        from: &Slice<Value>,
        to: &Slice<Value>,
        block: Block,
        before: Option<Op>,
        sink: &Sink<Op>,
    );
    pub safe fn meliorate_drop_references(op: Op);
    pub fn meliorate_replace(rewriter: MlirRewriterBase, root: Op, created: Slice<Op>, values: Option<&Slice<Value>>);
    pub safe fn meliorate_properties_attribute(op: Op) -> Option<Attr>;
    pub fn meliorate_offsets(like: Op, names: Slice<Slice<u8>>, are_segment_sizes: bool, sink: Sink<isize>);
    pub safe fn meliorate_verify(op: Op, after_regions: bool) -> bool;
    pub safe fn meliorate_lacks_terminator(block: Block) -> bool;

    pub safe fn meliorate_has_trait(op: Op, wanted: Trait) -> bool;
    pub safe fn meliorate_has_layout_spec(op: Op) -> bool;
    pub safe fn meliorate_has_sound_attributes(op: Op) -> bool;
    pub fn meliorate_set_discardable(op: Op, attributes: Attr);
    pub fn meliorate_bounds(map: AffineMap, limits: Slice<i64>, sink: Sink<i64>);
    pub safe fn meliorate_registered_ops(context: Context, wanted: Option<TraitId>, sink: Sink<Slice<'static, u8>>);
    pub safe fn meliorate_trait_id(name: Slice<u8>) -> TraitId;
    pub safe fn meliorate_has_trait_id(op: Op, wanted: TraitId) -> bool;
    pub safe fn meliorate_has_expected_bit_fields() -> bool;
    pub safe fn meliorate_printer_new(context: Context) -> *mut c_void;
    pub fn meliorate_printer_free(printer: *mut c_void);
    pub fn meliorate_print(printer: *mut c_void, attribute: Attr, sink: Sink<Slice<u8>>);
    pub safe fn meliorate_parts(whole: Attr, sink: Sink<Attr>);
    pub safe fn meliorate_is_unprintable(attribute: Attr) -> bool;
    pub fn meliorate_replace_parts(whole: Attr, from: Slice<Attr>, to: &Slice<Attr>) -> Attr;
    pub fn meliorate_opt_expand(arguments: Slice<*const c_char>, sink: &Sink<Slice<u8>>);
    pub fn meliorate_constant(op: Op) -> Option<Attr>;
    pub safe fn meliorate_flows(op: Op, sink: Sink<Flow>);
    pub fn meliorate_call_arguments(op: Op, start: &mut usize, count: &mut usize);
    pub safe fn meliorate_signature(op: Op) -> Option<Type>;
    pub fn meliorate_set_signature(op: Op, signature: Type) -> bool;
    pub safe fn meliorate_symbols_new() -> *mut c_void;
    pub fn meliorate_symbols_delete(symbols: *mut c_void);
    pub safe fn meliorate_attributes(op: Op, sink: Sink<Attr>);
    pub fn meliorate_symbols_in(symbols: *mut c_void, user: Op, attribute: Attr, sink: Sink<Op>);
    pub safe fn meliorate_indexing_maps(op: Op) -> Option<Attr>;
    pub safe fn meliorate_layout(anchor: Op, ty: Type, out: &mut Layout) -> bool;
    pub fn meliorate_zero(ty: Type) -> Option<Attr>;
    pub safe fn meliorate_attribute_type(attribute: Attr) -> Option<Type>;
    pub safe fn meliorate_is_layout(attribute: Attr) -> bool;
    pub safe fn meliorate_elements(attribute: Attr, sink: Sink<Attr>) -> bool;

    pub safe fn meliorate_move_followers(entry: Block, after: Block);
    pub safe fn meliorate_add_head(block: Block) -> Block;
    pub safe fn meliorate_take_regions(from: Op, to: Op);
    pub safe fn meliorate_like(
        op: Op,
        location: Location,
        types: &Slice<Type>,
        operands: &Slice<Value>,
        block: Block,
        before: Option<Op>,
    ) -> Op;
    pub safe fn meliorate_predecessors(block: Block, sink: Sink<Op>);
    pub safe fn meliorate_passed_operands(op: Op, target: Option<Block>, sink: Sink<usize>);
    pub safe fn meliorate_leading_operands(op: Op) -> usize;
    pub safe fn meliorate_expand_operands(op: Op, counts: Slice<usize>, values: &Slice<Value>);
    pub safe fn meliorate_expand_attributes(op: Op, arguments: Slice<usize>, results: Slice<usize>);
    pub safe fn meliorate_fold(op: Op, sink: Sink<Folded>);
    pub safe fn meliorate_materialize(op: Op, constant: Attr, ty: Type, location: Location) -> Option<Op>;

    pub fn meliorate_number(ty: Type, words: Slice<u64>) -> Attr;
    pub safe fn meliorate_int_value(attribute: Attr, out: &mut i64) -> bool;
    pub safe fn meliorate_wide_int(attribute: Attr, sink: Sink<u64>);
    pub safe fn meliorate_ieee_bits(float: Ieee, sink: Sink<u64>);
    pub safe fn meliorate_ieee_truncated(float: Ieee, sink: Sink<u64>);
    pub fn meliorate_ieee_from_int(ty: Type, words: Slice<u64>) -> Option<Attr>;
    pub fn meliorate_ieee_rounded(float: Ieee, ty: Type) -> Option<Attr>;
    pub fn meliorate_ieee_compare(left: Ieee, right: Ieee) -> u32;
    pub fn meliorate_ieee(arithmetic: Arithmetic, left: Ieee, right: Ieee) -> Option<Attr>;

    pub safe fn meliorate_take_apart(kind: Composite, whole: Attr, sink: Sink<Attr>) -> bool;
    pub fn meliorate_put_together(kind: Composite, context: Context, parts: Slice<Attr>) -> Option<Attr>;
    pub safe fn meliorate_inner_types(ty: Type, sink: Sink<Type>);
    pub fn meliorate_with_inner_types(ty: Type, inner: Slice<Type>) -> Option<Type>;

    pub safe fn meliorate_is_taken(name: Slice<u8>) -> bool;
    pub safe fn meliorate_tune_heap();
    pub fn meliorate_pass_new(info: &PassInfo, options: Slice<u8>, complain: Sink<Slice<u8>>) -> MlirPass;
    pub fn meliorate_pass_add(
        manager: MlirOpPassManager,
        name: Slice<u8>,
        options: Slice<u8>,
        complain: &Sink<Slice<u8>>,
    ) -> bool;
    pub fn meliorate_pass_register(info: &PassInfo) -> bool;
    pub safe fn meliorate_diagnose(location: Location, severity: Severity, message: Slice<u8>, notes: Slice<Note>);
    pub safe fn meliorate_threads(context: Context) -> usize;
    pub fn meliorate_parallel(context: Context, count: usize, work: Sink<usize>);
    pub safe fn meliorate_parse_unverified(context: Context, text: Slice<u8>, name: Slice<u8>) -> Option<Op>;
    pub safe fn meliorate_add_flag(
        name: Slice<'static, u8>,
        doc: Slice<'static, u8>,
        value: Slice<'static, u8>,
        needs_value: bool,
    );
    pub fn meliorate_opt_parse(arguments: Slice<*const c_char>, registry: MlirDialectRegistry, sink: &Sink<Slice<u8>>);
    pub fn meliorate_opt_run(
        arguments: &Slice<*const c_char>,
        registry: MlirDialectRegistry,
        input: Slice<u8>,
        output: Slice<u8>,
    ) -> bool;

    pub safe fn meliorate_is_shared() -> bool;
    pub fn meliorate_load_dialects(path: Slice<u8>, registry: MlirDialectRegistry, complain: Sink<Slice<u8>>);
    pub fn meliorate_append_registry(from: MlirDialectRegistry, to: MlirDialectRegistry);
}
