//! The workspaces that a run has met.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use intrinsics_core::prose::Visible;

use super::package::{MANIFEST, Package, Workspace};
use super::{cargo, members};
use crate::error::Error;
use crate::paths::canonical;
use crate::session::Session;

/// The workspaces read so far. Each is kept under the folder that was asked about, since that
/// folder decides the default members.
pub(super) struct Workspaces {
    session: Arc<Session>,
    known: Mutex<HashMap<PathBuf, Arc<Workspace>>>,
}

impl Workspaces {
    pub(super) fn new(session: Arc<Session>) -> Self {
        Self { session, known: Mutex::default() }
    }

    /// The workspace of the manifest in a folder, whose path is canonical.
    pub(super) fn of(&self, folder: &Path) -> Result<Arc<Workspace>> {
        self.read(folder, None)
    }

    /// Asks cargo, and parses the manifests if it refuses. Given an earlier `refusal`, it only parses.
    fn read(&self, folder: &Path, refusal: Option<Error>) -> Result<Arc<Workspace>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(workspace) = known.get(folder) {
            return Ok(Arc::clone(workspace));
        }
        // Without a manifest here, cargo would take one from a folder above.
        canonical(&folder.join(MANIFEST))?;
        let described = match refusal {
            Some(refusal) => Err(refusal),
            None => cargo::members(folder).map_err(|error| Error::new(&error)),
        };
        let mut workspace = match described {
            Ok(workspace) => workspace,
            Err(refusal) => {
                let detail = format!("{}, since {refusal}", folder.join(MANIFEST).visible());
                self.session.events.detail("Parsing", &detail);
                Workspace { refusal: Some(refusal), ..members::read(folder)? }
            }
        };
        workspace.packages.sort_by(|a, b| a.folder().cmp(b.folder()));
        Ok(Arc::clone(known.entry(folder.to_owned()).or_insert(Arc::new(workspace))))
    }

    /// The package in a folder, on which the workspace `user` depends. If cargo refused `user`, it is
    /// not asked about this package either.
    pub(super) fn package(&self, folder: &Path, user: &Workspace) -> Result<Arc<Package>> {
        let folder = canonical(folder)?;
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(package) = known.values().find_map(|it| it.package_in(&folder)) {
            return Ok(Arc::clone(package));
        }
        drop(known);
        let workspace = self.read(&folder, user.refusal.clone())?;
        workspace.ensure_readable(&folder)?;
        let package = workspace.package_in(&folder).cloned();
        package.with_context(|| format!("`{}` has no `[package]`", folder.join(MANIFEST).visible()))
    }
}
