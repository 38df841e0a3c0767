//! The tokens of a text, and the tree of all tokens of a file.

use std::ops::Range;

use pest::Parser as _;

use super::{Grammar, Pair, Rule, scan};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Comment,
    Sign,
}

/// The tokens of any text. A string or a comment that never ends takes the rest.
pub fn lex(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let word_end = move |from: usize| {
        from + bytes[from..].iter().take_while(|own| own.is_ascii_alphanumeric() || **own == b'_').count()
    };
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|letter: char| !letter.is_whitespace())?;
        let kind;
        (kind, end) = match &bytes[start..] {
            [b'/', b'/', ..] => (Kind::Comment, text[start..].find('\n').map_or(text.len(), |length| start + length)),
            [b'/', b'*', ..] => (Kind::Comment, scan::block_comment_end(bytes, start).unwrap_or(text.len())),
            [b'"', ..] => (Kind::Text, scan::string_end(bytes, start).unwrap_or(text.len())),
            [b'0'..=b'9', ..] => (Kind::Number, word_end(start)),
            _ if word_end(start) > start => (Kind::Word, word_end(start)),
            [b':', b':', ..] | [b'-' | b'=', b'>', ..] | [b'.', b'.', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => {
                (Kind::Sign, start + 2)
            }
            _ => (Kind::Sign, text.ceil_char_boundary(start + 1)),
        };
        Some((kind, start..end))
    })
}

/// A rule of the grammar with all that it matched, or one token.
pub struct Tree {
    /// A token that the grammar has no name for has none.
    pub rule: Option<Rule>,
    pub range: Range<usize>,
    pub parts: Vec<Tree>,
}

/// The tree of a file, and its comments. The file must have no syntax error.
pub fn tree(text: &str) -> Option<(Tree, Vec<Range<usize>>)> {
    let (code, comments) = scan::blank_comments(text).ok()?;
    Some((grown(Grammar::parse(Rule::file, &code).ok()?.next()?, &code), comments))
}

fn grown(pair: Pair, code: &str) -> Tree {
    use Rule::*;
    let (rule, mut range, mut parts) = (pair.as_rule(), pair.as_span().start()..pair.as_span().end(), Vec::new());
    let loose = |from: usize, to: usize| {
        lex(&code[from..to]).map(move |(_, own)| Tree {
            rule: None,
            range: from + own.start..from + own.end,
            parts: Vec::new(),
        })
    };
    if !matches!(rule, string | float | infix) {
        let mut end = range.start;
        for inner in pair.into_inner() {
            parts.extend(loose(end, inner.as_span().start()));
            end = inner.as_span().end();
            match grown(inner, code) {
                part if part.rule == Some(parameters) => parts.extend(part.parts),
                part if part.range.is_empty() => {}
                part => parts.push(part),
            }
        }
        parts.extend(loose(end, range.end));
        range = parts
            .first()
            .zip(parts.last())
            .map_or(range.start..range.start, |(first, last)| first.range.start..last.range.end);
    }
    if rule != file && rule != parameters && matches!(&parts[..], [only] if only.rule.is_none()) {
        parts.clear();
    }
    Tree { rule: Some(rule), range, parts }
}
