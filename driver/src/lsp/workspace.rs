//! The open files, and the program that each is checked in.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use meliorate_dsl::Files;
use meliorate_dsl::base::Source;
use meliorate_dsl::syntax::tokens::lex;

use super::index::Index;
use super::text::{identity, path_of};
use crate::tidy::files_below;

struct Document {
    uri: String,
    version: i32,
    /// A file that is only a part of a program is checked from the file that imports it.
    root: PathBuf,
}

pub struct Workspace {
    pub files: Files,
    folders: BTreeSet<PathBuf>,
    open: BTreeMap<PathBuf, Document>,
    indices: BTreeMap<PathBuf, Rc<Index>>,
    /// Each that some program has used.
    pub dialects: BTreeSet<String>,
    /// The documents whose diagnostics may have changed.
    pub stale: Vec<String>,
}

fn top_importer(mut importers: BTreeMap<PathBuf, PathBuf>, path: &Path) -> PathBuf {
    let mut top = path.to_owned();
    while let Some(importer) = importers.remove(&top) {
        top = importer;
    }
    top
}

impl Workspace {
    pub fn new(folders: BTreeSet<PathBuf>) -> Workspace {
        let (open, indices, dialects, stale) = Default::default();
        Workspace {
            files: Files { only_reads: true, parsed: Some(Default::default()), ..crate::files() },
            folders,
            open,
            indices,
            dialects,
            stale,
        }
    }

    pub fn edit(&mut self, uri: &str, text: String, version: i32) {
        let path = path_of(uri);
        self.files.buffers.insert(path.clone(), text);
        let root =
            self.open.remove(&path).map_or_else(|| top_importer(self.importers(), &path), |document| document.root);
        self.open.insert(path.clone(), Document { uri: uri.into(), version, root });
        self.changed(uri, &path);
    }

    pub fn close(&mut self, uri: &str) {
        let path = path_of(uri);
        self.open.remove(&path);
        self.files.buffers.remove(&path);
        self.changed(uri, &path);
    }

    /// Forgets what was read from the disk.
    pub fn reload(&mut self) {
        self.indices.clear();
        let importers = self.importers();
        self.open.iter_mut().for_each(|(path, document)| document.root = top_importer(importers.clone(), path));
        self.stale = self.open.values().map(|document| document.uri.clone()).collect();
    }

    fn changed(&mut self, uri: &str, path: &Path) {
        self.indices.retain(|_, index| !index.checked.items.is_partial && index.paths.iter().all(|own| own != path));
        let others = self.open.iter().filter(|(own, document)| document.uri != uri && !self.indices.contains_key(*own));
        let closed = self.stale.iter().filter(|own| *own != uri && !self.is_open(own)).cloned();
        self.stale =
            [uri.into()].into_iter().chain(others.map(|(_, document)| document.uri.clone())).chain(closed).collect();
    }

    pub fn is_open(&self, uri: &str) -> bool {
        self.version(uri).is_some()
    }

    pub fn version(&self, uri: &str) -> Option<i32> {
        Some(self.open.get(&path_of(uri))?.version)
    }

    /// The name by which the editor knows a file.
    pub fn uri(&self, path: &Path) -> String {
        self.open.get(path).map_or_else(|| super::text::uri_of(path), |document| document.uri.clone())
    }

    pub fn source(&self, path: &Path) -> Result<Source, Box<dyn Error>> {
        Ok(self.files.source(path)?)
    }

    /// The rule files of the workspace, and the open ones.
    pub fn sources(&self) -> impl Iterator<Item = Source> {
        let saved = self.folders.iter().flat_map(|folder| files_below(folder, &["rules"]));
        let paths = BTreeSet::from_iter(saved.chain(self.open.keys().cloned()));
        paths.into_iter().filter_map(|path| self.source(&path).ok())
    }

    /// The first file that imports each.
    fn importers(&self) -> BTreeMap<PathBuf, PathBuf> {
        let mut importers = BTreeMap::new();
        for Source { path, text, .. } in self.sources() {
            let tokens = Vec::from_iter(lex(&text).map(|(_, range)| &text[range]));
            for import in tokens.windows(3).filter(|own| own[0] == "import" && own[2] == ";") {
                importers.entry(identity(&path.with_file_name(import[1].trim_matches('"')))).or_insert(path.clone());
            }
        }
        importers
    }

    pub fn root<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.open.get(path).map_or(path, |document| &document.root)
    }

    /// The program of a file, as these files have it.
    pub fn index_with(&self, files: &Files, path: &Path) -> Result<Index, Box<dyn Error>> {
        Ok(Index::new(files.check(self.root(path)), path).or_else(|_| Index::new(files.check(path), path))?)
    }

    pub fn index(&mut self, path: &Path) -> Result<Rc<Index>, Box<dyn Error>> {
        if !self.indices.contains_key(path) {
            let index = self.index_with(&self.files, path)?;
            self.files.libraries.extend(index.checked.items.libraries.clone());
            self.dialects
                .extend(index.checked.items.dialects.iter().flat_map(|own| &own.names).map(|own| own.text.clone()));
            if !self.open.contains_key(path) {
                return Ok(index.into());
            }
            self.indices.insert(path.into(), index.into());
        }
        Ok(self.indices[path].clone())
    }
}
