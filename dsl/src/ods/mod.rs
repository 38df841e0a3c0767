//! Op definitions, read from `.td` files by the installed `llvm-tblgen`.

pub mod cache;
mod definitions;
mod discover;
pub mod dump;
mod forms;
mod records;
pub mod tablegen;

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use meliorate_tables::Results;
use rayon::prelude::*;

pub use self::definitions::*;
pub use self::discover::installed_dialects;
use self::dump::Records;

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
    let dialect = cache::entry(&format!("dialect-{name}"), index.fingerprint, || {
        let mut dialect = Dialect::default();
        for file in files {
            records::read(&Records::new(&tablegen::records(file, "")?)?, name, &mut dialect);
        }
        if name == "affine" {
            records::read(
                &Records::new(&tablegen::records(Path::new("-"), include_str!("unlisted.td"))?)?,
                name,
                &mut dialect,
            );
        }
        Ok(dialect)
    })?;
    Ok(Some(loaded().entry(name.into()).or_insert(Arc::new(dialect)).clone()))
}

/// Reads installed dialects side by side, so that [`installed`] finds them ready. Errors are left for it to report.
pub fn preload(mut names: BTreeSet<&str>) {
    let known = installed_dialects();
    names.retain(|name| known.contains(name));
    names.par_iter().for_each(|name| _ = installed(name));
}

/// A number that changes when the installed MLIR does.
pub fn fingerprint() -> Result<u64, String> {
    Ok(discover::index()?.fingerprint)
}

/// A dialect from the records of the user's own file.
pub fn from_records<'a>(name: &str, records: &'a Records<'a>) -> Dialect {
    let mut dialect = Dialect::default();
    records::read(records, name, &mut dialect);
    dialect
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

/// The installed dialects that have an op with a trait or an interface, and its name in C++ if it has one.
pub fn holders_of(name: &str) -> Option<(Vec<String>, Option<String>)> {
    type Holders = BTreeMap<String, (Vec<String>, Option<String>)>;
    static HOLDERS: OnceLock<Holders> = OnceLock::new();
    let collect = || {
        preload(installed_dialects().into_iter().collect());
        let mut holders = Holders::new();
        for dialect in installed_dialects() {
            for (name, identity) in installed(dialect)?.iter().flat_map(|found| &found.traits) {
                holders.entry(name.clone()).or_insert((Vec::new(), identity.clone())).0.push(dialect.into());
            }
        }
        Ok(holders)
    };
    let read = || discover::index().and_then(|index| cache::entry("traits", index.fingerprint, collect));
    HOLDERS.get_or_init(|| read().unwrap_or_default()).get(name).cloned()
}
