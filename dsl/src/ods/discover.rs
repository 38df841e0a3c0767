//! Finds the `.td` files that hold a dialect's ops.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// What a glance at the text of one file tells.
struct File {
    hash: u64,
    includes: Vec<PathBuf>,
    /// The dialects that it defines: the record's name and the dialect's.
    dialects: Vec<(String, String)>,
    /// The records that its ops, or its classes of ops, name as their dialect.
    op_dialects: BTreeSet<String>,
}

type Index = BTreeMap<PathBuf, File>;

/// The names of the dialects that the installed MLIR has `.td` files for.
pub fn installed_dialects() -> Vec<&'static str> {
    let files = index().into_iter().flat_map(BTreeMap::values);
    files.flat_map(|file| &file.dialects).map(|(_, name)| name.as_str()).collect()
}

/// A number that changes when any of the installed `.td` files does.
pub fn fingerprint() -> Result<u64, String> {
    Ok(hash(Vec::from_iter(index()?.values().map(|file| file.hash))))
}

fn hash(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// The files to give to TableGen, one at a time, to get every op of a dialect.
pub fn op_files(dialect: &str) -> Result<Vec<PathBuf>, String> {
    let index = index()?;
    let definition = index.iter().find_map(|(path, file)| {
        file.dialects.iter().find(|(_, name)| name == dialect).map(|(record, _)| (path, record))
    });
    let Some((home, record)) = definition else { return Ok(Vec::new()) };
    let is_neighbour = |path: &Path| path.parent() == home.parent();
    let own = closure(index, home);
    let candidates: BTreeMap<&Path, BTreeSet<&Path>> = index
        .iter()
        .filter(|(path, file)| is_neighbour(path) || file.op_dialects.contains(record))
        .map(|(path, _)| (path.as_path(), closure(index, path)))
        .filter(|(_, files)| {
            let is_other_dialect =
                |path: &&Path| is_neighbour(path) && !own.contains(path) && !index[*path].dialects.is_empty();
            files.contains(home.as_path())
                && files.iter().any(|path| index[*path].op_dialects.contains(record))
                && !files.iter().any(is_other_dialect)
        })
        .collect();
    let is_included = |path: &Path| candidates.iter().any(|(other, files)| *other != path && files.contains(path));
    Ok(candidates.keys().filter(|path| !is_included(path)).map(|path| path.to_path_buf()).collect())
}

/// Adds the files that `file` includes from `folders`, at any depth, to `found`, each with the name that includes it.
pub fn included_files(file: &Path, folders: &[PathBuf], found: &mut Vec<(PathBuf, PathBuf)>) {
    for name in includes(fs::read_to_string(file).unwrap_or_default().trim_start_matches('\u{feff}')) {
        let path = folders.iter().find_map(|folder| fs::canonicalize(folder.join(name)).ok());
        if let Some(path) = path.filter(|path| found.iter().all(|(_, known)| known != path)) {
            found.push((name.into(), path.clone()));
            included_files(&path, folders, found);
        }
    }
}

fn index() -> Result<&'static Index, String> {
    static INDEX: OnceLock<Result<Index, String>> = OnceLock::new();
    INDEX.get_or_init(|| scan(&super::mlir_prefix()?.join("include"))).as_ref().map_err(Clone::clone)
}

fn scan(include: &Path) -> Result<Index, String> {
    let mut index = Index::new();
    for entry in walkdir::WalkDir::new(include.join("mlir")).follow_links(true) {
        let path = entry.map_err(|error| format!("cannot read MLIR's op definitions: {error}"))?.into_path();
        if path.extension().is_some_and(|extension| extension == "td") {
            let text =
                fs::read_to_string(&path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
            let includes = includes(&text).flat_map(|name| [include.join(name), path.with_file_name(name)]).collect();
            index.insert(
                path,
                File { hash: hash(&text), includes, dialects: dialects(&text), op_dialects: op_dialects(&text) },
            );
        }
    }
    Ok(index)
}

fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix("include \"")?.split('"').next())
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

fn dialects(text: &str) -> Vec<(String, String)> {
    let definition = |text: &str| {
        let (record, rest) = text.split_once(':')?;
        let name = (first_word(rest) == "Dialect").then(|| rest.split_once("let name"))??.1.split('"').nth(1)?;
        Some((record.trim().to_owned(), name.to_owned()))
    };
    text.split("\ndef ").filter_map(definition).collect()
}

fn op_dialects(text: &str) -> BTreeSet<String> {
    let uses = ["Op<", "OpBase<"].into_iter().flat_map(|class| text.split(class).skip(1));
    uses.map(|rest| first_word(rest).to_owned()).collect()
}

/// A file and all that it includes.
fn closure<'a>(index: &'a Index, start: &'a Path) -> BTreeSet<&'a Path> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(path) = pending.pop() {
        if let Some(file) = index.get(path)
            && seen.insert(path)
        {
            pending.extend(file.includes.iter().map(PathBuf::as_path));
        }
    }
    seen
}
