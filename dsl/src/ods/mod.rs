//! Op definitions, read from `.td` files by the installed `llvm-tblgen`.

mod cache;
mod discover;
mod records;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs, io, thread};

use serde::{Deserialize, Serialize};

pub use self::discover::installed_dialects;
use crate::tables::{Enum, OpSchema, Results};

/// The ops and enums of one dialect.
#[derive(Default, Deserialize, Serialize)]
pub struct Dialect {
    pub ops: BTreeMap<String, Arc<OpDefinition>>,
    /// The enums that the ops' codecs refer to by index.
    pub enums: Vec<Enum>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct OpDefinition {
    pub schema: OpSchema,
    /// The ODS and C++ names of its traits and interfaces.
    pub traits: Vec<String>,
    /// [`Results::Given`] if they cannot be inferred.
    pub results: Results,
    /// The op that ends its regions implicitly.
    pub terminator: Option<String>,
}

impl OpDefinition {
    pub fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|own| own == name)
    }
}

/// The folder that holds MLIR 22's `bin`, `include` and `lib`.
///
/// It is `MLIR_SYS_220_PREFIX` as set now, or else as set when this crate was built.
pub fn mlir_prefix() -> Result<PathBuf, String> {
    let prefix = env::var_os("MLIR_SYS_220_PREFIX").or(option_env!("MLIR_SYS_220_PREFIX").map(Into::into));
    prefix.map(PathBuf::from).ok_or_else(|| "set MLIR_SYS_220_PREFIX to the folder that MLIR 22 is installed in".into())
}

/// A dialect of the installed MLIR, or `None` if it has none of that name.
pub fn installed(name: &str) -> Result<Option<Arc<Dialect>>, String> {
    static LOADED: Mutex<BTreeMap<String, Arc<Dialect>>> = Mutex::new(BTreeMap::new());
    let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(dialect) = loaded().get(name) {
        return Ok(Some(dialect.clone()));
    }
    let fingerprint = discover::fingerprint()?;
    if !installed_dialects().contains(&name) {
        return Ok(None);
    }
    let dialect = cache::dialect(name, fingerprint, || {
        let mut dialect = Dialect::default();
        for file in discover::op_files(name)? {
            records::read(&tablegen(&file, &[file.with_file_name(".")])?, name, &mut dialect)?;
        }
        Ok(dialect)
    })?;
    Ok(Some(loaded().entry(name.into()).or_insert(Arc::new(dialect)).clone()))
}

/// Reads installed dialects side by side, so that [`installed`] finds them ready. Errors are left for it to report.
pub fn preload(mut names: BTreeSet<&str>) {
    let known = installed_dialects();
    names.retain(|name| known.contains(name));
    thread::scope(|scope| names.iter().for_each(|name| _ = scope.spawn(|| installed(name))));
}

/// A dialect from the user's own file. Every file that this reads is added to `inputs`.
pub fn from_file(name: &str, file: &Path, includes: &[PathBuf], inputs: &mut Vec<PathBuf>) -> Result<Dialect, String> {
    let cannot_read = |error: io::Error| format!("cannot read `{}`: {error}", file.display());
    let mut folders = [includes, &[file.with_file_name(".")]].concat();
    let mut files = vec![(file.file_name().unwrap_or_default().into(), fs::canonicalize(file).map_err(cannot_read)?)];
    discover::included_files(file, &folders, &mut files);
    inputs.extend(files.iter().map(|(_, path)| path.clone()));

    let copies = copies_without_mark(&files).map_err(cannot_read)?;
    folders.insert(0, copies.path().into());
    let root = Some(copies.path().join(&files[0].0)).filter(|copy| copy.is_file()).unwrap_or(file.into());
    let mut dialect = Dialect::default();
    records::read(&tablegen(&root, &folders)?, name, &mut dialect)?;
    if dialect.ops.is_empty() {
        return Err(format!("`{}` defines no op of a dialect `{name}`", file.display()));
    }
    Ok(dialect)
}

/// TableGen rejects a byte-order mark. This folder has each file that starts with one, without it, by its name.
fn copies_without_mark(files: &[(PathBuf, PathBuf)]) -> io::Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, path) in
        files.iter().filter(|(name, _)| name.components().all(|part| matches!(part, Component::Normal(_))))
    {
        if let Some(text) = fs::read(path)?.strip_prefix("\u{feff}".as_bytes()) {
            fs::create_dir_all(folder.path().join(name).with_file_name(""))?;
            fs::write(folder.path().join(name), text)?;
        }
    }
    Ok(folder)
}

/// The records of a `.td` file, as JSON.
fn tablegen(file: &Path, includes: &[PathBuf]) -> Result<Vec<u8>, String> {
    let prefix = mlir_prefix()?;
    let tool = prefix.join("bin/llvm-tblgen");
    let mut command = Command::new(&tool);
    for folder in includes.iter().chain([&prefix.join("include")]) {
        command.arg("-I").arg(folder);
    }
    let output = command.args(["--dump-json", "--"]).arg(file).output();
    let output = output.map_err(|error| format!("cannot run `{}`: {error}", tool.display()))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("TableGen rejects `{}`:\n{}", file.display(), complaint.trim_end()));
    }
    Ok(output.stdout)
}
