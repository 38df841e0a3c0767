//! Templates: writing values into text, and taking text apart.

use crate::cx::{Cx, Done, Outcome};
use crate::val::Val;

pub fn format(parts: Val, cx: &mut Cx) -> Outcome {
    let mut text = Vec::new();
    parts.items().iter().try_for_each(|&part| cx.write(&mut text, part, 0))?;
    cx.text(&text)
}

pub fn case_text(case: Val, of: Val, cx: &mut Cx) -> Outcome {
    match case {
        Val::Int(value) => cx.text(crate::codec::case_text(&cx.tables.enums[of.index()], value).as_bytes()),
        Val::List(cases) => cx.map(cases.items(), |cx, &case| case_text(case, of, cx)),
        _ => Ok(case),
    }
}

/// The holes of a template in `text`. `texts` are around them, and `kinds` has a letter for each.
///
/// A hole ends where the text after it first stands outside any brackets or quotes.
pub fn scan(text: Val, texts: Val, kinds: Val, cx: &mut Cx) -> Outcome {
    let (text, texts, kinds) = (text.text(), texts.items(), kinds.text());
    let inner =
        text.strip_prefix(&*texts[0].text()).and_then(|rest| rest.strip_suffix(&*texts[texts.len() - 1].text()));
    let (Some(mut rest), mut holes) = (inner, Vec::new()) else { return Ok(Val::None) };
    for (position, &kind) in kinds.iter().enumerate() {
        cx.spend(rest.len())?;
        let mut hole = rest;
        if position + 1 < kinds.len() {
            let after = texts[position + 1].text();
            let Some(end) = find_outside(rest, &after) else { return Ok(Val::None) };
            (hole, rest) = (&rest[..end], &rest[end + after.len()..]);
        }
        let Some(hole) = read_hole(hole, kind, cx)? else { return Ok(Val::None) };
        holes.push(hole);
    }
    cx.list(holes)
}

fn find_outside(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0_usize, false, false);
    for (at, &byte) in text.iter().enumerate() {
        if depth == 0 && !is_quoted && text[at..].starts_with(wanted) {
            return Some(at);
        }
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = is_quoted,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            // The ends of `->` and the start of `>=` close nothing.
            b'>' if text[..at].ends_with(b"-") || text[at + 1..].starts_with(b"=") => {}
            b')' | b']' | b'}' | b'>' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// A capital letter is a list of that kind, separated by commas.
fn read_hole(text: &[u8], kind: u8, cx: &mut Cx) -> Done<Option<Val>> {
    let context = cx.setup.context;
    Ok(match kind {
        b's' => Some(cx.text(text)?),
        b'i' => str::from_utf8(text).ok().and_then(|text| text.trim().parse().ok()).map(Val::Int),
        b't' => context.parse_type(text.trim_ascii()).ok().map(Val::Type),
        b'a' => context.parse_attr(text.trim_ascii()).ok().map(Val::Attr),
        _ => {
            let (mut rest, mut items) = (text.trim_ascii(), Vec::new());
            while !rest.is_empty() {
                let end = find_outside(rest, b",").unwrap_or(rest.len());
                let Some(item) = read_hole(rest[..end].trim_ascii(), kind.to_ascii_lowercase(), cx)? else {
                    return Ok(None);
                };
                items.push(item);
                rest = rest.get(end + 1..).unwrap_or_default();
            }
            Some(cx.list(items)?)
        }
    })
}
