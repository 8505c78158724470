//! Finding the members of a workspace that cargo refuses, so that one broken member hides no other.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::prose::Visible;

use super::manifest::{self, Manifest};
use super::package::{BrokenMember, MANIFEST, Workspace};
use super::wildcard;
use crate::error::Error;
use crate::paths::canonical;

/// The workspace of the manifest in `folder`.
pub(super) fn read(folder: &Path) -> Result<Workspace> {
    let own = manifest::read(folder)?;
    ensure!(
        own.package.is_some() || own.workspace.is_some(),
        "`{}` has neither a `[package]` nor a `[workspace]`",
        folder.join(MANIFEST).visible()
    );
    let (root, manifest) = root(folder, &own)?;
    let table = manifest.workspace.as_ref();
    let mut pending = listed(&root, &manifest, table.map_or(&[], |it| &it.members));
    if manifest.package.is_some() {
        pending.push(root.clone());
    }
    if own.package.is_some() {
        pending.push(folder.to_owned());
    }
    let defaults = default_members(folder, &root, &manifest);
    let is_path_member = |path: &PathBuf| {
        table.is_some() && path.starts_with(&root) && !excludes(&root, &manifest, path)
    };

    let mut workspace = Workspace { root: root.clone(), ..Workspace::default() };
    let mut seen = HashSet::new();
    while let Some(member) = pending.pop() {
        if !seen.insert(member.clone()) {
            continue;
        }
        let is_default = defaults.as_ref().is_none_or(|folders| folders.contains(&member));
        match manifest::package(&member, &root, &manifest) {
            Ok(package) => {
                let paths =
                    package.dependencies.iter().filter_map(|it| canonical(it.path.as_ref()?).ok());
                pending.extend(paths.filter(is_path_member));
                if is_default {
                    workspace.workspace_default_members.push(package.id.clone());
                }
                workspace.packages.push(Arc::new(package));
            }
            Err(error) => workspace.broken.push(BrokenMember {
                folder: member,
                error: Error::new(&error),
                is_default,
            }),
        }
    }
    workspace.metadata = table.and_then(|it| it.metadata.clone()).unwrap_or_default();
    Ok(workspace)
}

/// The folders of the members that cargo builds in `folder` when none is named. `None` for all.
fn default_members(folder: &Path, root: &Path, manifest: &Manifest) -> Option<Vec<PathBuf>> {
    let Some(table) = &manifest.workspace else { return Some(vec![folder.to_owned()]) };
    if folder == root && !table.default_members.is_empty() {
        return Some(listed(root, manifest, &table.default_members));
    }
    let is_virtual_root = folder == root && manifest.package.is_none();
    if is_virtual_root { None } else { Some(vec![folder.to_owned()]) }
}

/// The folders from `start` upwards that hold a manifest.
pub(super) fn enclosing_folders(start: &Path) -> impl Iterator<Item = &Path> {
    start.ancestors().filter(|folder| folder.join(MANIFEST).is_file())
}

/// The folder and manifest of the enclosing workspace, or the given ones if there is none.
fn root(folder: &Path, own: &Manifest) -> Result<(PathBuf, Manifest)> {
    if let Some(root) = own.package.as_ref().and_then(|table| table.workspace.as_ref()) {
        let root = canonical(&folder.join(root))?;
        return Ok((root.clone(), manifest::read(&root)?));
    }
    for above in enclosing_folders(folder) {
        let candidate = manifest::read(above)?;
        if candidate.workspace.is_some() && !excludes(above, &candidate, folder) {
            return Ok((above.to_owned(), candidate));
        }
    }
    Ok((folder.to_owned(), own.clone()))
}

/// The folders that entries of `members` or `default-members` name.
fn listed(root: &Path, manifest: &Manifest, patterns: &[String]) -> Vec<PathBuf> {
    let folders = |pattern: &String| {
        if !wildcard::is_pattern(pattern) {
            return vec![root.join(pattern)];
        }
        let mut found = wildcard::expand(root, pattern);
        found.retain(|it| it.join(MANIFEST).is_file() && !excludes(root, manifest, it));
        found
    };
    patterns.iter().flat_map(folders).map(|it| canonical(&it).unwrap_or(it)).collect()
}

/// Whether `exclude` takes a folder out of the workspace. As in cargo, `members` overrules it.
fn excludes(root: &Path, manifest: &Manifest, folder: &Path) -> bool {
    let is_under = |path: &String| folder.starts_with(root.join(path));
    let table = manifest.workspace.as_ref();
    table.is_some_and(|it| it.exclude.iter().any(is_under) && !it.members.iter().any(is_under))
}
