//! A temporary folder that is removed even if this process is killed.

use std::path::{Path, PathBuf};
use std::process::Child;

use anyhow::{Context, Result};
use intrinsics_core::prose::Visible;
use intrinsics_llvm::wrapper::start_sweeper;

pub(super) struct Scratch {
    path: PathBuf,
    sweeper: Child,
}

impl Scratch {
    /// `program` is the one that serves as a worker.
    pub(super) fn new(program: &Path) -> Result<Self> {
        let folder = tempfile::tempdir().context("can't make a temporary folder")?;
        let sweeper = start_sweeper(program, folder.path())
            .with_context(|| format!("can't run `{}`", program.visible()))?;
        Ok(Self { path: folder.keep(), sweeper })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.path);
        // This closes the sweeper's input first.
        _ = self.sweeper.wait();
    }
}
