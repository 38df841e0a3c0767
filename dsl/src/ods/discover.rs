//! Asks TableGen which of the installed `.td` files hold each dialect's ops, types and attributes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{cache, tablegen};

/// The installed dialects.
pub struct Index {
    /// A number that changes when any of the installed `.td` files does.
    pub fingerprint: u64,
    /// For each dialect, files that hold all its definitions between them.
    pub files: BTreeMap<String, Vec<PathBuf>>,
}

/// The names of the dialects that the installed MLIR has `.td` files for.
pub fn installed_dialects() -> Vec<&'static str> {
    index().into_iter().flat_map(|index| index.files.keys()).map(String::as_str).collect()
}

pub fn index() -> Result<&'static Index, String> {
    static INDEX: OnceLock<Result<Index, String>> = OnceLock::new();
    INDEX.get_or_init(|| scan(&super::mlir_prefix()?.join("include/mlir"))).as_ref().map_err(Clone::clone)
}

fn scan(folder: &Path) -> Result<Index, String> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| format!("cannot read MLIR's op definitions: {error}"))?;
        if entry.path().extension().is_some_and(|extension| extension == "td") {
            found.push((entry.metadata().ok().map(|about| (about.len(), about.modified().ok())), entry.into_path()));
        }
    }
    let fingerprint = rustc_hash::FxBuildHasher.hash_one(&found);
    let files = cache::entry("index", fingerprint, || {
        let contents = found.par_iter().map(|(_, path)| Ok((path.as_path(), content(path)?)));
        Ok(cover(&contents.collect::<Result<Vec<_>, String>>()?))
    })?;
    Ok(Index { fingerprint, files })
}

/// The dialects that a file knows, each with its definitions there.
type Content = BTreeMap<String, BTreeSet<String>>;

/// A file that is only a part of another, and cannot be read alone, has none.
fn content(file: &Path) -> Result<Content, String> {
    let question = format!(
        r#"include "mlir/IR/OpBase.td"
        include "mlir/IR/AttrTypeBase.td"
        include "{}"
        foreach own = !instances<TypeDef>() in dump "<" # own.dialect.name # " !" # own.cppClassName # ">";
        foreach own = !instances<AttrDef>() in dump "<" # own.dialect.name # " !" # own.cppClassName # ">";
        foreach dialect = !instances<Dialect>() in dump "<" # dialect.name # " >";
        foreach op = !instances<Op>() in dump "<" # op.opDialect.name # " " # op.opName # ">";"#,
        file.file_name().unwrap_or_default().display()
    );
    let output = tablegen::run(&["--null-backend".as_ref()], &[file.with_file_name(".")], &question)?;
    let mut content = Content::new();
    for line in String::from_utf8_lossy(&output.stderr).lines().filter(|_| output.status.success()) {
        let answer = line.split_once("note: <").and_then(|(_, rest)| rest.strip_suffix('>')?.split_once(' '));
        if let Some((dialect, op)) = answer {
            content.entry(dialect.into()).or_default().extend((!op.is_empty()).then(|| op.into()));
        }
    }
    Ok(content)
}

/// For each dialect, takes the files with the most of its definitions and the fewest of others, while they add any.
fn cover(contents: &[(&Path, Content)]) -> BTreeMap<String, Vec<PathBuf>> {
    let dialects: BTreeSet<&String> = contents.iter().flat_map(|(_, content)| content.keys()).collect();
    let files = |dialect: &String| {
        let holder = |(path, content): &'_ (&Path, Content)| {
            Some((
                path.to_path_buf(),
                content.get(dialect)?.clone(),
                content.values().map(BTreeSet::len).sum::<usize>(),
            ))
        };
        let (mut holders, mut seen) = (Vec::from_iter(contents.iter().filter_map(holder)), BTreeSet::new());
        holders.sort_by_key(|(_, ops, all)| (Reverse(ops.len()), *all));
        holders.retain(|(_, ops, _)| ops.iter().filter(|op| seen.insert((*op).clone())).count() > 0);
        holders.into_iter().map(|(path, ..)| path).collect()
    };
    dialects.into_iter().map(|dialect| (dialect.clone(), files(dialect))).collect()
}
