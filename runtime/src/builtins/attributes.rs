//! Attributes.

use super::text::Masked;
use super::types::PARSE_STEPS;
use crate::cx::{Cx, Outcome};
use crate::raw::{Attr, Type};
use crate::val::Val;

pub fn attr(text: Val, cx: &mut Cx) -> Outcome {
    cx.spend(PARSE_STEPS)?;
    let parsed = cx.setup.context.parse_attr(&text.text());
    parsed
        .map(Val::Attr)
        .or_else(|message| cx.fault(format_args!("cannot make the attribute {}: {message}", cx.describe(text))))
}

pub fn attr_template(parts: Val, cx: &mut Cx) -> Outcome {
    let masked = Masked::new(parts, cx)?;
    Ok(masked.unmask(attr(masked.text, cx)?.attr()).into())
}

/// A model's weights would take long to print, and pass the limit of a string.
const PRINTED_ELEMENTS: i64 = 4096;

pub fn match_attr(attribute: Val, cx: &mut Cx) -> Outcome {
    let attribute = attribute.attr();
    let is_large = |ty: &Type| attribute.is_splat() == Some(false) && ty.element_count() > Some(PRINTED_ELEMENTS);
    let text = attribute.ty().filter(is_large).map_or_else(|| attribute.to_string(), |ty| format!("dense<...> : {ty}"));
    cx.text(text.as_bytes())
}

fn made(result: Result<Attr, String>, cx: &mut Cx) -> Outcome {
    cx.or_fault("make an attribute", result).map(Val::Attr)
}

fn attributes(list: Val) -> Vec<Attr> {
    list.items().iter().map(|item| item.attr()).collect()
}

pub fn int_attr(number: Val, ty: Val, cx: &mut Cx) -> Outcome {
    made(Attr::of_int(number.int(), ty.ty()), cx)
}

#[inline]
pub fn match_int_attr(attribute: Val, _: &mut Cx) -> Outcome {
    Ok(attribute.attr().int().into())
}

pub fn float_attr(number: Val, ty: Val, cx: &mut Cx) -> Outcome {
    made(Attr::of_float(number.number(), ty.ty()), cx)
}

pub fn match_float_attr(attribute: Val, _: &mut Cx) -> Outcome {
    Ok(attribute.attr().float().map(Val::float).into())
}

pub fn string_attr(text: Val, cx: &mut Cx) -> Outcome {
    cx.spend(text.text().len())?;
    Ok(cx.setup.context.string_attr(&text.text()).into())
}

pub fn match_string_attr(attribute: Val, cx: &mut Cx) -> Outcome {
    attribute.attr().string().map_or(Ok(Val::None), |text| cx.text(text))
}

pub fn array_attr(items: Val, cx: &mut Cx) -> Outcome {
    cx.spend(items.items().len())?;
    cx.nest(cx.setup.context.array_attr(&attributes(items)).into(), items.items().iter().copied())
}

pub fn match_array_attr(attribute: Val, cx: &mut Cx) -> Outcome {
    attribute.attr().items().map_or(Ok(Val::None), |items| cx.list(items))
}

pub fn dense(elements: Val, ty: Val, cx: &mut Cx) -> Outcome {
    cx.spend(16 + elements.items().len())?;
    made(Attr::of_elements(&attributes(elements), ty.ty()), cx)
}

pub fn match_dense(attribute: Val, cx: &mut Cx) -> Outcome {
    let Some(count) = attribute.attr().ty().and_then(|ty| ty.element_count()) else { return Ok(Val::None) };
    cx.require_length(count as usize)?;
    attribute.attr().elements().map_or(Ok(Val::None), |elements| cx.list(elements))
}

pub fn match_splat(attribute: Val, _: &mut Cx) -> Outcome {
    Ok(attribute.attr().splat().into())
}

pub fn zero_attr(ty: Val, _: &mut Cx) -> Outcome {
    Ok(Attr::zero(ty.ty()).into())
}

pub fn attr_type(attribute: Val, _: &mut Cx) -> Outcome {
    Ok(attribute.attr().ty().into())
}
