//! Reads a rule file and its imports into one list of items, in source order.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Report};
use crate::source::{Source, Span};
use crate::syntax::{self, ast::Item, ast::Text};
use crate::{limits, prelude};

pub enum Root<'a> {
    File(&'a Path),
    Text(Source),
}

/// The file number of the root. The prelude's files come before it.
pub const ROOT_FILE: usize = prelude::FILES.len();

pub fn load(root: Root, report: &mut Report, inputs: &mut Vec<PathBuf>) -> Vec<Item> {
    let mut loader = Loader { report, inputs, items: Vec::new(), open: Vec::new(), done: BTreeSet::new() };
    for (name, text) in prelude::FILES {
        let mut source = Source::new(Path::new(name), text);
        source.is_prelude = true;
        loader.add(source);
    }
    match root {
        Root::File(path) => loader.file(path, None, None),
        Root::Text(source) => loader.add(source),
    }
    loader.items
}

struct Loader<'a> {
    report: &'a mut Report,
    inputs: &'a mut Vec<PathBuf>,
    items: Vec<Item>,
    /// The files whose imports are being read, outermost first.
    open: Vec<PathBuf>,
    done: BTreeSet<PathBuf>,
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, name: Option<String>, import: Option<Span>) {
        let shown = path.display();
        let mut fail = |message: String| self.report.add(Diagnostic::error(import, message));
        let (identity, bytes) = match read(path) {
            Ok(found) => found,
            Err(error) => return fail(format!("cannot read `{shown}`: {error}")),
        };
        if let Some(first) = self.open.iter().position(|open| *open == identity) {
            let cycle = self.open[first..].iter().chain([&identity]);
            let names: Vec<_> = cycle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            return fail(format!("these imports form a cycle: {}", names.join(" -> ")));
        }
        if self.open.len() >= limits::NESTING {
            return fail(format!("imports nest deeper than the limit of {} levels", limits::NESTING));
        }
        if !self.done.insert(identity.clone()) {
            return;
        }
        self.inputs.push(identity.clone());
        if bytes.len() > limits::FILE_BYTES {
            return fail(format!("`{shown}` is larger than the limit of {} MiB a file", limits::FILE_BYTES >> 20));
        }
        let mut source = Source::new(path, &String::from_utf8_lossy(&bytes));
        source.name = name.unwrap_or(source.name);
        if let Err(error) = str::from_utf8(&bytes) {
            let start = Source::new(path, &String::from_utf8_lossy(&bytes[..error.valid_up_to()])).text.len();
            let span = Span { file: self.report.sources.add(source), start, end: start + '\u{fffd}'.len_utf8() };
            return self.report.add(Diagnostic::error(span, "this byte is not UTF-8").help("save the file as UTF-8"));
        }
        self.open.push(identity);
        self.add(source);
        self.open.pop();
    }

    fn add(&mut self, source: Source) {
        let file = self.report.sources.add(source);
        let items = match syntax::parse(file, &self.report.sources.get(file).text) {
            Ok(items) => items,
            Err(error) => return self.report.add(*error),
        };
        for item in items {
            match item {
                Item::Import(path) => self.import(&path),
                _ => self.items.push(item),
            }
        }
    }

    fn import(&mut self, import: &Text) {
        let importer = self.report.sources.get(import.span.file);
        let path = importer.path.with_file_name("").join(&import.text);
        let name = Path::new(&importer.name).with_file_name("").join(&import.text);
        self.file(&path, Some(name.to_string_lossy().into_owned()), Some(import.span));
    }
}

/// The file's canonical path, and its bytes up to one past the limit.
fn read(path: &Path) -> std::io::Result<(PathBuf, Vec<u8>)> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), bytes))
}
