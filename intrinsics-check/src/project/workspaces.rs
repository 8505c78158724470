//! The workspaces that a run has met.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::package::{MANIFEST, Package, Workspace};
use super::{cargo, members};
use crate::paths::canonical;
use crate::session::Session;

/// Each by the folder that was asked about, since that decides the default members.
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
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(workspace) = known.get(folder) {
            return Ok(Arc::clone(workspace));
        }
        // Cargo would go on to the folders above.
        canonical(&folder.join(MANIFEST))?;
        let mut workspace = cargo::members(folder).or_else(|refusal| {
            let manifest = folder.join(MANIFEST);
            self.session
                .events
                .detail("Parsing", &format!("{}, since {refusal}", manifest.display()));
            members::read(folder)
        })?;
        workspace.packages.sort_by(|a, b| a.folder().cmp(b.folder()));
        Ok(Arc::clone(known.entry(folder.to_owned()).or_insert(Arc::new(workspace))))
    }

    /// The package in a folder.
    pub(super) fn package(&self, folder: &Path) -> Result<Arc<Package>> {
        let folder = canonical(folder)?;
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(package) = known.values().find_map(|it| it.package_in(&folder)) {
            return Ok(Arc::clone(package));
        }
        drop(known);
        let workspace = self.of(&folder)?;
        if let Some((_, reason)) = workspace.broken.iter().find(|it| it.0 == folder) {
            bail!("{reason}");
        }
        let package = workspace.package_in(&folder).cloned();
        package.with_context(|| format!("`{}` has no `[package]`", folder.join(MANIFEST).display()))
    }
}
