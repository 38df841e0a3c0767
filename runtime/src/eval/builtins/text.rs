//! Templates: writing values into text, and taking text apart.

use super::*;

#[inline]
pub fn text(literal: &str, cx: &mut Cx) -> Done<Str> {
    cx.store.text(literal.as_bytes())
}

pub fn format<T: Data>(parts: List<T>, cx: &mut Cx) -> Done<Str> {
    let mut text = Vec::new();
    parts.0.items().iter().try_for_each(|&part| cx.store.write(&mut text, part, 0))?;
    cx.store.text(&text)
}

/// The text of a template for MLIR's parser. Each part of a hole that text cannot carry is a placeholder in it.
pub(super) struct Masked {
    pub text: Str,
    hidden: Vec<Attr>,
    placeholders: Vec<Attr>,
}

impl Masked {
    pub fn new(parts: Val, cx: &mut Cx) -> Done<Masked> {
        let mut masked = Masked { text: cx.store.text(b"")?, hidden: Vec::new(), placeholders: Vec::new() };
        masked.text = format::<Val>(masked.mask(parts, 0, cx)?.to(), cx)?;
        Ok(masked)
    }

    fn mask(&mut self, value: Val, depth: usize, cx: &mut Cx) -> Done<Val> {
        let whole = match value {
            Val::List(list) => {
                cx.store.descend(depth, list.items().len())?;
                let items =
                    list.items().iter().map(|&item| self.mask(item, depth + 1, cx)).collect::<Done<Vec<_>>>()?;
                return Ok(Val::List(cx.store.list(items)?.0));
            }
            Val::Attr(attribute) => attribute,
            Val::Type(ty) => ty.to_attr(),
            _ => return Ok(value),
        };
        for part in whole.parts().into_iter().filter(|part| part.is_unprintable()) {
            self.placeholders.push(cx.setup.context.string_attr(format!("\0hole {}", self.hidden.len()).as_bytes()));
            self.hidden.push(part);
        }
        Ok(Val::Attr(whole.replace_parts(&self.hidden, &self.placeholders)))
    }

    pub fn unmask(&self, parsed: Attr) -> Attr {
        parsed.replace_parts(&self.placeholders, &self.hidden)
    }
}

/// A case, or a list of them, as text.
pub fn case_text<T: Data>(case: T, of: Int, cx: &mut Cx) -> Done<T> {
    let of = &cx.setup.tables.enums[of.index()];
    let spell = |store: &mut crate::value::Store, case: Val| match case {
        Val::Int(value) => store.text(crate::access::case_text(of, value).as_bytes()).map(Val::Str),
        _ => Ok(case),
    };
    match pack(case, cx) {
        Val::List(cases) => Ok(Val::List(cx.store.map(cases.items().iter().copied(), spell)?.0).to()),
        case => spell(&mut cx.store, case).map(T::unpack),
    }
}

/// The holes of a template in a string, or in the text of a type or an attribute. `texts` are around them, and `kinds`
/// has a letter for each.
///
/// A hole ends where the text after it first stands outside any brackets or quotes.
pub fn scan<T: Data>(subject: T, texts: List<Str>, kinds: Str, cx: &mut Cx) -> Done<Option<List<T>>> {
    let (text, whole) = match pack(subject, cx) {
        Val::Attr(attribute) => (match_attr(attribute, cx)?, Some(attribute)),
        Val::Type(ty) => (match_type(ty, cx)?, Some(ty.to_attr())),
        text => (text.to(), None),
    };
    let (texts, kinds) = (Vec::from_iter(texts.iter().map(Str::items)), kinds.items());
    let inner = text.and_then(|text| text.items().strip_prefix(texts[0])?.strip_suffix(texts[texts.len() - 1]));
    let (Some(mut rest), mut holes) = (inner, Vec::new()) else { return Ok(None) };
    let subject = Subject::new(text.map_or(&[], Str::items), whole);
    for (position, &kind) in kinds.iter().enumerate() {
        cx.store.spend(rest.len())?;
        let mut hole = rest;
        if position + 1 < kinds.len() {
            let Some(end) = find_outside(rest, texts[position + 1]) else { return Ok(None) };
            (hole, rest) = (&rest[..end], &rest[end + texts[position + 1].len()..]);
        }
        let Some(hole) = read_hole(hole, kind, &subject, cx)? else { return Ok(None) };
        holes.push(T::unpack(hole));
    }
    cx.store.list(holes).map(Some)
}

/// Where some text first stands outside any brackets or quotes.
pub(super) fn find_outside(text: &[u8], wanted: &[u8]) -> Option<usize> {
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

/// What holes are read from.
pub(super) struct Subject<'a> {
    text: &'a [u8],
    /// If text cannot carry one of its parts, then all of them, so that holes are found among them.
    parts: Vec<Attr>,
}

impl Subject<'_> {
    pub fn new(text: &[u8], whole: Option<Attr>) -> Subject<'_> {
        let parts = whole.map(Attr::parts).filter(|parts| parts.iter().any(|part| part.is_unprintable()));
        Subject { text, parts: parts.unwrap_or_default() }
    }
}

/// A capital letter is a list of that kind, separated by commas.
pub(super) fn read_hole(text: &[u8], kind: u8, subject: &Subject, cx: &mut Cx) -> Done<Option<Val>> {
    let context = cx.setup.context;
    let own = || subject.parts.iter().copied().find(|part| part.to_string().as_bytes() == text.trim_ascii());
    Ok(match kind {
        b's' => Some(Val::Str(cx.store.text(text)?)),
        b'i' => {
            let digits = str::from_utf8(text).ok().filter(|text| text.len() < 1 << 15 && !text.contains('_'));
            digits
                .and_then(|text| text.trim().parse().ok())
                .map(|number| cx.store.int(&number))
                .transpose()?
                .map(|number| pack(number, cx))
        }
        b't' => {
            let parse = |prefix: &[u8]| context.parse_type(&[prefix, text.trim_ascii()].concat()).ok();
            // Within a type of a dialect such as LLVM, the others stand without that.
            let short =
                || parse(subject.text.split_inclusive(|&own| own == b'.').next().filter(|own| own.starts_with(b"!"))?);
            own().and_then(Attr::held_type).or_else(|| parse(b"")).or_else(short).map(Val::Type)
        }
        b'a' => own().or_else(|| context.parse_attr(text.trim_ascii()).ok()).map(Val::Attr),
        _ => {
            let (mut rest, mut items) = (text.trim_ascii(), Vec::new());
            while !rest.is_empty() {
                let end = find_outside(rest, b",").unwrap_or(rest.len());
                let Some(item) = read_hole(rest[..end].trim_ascii(), kind.to_ascii_lowercase(), subject, cx)? else {
                    return Ok(None);
                };
                items.push(item);
                rest = rest.get(end + 1..).unwrap_or_default();
            }
            Some(Val::List(cx.store.list(items)?.0))
        }
    })
}

pub fn byte_count(text: Str, _: &mut Cx) -> Done<Int> {
    Ok(text.items().len().into())
}
