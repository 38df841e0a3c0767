//! Writing files so that a failure leaves the old content.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` in one step, keeping its permissions and any link to it.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = draft_beside(&path)?;
    draft.write_all(content)?;
    draft.persist(&path)?;
    Ok(())
}

/// An empty temporary file in the folder of `path`, with the permissions that `path` has or would get.
pub fn draft_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let draft = tempfile::Builder::new().make_in(folder, |draft| fs::File::create_new(draft))?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}
