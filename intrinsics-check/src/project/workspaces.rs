//! The workspaces that a run has met.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use intrinsics_core::prose::Visible;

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
        self.read(folder, None)
    }

    /// With a `refusal`, cargo is not asked.
    fn read(&self, folder: &Path, refusal: Option<String>) -> Result<Arc<Workspace>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(workspace) = known.get(folder) {
            return Ok(Arc::clone(workspace));
        }
        // Without a manifest here, cargo would take one from a folder above.
        canonical(&folder.join(MANIFEST))?;
        let described =
            refusal.map_or_else(|| cargo::members(folder).map_err(|it| it.to_string()), Err);
        let mut workspace = described.or_else(|refusal| {
            let manifest = folder.join(MANIFEST);
            self.session
                .events
                .detail("Parsing", &format!("{}, since {refusal}", manifest.visible()));
            members::read(folder).map(|it| Workspace { refusal: Some(refusal), ..it })
        })?;
        workspace.packages.sort_by(|a, b| a.folder().cmp(b.folder()));
        Ok(Arc::clone(known.entry(folder.to_owned()).or_insert(Arc::new(workspace))))
    }

    /// The package in a folder, which `user` depends on. If cargo refused that, it is not asked again.
    pub(super) fn package(&self, folder: &Path, user: &Workspace) -> Result<Arc<Package>> {
        let folder = canonical(folder)?;
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(package) = known.values().find_map(|it| it.package_in(&folder)) {
            return Ok(Arc::clone(package));
        }
        drop(known);
        let workspace = self.read(&folder, user.refusal.clone())?;
        if let Some((_, reason)) = workspace.broken.iter().find(|it| it.0 == folder) {
            bail!("{reason}");
        }
        let package = workspace.package_in(&folder).cloned();
        package.with_context(|| format!("`{}` has no `[package]`", folder.join(MANIFEST).visible()))
    }
}
