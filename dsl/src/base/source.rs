//! Rule text, and places in it.

use std::path::{Path, PathBuf};

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// The range from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// The text of one file, without a byte-order mark and with `\n` for every line end.
pub struct Source {
    pub path: PathBuf,
    /// The path that generated code records. It is relative to the root file's folder.
    pub name: String,
    pub text: String,
    pub is_prelude: bool,
    line_starts: Vec<usize>,
    /// For rules that stand in a Rust file: the offset, line and column of each token.
    pub token_places: Vec<(usize, usize, usize)>,
}

impl Source {
    pub fn new(path: &Path, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Source { path: path.to_owned(), name, text, is_prelude: false, line_starts, token_places: Vec::new() }
    }

    /// The line of an offset, from 1, and the offset at which that line starts.
    pub fn line(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, self.line_starts[line - 1])
    }

    /// The line and column of an offset, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let tokens = self.token_places.partition_point(|&(start, ..)| start <= offset);
        if let Some(&(_, line, column)) = self.token_places[..tokens].last() {
            return (line, column);
        }
        let (line, start) = self.line(offset);
        // Counting characters along a very long line, for each place on it, would be quadratic.
        let column = if offset - start > 1000 { offset - start } else { self.text[start..offset].chars().count() };
        (line, column + 1)
    }
}

/// Every source of one compilation.
#[derive(Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> usize {
        self.0.push(source);
        self.0.len() - 1
    }

    pub fn get(&self, file: usize) -> &Source {
        &self.0[file]
    }

    pub fn all(&self) -> &[Source] {
        &self.0
    }

    /// `name:line:column`.
    pub fn place(&self, span: Span) -> String {
        let source = self.get(span.file);
        let (line, column) = source.position(span.start);
        format!("{}:{line}:{column}", source.name)
    }

    pub fn is_prelude(&self, span: Span) -> bool {
        self.get(span.file).is_prelude
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.file).text[span.start..span.end]
    }

    /// The text of a span on one line, cut short if it is long.
    pub fn excerpt(&self, span: Span) -> String {
        let start: String = self.text(span).chars().take(200).collect();
        let mut line = start.split_whitespace().collect::<Vec<_>>().join(" ");
        if !self.get(span.file).token_places.is_empty() {
            for (spaced, tight) in [(" . ", "."), (" (", "("), ("( ", "("), (" )", ")"), (" ,", ",")] {
                line = line.replace(spaced, tight);
            }
        }
        match line.char_indices().nth(70) {
            Some((cut, _)) => format!("{}…", &line[..cut]),
            None => line,
        }
    }
}
