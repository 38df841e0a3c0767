//! Looking at values, ops and blocks.

use indexmap::IndexSet;
use meliorate_tables::{Driver, OpId, OpSet, TRAITS};
use rustc_hash::FxHashSet;

use super::*;
use crate::mlir::{Block, Folded, Region, for_each_nested};
use crate::rewrite::{Handles, Reach};
use crate::value::Store;

#[inline]
pub fn value_type(value: Value, _: &mut Cx) -> Done<Type> {
    Ok(value.ty())
}

#[inline]
pub fn value_definition(value: Value, _: &mut Cx) -> Done<Option<Op>> {
    Ok(value.definition())
}

fn handle(block: Option<Block>, cx: &mut Cx) -> Option<Handle> {
    cx.rewriter.widen(Reach::Regions);
    block.map(|block| cx.rewriter.handles.of(block))
}

pub fn value_block(value: Value, cx: &mut Cx) -> Done<Handle> {
    handle(cx.rewriter.successor_of(value).block(), cx).map_or_else(|| fault("the value is in no block"), Ok)
}

pub fn value_users(value: Value, cx: &mut Cx) -> Done<List<Op>> {
    value.block().map_or(Ok(()), |block| cx.rewriter.look_at(block, Reach::Anywhere))?;
    cx.store.gather(value.users())
}

pub fn match_constant(value: Value, cx: &mut Cx) -> Done<Option<Int>> {
    let Some(constant) = value.definition().and_then(|op| cx.selector.constant(op)) else { return Ok(None) };
    match cx.selector.int(constant) {
        Some(number) => Ok(Some(Int::Small(number))),
        None => cx.store.int_in(constant.splat().unwrap_or(constant)),
    }
}

#[inline]
pub fn match_constant_attr(value: Value, cx: &mut Cx) -> Done<Option<Attr>> {
    Ok(value.definition().and_then(|op| cx.selector.constant(op)))
}

#[inline]
pub fn is_op(op: Op, id: OpId, cx: &Cx) -> bool {
    op.name() == cx.setup.names[id.0]
}

#[inline]
pub fn is_among(op: Op, set: OpSet, cx: &mut Cx) -> bool {
    cx.setup.is_among(op, cx.selector.treatment(op).id(), set)
}

pub fn op_op_name(op: Op, cx: &mut Cx) -> Done<Str> {
    cx.store.text(op.name().bytes())
}

pub fn op_operands(op: Op, cx: &mut Cx) -> Done<List<Value>> {
    cx.store.list(op.operands())
}

pub fn op_results(op: Op, cx: &mut Cx) -> Done<List<Value>> {
    cx.store.list(op.results())
}

#[inline]
pub fn only_result(op: Op, _: &mut Cx) -> Done<Value> {
    match (op.result_count(), op.result(0)) {
        (1, Some(result)) => Ok(result),
        (count, _) => fault(format_args!("'{}' is used as one value, but it has {count} results", op.name())),
    }
}

#[inline]
pub fn only_type(op: Op, _: &mut Cx) -> Done<Option<Type>> {
    Ok(op.result(0).filter(|_| op.result_count() == 1).map(Value::ty))
}

#[inline]
pub fn op_type(op: Op, cx: &mut Cx) -> Done<Type> {
    only_result(op, cx).map(Value::ty)
}

pub fn op_types(op: Op, cx: &mut Cx) -> Done<List<Type>> {
    cx.store.list(op.results().map(Value::ty))
}

pub fn types_of(values: List<Value>, cx: &mut Cx) -> Done<List<Type>> {
    cx.store.list(values.iter().map(Value::ty))
}

pub(in crate::eval) fn region_blocks(region: Region, handles: &Handles, store: &mut Store) -> Done<List<Handle>> {
    store.gather(region.blocks().map(|block| handles.of(block)))
}

pub fn op_regions(op: Op, cx: &mut Cx) -> Done<List<List<Handle>>> {
    cx.rewriter.look_into(op)?;
    cx.store.map(op.regions(), |store, region| region_blocks(region, &cx.rewriter.handles, store))
}

pub fn op_block(op: Op, cx: &mut Cx) -> Done<Option<Handle>> {
    Ok(handle(op.block(), cx))
}

pub fn op_parent(op: Op, cx: &mut Cx) -> Done<Option<Op>> {
    cx.rewriter.widen(Reach::Regions);
    Ok(op.parent())
}

pub fn op_next(op: Op, cx: &mut Cx) -> Done<Option<Op>> {
    op.block().map_or(Ok(()), |block| cx.rewriter.look_along(block))?;
    Ok(op.next())
}

pub fn op_successors(op: Op, cx: &mut Cx) -> Done<List<Handle>> {
    cx.rewriter.widen(Reach::Regions);
    cx.store.list(op.successors().map(|block| cx.rewriter.handles.of(block)))
}

pub fn op_discardable(op: Op, cx: &mut Cx) -> Done<List<(Str, Attr)>> {
    if Some(op.discardable_attributes()) == cx.setup.no_attributes {
        return cx.store.list([]);
    }
    // An op without properties keeps all its attributes in one dictionary.
    let fields = cx.selector.treatment(op).id().map_or(&[][..], |id| cx.setup.tables.ops[id.0].fields);
    let is_own = |name: &[u8]| {
        name.ends_with(b"SegmentSizes")
            || fields.iter().any(|(own, kind)| own.as_bytes() == name && kind.attribute().is_some())
    };
    let entries = op.discardable_attributes().entries().into_iter().flatten().filter(|(name, _)| !is_own(name));
    cx.store.map(entries, |store, (name, value)| Ok((store.text(name)?, value)))
}

pub fn attribute(op: Op, name: Str, _: &mut Cx) -> Done<Option<Attr>> {
    Ok(op.attribute(name.items()))
}

/// Some of MLIR's code takes for granted that an op is valid.
fn is_sound(op: Op, cx: &Cx) -> bool {
    !cx.setup.is(Driver::Verify) || op.is_valid()
}

pub fn has_trait(op: Op, wanted: Int, cx: &mut Cx) -> Done<bool> {
    let wanted = TRAITS[wanted.index()].0;
    let looks_inside = matches!(wanted, Trait::NoMemoryEffect | Trait::Speculatable);
    if looks_inside && op.region_count() > 0 {
        cx.rewriter.look_through(op)?;
    }
    Ok(if looks_inside { is_sound(op, cx) && op.has(wanted) } else { cx.rewriter.has(op, wanted) })
}

pub fn is_defined_outside(value: Value, op: Op, _: &mut Cx) -> Done<bool> {
    let (Some(home), around) = (value.block(), op.parent()) else { return Ok(true) };
    Ok(home.holders().take_while(|&holder| Some(holder) != around).all(|holder| holder != op))
}

pub fn inputs_of(op: Op, cx: &mut Cx) -> Done<List<Value>> {
    let (mut inputs, mut inner) =
        (IndexSet::<Value, rustc_hash::FxBuildHasher>::from_iter(op.operands()), FxHashSet::default());
    if op.region_count() > 0 {
        cx.rewriter.look_through(op)?;
        inner.extend(op.blocks());
        for_each_nested(op, &mut |own, _| (inputs.extend(own.operands()), inner.extend(own.blocks())).1);
    }
    cx.store.spend(inputs.len())?;
    cx.store.gather(inputs.into_iter().filter(|value| value.block().is_none_or(|block| !inner.contains(&block))))
}

pub fn folded(op: Op, cx: &mut Cx) -> Done<Option<List<(Option<Value>, Option<Attr>)>>> {
    cx.store.spend(256)?;
    op.parent().map_or(Ok(()), |parent| cx.rewriter.look_into(parent))?;
    let results = is_sound(op, cx).then(|| op.folded()).flatten();
    results
        .map(|results| cx.store.list(results.into_iter().map(|Folded(value, constant)| (value, constant))))
        .transpose()
}

/// The interface takes the op's structure for granted, so a malformed op has no maps.
pub fn indexing_maps(op: Op, cx: &mut Cx) -> Done<Option<List<AffineMap>>> {
    if !op.has(Trait::IndexingMaps) {
        return Ok(None);
    }
    if cx.setup.is(Driver::Verify) && op.region_count() > 0 {
        cx.rewriter.look_through(op)?;
    }
    if cx.setup.is(Driver::Verify) && (malformed(op, cx)?.is_some() || !can_derive_maps(op)) {
        return Ok(None);
    }
    let maps: Option<Vec<_>> = op.indexing_maps().and_then(Attr::items).and_then(|maps| maps.map(Attr::map).collect());
    maps.map(|maps| cx.store.list(maps)).transpose()
}

/// The maps of an op with lists of inputs and outputs follow from its attributes and the rank of its output.
fn can_derive_maps(op: Op) -> bool {
    let sizes = op.attribute(b"operandSegmentSizes").and_then(Attr::i32_array).map(Vec::from_iter);
    let Some(&[inputs @ 0..=i32::MAX, 1]) = sizes.as_deref() else { return op.is_valid() };
    let has_ranked_output = op.operand(inputs as usize).is_some_and(|output| output.ty().has_rank() == Some(true));
    has_ranked_output && op.has_sound_attributes()
}

pub fn malformed(op: Op, cx: &mut Cx) -> Done<Option<Str>> {
    let Some(id) = cx.setup.id(op) else { return Ok(None) };
    cx.reader.structural_problem(op, id, &mut cx.store)?.map(|problem| cx.store.text(problem.as_bytes())).transpose()
}

pub fn lookup(name: Str, cx: &mut Cx) -> Done<Option<Op>> {
    Ok(cx.rewriter.lookup(name.items()))
}

pub fn lookup_all(op_name: Str, cx: &mut Cx) -> Done<List<Op>> {
    cx.store.list(cx.rewriter.lookup_all(op_name.items()))
}

fn open(block: Handle, reach: Reach, cx: &mut Cx) -> Done<Block> {
    let block = cx.rewriter.handles.block(block);
    cx.rewriter.look_at(block, reach).map(|()| block)
}

pub fn block_arguments(block: Handle, cx: &mut Cx) -> Done<List<Value>> {
    let block = open(block, Reach::Regions, cx)?;
    if block.parent() != Some(cx.rewriter.root) {
        cx.give_up_recording();
    }
    cx.store.list(cx.rewriter.arguments(block))
}

pub fn block_ops(block: Handle, cx: &mut Cx) -> Done<List<Op>> {
    let block = open(block, Reach::Anywhere, cx)?;
    cx.store.gather(block.ops())
}

pub fn block_first(block: Handle, cx: &mut Cx) -> Done<Option<Op>> {
    open(block, Reach::Anywhere, cx).map(Block::first)
}

pub fn block_last(block: Handle, cx: &mut Cx) -> Done<Option<Op>> {
    open(block, Reach::Anywhere, cx).map(Block::last)
}

pub fn block_parent(block: Handle, cx: &mut Cx) -> Done<Option<Op>> {
    Ok(cx.rewriter.handles.block(block).parent())
}

pub fn block_is_on_cycle(block: Handle, cx: &mut Cx) -> Done<bool> {
    let block = open(block, Reach::Regions, cx)?;
    let seen = if block.region().first() == Some(block) { FxHashSet::default() } else { block.descendants() };
    cx.store.spend(seen.len()).map(|()| seen.contains(&block))
}

pub fn block_entry(block: Handle, cx: &mut Cx) -> Done<Handle> {
    Ok(handle(cx.rewriter.handles.block(block).region().first(), cx).unwrap_or(block))
}
