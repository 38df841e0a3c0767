//! Converting types and values.

use super::*;
use crate::convert::{Types, Values};

#[inline]
pub fn convert(ty: Type, cx: &mut Cx) -> Done<Type> {
    cx.convert(ty)
}

pub fn convert_all(types: Val, cx: &mut Cx) -> Done<List<Type>> {
    let mut all = Types::new();
    types.spread().iter().try_for_each(|ty| cx.types_for(ty.to()).map(|own| all.extend(own)))?;
    cx.store.list(all)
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
    let (mut old, mut new) = (Values::new(), Values::new());
    values.for_each_value(|value| old.push(value));
    old.into_iter().try_for_each(|value| cx.push_converted(value, &mut new))?;
    cx.store.list(new)
}

pub fn unconverted(values: Val, ty: Type, cx: &mut Cx) -> Done<Value> {
    let mut parts = Values::new();
    values.for_each_value(|value| parts.push(value));
    if let [only] = parts[..]
        && only.ty() == ty
    {
        return Ok(only);
    }
    if !parts.iter().map(|part| part.ty()).eq(cx.types_for(ty)?) {
        return fault(format_args!("`unconverted` is given other values than `{ty}` becomes"));
    }
    require_own_order("unconverted", cx)?;
    cx.rewriter.check_operands("unconverted", &parts, &[])?;
    cx.store.spend(16 + parts.len())?;
    let (location, place) = (cx.rewriter.edit.location, cx.rewriter.place());
    only_result(cx.converter.cast(&mut cx.rewriter, &parts, &[ty], location, place), cx)
}

pub fn unconverted_all(values: List<Value>, types: List<Type>, cx: &mut Cx) -> Done<List<Value>> {
    let (mut rest, mut all) = (values.0.items(), Values::new());
    for ty in types.iter() {
        let parts = match rest.split_off(..cx.types_for(ty)?.len()).unwrap_or_default() {
            [only] => *only,
            parts => Val::List(cx.store.list(parts.iter().copied())?.0),
        };
        all.push(unconverted(parts, ty, cx)?);
    }
    if rest.is_empty() { cx.store.list(all) } else { fault("`unconverted_all` is given more values than the types become") }
}

pub fn converted_block(handle: Handle, cx: &mut Cx) -> Done<Handle> {
    let block = cx.rewriter.handles.block(handle);
    require_own_order("converted_block", cx)?;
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
