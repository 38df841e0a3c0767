//! Attributes.

use super::text::Masked;
use super::types::PARSE_STEPS;
use super::*;

pub fn attr(text: Str, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(PARSE_STEPS)?;
    cx.setup
        .context
        .parse_attr(text.items())
        .or_else(|message| fault(format_args!("cannot make the attribute {}: {message}", describe(Val::Str(text)))))
}

pub fn attr_template<T: Data>(parts: List<T>, cx: &mut Cx) -> Done<Attr> {
    let masked = Masked::new(pack(parts, cx), cx)?;
    Ok(masked.unmask(attr(masked.text, cx)?))
}

/// A model's weights would take long to print, and pass the limit of a string.
const PRINTED_ELEMENTS: i64 = 4096;

pub fn match_attr(attribute: Attr, cx: &mut Cx) -> Done<Option<Str>> {
    let is_large = |ty: &Type| attribute.is_splat() == Some(false) && ty.element_count() > Some(PRINTED_ELEMENTS);
    let text = attribute.ty().filter(is_large).map_or_else(|| attribute.to_string(), |ty| format!("dense<...> : {ty}"));
    cx.store.text(text.as_bytes()).map(Some)
}

fn made(result: Result<Attr, String>) -> Done<Attr> {
    or_fault("make an attribute", result)
}

pub fn int_attr(number: Int, ty: Type, _: &mut Cx) -> Done<Attr> {
    made(number.attr(ty))
}

pub fn match_int_attr(attribute: Attr, cx: &mut Cx) -> Done<Option<Int>> {
    cx.selector.int(attribute).map_or_else(|| cx.store.int_in(attribute), |number| Ok(Some(Int::Small(number))))
}

pub fn float_attr(number: f64, ty: Type, _: &mut Cx) -> Done<Attr> {
    made(Attr::of_float(number, ty))
}

pub fn match_float_attr(attribute: Attr, _: &mut Cx) -> Done<Option<f64>> {
    Ok(attribute.float())
}

pub fn string_attr(text: Str, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(text.items().len()).map(|()| cx.setup.context.string_attr(text.items()))
}

pub fn match_string_attr(attribute: Attr, cx: &mut Cx) -> Done<Option<Str>> {
    attribute.string().map(|text| cx.store.text(text)).transpose()
}

pub fn array_attr(items: List<Attr>, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(items.len())?;
    cx.store.nest(cx.setup.context.array_attr(&items.to_vec()), items.iter())
}

pub fn match_array_attr(attribute: Attr, cx: &mut Cx) -> Done<Option<List<Attr>>> {
    attribute.items().map(|items| cx.store.list(items)).transpose()
}

pub fn dense(elements: List<Attr>, ty: Type, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(16 + elements.len())?;
    made(Attr::of_elements(&elements.to_vec(), ty))
}

pub fn match_dense(attribute: Attr, cx: &mut Cx) -> Done<Option<List<Attr>>> {
    let Some(count) = attribute.ty().and_then(Type::element_count) else { return Ok(None) };
    cx.store.require_length(count as usize)?;
    attribute.elements().map(|elements| cx.store.list(elements)).transpose()
}

pub fn match_splat(attribute: Attr, _: &mut Cx) -> Done<Option<Attr>> {
    Ok(attribute.splat())
}

pub fn dictionary(entries: List<(Str, Attr)>, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(64 * entries.len())?;
    let whole = made(cx.setup.context.dictionary(entries.iter()).ok_or("a name in a dictionary is empty".into()))?;
    cx.store.nest(whole, entries.iter().map(|(_, value)| value))
}

pub fn match_dictionary(attribute: Attr, cx: &mut Cx) -> Done<Option<List<(Str, Attr)>>> {
    attribute
        .entries()
        .map(|entries| cx.store.map(entries, |store, (name, value)| Ok((store.text(name)?, value))))
        .transpose()
}

pub fn symbol_ref(path: List<Str>, cx: &mut Cx) -> Done<Attr> {
    cx.store.spend(64 * path.len())?;
    made(cx.setup.context.symbol_path(path.iter()).ok_or("a reference to a symbol needs a name".into()))
}

pub fn match_symbol_ref(attribute: Attr, cx: &mut Cx) -> Done<Option<List<Str>>> {
    attribute.symbol_path().map(|path| cx.store.map(path, |store, name| store.text(name))).transpose()
}

pub fn type_attr(ty: Type, cx: &mut Cx) -> Done<Attr> {
    cx.store.nest(ty.to_attr(), [ty])
}

pub fn match_type_attr(attribute: Attr, _: &mut Cx) -> Done<Option<Type>> {
    Ok(attribute.held_type())
}

pub fn zero_attr(ty: Type, _: &mut Cx) -> Done<Option<Attr>> {
    Ok(Attr::zero(ty))
}

pub fn attr_type(attribute: Attr, _: &mut Cx) -> Done<Option<Type>> {
    Ok(attribute.ty())
}
