//! Which workspace a package belongs to, and which packages a workspace has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::manifest::{self, Manifest};
use super::package::{Package, Packages};
use super::wildcard;

impl Packages {
    /// The manifest of the enclosing workspace, or the given one if there is none.
    pub(super) fn workspace_root(&self, manifest: &Arc<Manifest>) -> Result<Arc<Manifest>> {
        if let Some(root) = manifest.package.as_ref().and_then(|table| table.workspace.as_ref()) {
            return self.manifest(&manifest.folder.join(root));
        }
        for folder in manifest::enclosing_folders(&manifest.folder) {
            let candidate = self.manifest(folder)?;
            if candidate.workspace.is_some() && !excludes(&candidate, &manifest.folder) {
                return Ok(candidate);
            }
        }
        Ok(Arc::clone(manifest))
    }

    /// The root's own package, the listed ones, and their path dependencies inside the workspace.
    pub(super) fn members(&self, root: &Manifest) -> Result<Vec<Arc<Package>>> {
        let own = root.package.as_ref().map(|_| self.package(&root.folder)).transpose()?;
        let Some(workspace) = &root.workspace else { return Ok(Vec::from_iter(own)) };
        let mut pending = self.listed(root, &workspace.members)?;
        pending.extend(own);
        let mut members: Vec<Arc<Package>> = Vec::new();
        while let Some(member) = pending.pop() {
            if members.iter().any(|known| Arc::ptr_eq(known, &member)) {
                continue;
            }
            let paths = member.dependencies.iter().filter_map(|entry| entry.path.as_ref());
            for folder in paths.filter_map(|path| path.canonicalize().ok()) {
                if folder.starts_with(&root.folder) && !excludes(root, &folder) {
                    pending.push(self.package(&folder)?);
                }
            }
            members.push(member);
        }
        members.sort_by(|a, b| a.folder.cmp(&b.folder));
        Ok(members)
    }

    /// What cargo builds in a manifest's folder when no package is named.
    pub(super) fn default_members(&self, manifest: &Manifest) -> Result<Vec<Arc<Package>>> {
        match manifest.workspace.as_ref().and_then(|table| table.default_members.as_ref()) {
            Some(patterns) => self.listed(manifest, patterns),
            None if manifest.package.is_some() => Ok(vec![self.package(&manifest.folder)?]),
            None => self.members(manifest),
        }
    }

    fn listed(&self, root: &Manifest, patterns: &[String]) -> Result<Vec<Arc<Package>>> {
        let folders = patterns.iter().flat_map(|pattern| folders(root, pattern));
        let packages = folders.map(|folder| self.package(&folder)).collect::<Result<_>>();
        packages.with_context(|| format!("could not load a member of `{}`", root.path().display()))
    }
}

fn folders(root: &Manifest, pattern: &str) -> Vec<PathBuf> {
    if !wildcard::is_pattern(pattern) {
        return vec![root.folder.join(pattern)];
    }
    let mut found = wildcard::expand(&root.folder, pattern);
    found.retain(|folder| folder.join(manifest::FILE_NAME).is_file() && !excludes(root, folder));
    found
}

/// As in cargo, a member that is listed by name stays one.
fn excludes(root: &Manifest, folder: &Path) -> bool {
    let is_under = |path: &Path| folder.starts_with(root.folder.join(path));
    root.workspace.as_ref().is_some_and(|workspace| {
        workspace.exclude.iter().any(|path| is_under(path))
            && !workspace.members.iter().any(|path| is_under(path.as_ref()))
    })
}
