//! Templates: writing values into text, and taking text apart.

use crate::cx::{Cx, Done, Outcome};
use crate::raw::Attr;
use crate::val::Val;

pub fn format(parts: Val, cx: &mut Cx) -> Outcome {
    let mut text = Vec::new();
    parts.items().iter().try_for_each(|&part| cx.write(&mut text, part, 0))?;
    cx.text(&text)
}

/// The text of a template for MLIR's parser. Each part of a hole that text cannot carry is a placeholder in it.
pub(super) struct Masked {
    pub text: Val,
    hidden: Vec<Attr>,
    placeholders: Vec<Attr>,
}

impl Masked {
    pub fn new(parts: Val, cx: &mut Cx) -> Done<Masked> {
        let mut masked = Masked { text: Val::None, hidden: Vec::new(), placeholders: Vec::new() };
        masked.text = format(masked.mask(parts, 0, cx)?, cx)?;
        Ok(masked)
    }

    fn mask(&mut self, value: Val, depth: usize, cx: &mut Cx) -> Outcome {
        let whole = match value {
            Val::List(list) => {
                cx.descend(depth, list.items().len())?;
                return cx.map(list.items(), |cx, &item| self.mask(item, depth + 1, cx));
            }
            Val::Attr(attribute) => attribute,
            Val::Type(ty) => ty.to_attr(),
            _ => return Ok(value),
        };
        for part in whole.parts().into_iter().filter(|part| part.is_unprintable()) {
            self.placeholders.push(cx.setup.context.string_attr(format!("\0hole {}", self.hidden.len()).as_bytes()));
            self.hidden.push(part);
        }
        Ok(whole.replace_parts(&self.hidden, &self.placeholders).into())
    }

    pub fn unmask(&self, parsed: Attr) -> Attr {
        parsed.replace_parts(&self.placeholders, &self.hidden)
    }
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
pub fn scan(text: Val, texts: Val, kinds: Val, subject: Val, cx: &mut Cx) -> Outcome {
    // A hole that holds what text cannot carry is found among the subject's own parts.
    let mut parts = match subject {
        Val::Attr(attribute) => attribute.parts(),
        Val::Type(ty) => ty.to_attr().parts(),
        _ => Vec::new(),
    };
    if !parts.iter().any(|part| part.is_unprintable()) {
        parts.clear();
    }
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
        let Some(hole) = read_hole(hole, kind, &parts, cx)? else { return Ok(Val::None) };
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
fn read_hole(text: &[u8], kind: u8, parts: &[Attr], cx: &mut Cx) -> Done<Option<Val>> {
    let context = cx.setup.context;
    let own = || parts.iter().copied().find(|part| part.to_string().as_bytes() == text.trim_ascii());
    Ok(match kind {
        b's' => Some(cx.text(text)?),
        b'i' => str::from_utf8(text).ok().and_then(|text| text.trim().parse().ok()).map(Val::Int),
        b't' => own().and_then(Attr::held_type).or_else(|| context.parse_type(text.trim_ascii()).ok()).map(Val::Type),
        b'a' => own().or_else(|| context.parse_attr(text.trim_ascii()).ok()).map(Val::Attr),
        _ => {
            let (mut rest, mut items) = (text.trim_ascii(), Vec::new());
            while !rest.is_empty() {
                let end = find_outside(rest, b",").unwrap_or(rest.len());
                let Some(item) = read_hole(rest[..end].trim_ascii(), kind.to_ascii_lowercase(), parts, cx)? else {
                    return Ok(None);
                };
                items.push(item);
                rest = rest.get(end + 1..).unwrap_or_default();
            }
            Some(cx.list(items)?)
        }
    })
}
