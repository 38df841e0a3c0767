//! Places, blocks, copies, moves and findings.

use meliorate_tables::Driver;

use super::*;
use crate::convert::Values;
use crate::eval::replay::Deed;
use crate::mlir::{Block, Severity};
use crate::rewrite::Reach;

/// `retype` plans for ops that stay where they are until it ends.
#[inline]
pub(in crate::eval) fn require_own_order(name: &str, cx: &Cx) -> Done {
    if cx.setup.is(Driver::Retype) { fault(format_args!("`{name}` cannot be used under `retype`")) } else { Ok(()) }
}

pub fn enter_region(op: Op, position: Int, cx: &mut Cx) -> Done<Handle> {
    cx.rewriter.enter_region(op, position.index()).map(Handle)
}

pub fn add_argument(block: Handle, ty: Type, cx: &mut Cx) -> Done<Value> {
    cx.store.spend(8)?;
    let argument = cx.rewriter.add_argument(block, ty);
    cx.record(|| Deed::Argument(block, argument));
    Ok(argument)
}

pub fn add_arguments(block: Handle, types: List<Type>, cx: &mut Cx) -> Done<List<Value>> {
    let start = cx.store.collected.len();
    types.iter().try_for_each(|ty| collect(add_argument(block, ty, cx)?, cx))?;
    Ok(cx.store.take_collected(start))
}

pub fn is_terminated(cx: &mut Cx) -> Done<bool> {
    Ok(cx.rewriter.place().0.last().is_some_and(|op| cx.rewriter.has(op, Trait::Terminator)))
}

pub fn enter_place(block: Handle, before: Option<Op>, cx: &mut Cx) -> Done {
    cx.rewriter.enter_place((cx.rewriter.handles.block(block), before))
}

pub fn enter_declaration(name: Str, cx: &mut Cx) -> Done<bool> {
    cx.rewriter.begin_declaration(name.items())
}

pub fn leave(cx: &mut Cx) -> Done {
    cx.rewriter.leave();
    Ok(())
}

pub fn enter_location(location: Location, cx: &mut Cx) -> Done {
    cx.rewriter.enter_location(location);
    Ok(())
}

pub fn leave_location(cx: &mut Cx) -> Done {
    cx.rewriter.leave_location();
    Ok(())
}

pub fn here(cx: &mut Cx) -> Done<Handle> {
    cx.rewriter.widen(Reach::Regions);
    Ok(cx.rewriter.handles.of(cx.rewriter.place().0))
}

#[inline]
fn with_arguments(block: Block, deed: fn(Handle) -> Deed<'static>, types: List<Type>, cx: &mut Cx) -> Done<Handle> {
    let handle = cx.rewriter.handles.of(block);
    cx.record(|| deed(handle));
    cx.store.spend(64)?;
    types.iter().try_for_each(|ty| add_argument(handle, ty, cx).map(drop)).map(|()| handle)
}

pub fn new_block(types: List<Type>, cx: &mut Cx) -> Done<Handle> {
    with_arguments(cx.rewriter.new_block()?, Deed::NewBlock, types, cx)
}

pub fn split_block(types: List<Type>, cx: &mut Cx) -> Done<Handle> {
    with_arguments(cx.rewriter.split_block()?, Deed::Split, types, cx)
}

pub fn resume(block: Handle, cx: &mut Cx) -> Done {
    cx.record(|| Deed::Resume(block));
    cx.rewriter.resume(cx.rewriter.handles.block(block))
}

pub fn inline(
    block: Handle,
    arguments: List<Value>,
    replaced: Option<List<(Value, Value)>>,
    cx: &mut Cx,
) -> Done<List<Value>> {
    let (arguments, replaced) = (Values::from_iter(arguments.iter()), replaced.map(List::to_vec).unwrap_or_default());
    let results = cx.rewriter.inline(cx.rewriter.handles.block(block), &arguments, &replaced, &mut cx.store)?;
    cx.record(|| Deed::Inline(block, &arguments, &results));
    cx.store.list(results)
}

pub fn splice(region: List<Handle>, arguments: List<Value>, caller: Option<Location>, cx: &mut Cx) -> Done<List<Op>> {
    require_own_order("splice", cx)?;
    let blocks = Vec::from_iter(region.iter().map(|block| cx.rewriter.handles.block(block)));
    let Some(&entry) = blocks.first() else { return fault("`splice` is given a region without blocks") };
    cx.rewriter.look_at(entry, Reach::Regions)?;
    if !entry.region().blocks().eq(blocks) {
        return fault("`splice` takes all the blocks of a region");
    }
    let exits = cx.rewriter.splice(entry, &arguments.to_vec(), caller, &mut cx.store)?;
    cx.store.list(exits)
}

pub fn copy(op: Op, operands: Option<List<Value>>, types: Option<List<Type>>, cx: &mut Cx) -> Done<List<Value>> {
    let operands = operands.map_or_else(|| op.operands().collect(), List::to_vec);
    let types = types.map_or_else(|| op.results().map(Value::ty).collect(), List::to_vec);
    cx.store.spend(64 + operands.len() + types.len())?;
    let made = cx.rewriter.copy(op, &operands, &types, &mut cx.store)?;
    cx.store.list(made.results())
}

pub fn move_op(op: Op, cx: &mut Cx) -> Done {
    require_own_order("move", cx)?;
    let inputs = inputs_of(op, cx)?;
    cx.rewriter.move_op(op, &inputs.to_vec())
}

pub fn erase(op: Op, cx: &mut Cx) -> Done {
    require_own_order("erase", cx)?;
    cx.store.spend(16).and_then(|()| cx.rewriter.doom(op))
}

pub fn materialized(op: Op, results: List<(Option<Value>, Option<Attr>)>, cx: &mut Cx) -> Done<List<Value>> {
    let value = |(folded, result): ((Option<Value>, Option<Attr>), Value)| match folded {
        (Some(value), _) => Ok(value),
        (None, Some(constant)) => cx.store.spend(256).and_then(|()| cx.rewriter.materialize(op, constant, result.ty())),
        (None, None) => fault("`materialized` is given a result that is neither a value nor a constant"),
    };
    let values = results.iter().zip(op.results()).map(value).collect::<Done<Vec<_>>>()?;
    cx.store.list(values)
}

/// What a finding costs, in steps.
fn message_of(text: Str, cx: &mut Cx) -> Done<String> {
    cx.store.spend(1024 + text.items().len()).map(|()| text.string())
}

pub fn error(op: Op, message: Str, cx: &mut Cx) -> Done {
    message_of(message, cx).map(|message| cx.reporter.report(Severity::Error, op, message))
}

pub fn warning(op: Op, message: Str, cx: &mut Cx) -> Done {
    message_of(message, cx).map(|message| cx.reporter.report(Severity::Warning, op, message))
}

pub fn note(op: Op, message: Str, cx: &mut Cx) -> Done {
    message_of(message, cx).map(|message| cx.reporter.note(op, message))
}
