//! Keeps the installed dialects between runs, since TableGen takes up to half a second for one.
//!
//! A file's name holds a hash of all that its content follows from, so none is ever stale.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::Dialect;

/// The dialect from the user's cache folder, or else from `read`. A cache that does not work is only slower.
pub fn dialect(
    name: &str,
    definitions: u64,
    read: impl FnOnce() -> Result<Dialect, String>,
) -> Result<Dialect, String> {
    let Some(path) = path(name, definitions) else { return read() };
    if let Some(dialect) = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(dialect);
    }
    let dialect = read()?;
    let _ = fs::create_dir_all(path.with_file_name(""));
    let _ = serde_json::to_vec(&dialect).map(|bytes| crate::files::replace(&path, &bytes));
    Ok(dialect)
}

fn path(name: &str, definitions: u64) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (definitions, include_str!("records.rs"), include_str!("discover.rs"), include_str!("../tables.rs"))
        .hash(&mut hasher);
    Some(dirs::cache_dir()?.join("meliorate").join(format!("{name}-{:016x}.json", hasher.finish())))
}
