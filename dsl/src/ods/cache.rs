//! Keeps what TableGen and Clang make between runs.
//!
//! A file's name holds a hash of what it follows from. It lists the user's files that it follows from too, each with a
//! hash of its content, so none is ever stale.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The entry from the user's cache folder, or else from `make`. A cache that does not work is only slower.
pub fn entry<T: Serialize + DeserializeOwned>(
    name: &str,
    key: u64,
    make: impl FnOnce() -> Result<T, String>,
) -> Result<T, String> {
    Ok(watched_entry(name, key, &mut Vec::new(), |_| Ok((make()?, Vec::new())))?.0)
}

/// As [`entry`], with some bytes beside the value. The files that `make` lists are added to `inputs`.
pub fn watched_entry<T: Serialize + DeserializeOwned>(
    name: &str,
    key: u64,
    inputs: &mut Vec<PathBuf>,
    make: impl FnOnce(&mut Vec<PathBuf>) -> Result<(T, Vec<u8>), String>,
) -> Result<(T, Vec<u8>), String> {
    let (path, content) = (path(name, key), |file: &Path| fs::read(file).ok().map(hash));
    let stored = path.as_ref().and_then(|path| {
        let mut head = fs::read(path).ok()?;
        let bytes = head.split_off(head.iter().position(|&byte| byte == b'\n')? + 1);
        let (files, value): (Vec<(PathBuf, Option<u64>)>, T) = serde_json::from_slice(&head).ok()?;
        files.iter().all(|(file, own)| content(file) == *own).then_some((files, value, bytes))
    });
    if let Some((files, value, bytes)) = stored {
        inputs.extend(files.into_iter().map(|(file, _)| file));
        return Ok((value, bytes));
    }
    let start = inputs.len();
    let (value, bytes) = make(inputs)?;
    let files = Vec::from_iter(inputs[start..].iter().map(|file| (file, content(file))));
    if let (Some(path), Ok(head)) = (path, serde_json::to_vec(&(files, &value))) {
        let _ = fs::create_dir_all(path.with_file_name(""));
        let _ = meliorate_files::replace(&path, &[&head, &b"\n"[..], &bytes].concat());
    }
    Ok((value, bytes))
}

fn path(name: &str, key: u64) -> Option<PathBuf> {
    let readers = [
        include_str!("records.rs"),
        include_str!("forms.rs"),
        include_str!("dump.rs"),
        include_str!("discover.rs"),
        include_str!("unlisted.td"),
        include_str!("definitions.rs"),
    ];
    let key = hash((key, readers, env!("CARGO_PKG_VERSION")));
    Some(folder()?.join(format!("{name}-{key:016x}")))
}

pub fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("meliorate"))
}
