//! Types.

use super::text::Masked;
use super::*;
use crate::mlir::{Layout, Sizes};

/// What a call into MLIR's parser costs, in steps.
pub(super) const PARSE_STEPS: usize = 512;

type Shape = List<Option<Int>>;

pub fn parse_type(text: Str, cx: &mut Cx) -> Done<Type> {
    cx.store.spend(PARSE_STEPS)?;
    cx.setup
        .context
        .parse_type(text.items())
        .or_else(|message| fault(format_args!("cannot make the type {}: {message}", describe(Val::Str(text)))))
}

pub fn type_template<T: Data>(parts: List<T>, cx: &mut Cx) -> Done<Type> {
    let masked = Masked::new(pack(parts, cx), cx)?;
    let parsed = parse_type(masked.text, cx)?;
    Ok(masked.unmask(parsed.to_attr()).held_type().unwrap_or(parsed))
}

pub fn match_type(ty: Type, cx: &mut Cx) -> Done<Option<Str>> {
    cx.store.text(ty.to_string().as_bytes()).map(Some)
}

pub fn integer(width: Int, cx: &mut Cx) -> Done<Type> {
    let made = u32::try_from(width.index()).map_err(|_| format!("no type has the width {width}"));
    or_fault("make an integer type", made.and_then(|width| cx.setup.context.scalar(meliorate_tables::Scalar::I(width))))
}

#[inline]
pub fn match_integer(ty: Type, _: &mut Cx) -> Done<Option<Int>> {
    Ok(ty.integer_width().map(Int::from))
}

#[inline]
pub fn match_float(ty: Type, _: &mut Cx) -> Done<Option<Int>> {
    Ok(ty.float_width().map(Int::from))
}

pub fn match_complex(ty: Type, _: &mut Cx) -> Done<Option<Type>> {
    Ok(ty.complex_element())
}

fn sizes(shape: Shape) -> Done<Vec<Option<i64>>> {
    shape.iter().map(|size| size.map(Int::small).transpose()).collect()
}

fn numbers(sizes: Sizes, cx: &mut Cx) -> Done<Shape> {
    cx.store.list(sizes.iter().map(|size| size.map(Int::Small)))
}

/// A type made of an element, of that many sizes, and of attributes.
fn made(
    kind: &str,
    result: Result<Type, String>,
    (element, rank): (Type, usize),
    parts: &[Option<Attr>],
    cx: &mut Cx,
) -> Done<Type> {
    cx.store.spend(64 + rank)?;
    let ty = result.or_else(|message| fault(format_args!("cannot make a {kind} type: {message}")))?;
    cx.store.nest(ty, parts.iter().flatten().map(|&part| Val::Attr(part)).chain([Val::Type(element)]))
}

pub fn match_shaped(ty: Type, cx: &mut Cx) -> Done<Option<(Shape, Type)>> {
    ty.shaped().map(|(shape, element)| Ok((numbers(shape, cx)?, element))).transpose()
}

pub fn vector(shape: List<Int>, element: Type, scalable: Option<List<bool>>, cx: &mut Cx) -> Done<Type> {
    let (sizes, scalable) = (
        shape.iter().map(Int::small).collect::<Done<Vec<_>>>()?,
        scalable.map_or(vec![false; shape.len()], List::to_vec),
    );
    made("vector", Type::vector(&sizes, element, &scalable), (element, shape.len()), &[], cx)
}

pub fn match_vector(ty: Type, cx: &mut Cx) -> Done<Option<(List<Int>, Type, Option<List<bool>>)>> {
    let Some(flags) = ty.scalable_dimensions() else { return Ok(None) };
    let scalable = flags.contains(&true).then(|| cx.store.list(flags)).transpose()?;
    Ok(match_shaped(ty, cx)?.map(|(shape, element)| (cast(shape, cx), element, scalable)))
}

pub fn tensor(shape: Shape, element: Type, encoding: Option<Attr>, cx: &mut Cx) -> Done<Type> {
    made("tensor", Type::tensor(&sizes(shape)?, element, encoding), (element, shape.len()), &[encoding], cx)
}

pub fn match_tensor(ty: Type, cx: &mut Cx) -> Done<Option<(Shape, Type, Option<Attr>)>> {
    let Some(encoding) = ty.encoding() else { return Ok(None) };
    Ok(match_shaped(ty, cx)?.map(|(shape, element)| (shape, element, encoding)))
}

pub fn unranked_tensor(element: Type, cx: &mut Cx) -> Done<Type> {
    made("tensor", Type::unranked_tensor(element), (element, 0), &[], cx)
}

pub fn match_unranked_tensor(ty: Type, _: &mut Cx) -> Done<Option<Type>> {
    Ok(ty.element().filter(|_| ty.is_unranked_tensor()))
}

pub fn tuple(parts: List<Type>, cx: &mut Cx) -> Done<Type> {
    cx.store.spend(64 + parts.len())?;
    cx.store.nest(cx.setup.context.tuple(&parts.to_vec()), parts.iter())
}

pub fn match_tuple(ty: Type, cx: &mut Cx) -> Done<Option<List<Type>>> {
    ty.is_tuple().then(|| cx.store.list(ty.inner_types())).transpose()
}

pub fn memref(shape: Shape, element: Type, layout: Option<Attr>, space: Option<Attr>, cx: &mut Cx) -> Done<Type> {
    made("memref", Type::memref(&sizes(shape)?, element, layout, space), (element, shape.len()), &[layout, space], cx)
}

pub fn match_memref(ty: Type, cx: &mut Cx) -> Done<Option<(Shape, Type, Option<Attr>, Option<Attr>)>> {
    let Some(space) = ty.memory_space() else { return Ok(None) };
    let layout = ty.layout().filter(|layout| !layout.map().is_some_and(|map| map.is_identity()));
    Ok(match_shaped(ty, cx)?.map(|(shape, element)| (shape, element, layout, space)))
}

pub fn match_unranked_memref(ty: Type, _: &mut Cx) -> Done<Option<(Type, Option<Attr>)>> {
    Ok(ty.unranked_memory_space().and_then(|space| Some((ty.element()?, space))))
}

pub fn match_strided(ty: Type, cx: &mut Cx) -> Done<Option<(Shape, Option<Int>)>> {
    ty.strides().map(|(strides, offset)| Ok((numbers(strides, cx)?, offset.map(Int::Small)))).transpose()
}

pub fn match_layout_map(ty: Type, _: &mut Cx) -> Done<Option<AffineMap>> {
    Ok(ty.layout_map())
}

pub fn function(inputs: List<Type>, results: List<Type>, cx: &mut Cx) -> Done<Type> {
    cx.store.spend(64 + inputs.len() + results.len())?;
    cx.store.nest(
        Type::function(cx.setup.context, &inputs.to_vec(), &results.to_vec()),
        inputs.iter().chain(results.iter()),
    )
}

pub fn match_function(ty: Type, cx: &mut Cx) -> Done<Option<(List<Type>, List<Type>)>> {
    ty.function_parts().map(|(inputs, results)| Ok((cx.store.list(inputs)?, cx.store.list(results)?))).transpose()
}

pub fn type_shape(ty: Type, cx: &mut Cx) -> Done<Shape> {
    ty.shape().map_or_else(|| fault(format_args!("`{ty}` has no shape")), |shape| numbers(shape, cx))
}

#[inline]
pub fn type_element(ty: Type, _: &mut Cx) -> Done<Type> {
    Ok(ty.element().unwrap_or(ty))
}

fn layout(ty: Type, cx: &mut Cx) -> Done<Layout> {
    ty.data_layout(cx.layout.0).map_or_else(|| fault(format_args!("the data layout has no size for `{ty}`")), Ok)
}

pub fn bits_of(ty: Type, cx: &mut Cx) -> Done<Int> {
    Ok(Int::Small(layout(ty, cx)?.bits))
}

pub fn size_of(ty: Type, cx: &mut Cx) -> Done<Int> {
    Ok(Int::Small(layout(ty, cx)?.bytes))
}

pub fn alignment_of(ty: Type, cx: &mut Cx) -> Done<Int> {
    Ok(Int::Small(layout(ty, cx)?.alignment))
}
