//! Parses items one by one, and goes on after one that is broken.

use std::ops::Range;

use super::ast::{Item, ItemKind, Text};
use super::{Reader, Rule, children, first_token, scan};
use crate::base::{Diagnostic, Span, limits};

/// The words that start an item.
const STARTS: [&str; 21] = [
    "const", "enum", "extern", "fn", "illegal", "import", "legal", "meaning", "op", "ops", "option", "pass", "pattern",
    "private", "record", "rule", "rules", "shared", "type", "use", "verify",
];

pub(super) struct Sequence<'a> {
    /// Its offset is where the next item starts.
    pub reader: Reader<'a>,
    pub code: &'a str,
    pub comments: &'a [Range<usize>],
    pub errors: Vec<Diagnostic>,
}

impl Sequence<'_> {
    /// The items of the file, or the members of a group or a pass up to its closing brace.
    pub fn items(&mut self, rule: Rule) -> Vec<Item> {
        let mut items = Vec::new();
        while self.errors.len() < limits::DIAGNOSTICS {
            let previous_end = self.reader.offset;
            let start =
                self.code.len() - self.code[previous_end..].trim_start_matches([' ', '\t', '\n', '\u{0c}']).len();
            if start == self.code.len() {
                if rule != Rule::one_item && self.errors.is_empty() {
                    self.reader.offset = 0;
                    let last = self.code.trim_end().char_indices().last().map_or(0, |(at, _)| at);
                    self.errors.push(*self.reader.error_at(last, "expected a rule or `}` after this"));
                }
                self.reader.offset = start;
                break;
            }
            self.reader.offset = start;
            let (kind, is_private) = match self.one(rule) {
                Ok(Some(item)) => item,
                Ok(None) => break,
                Err(error) => {
                    self.reader.offset = self.next_start(start, error.span.map_or(start, |span| span.start), rule);
                    self.errors.push(*error);
                    (ItemKind::Broken(self.apparent_name(start)), false)
                }
            };
            let span = Span { file: self.reader.file, start, end: self.reader.offset };
            items.push(Item { kind, span, doc: self.doc(previous_end..start), is_private });
        }
        items
    }

    /// An item and whether it is private, or nothing at a closing brace. It moves the offset past either.
    fn one(&mut self, rule: Rule) -> Result<Option<(ItemKind, bool)>, Box<Diagnostic>> {
        let (reader, mut length, mut members) = (&self.reader, 0, None);
        let mut item = reader.read(rule, &self.code[reader.offset..], |mut pairs| {
            length =
                pairs.clone().next_back().map_or(0, |last| last.as_span().start() + last.as_str().trim_end().len());
            let Some(mut pair) = pairs.next().filter(|pair| pair.as_rule() != Rule::close_brace) else {
                return Ok(None);
            };
            let mut is_private = false;
            if pair.as_rule() == Rule::item {
                let mut parts = children(pair);
                is_private = parts.take_if(Rule::private_word).is_some();
                pair = parts.take_next();
            }
            members = match pair.as_rule() {
                Rule::group => Some(Rule::group_member),
                Rule::pass if pair.as_str().trim_end().ends_with('{') => Some(Rule::pass_member),
                _ => None,
            };
            Ok(Some((reader.item(pair)?, is_private)))
        })?;
        self.reader.offset += length;
        if let (Some((ItemKind::Group(_, items) | ItemKind::Pass(_, items), _)), Some(rule)) = (&mut item, members) {
            *items = self.items(rule);
        }
        Ok(item)
    }

    /// The `///` lines at the end of the gap before an item, as one paragraph.
    fn doc(&self, gap: Range<usize>) -> String {
        let before = &self.comments[..self.comments.partition_point(|comment| comment.start < gap.end)];
        let texts = before.iter().rev().take_while(|comment| comment.start >= gap.start);
        let lines = texts.map_while(|comment| Some(self.reader.text[comment.clone()].strip_prefix("///")?.trim()));
        Vec::from_iter(Vec::from_iter(lines).into_iter().rev()).join(" ")
    }

    /// Where the item after a broken one starts: outside its brackets, or on a line that is indented no further.
    fn next_start(&self, start: usize, error: usize, rule: Rule) -> usize {
        let bytes = self.code.as_bytes();
        let indent = |at: usize| {
            let spaces = bytes[..at].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
            (at == spaces || bytes[at - spaces - 1] == b'\n').then_some(spaces)
        };
        let (own_indent, mut at, mut depth, mut last) = (indent(start), start, 0_usize, b' ');
        while let Some(&byte) = bytes.get(at) {
            let word = first_token(&self.code[at..]);
            if at > start && at >= error && !byte.is_ascii_whitespace() {
                let is_outdented = |by: usize| indent(at).zip(own_indent).is_some_and(|(new, old)| new + by <= old);
                let is_named = || {
                    self.code[at + word.len()..]
                        .trim_start()
                        .starts_with(|next: char| next.is_alphabetic() || "_\"".contains(next))
                };
                let starts_item =
                    STARTS.contains(&word) && is_named() && (depth == 0 && b";}".contains(&last) || is_outdented(0));
                if starts_item || byte == b'}' && rule != Rule::one_item && (depth == 0 || is_outdented(1)) {
                    return at;
                }
            }
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            last = if byte.is_ascii_whitespace() { last } else { byte };
            at = if byte == b'"' { scan::string_end(bytes, at).unwrap_or(bytes.len()) } else { at + word.len() };
        }
        bytes.len()
    }

    fn apparent_name(&self, start: usize) -> Option<Text> {
        let (mut at, mut kind) = (start, "");
        loop {
            at = self.code.len() - self.code[at..].trim_start().len();
            let word = first_token(&self.code[at..]);
            if STARTS.contains(&word) && matches!(kind, "" | "extern" | "private" | "shared") {
                (at, kind) = (at + word.len(), word);
                continue;
            }
            let span = Span { file: self.reader.file, start: at, end: at + word.len() };
            // What a broken import, op, group or pass would have defined is not known.
            return (!matches!(kind, "" | "import" | "op" | "pass" | "rules" | "use"))
                .then(|| Text { text: word.into(), span });
        }
    }
}
