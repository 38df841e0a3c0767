//! The pass before the parser: it blanks comments and bounds the nesting of brackets.

use std::ops::Range;

use crate::base::limits;

/// A fault at a byte offset.
pub type Fault = (usize, String);

pub fn too_deep() -> String {
    format!("this nests deeper than the limit of {} levels", limits::NESTING)
}

/// The text with each byte of a comment replaced by a space, so that offsets stay, and the comments.
pub fn blank_comments(text: &str) -> Result<(String, Vec<Range<usize>>), Fault> {
    let mut comments = Vec::new();
    let bytes = text.as_bytes();
    let mut code = String::with_capacity(text.len());
    let (mut at, mut copied, mut depth) = (0, 0, 0_usize);
    while at < bytes.len() {
        let comment_end = match &bytes[at..] {
            [b'/', b'/', ..] => text[at..].find('\n').map_or(text.len(), |length| at + length),
            [b'/', b'*', ..] => block_comment_end(bytes, at)?,
            [b'"', ..] => {
                at = string_end(bytes, at)?;
                continue;
            }
            [byte, ..] => {
                match byte {
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                if depth > limits::NESTING {
                    return Err((at, too_deep()));
                }
                at += 1;
                continue;
            }
            [] => break,
        };
        code.push_str(&text[copied..at]);
        code.extend(std::iter::repeat_n(' ', comment_end - at));
        comments.push(at..comment_end);
        (at, copied) = (comment_end, comment_end);
    }
    code.push_str(&text[copied..]);
    Ok((code, comments))
}

/// Block comments nest, as in Rust.
pub fn block_comment_end(bytes: &[u8], start: usize) -> Result<usize, Fault> {
    let (mut at, mut open) = (start + 2, 1);
    while open > 0 {
        match &bytes[at..] {
            [b'*', b'/', ..] => (at, open) = (at + 2, open - 1),
            [b'/', b'*', ..] => (at, open) = (at + 2, open + 1),
            [_, ..] => at += 1,
            [] => return Err((start, "this comment never ends".into())),
        }
    }
    Ok(at)
}

pub fn string_end(bytes: &[u8], start: usize) -> Result<usize, Fault> {
    let mut at = start + 1;
    loop {
        match bytes.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') => at += 2,
            Some(_) => at += 1,
            None => return Err((start, "this string never ends".into())),
        }
    }
}
