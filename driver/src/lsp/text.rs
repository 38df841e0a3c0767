//! Files and places, as the protocol names them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Position};
use meliorate_dsl::base::Source;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The one name of a file. A buffer that is no file yet gets one that no file has.
pub fn path_of(uri: &str) -> PathBuf {
    match uri.strip_prefix("file://") {
        Some(path) => identity(Path::new(&*percent_decode_str(path).decode_utf8_lossy())),
        None => Path::new("/unsaved").join(uri.replace(['/', ':'], "-")),
    }
}

pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| meliorate_dsl::resolve::plain_path(path))
}

pub fn uri_of(path: &Path) -> String {
    const KEPT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), KEPT))
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(source: &Source, Position { line, character }: Position) -> usize {
    let start: usize = source.text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    let mut units = 0;
    let is_there = |letter: char| {
        units += letter.len_utf16();
        units > character as usize || letter == '\n'
    };
    source.text[start..].find(is_there).map_or(source.text.len(), |length| start + length)
}

pub fn position(source: &Source, offset: usize) -> Position {
    let (line, start) = source.line(offset);
    let before = &source.text[start..source.text.floor_char_boundary(offset)];
    let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
    Position { line: line as u32 - 1, character: units as u32 }
}

pub fn range(source: &Source, offsets: Range<usize>) -> lsp::Range {
    lsp::Range { start: position(source, offsets.start), end: position(source, offsets.end) }
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Where the letters that end a text start.
pub fn word_start(text: &str) -> usize {
    text.trim_end_matches(is_in_word).len()
}
