//! Finding the members of a workspace that cargo refuses, so that one broken member hides no other.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::prose::Visible;

use super::manifest::{self, Manifest};
use super::package::{MANIFEST, Workspace};
use super::wildcard;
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
    pending.extend(manifest.package.as_ref().map(|_| root.clone()));
    pending.extend(own.package.as_ref().map(|_| folder.to_owned()));

    let mut workspace = Workspace { root: root.clone(), ..Workspace::default() };
    while let Some(member) = pending.pop() {
        if workspace.packages.iter().any(|it| it.folder() == member)
            || workspace.broken.iter().any(|it| it.0 == member)
        {
            continue;
        }
        match manifest::package(&member, &root, &manifest) {
            Ok(package) => {
                let paths =
                    package.dependencies.iter().filter_map(|it| canonical(it.path.as_ref()?).ok());
                pending.extend(paths.filter(|it| {
                    table.is_some() && it.starts_with(&root) && !excludes(&root, &manifest, it)
                }));
                workspace.packages.push(Arc::new(package));
            }
            Err(error) => workspace.broken.push((member, format!("{error:#}"))),
        }
    }
    let defaults = match table.filter(|_| root == folder).map(|it| &it.default_members[..]) {
        Some([]) if own.package.is_none() => None,
        Some([]) | None => Some(vec![folder.to_owned()]),
        Some(patterns) => Some(listed(&root, &manifest, patterns)),
    };
    let is_default =
        |member: &Path| defaults.as_ref().is_none_or(|all| all.iter().any(|it| it == member));
    let ids =
        workspace.packages.iter().filter(|it| is_default(it.folder())).map(|it| it.id.clone());
    // A broken member has no id, so its folder stands for one.
    let broken =
        workspace.broken.iter().filter(|it| is_default(&it.0)).map(|it| it.0.display().to_string());
    workspace.workspace_default_members = ids.chain(broken).collect();
    workspace.metadata = table.and_then(|it| it.metadata.clone()).unwrap_or_default();
    Ok(workspace)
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

/// As in cargo, a member that is listed by name stays one.
fn excludes(root: &Path, manifest: &Manifest, folder: &Path) -> bool {
    let is_under = |path: &String| folder.starts_with(root.join(path));
    let table = manifest.workspace.as_ref();
    table.is_some_and(|it| it.exclude.iter().any(is_under) && !it.members.iter().any(is_under))
}
