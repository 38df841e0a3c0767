//! Converting types and values.

use super::*;
use crate::convert::{Conversion, Types, Values};

#[inline]
pub fn convert(ty: Type, cx: &mut Cx) -> Done<Type> {
    cx.convert(ty)
}

pub fn convert_all(types: Val, cx: &mut Cx) -> Done<List<Type>> {
    let mut all = Types::new();
    for ty in types.spread().iter().map(|ty| ty.to()) {
        if let Conversion::One(new) = cx.conversion(ty)? { all.push(new) } else { all.extend(cx.types_for(ty)?) }
    }
    cx.store.list(all.iter().copied())
}

pub fn convert_inside(ty: Type, cx: &mut Cx) -> Done<Type> {
    let inner = cx.store.list(ty.inner_types())?;
    let made = if ty.is_tuple() {
        Some(cx.setup.context.tuple(&convert_all(pack(inner, cx), cx)?.to_vec()))
    } else {
        ty.with_inner_types(&inner.iter().map(|own| cx.convert(own)).collect::<Done<Vec<_>>>()?)
    };
    made.map_or_else(|| cx.refuse(format!("`{ty}` cannot hold what the types in it become")), Ok)
}

#[inline]
pub fn converted(value: Value, cx: &mut Cx) -> Done<Value> {
    cx.converted(value)
}

pub fn converted_all(values: Val, cx: &mut Cx) -> Done<List<Value>> {
    let (mut all, mut outcome) = (Values::new(), Ok(()));
    values.for_each_value(|value| {
        if outcome.is_ok() {
            outcome = cx.push_converted(value, &mut all);
        }
    });
    outcome.and_then(|()| cx.store.list(all.iter().copied()))
}

pub fn unconverted(values: Val, ty: Type, cx: &mut Cx) -> Done<Value> {
    let mut parts = Values::new();
    values.for_each_value(|value| parts.push(value));
    cx.unconverted(&parts, ty)
}

pub fn unconverted_all(values: List<Value>, types: List<Type>, cx: &mut Cx) -> Done<List<Value>> {
    let (mut parts, mut all) = (Values::new(), Values::new());
    values.iter().for_each(|value| parts.push(value));
    let mut rest = &parts[..];
    for ty in types.iter() {
        let count = if let Conversion::One(_) = cx.conversion(ty)? { 1 } else { cx.types_for(ty)?.len() };
        all.push(cx.unconverted(rest.split_off(..count).unwrap_or_default(), ty)?);
    }
    if !rest.is_empty() {
        return fault("`unconverted_all` is given more values than the types become");
    }
    cx.store.list(all.iter().copied())
}

pub fn converted_block(handle: Handle, cx: &mut Cx) -> Done<Handle> {
    let block = cx.rewriter.handles.block(handle);
    require_own_order("converted_block", cx)?;
    if cx.is_converted(block)? {
        return Ok(handle);
    }
    cx.give_up_recording();
    cx.rewriter.look_at(block, crate::rewrite::Reach::Regions)?;
    cx.store.spend(8 + block.argument_count())?;
    cx.convert_block(block).map(|()| handle)
}

pub fn retyped(op: Op, cx: &mut Cx) -> Done<List<Value>> {
    require_own_order("retyped", cx)?;
    match (op == cx.rewriter.root).then(|| cx.retype_root()).transpose()? {
        Some(Some(results)) => cx.store.list(results),
        Some(None) => fault(format_args!("'{}' cannot have the new types", op.name())),
        None => fault("`retyped` takes only the root"),
    }
}

pub fn converted_type(value: Value, cx: &mut Cx) -> Done<Type> {
    cx.converted_type(value)
}

pub fn tie(values: List<Value>, cx: &mut Cx) -> Done<bool> {
    let changing = each(values, cx)?
        .try_fold(0, |count, value| cx.changes(value.ty()).map(|changes| count + usize::from(changes)))?;
    cx.converter.ties.push(values.to_vec());
    Ok(changing == 0 || changing == values.len())
}
