//! Looking at values, ops and blocks.

use crate::cx::{Cx, Done, Outcome};
use crate::edit::Reach;
use crate::raw::{Attr, Block, Op, Trait, Value};
use crate::val::Val;

#[inline]
pub fn value_type(value: Val, _: &mut Cx) -> Outcome {
    Ok(value.value().ty().into())
}

#[inline]
pub fn value_definition(value: Val, _: &mut Cx) -> Outcome {
    Ok(value.value().definition().into())
}

pub fn value_block(value: Val, cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Regions);
    Ok(cx.handle(value.value().block()))
}

pub fn value_users(value: Val, cx: &mut Cx) -> Outcome {
    value.value().block().map_or(Ok(()), |block| enter(block, Reach::Anywhere, cx))?;
    cx.gather(value.value().users())
}

#[inline]
pub(crate) fn constant_int(op: Op) -> Option<i64> {
    let constant = op.constant()?;
    constant.int().or_else(|| constant.splat()?.int())
}

#[inline]
pub fn match_constant(value: Val, _: &mut Cx) -> Outcome {
    Ok(value.value().definition().and_then(constant_int).into())
}

pub fn match_constant_attr(value: Val, _: &mut Cx) -> Outcome {
    Ok(value.value().definition().and_then(Op::constant).into())
}

#[inline]
pub fn is_op(op: Val, id: Val, cx: &mut Cx) -> Outcome {
    Ok(matches!(op, Val::Op(op) if op.name() == cx.setup.ops[id.index()].0).into())
}

#[inline]
pub fn is_op_of(op: Val, set: Val, cx: &mut Cx) -> Outcome {
    let id = op.some().and_then(|op| cx.treatment(op.op()).id);
    Ok(id.is_some_and(|id| cx.tables.op_sets[set.index()].binary_search(&(id as usize)).is_ok()).into())
}

#[inline]
pub fn operand(op: Val, position: Val, cx: &mut Cx) -> Outcome {
    op.op().operand(position.index()).map_or_else(|| cx.malformed(op.op(), "operands"), |operand| Ok(operand.into()))
}

pub fn field(op: Val, site: Val, cx: &mut Cx) -> Outcome {
    let &(id, field) = match &cx.tables.fields[site.index()][..] {
        [only] => only,
        choices => {
            let id = cx.treatment(op.op()).id.map(|id| id as usize);
            choices.iter().find(|(own, _)| Some(*own) == id).expect("the op is one of its type's")
        }
    };
    cx.read_field(op.op(), id, field)
}

pub fn op_op_name(op: Val, cx: &mut Cx) -> Outcome {
    cx.text(op.op().name().bytes())
}

pub fn op_operands(op: Val, cx: &mut Cx) -> Outcome {
    cx.list(op.op().operands())
}

pub fn op_results(op: Val, cx: &mut Cx) -> Outcome {
    cx.list(op.op().results())
}

#[inline]
pub fn only_result(op: Val, cx: &mut Cx) -> Outcome {
    let op = op.op();
    match (op.result_count(), op.result(0)) {
        (1, Some(result)) => Ok(result.into()),
        (count, _) => cx.fault(format_args!("'{}' is used as one value, but it has {count} results", op.name())),
    }
}

#[inline]
pub fn op_type(op: Val, cx: &mut Cx) -> Outcome {
    Ok(only_result(op, cx)?.value().ty().into())
}

pub fn op_types(op: Val, cx: &mut Cx) -> Outcome {
    cx.list(op.op().results().map(Value::ty))
}

pub fn op_regions(op: Val, cx: &mut Cx) -> Outcome {
    cx.look_into(op.op())?;
    cx.map(op.op().regions(), |cx, region| cx.handle_list(region.blocks()))
}

pub fn op_block(op: Val, cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Regions);
    Ok(cx.handle(op.op().block()))
}

pub fn op_parent(op: Val, cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Regions);
    Ok(op.op().parent().into())
}

pub fn op_next(op: Val, cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Anywhere);
    Ok(op.op().next().into())
}

pub fn op_successors(op: Val, cx: &mut Cx) -> Outcome {
    cx.edit.widen(Reach::Regions);
    cx.handle_list(op.op().successors())
}

pub fn attribute(op: Val, name: Val, _: &mut Cx) -> Outcome {
    Ok(op.op().attribute(&name.text()).into())
}

pub fn has_trait(op: Val, wanted: Val, cx: &mut Cx) -> Outcome {
    let (op, wanted) = (op.op(), Trait::IN_PRELUDE[wanted.index()]);
    if matches!(wanted, Trait::NoMemoryEffect) && op.region_count() > 0 {
        cx.look_into(op)?;
    }
    // Effects are found by code that takes the op's operands for granted.
    let is_wary = matches!(wanted, Trait::NoMemoryEffect) && cx.setup.is_verifier();
    Ok(((!is_wary || op.is_valid()) && op.has(wanted)).into())
}

/// The interface takes the op's structure for granted, so a malformed op has no maps.
pub fn indexing_maps(op: Val, cx: &mut Cx) -> Outcome {
    let op = op.op();
    if cx.setup.is_verifier() && (malformed(op.into(), cx)?.some().is_some() || !can_derive_maps(op)) {
        return Ok(Val::None);
    }
    let maps: Option<Vec<_>> = op.indexing_maps().and_then(Attr::items).and_then(|maps| maps.map(Attr::map).collect());
    maps.map_or(Ok(Val::None), |maps| cx.list(maps))
}

/// The maps of an op with lists of inputs and outputs follow from its attributes and the rank of its output.
fn can_derive_maps(op: Op) -> bool {
    let sizes = op.attribute(b"operandSegmentSizes").and_then(Attr::i32_array).map(Vec::from_iter);
    let Some(&[inputs @ 0..=i32::MAX, 1]) = sizes.as_deref() else { return op.is_valid() };
    let has_ranked_output = op.operand(inputs as usize).is_some_and(|output| output.ty().has_rank() == Some(true));
    has_ranked_output && op.has_sound_attributes()
}

pub fn malformed(op: Val, cx: &mut Cx) -> Outcome {
    let Some(id) = cx.setup.id(op.op()) else { return Ok(Val::None) };
    cx.structural_problem(op.op(), id)?.map_or(Ok(Val::None), |problem| cx.text(problem.as_bytes()))
}

pub fn lookup(name: Val, cx: &mut Cx) -> Outcome {
    Ok(cx.lookup(&name.text()).into())
}

pub fn lookup_all(op_name: Val, cx: &mut Cx) -> Outcome {
    let ops = cx.lookup_all(&op_name.text());
    cx.list(ops)
}

/// Lets the rule see the content of a block.
pub(super) fn enter(block: Block, reach: Reach, cx: &mut Cx) -> Done {
    cx.edit.widen(reach);
    block.parent().map_or(Ok(()), |parent| cx.look_into(parent))
}

pub fn block_arguments(block: Val, cx: &mut Cx) -> Outcome {
    enter(cx.block(block), Reach::Regions, cx)?;
    cx.list(cx.block(block).arguments())
}

pub fn block_ops(block: Val, cx: &mut Cx) -> Outcome {
    enter(cx.block(block), Reach::Anywhere, cx)?;
    cx.gather(cx.block(block).ops())
}

pub fn block_first(block: Val, cx: &mut Cx) -> Outcome {
    enter(cx.block(block), Reach::Anywhere, cx)?;
    Ok(cx.block(block).first().into())
}

pub fn block_last(block: Val, cx: &mut Cx) -> Outcome {
    enter(cx.block(block), Reach::Anywhere, cx)?;
    Ok(cx.block(block).last().into())
}

pub fn block_parent(block: Val, cx: &mut Cx) -> Outcome {
    Ok(cx.block(block).parent().into())
}

pub fn block_is_on_cycle(block: Val, cx: &mut Cx) -> Outcome {
    let block = cx.block(block);
    enter(block, Reach::Regions, cx)?;
    let (mut pending, mut seen) = (vec![block], rustc_hash::FxHashSet::default());
    pending.retain(|_| block.region().first() != Some(block));
    while let Some(next) = pending.pop().filter(|_| !seen.contains(&block)) {
        pending.extend(next.last().into_iter().flat_map(Op::successors).filter(|&successor| seen.insert(successor)));
    }
    cx.spend(seen.len())?;
    Ok(seen.contains(&block).into())
}

pub fn block_entry(block: Val, cx: &mut Cx) -> Outcome {
    Ok(cx.handle(cx.block(block).region().first()))
}
