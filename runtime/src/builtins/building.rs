//! Places, blocks, copies, conversions and findings.

use rustc_hash::FxHashMap;

use super::ir::enter;
use crate::cx::{Cx, Done, Outcome};
use crate::drivers::for_each_nested;
use crate::edit::{Place, Reach};
use crate::raw::{Block, Op, Severity, Trait, Value};
use crate::val::Val;

/// Adds a block to a region of a new op and builds in it. It gives the arguments, grouped as their types are.
pub fn enter_region(op: Val, position: Val, types: Val, cx: &mut Cx) -> Outcome {
    cx.require_shallow(op.op(), 1)?;
    let block = op.op().region(position.index()).expect("the op was built with this region").add_block(None);
    cx.edit.widen(Reach::Regions);
    cx.edit.enter((block, None));
    cx.edit.blocks.push(block);
    cx.map(types.items(), |cx, &types| match types {
        Val::Type(ty) => Ok(block.add_argument(ty, cx.edit.location).into()),
        _ => add_arguments(block, types, cx),
    })
}

fn add_arguments(block: Block, types: Val, cx: &mut Cx) -> Outcome {
    let location = cx.edit.location;
    cx.spend(8 * types.items().len())?;
    cx.list(types.items().iter().map(|ty| block.add_argument(ty.ty(), location)))
}

pub fn is_terminated(cx: &mut Cx) -> Outcome {
    Ok(cx.edit.place().0.last().is_some_and(|op| op.has(Trait::Terminator)).into())
}

pub fn leave(cx: &mut Cx) -> Outcome {
    cx.edit.leave();
    Ok(Val::None)
}

/// Whether the rule may build at a place.
fn require_open((block, before): Place, cx: &mut Cx) -> Done {
    enter(block, Reach::Anywhere, cx)?;
    let holders = || block.parent().into_iter().flat_map(Op::ancestors);
    if before.is_some_and(|op| op.block() != Some(block)) {
        return cx.fault("it builds before an op that is not in the place's block");
    }
    if before.is_none() && block.last().is_some_and(|last| last != cx.root && last.has(Trait::Terminator)) {
        return cx.fault("it builds after the terminator of a block");
    }
    cx.edit.is_inside_root |= holders().any(|op| op == cx.root);
    if cx.setup.pass().is_some() && !holders().any(|op| op == cx.setup.anchor || cx.symbols.is_holder(op)) {
        return cx.fault("it builds outside the op that the pass runs on");
    }
    Ok(())
}

pub fn enter_place(place: Val, cx: &mut Cx) -> Outcome {
    let place = (cx.block(place.items()[0]), place.items()[1].some().map(Val::op));
    require_open(place, cx)?;
    cx.edit.enter(place);
    Ok(Val::None)
}

pub fn enter_declaration(name: Val, cx: &mut Cx) -> Outcome {
    cx.begin_declaration(&name.text()).map(Val::truth)
}

pub fn here(cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Regions);
    Ok(cx.handle(cx.edit.place().0))
}

/// `make` gives the current block, and the new one.
fn add_block(types: Val, cx: &mut Cx, make: impl FnOnce(&mut Cx, Place) -> (Block, Block)) -> Outcome {
    let place = cx.edit.place();
    if let Some(parent) = place.0.parent().filter(|parent| parent.has(Trait::SingleBlock)) {
        return cx.fault(format_args!("it adds a block to '{}', whose regions have only one", parent.name()));
    }
    cx.spend(64)?;
    let (current, block) = make(cx, place);
    cx.edit.widen(Reach::Regions);
    cx.edit.blocks.extend([current, block]);
    add_arguments(block, types, cx).map(|_| cx.handle(block))
}

pub fn new_block(types: Val, cx: &mut Cx) -> Outcome {
    add_block(types, cx, |_, (block, _)| (block, block.region().add_block(Some(block))))
}

pub fn split_block(types: Val, cx: &mut Cx) -> Outcome {
    add_block(types, cx, |cx, place| {
        let (head, rest) = cx.split(place);
        cx.edit.move_to((head, None));
        (head, rest)
    })
}

pub fn resume(block: Val, cx: &mut Cx) -> Outcome {
    let place = (cx.block(block), cx.block(block).first());
    require_open(place, cx)?;
    cx.edit.move_to(place);
    Ok(Val::None)
}

pub fn inline(block: Val, arguments: Val, replaced: Val, cx: &mut Cx) -> Outcome {
    let (block, arguments) = (cx.block(block), arguments.items());
    enter(block, Reach::Regions, cx)?;
    if block.argument_count() != arguments.len() {
        return cx.fault(format_args!(
            "`inline` is given {} values for a block of {} arguments",
            arguments.len(),
            block.argument_count()
        ));
    }
    let given = block.arguments().zip(arguments.iter().map(|argument| argument.value()));
    let pairs = replaced.spread().iter().map(|pair| (pair.items()[0].value(), pair.items()[1].value()));
    let mut mapping: FxHashMap<Value, Value> = given.chain(pairs).collect();
    if let Some((old, new)) =
        mapping.iter().filter(|(old, new)| old.ty() != new.ty()).min_by_key(|(old, _)| old.argument_number())
    {
        return cx.fault(format_args!(
            "`inline` is given a value of type `{}` for one of type `{}`",
            new.ty(),
            old.ty()
        ));
    }

    let mut ops: Vec<Op> = block.ops().collect();
    let terminator =
        ops.pop_if(|op| op.has(Trait::Terminator) || op.has(Trait::Unregistered) && op.result_count() == 0);
    let (target, before) = cx.edit.place();
    if target.parent().into_iter().flat_map(Op::ancestors).any(|holder| holder.block() == Some(block)) {
        return cx.fault("`inline` copies a block into itself");
    }
    let is_replaced = |op: Op, mapping: &FxHashMap<Value, Value>| {
        op.result_count() > 0 && op.results().all(|result| mapping.contains_key(&result))
    };
    ops.retain(|&op| !is_replaced(op, &mapping));
    cx.spend(16 * (ops.len() + mapping.len()))?;
    let (from, to): (Vec<Value>, Vec<Value>) = mapping.iter().unzip();
    let copies = target.add_copies(&ops, &from, &to, before);
    for (&op, &copy) in ops.iter().zip(&copies) {
        // Nested ops were copied whether replaced or not. Both walks pass the same ops in the same order.
        let (mut originals, mut nested) = (Vec::new(), Vec::new());
        for_each_nested(op, &mut |inner, _| originals.push(inner));
        for_each_nested(copy, &mut |inner, _| nested.push(inner));
        for (original, inner) in
            originals.into_iter().zip(nested).rev().filter(|(original, _)| is_replaced(*original, &mapping))
        {
            original.results().zip(inner.results()).for_each(|(old, own)| own.replace_with(mapping[&old]));
            inner.erase();
        }
        cx.edit.impure += usize::from(!copy.has(Trait::NoMemoryEffect));
        cx.add_created(copy, false)?;
        cx.add_copied_content(copy)?;
        mapping.extend(op.results().zip(copy.results()));
    }
    cx.gather(terminator.into_iter().flat_map(Op::operands).map(|value| mapping.get(&value).copied().unwrap_or(value)))
}

#[inline]
pub fn convert(ty: Val, cx: &mut Cx) -> Outcome {
    cx.convert_or_decline(ty.ty()).map(Val::Type)
}

#[inline]
pub fn converted(value: Val, cx: &mut Cx) -> Outcome {
    cx.converted(value.value()).map(Val::Value)
}

pub fn converted_type(value: Val, cx: &mut Cx) -> Outcome {
    cx.converted_type(value.value()).map(Val::Type)
}

pub fn tie(values: Val, cx: &mut Cx) -> Outcome {
    let values: Vec<Value> = values.items().iter().map(|value| value.value()).collect();
    cx.spend(values.len())?;
    let mut changing = 0;
    for value in &values {
        changing += usize::from(cx.convert(value.ty())?.is_some_and(|new| new != value.ty()));
    }
    let can_hold = changing == 0 || changing == values.len();
    cx.converter.ties.push(values);
    Ok(can_hold.into())
}

fn report(severity: Severity, op: Val, message: Val, cx: &mut Cx) -> Outcome {
    cx.spend(1024 + message.text().len())?;
    cx.report(severity, op.op(), message.string());
    Ok(Val::None)
}

pub fn error(op: Val, message: Val, cx: &mut Cx) -> Outcome {
    report(Severity::Error, op, message, cx)
}

pub fn warning(op: Val, message: Val, cx: &mut Cx) -> Outcome {
    report(Severity::Warning, op, message, cx)
}

pub fn note(op: Val, message: Val, cx: &mut Cx) -> Outcome {
    cx.spend(1024 + message.text().len())?;
    match cx.findings[cx.first_finding..].last_mut() {
        Some(finding) => finding.notes.push((op.op().location(), message.string())),
        None => cx.report(Severity::Remark, op.op(), message.string()),
    }
    Ok(Val::None)
}
