//! The local packages that `[patch]` and `[replace]` put in the place of others.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_config2::Walk;
use cargo_toml::Manifest;

use super::package::MANIFEST;

#[derive(Debug)]
pub(super) struct Patch {
    /// The name of the package.
    pub(super) name: String,
    pub(super) folder: PathBuf,
}

/// The patches of the workspace at `root`. Those in cargo's configuration come first, as they win.
pub(super) fn read(root: &Path) -> Vec<Patch> {
    let mut patches = Vec::new();
    for file in Walk::new(root) {
        // A path there is relative to the folder that holds `.cargo`.
        patches.extend(in_file(&file, file.ancestors().nth(2).unwrap_or(root)));
    }
    patches.extend(in_file(&root.join(MANIFEST), root));
    patches
}

/// A file of cargo's configuration has the same `[patch]` table as a manifest.
fn in_file(file: &Path, base: &Path) -> Vec<Patch> {
    let Ok(Ok(manifest)) = fs::read(file).map(|bytes| Manifest::from_slice(&bytes)) else {
        return Vec::new();
    };
    #[allow(deprecated, reason = "cargo still honours `[replace]`")]
    let entries = manifest.patch.values().flatten().chain(&manifest.replace);
    let mut patches = Vec::new();
    for (key, entry) in entries {
        if let Some(path) = entry.detail().and_then(|it| it.path.as_ref()) {
            // A key of `[replace]` ends in a version.
            let name = entry.package().or(key.split([':', '@']).next()).unwrap_or(key);
            patches.push(Patch { name: name.to_owned(), folder: base.join(path) });
        }
    }
    patches
}
