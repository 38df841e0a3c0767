//! Reads strings: their escapes, and the `{holes}` of templates.

use super::ast::{Expr, ExprKind, Literal, PatternKind, Text};
use super::{Children, Pair, Parsed, Reader, Rule, error, scan};
use crate::base::Span;

impl Reader<'_> {
    /// A string in which braces mean nothing, such as a path.
    pub(super) fn plain_string(&self, pair: Pair) -> Parsed<Text> {
        let span = self.span(&pair);
        Ok(Text { text: self.pieces(span, false)?.0.concat(), span })
    }

    pub(super) fn string_expression(&self, pair: Pair) -> Parsed<ExprKind> {
        let span = self.span(&pair);
        let (texts, holes) = self.pieces(span, true)?;
        if holes.is_empty() {
            return Ok(ExprKind::Literal(Literal::Str(texts.concat())));
        }
        let mut parts = Vec::new();
        for (position, text) in texts.into_iter().enumerate() {
            if !text.is_empty() {
                parts.push(Expr { kind: ExprKind::Literal(Literal::Str(text)), span });
            }
            if let Some(&hole) = holes.get(position) {
                parts.push(self.hole(hole, Rule::hole, |reader, mut parts| reader.expression(parts.take_next()))?);
            }
        }
        Ok(ExprKind::Template(parts))
    }

    pub(super) fn string_pattern(&self, pair: Pair) -> Parsed<PatternKind> {
        let (texts, holes) = self.pieces(self.span(&pair), true)?;
        if holes.is_empty() {
            return Ok(PatternKind::Literal(Literal::Str(texts.concat())));
        }
        if let Some(second) = (1..holes.len()).find(|&position| texts[position].is_empty()) {
            return Err(error(holes[second], "two holes of a pattern need text between them"));
        }
        let read = |reader: &Reader, mut parts: Children| {
            Ok((reader.name(parts.take_next()), parts.next().map(|ty| reader.type_name(ty))))
        };
        let holes = holes.into_iter().map(|hole| self.hole(hole, Rule::pattern_hole, read)).collect::<Parsed<_>>()?;
        Ok(PatternKind::Template(texts, holes))
    }

    fn hole<T>(&self, span: Span, rule: Rule, build: impl FnOnce(&Reader, Children) -> Parsed<T>) -> Parsed<T> {
        let reader = Reader { offset: span.start, depth: self.depth.clone(), ..*self };
        let scanned = scan::blank_comments(&self.text[span.start..span.end]);
        let (code, _) = scanned.map_err(|(at, message)| reader.error_at(at, message))?;
        reader.read(rule, &code, |pairs| build(&reader, Children::new(pairs)))
    }

    /// The text around the holes, with its escapes resolved, and the holes.
    fn pieces(&self, string: Span, has_holes: bool) -> Parsed<(Vec<String>, Vec<Span>)> {
        let (mut texts, mut holes, mut text) = (Vec::new(), Vec::new(), String::new());
        let (mut at, end) = (string.start + 1, string.end - 1);
        while let Some(letter) = self.text[at..end].chars().next() {
            let rest = &self.text[at + letter.len_utf8()..end];
            let here = Span { start: at, end: at + letter.len_utf8(), ..string };
            at = here.end;
            match letter {
                '\\' if rest.starts_with('\n') => at += rest.len() - rest.trim_start().len(),
                '\\' => {
                    let (letter, length) =
                        escape(rest).ok_or_else(|| error(here, "unknown escape; a backslash is `\\\\`"))?;
                    text.push(letter);
                    at += length;
                }
                '{' | '}' if has_holes && rest.starts_with(letter) => {
                    text.push(letter);
                    at += 1;
                }
                '{' if has_holes => {
                    let length = rest.find('}').filter(|&length| !rest[..length].contains(['"', '{']));
                    let length = length.ok_or_else(|| error(here, "this hole never ends; a brace is `{{`"))?;
                    holes.push(Span { start: at, end: at + length, ..string });
                    texts.push(std::mem::take(&mut text));
                    at += length + 1;
                }
                '}' if has_holes => return Err(error(here, "this ends no hole; a brace is `}}`")),
                _ => text.push(letter),
            }
        }
        texts.push(text);
        Ok((texts, holes))
    }
}

/// The character that the text after a backslash stands for, and how many bytes it takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let letter = match text.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        letter @ ('\\' | '"' | '\'') => letter,
        _ => {
            let (digits, _) = text.strip_prefix("u{")?.split_once('}')?;
            return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits.len() + 3));
        }
    };
    Some((letter, 1))
}
