//! Replacing a file's contents so that nothing is lost: neither text, nor owner, mode or hard links.

use std::fs::{self, File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intrinsics_core::prose::Visible;
use tempfile::NamedTempFile;

use crate::paths::canonical;

/// New contents, waiting beside their file. Dropping it leaves the file as it was.
pub(crate) struct Staged {
    path: PathBuf,
    temporary: NamedTempFile,
    /// The old file, if it must be written in place. Otherwise the new one takes its name, atomically.
    in_place: Option<File>,
}

impl Staged {
    pub(crate) fn new(path: &Path, text: &str) -> Result<Self> {
        Self::write(path, text).with_context(|| failure(path))
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        let Some(mut old) = self.in_place else {
            return self
                .temporary
                .persist(&self.path)
                .map(drop)
                .with_context(|| failure(&self.path));
        };
        // One call writes all of it, over the whole of the old text, so a kill at any point leaves a
        // file that reads as the old text or the new.
        let mut copy = || {
            let mut text = fs::read(self.temporary.path())?;
            let length = text.len();
            text.resize(length.max(old.metadata()?.len() as usize), b'\n');
            old.write_all(&text)?;
            old.set_len(length as u64)?;
            old.sync_all()
        };
        copy().with_context(|| {
            self.temporary.disable_cleanup(true);
            format!("{}; its text is in `{}`", failure(&self.path), self.temporary.path().visible())
        })
    }

    fn write(path: &Path, text: &str) -> Result<Self> {
        // For a symbolic link, the file that it leads to is replaced.
        let path = canonical(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().context("it is not a file")?;
        let mut temporary =
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let mut in_place = None;
        if let Ok(old) = fs::metadata(&path) {
            ensure!(old.is_file(), "it is not a plain file");
            ensure!(!old.permissions().readonly(), "it is read-only");
            if !takes_over(temporary.as_file(), &old) {
                in_place = Some(File::options().write(true).open(&path)?);
            }
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.write_all(text.as_bytes())?;
        temporary.as_file().sync_all()?;
        Ok(Self { path, temporary, in_place })
    }
}

/// Gives the new file the old one's owner, and tells whether it can then stand in for it.
#[cfg(unix)]
fn takes_over(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(new, Some(old.uid()), Some(old.gid())).is_ok()
}

/// Stable Rust shows neither the links of a file on Windows nor who may use it.
#[cfg(not(unix))]
fn takes_over(_: &File, _: &Metadata) -> bool {
    false
}

fn failure(path: &Path) -> String {
    format!("could not write `{}`", path.visible())
}
