//! Types.

use super::text::Masked;
use crate::cx::{Cx, Done, Outcome};
use crate::raw::{Layout, Type};
use crate::val::Val;

/// What a call into MLIR's parser costs, in steps.
pub(super) const PARSE_STEPS: usize = 512;

pub fn parse_type(text: Val, cx: &mut Cx) -> Outcome {
    cx.spend(PARSE_STEPS)?;
    let parsed = cx.setup.context.parse_type(&text.text());
    parsed
        .map(Val::Type)
        .or_else(|message| cx.fault(format_args!("cannot make the type {}: {message}", cx.describe(text))))
}

pub fn parse_type_template(parts: Val, cx: &mut Cx) -> Outcome {
    let masked = Masked::new(parts, cx)?;
    Ok(masked.unmask(parse_type(masked.text, cx)?.ty().to_attr()).held_type().into())
}

pub fn match_type(ty: Val, cx: &mut Cx) -> Outcome {
    cx.text(ty.ty().to_string().as_bytes())
}

#[inline]
pub fn match_integer(ty: Val, _: &mut Cx) -> Outcome {
    Ok(ty.ty().integer_width().into())
}

#[inline]
pub fn match_float(ty: Val, _: &mut Cx) -> Outcome {
    Ok(ty.ty().float_width().into())
}

pub fn match_complex(ty: Val, _: &mut Cx) -> Outcome {
    Ok(ty.ty().complex_element().into())
}

fn sizes(shape: Val) -> Vec<Option<i64>> {
    shape.items().iter().map(|size| size.some().map(Val::int)).collect()
}

fn types(list: Val) -> Vec<Type> {
    list.items().iter().map(|ty| ty.ty()).collect()
}

/// A type made from a shape and other parts.
fn made(kind: &str, result: Result<Type, String>, shape: Val, parts: &[Val], cx: &mut Cx) -> Outcome {
    cx.spend(64 + shape.items().len())?;
    let ty = result.or_else(|message| cx.fault(format_args!("cannot make a {kind} type: {message}")))?;
    cx.nest(ty.into(), parts.iter().copied())
}

/// The shape and the element type of a ranked type of one kind, and then further parts.
fn shaped(ty: Type, is_kind: bool, more: &[Val], cx: &mut Cx) -> Outcome {
    let Some(shape) = ty.shape().filter(|_| is_kind) else { return Ok(Val::None) };
    let shape = cx.list(shape)?;
    cx.list([&[shape, ty.element().into()], more].concat())
}

pub fn vector(shape: Val, element: Val, scalable: Val, cx: &mut Cx) -> Outcome {
    let fixed = || vec![false; shape.items().len()];
    let scalable =
        scalable.some().map_or_else(fixed, |flags| flags.items().iter().map(|flag| flag.is_true()).collect());
    let sizes: Vec<i64> = shape.items().iter().map(|size| size.int()).collect();
    made("vector", Type::vector(&sizes, element.ty(), &scalable), shape, &[element], cx)
}

pub fn match_vector(ty: Val, cx: &mut Cx) -> Outcome {
    let scalable =
        ty.ty().scalable_dimensions().filter(|flags| flags.contains(&true)).map(|flags| cx.list(flags)).transpose()?;
    shaped(ty.ty(), ty.ty().is_vector(), &[scalable.into()], cx)
}

pub fn tensor(shape: Val, element: Val, encoding: Val, cx: &mut Cx) -> Outcome {
    made(
        "tensor",
        Type::tensor(&sizes(shape), element.ty(), encoding.some().map(Val::attr)),
        shape,
        &[element, encoding],
        cx,
    )
}

pub fn match_tensor(ty: Val, cx: &mut Cx) -> Outcome {
    shaped(ty.ty(), ty.ty().is_tensor(), &[ty.ty().encoding().into()], cx)
}

pub fn memref(shape: Val, element: Val, layout: Val, space: Val, cx: &mut Cx) -> Outcome {
    let ty = Type::memref(&sizes(shape), element.ty(), layout.some().map(Val::attr), space.some().map(Val::attr));
    made("memref", ty, shape, &[element, layout, space], cx)
}

pub fn match_memref(ty: Val, cx: &mut Cx) -> Outcome {
    let ty = ty.ty();
    let layout = ty.layout().filter(|layout| !layout.map().is_some_and(|map| map.is_identity()));
    shaped(ty, ty.is_memref(), &[layout.into(), ty.memory_space().into()], cx)
}

pub fn match_unranked_memref(ty: Val, cx: &mut Cx) -> Outcome {
    ty.ty()
        .unranked_memory_space()
        .map_or(Ok(Val::None), |space| cx.list::<Val>([ty.ty().element().into(), space.into()]))
}

pub fn match_strided(ty: Val, cx: &mut Cx) -> Outcome {
    let Some((strides, offset)) = ty.ty().strides() else { return Ok(Val::None) };
    let strides = cx.list(strides)?;
    cx.list([strides, offset.into()])
}

pub fn match_layout_map(ty: Val, _: &mut Cx) -> Outcome {
    Ok(ty.ty().layout_map().into())
}

pub fn match_shaped(ty: Val, cx: &mut Cx) -> Outcome {
    shaped(ty.ty(), true, &[], cx)
}

pub fn function(inputs: Val, results: Val, cx: &mut Cx) -> Outcome {
    let parts = [inputs.items(), results.items()].concat();
    cx.spend(64 + parts.len())?;
    cx.nest(Type::function(cx.setup.context, &types(inputs), &types(results)).into(), parts)
}

pub fn match_function(ty: Val, cx: &mut Cx) -> Outcome {
    ty.ty()
        .function_parts()
        .map_or(Ok(Val::None), |(inputs, results)| cx.map([inputs, results], |cx, types| cx.list(types)))
}

pub fn type_shape(ty: Val, cx: &mut Cx) -> Outcome {
    match ty.ty().shape() {
        Some(shape) => cx.list(shape),
        None => cx.fault(format_args!("`{}` has no shape", ty.ty())),
    }
}

#[inline]
pub fn type_element(ty: Val, _: &mut Cx) -> Outcome {
    Ok(ty.ty().element().map_or(ty, Val::Type))
}

fn layout(ty: Val, cx: &mut Cx) -> Done<Layout> {
    ty.ty()
        .data_layout(cx.layout)
        .map_or_else(|| cx.fault(format_args!("the data layout has no size for `{}`", ty.ty())), Ok)
}

pub fn bits_of(ty: Val, cx: &mut Cx) -> Outcome {
    Ok(layout(ty, cx)?.bits.into())
}

pub fn size_of(ty: Val, cx: &mut Cx) -> Outcome {
    Ok(layout(ty, cx)?.bytes.into())
}

pub fn alignment_of(ty: Val, cx: &mut Cx) -> Outcome {
    Ok(layout(ty, cx)?.alignment.into())
}
