//! Writing files so that a failure leaves the old content.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Gives the file at `path` a new content, as a [`Draft`] does.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = Draft::new(path)?;
    fs::write(draft.path(), content)?;
    draft.finish()
}

/// A temporary file whose content goes to another once it is whole.
pub struct Draft {
    file: TempPath,
    target: PathBuf,
    /// Whether it can take the target's place. A link, a device or a pipe is written through.
    replaces: bool,
}

impl Draft {
    /// An empty draft for the file at `target`.
    pub fn new(target: &Path) -> io::Result<Draft> {
        let old = fs::symlink_metadata(target).ok();
        let replaces = old.as_ref().is_none_or(|old| old.is_file() && old.nlink() == 1);
        let folder = if replaces { target.with_file_name("") } else { std::env::temp_dir() };
        let file = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Some(old) = old.filter(|_| replaces) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Draft { file: file.into_temp_path(), target: target.into(), replaces })
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.file
    }

    /// Gives the content to the target.
    pub fn finish(self) -> io::Result<()> {
        if self.replaces {
            return Ok(self.file.persist(self.target)?);
        }
        io::copy(&mut File::open(&self.file)?, &mut File::create(self.target)?).map(drop)
    }
}
