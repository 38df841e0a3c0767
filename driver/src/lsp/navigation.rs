//! Definitions, references and renaming.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Position};
use meliorate_dsl::base::Span;
use meliorate_dsl::ods::{OpDefinition, cache};
use meliorate_dsl::resolve::Def;
use meliorate_dsl::{Files, mlir_prefix};
use serde_json::{Value, json};

use super::Answer;
use super::index::{Index, Meant};
use super::text::{is_in_word, uri_of};
use super::workspace::Workspace;
use crate::tidy::files_below;

/// Where the files that the tools hold are written for editors to show.
pub fn copies() -> PathBuf {
    cache::folder().unwrap_or_default().join("sources")
}

impl Index {
    /// Whether a file is one of the prelude's or the library's, and so not on the disk.
    fn is_held(&self, file: usize) -> bool {
        self.checked.report.sources.get(file).is_prelude || self.paths[file].starts_with("/meliorate_patterns")
    }

    pub fn location(&self, span: Span) -> Answer {
        let mut path = self.paths[span.file].clone();
        if self.is_held(span.file) {
            path = copies().join(path.strip_prefix("/").unwrap_or(&path));
            fs::create_dir_all(path.with_file_name(""))?;
            meliorate_files::replace(&path, self.checked.report.sources.get(span.file).text.as_bytes())?;
        }
        Ok(json!({ "uri": uri_of(&path), "range": self.range(span) }))
    }

    /// TableGen gives only the name of an op's file.
    fn file_of(&self, op: &OpDefinition) -> Option<PathBuf> {
        let is_it = |path: &PathBuf| path.file_name().is_some_and(|name| *name == *op.doc.file);
        let installed = || files_below(&mlir_prefix().ok()?.join("include/mlir"), &["td"]).into_iter().find(is_it);
        self.checked.inputs.iter().find(|path| is_it(path)).cloned().or_else(installed)
    }
}

pub fn definition(index: &Index, position: Position) -> Answer {
    let Some((_, meant)) = index.mention_at(position) else { return Ok(imported(index, position).into()) };
    let Meant::Op(name) = meant else { return meant.definition().map_or(Ok(Value::Null), |span| index.location(span)) };
    if let Some(declared) = index.checked.items.ops.iter().find(|own| own.name.text == *name) {
        return index.location(declared.name.span);
    }
    let op = index.op(name).map(|op| &index.checked.program.ops[op]);
    Ok(op.and_then(|op| Some(start_of(&index.file_of(op)?, op.doc.line.saturating_sub(1)))).into())
}

fn start_of(path: &Path, line: u32) -> Value {
    let start = Position { line, character: 0 };
    json!({ "uri": uri_of(path), "range": lsp::Range { start, end: start } })
}

/// The file that a string at the cursor names.
fn imported(index: &Index, position: Position) -> Option<Value> {
    let (source, at) = (index.source(), super::text::offset(index.source(), position));
    let (_, token) = meliorate_dsl::syntax::tokens::lex(&source.text).find(|(_, token)| token.contains(&at))?;
    let path = index.paths[index.file].with_file_name(source.text[token].strip_prefix('"')?.strip_suffix('"')?);
    path.is_file().then(|| start_of(&super::text::identity(&path), 0))
}

/// The same in every program that has it.
#[derive(Clone, PartialEq)]
enum Thing {
    Defined(PathBuf, usize),
    Op(String),
}

struct Use {
    span: Span,
    range: lsp::Range,
    is_definition: bool,
    /// Whether it also names the field that it stands for.
    is_short: bool,
}

fn thing(index: &Index, meant: &Meant) -> Thing {
    match (meant, meant.definition().map(|own| index.names().first(own))) {
        (Meant::Op(name), _) => Thing::Op(name.clone()),
        (_, first) => {
            first.map_or(Thing::Op(String::new()), |own| Thing::Defined(index.paths[own.file].clone(), own.start))
        }
    }
}

/// The uses of a thing by file, and how many errors those files have.
fn uses(
    workspace: &Workspace,
    files: &Files,
    paths: &[PathBuf],
    wanted: &Thing,
) -> (BTreeMap<PathBuf, Vec<Use>>, usize) {
    let (mut found, mut errors) = (BTreeMap::new(), 0);
    for (path, index) in paths.iter().filter_map(|path| Some((path, workspace.index_with(files, path).ok()?))) {
        let names = index.names();
        let own = names.mentions.iter().filter(|(_, meant)| thing(&index, meant) == *wanted).map(|(&span, meant)| {
            let is_short = names.unnamed.iter().any(|own| own.is_short && own.span.start == span.start);
            Use { span, range: index.range(span), is_definition: meant.definition() == Some(span), is_short }
        });
        found.insert(path.clone(), own.collect());
        errors += index.checked.report.shown().iter().filter(|own| own.is_error).count();
    }
    (found, errors)
}

/// The thing at the cursor, and the files that may name it.
fn search(workspace: &mut Workspace, path: &Path, position: Position) -> Result<(Thing, Vec<PathBuf>), Box<dyn Error>> {
    let index = workspace.index(path)?;
    let (span, meant) = index.mention_at(position).ok_or("there is no name here")?;
    let imported = (0..index.paths.len())
        .filter(|&file| !index.is_held(file))
        .filter_map(|file| workspace.source(&index.paths[file]).ok());
    let sources = workspace.sources().chain(imported).filter(|source| source.text.contains(index.text(span)));
    let paths = std::collections::BTreeSet::from_iter(sources.map(|source| source.path));
    Ok((thing(&index, meant), paths.into_iter().collect()))
}

pub fn references(workspace: &mut Workspace, path: &Path, position: Position, with_definition: bool) -> Answer {
    let Ok((wanted, paths)) = search(workspace, path, position) else { return Ok(json!([])) };
    let (found, _) = uses(workspace, &workspace.files, &paths, &wanted);
    let all = found.iter().flat_map(|(path, uses)| uses.iter().map(move |own| (path, own)));
    let wanted = all.filter(|(_, own)| with_definition || !own.is_definition);
    Ok(wanted.map(|(path, own)| json!({ "uri": workspace.uri(path), "range": own.range })).collect())
}

pub fn prepare_rename(index: &Index, position: Position) -> Answer {
    let (span, meant) = index.mention_at(position).ok_or("there is no name here")?;
    match meant.definition() {
        _ if matches!(meant, Meant::Item(Def::Pass(_), _)) => {
            Err("the name of a pass is also its flag; change it by hand".into())
        }
        Some(definition) if !index.is_held(definition.file) => Ok(json!(index.range(span))),
        _ => Err(format!("`{}` is not defined in your rule files", index.text(span)).into()),
    }
}

/// The edits are tried first: the new name must stand for the same thing in the same places.
pub fn rename(workspace: &mut Workspace, path: &Path, position: Position, name: &str) -> Answer {
    prepare_rename(&*workspace.index(path)?, position)?;
    if !name.chars().all(is_in_word) || !name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Err(format!("`{name}` is no name").into());
    }
    let (wanted, paths) = search(workspace, path, position)?;
    let (found, errors) = uses(workspace, &workspace.files, &paths, &wanted);
    let (mut files, mut moved, mut changes) = (workspace.files.clone(), wanted.clone(), BTreeMap::new());
    for (path, uses) in found.iter().filter(|(_, uses)| !uses.is_empty()) {
        let (old, mut new, mut end, mut edits) = (workspace.source(path)?.text, String::new(), 0, Vec::new());
        for Use { span, range, is_short, .. } in uses {
            let text = if *is_short { format!("{} = {name}", &old[span.start..span.end]) } else { name.into() };
            new = new + &old[end..span.start] + &text;
            if wanted == Thing::Defined(path.clone(), span.start) {
                moved = Thing::Defined(path.clone(), new.len() - name.len());
            }
            edits.push(json!({ "range": range, "newText": text }));
            end = span.end;
        }
        files.buffers.insert(path.clone(), new + &old[end..]);
        changes.insert(workspace.uri(path), edits);
    }
    let (after, new_errors) = uses(workspace, &files, &paths, &moved);
    if new_errors > errors || !found.values().map(Vec::len).eq(after.values().map(Vec::len)) {
        return Err(format!("`{name}` would change what the rules mean").into());
    }
    Ok(json!({ "changes": changes }))
}
