//! Replacing a file so that it is never seen half written.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::paths::canonical;

/// New contents, waiting beside their file. Dropping it leaves the file as it was.
pub(crate) struct Staged {
    path: PathBuf,
    temporary: NamedTempFile,
}

impl Staged {
    pub(crate) fn new(path: &Path, text: &str) -> Result<Self> {
        Self::write(path, text).with_context(|| failure(path))
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.temporary.persist(&self.path).map(drop).with_context(|| failure(&self.path))
    }

    fn write(path: &Path, text: &str) -> Result<Self> {
        // For a symbolic link, the file that it leads to is replaced.
        let path = canonical(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().context("it is not a file")?;
        let mut temporary =
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&path) {
            ensure!(old.is_file(), "it is not a plain file");
            ensure!(!old.permissions().readonly(), "it is read-only");
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.write_all(text.as_bytes())?;
        temporary.as_file().sync_all()?;
        Ok(Self { path, temporary })
    }
}

fn failure(path: &Path) -> String {
    format!("could not write `{}`", path.display())
}
