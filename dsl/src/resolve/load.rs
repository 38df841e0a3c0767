//! Reads a rule file and all that it imports.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{libraries, prelude};
use crate::base::{Diagnostic, Report, Source, Span, limits};
use crate::syntax::ast::{self, Item, ItemKind, Naming, Text};
use crate::syntax::parse;

/// What a tool knows besides the disk.
#[derive(Clone, Default)]
pub struct Files {
    /// The text of some files, by absolute path: an editor's unsaved buffers, or a library that a tool holds.
    pub buffers: BTreeMap<PathBuf, String>,
    /// The folder of each library that Cargo is not asked for.
    pub libraries: BTreeMap<String, PathBuf>,
    /// Files that are read after the root, each with names of its own.
    pub others: Vec<PathBuf>,
    /// Whether the rules will never run, so that the user's dialects need not be built.
    pub only_reads: bool,
    /// For a tool that checks nearly the same files again and again.
    #[doc(hidden)]
    pub parsed: Option<Parsed>,
    /// Whether the tool that will run the rules has a pass or a flag of some name.
    pub is_taken: Option<fn(&str) -> bool>,
}

/// The latest text at each file number, with its tree and its syntax errors.
pub type Parsed = Arc<Mutex<BTreeMap<usize, (String, (ast::File, Vec<Diagnostic>))>>>;

impl Files {
    fn parse(&self, file: usize, text: &str) -> (ast::File, Vec<Diagnostic>) {
        let Some(mut parsed) = self.parsed.as_ref().and_then(|own| own.lock().ok()) else { return parse(file, text) };
        if parsed.get(&file).is_none_or(|(own, _)| own != text) {
            parsed.insert(file, (text.into(), parse(file, text)));
        }
        parsed[&file].1.clone()
    }

    /// Adds a library, from the name and the text of each of its files.
    pub fn with_library(mut self, name: &str, files: &[(&str, &str)]) -> Files {
        let folder = Path::new("/").join(name);
        self.buffers.extend(files.iter().map(|(path, text)| (folder.join(path), (*text).into())));
        self.libraries.insert(name.into(), folder);
        self
    }

    /// The file's canonical path, and its bytes up to one past the limit.
    fn read(&self, path: &Path) -> std::io::Result<(PathBuf, Vec<u8>)> {
        let identity = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if let Some((path, text)) =
            [&plain_path(path), &identity].into_iter().find_map(|own| self.buffers.get_key_value(own))
        {
            return Ok((path.clone(), text.clone().into()));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok((identity, bytes))
    }

    /// The text of a file, or an error to print.
    #[doc(hidden)]
    pub fn source(&self, path: &Path) -> Result<Source, String> {
        let cannot_read = |error: &dyn std::error::Error| format!("error: cannot read `{}`: {error}", path.display());
        let (_, bytes) = self.read(path).map_err(|error| cannot_read(&error))?;
        size_problem(path, &bytes).map_or(Ok(()), |problem| Err(format!("error: {problem}")))?;
        Ok(Source::new(path, str::from_utf8(&bytes).map_err(|error| cannot_read(&error))?))
    }
}

fn size_problem(path: &Path, bytes: &[u8]) -> Option<String> {
    let limit = limits::FILE_BYTES;
    (bytes.len() > limit)
        .then(|| format!("`{}` is larger than the limit of {} MiB a file", path.display(), limit >> 20))
}

/// An absolute path without `..`, whether or not it has a file.
pub fn plain_path(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

pub enum Root<'a> {
    File(&'a Path),
    Text(Source),
}

/// The file number of the root. The prelude's files come before it.
pub const ROOT_FILE: usize = prelude::COUNT;

/// One file's imports.
#[derive(Default)]
pub struct Module {
    /// The file whose plain imports first led here. All that it leads to share their names.
    pub namespace: usize,
    /// Each plain import, and whether it is private.
    pub shared: Vec<(usize, bool)>,
    pub qualified: Vec<(Text, usize)>,
    pub globs: Vec<usize>,
}

/// All files of a program.
#[derive(Default)]
pub struct Loaded {
    /// By file number.
    pub modules: Vec<Module>,
    /// In source order, with the items of an import where it stands.
    pub items: Vec<Item>,
    /// Whether a file could not be read, so that any name may be missing.
    pub is_partial: bool,
    pub libraries: BTreeMap<String, PathBuf>,
}

pub fn load(root: Root, files: &Files, report: &mut Report, inputs: &mut Vec<PathBuf>) -> Loaded {
    let (loaded, open, done, libraries) = (Loaded::default(), Vec::new(), BTreeMap::new(), files.libraries.clone());
    let mut loader = Loader { files, report, inputs, loaded, open, done, libraries };
    for (name, text) in prelude::files() {
        let mut source = Source::new(Path::new(&name), &text);
        source.is_prelude = true;
        loader.add(source, Some(0));
    }
    match root {
        Root::File(path) => _ = loader.file(path, None, None, None),
        Root::Text(source) => _ = loader.add(source, None),
    }
    for path in &files.others {
        loader.file(path, None, None, None);
    }
    Loaded { libraries: loader.libraries, ..loader.loaded }
}

struct Loader<'a> {
    files: &'a Files,
    report: &'a mut Report,
    inputs: &'a mut Vec<PathBuf>,
    loaded: Loaded,
    /// The files whose imports are being read, outermost first.
    open: Vec<PathBuf>,
    done: BTreeMap<PathBuf, usize>,
    libraries: BTreeMap<String, PathBuf>,
}

impl Loader<'_> {
    fn fail(&mut self, error: Diagnostic) -> Option<usize> {
        self.report.add(error);
        self.loaded.is_partial = true;
        None
    }

    fn file(
        &mut self,
        path: &Path,
        name: Option<String>,
        import: Option<Span>,
        namespace: Option<usize>,
    ) -> Option<usize> {
        let shown = path.display();
        let (identity, bytes) = match self.files.read(path) {
            Ok(found) => found,
            Err(error) => return self.fail(Diagnostic::error(import, format!("cannot read `{shown}`: {error}"))),
        };
        let problem = if let Some(first) = self.open.iter().position(|open| *open == identity) {
            let cycle = self.open[first..].iter().chain([&identity]);
            let names: Vec<_> = cycle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            Some(format!("these imports form a cycle: {}", names.join(" -> ")))
        } else if self.open.len() >= limits::NESTING {
            Some(format!("imports nest deeper than the limit of {} levels", limits::NESTING))
        } else {
            size_problem(path, &bytes)
        };
        if let Some(&file) = self.done.get(&identity).filter(|_| problem.is_none()) {
            return Some(file);
        }
        self.inputs.extend(Some(identity.clone()).filter(|path| !self.files.buffers.contains_key(path)));
        if let Some(problem) = problem {
            return self.fail(Diagnostic::error(import, problem));
        }
        let mut source = Source::new(path, &String::from_utf8_lossy(&bytes));
        source.name = name.unwrap_or(source.name);
        if let Err(error) = str::from_utf8(&bytes) {
            let start = Source::new(path, &String::from_utf8_lossy(&bytes[..error.valid_up_to()])).text.len();
            let span = Span { file: self.report.sources.add(source), start, end: start + '\u{fffd}'.len_utf8() };
            self.loaded.modules.push(Module::default());
            return self.fail(Diagnostic::error(span, "this byte is not UTF-8").help("save the file as UTF-8"));
        }
        self.open.push(identity.clone());
        let file = self.add(source, namespace);
        self.open.pop();
        self.done.insert(identity, file);
        Some(file)
    }

    fn add(&mut self, source: Source, namespace: Option<usize>) -> usize {
        let file = self.report.sources.add(source);
        self.loaded.modules.push(Module { namespace: namespace.unwrap_or(file), ..Module::default() });
        let (tree, errors) = self.files.parse(file, &self.report.sources.get(file).text);
        errors.into_iter().for_each(|error| self.report.add(error));
        for item in tree.items {
            let (imported, naming) = match item.kind {
                ItemKind::Import(path, naming) => (self.import(&path, &naming), naming),
                ItemKind::UseLibrary(path, naming) => (self.library(&path), naming),
                _ => {
                    self.loaded.items.push(item);
                    continue;
                }
            };
            let module = &mut self.loaded.modules[file];
            match (imported, naming) {
                (None, _) => {}
                (Some(other), Naming::Shared) => module.shared.push((other, item.is_private)),
                (Some(other), Naming::Qualified(name)) => module.qualified.push((name, other)),
                (Some(other), Naming::Glob) => module.globs.push(other),
            }
        }
        file
    }

    fn import(&mut self, import: &Text, naming: &Naming) -> Option<usize> {
        let importer = self.report.sources.get(import.span.file);
        let path = importer.path.with_file_name("").join(&import.text);
        let name = Path::new(&importer.name).with_file_name("").join(&import.text);
        let namespace = matches!(naming, Naming::Shared).then_some(self.loaded.modules[import.span.file].namespace);
        self.file(&path, Some(name.to_string_lossy().into_owned()), Some(import.span), namespace)
    }

    fn library(&mut self, path: &[Text]) -> Option<usize> {
        let (library, span) = (&path[0].text, path[0].span.to(path[path.len() - 1].span));
        if path.len() < 2 {
            return self
                .fail(Diagnostic::error(span, format!("this needs a file of the library, as in `{library}::name`")));
        }
        if !self.libraries.contains_key(library) {
            match libraries::folder(library, &self.report.sources.get(span.file).path) {
                Ok(folder) => _ = self.libraries.insert(library.clone(), folder),
                Err(message) => return self.fail(Diagnostic::error(span, message)),
            }
        }
        let relative = PathBuf::from_iter(path[1..].iter().map(|name| &name.text)).with_extension("rules");
        let name = format!("{library}/{}", relative.display());
        self.file(&self.libraries[library].join(relative), Some(name), Some(span), None)
    }
}
