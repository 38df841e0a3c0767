//! Op definitions, read from `.td` files by the installed `llvm-tblgen`.

mod cache;
mod discover;
mod records;
mod tablegen;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, thread};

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
    let index = discover::index()?;
    let Some(files) = index.files.get(name) else { return Ok(None) };
    let dialect = cache::entry(name, index.fingerprint, || {
        let mut dialect = Dialect::default();
        for file in files {
            records::read(&tablegen::records(file, "")?, name, &mut dialect)?;
        }
        if name == "affine" {
            records::read(&tablegen::records(Path::new("-"), include_str!("unlisted.td"))?, name, &mut dialect)?;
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
    let mut dialect = Dialect::default();
    records::read(&tablegen::own_records(file, includes, inputs)?, name, &mut dialect)?;
    if dialect.ops.is_empty() {
        return Err(format!("`{}` defines no op of a dialect `{name}`", file.display()));
    }
    Ok(dialect)
}

/// The name of each op of the installed dialects, and whether rules leave its result types for MLIR to infer.
pub fn installed_ops() -> Result<BTreeMap<String, bool>, String> {
    let mut ops = BTreeMap::new();
    for name in installed_dialects() {
        for (name, op) in installed(name)?.iter().flat_map(|dialect| &dialect.ops) {
            ops.insert(name.clone(), matches!(op.results, Results::Derived | Results::Computed));
        }
    }
    Ok(ops)
}
