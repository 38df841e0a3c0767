//! Keeps what TableGen says between runs.
//!
//! A file's name holds a hash of all that its content follows from, so none is ever stale.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The entry from the user's cache folder, or else from `read`. A cache that does not work is only slower.
pub fn entry<T: Serialize + DeserializeOwned>(
    name: &str,
    inputs: u64,
    read: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    let Some(path) = path(name, inputs) else { return read() };
    if let Some(entry) = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(entry);
    }
    let entry = read()?;
    let _ = fs::create_dir_all(path.with_file_name(""));
    let _ = serde_json::to_vec(&entry).map(|bytes| meliorate_files::replace(&path, &bytes));
    Ok(entry)
}

fn path(name: &str, inputs: u64) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    let readers = [
        include_str!("records.rs"),
        include_str!("discover.rs"),
        include_str!("unlisted.td"),
        include_str!("definitions.rs"),
    ];
    (inputs, readers, env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    Some(dirs::cache_dir()?.join("meliorate").join(format!("{name}-{:016x}.json", hasher.finish())))
}
