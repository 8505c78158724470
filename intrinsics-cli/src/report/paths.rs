//! How paths are shown.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

static HERE: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(".").canonicalize().unwrap_or_default());

/// Whether the current folder is this one, or is below it.
pub(super) fn is_inside(folder: &Path) -> bool {
    HERE.starts_with(folder)
}

/// A path as it is shown: relative to the current folder if it is inside it.
pub(crate) fn shown(path: &Path) -> String {
    shown_from(&HERE, path)
}

pub(super) fn shown_from(folder: &Path, path: &Path) -> String {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let direct = climbs.then(|| path.canonicalize().ok()).flatten();
    let path = direct.unwrap_or_else(|| path.components().collect());
    path.strip_prefix(folder).unwrap_or(&path).display().to_string()
}

/// A path as a CI service wants it: with `/`, and on GitHub from the root of the repository.
pub(super) fn in_repository(file: &Path) -> String {
    let from_root = || {
        let root = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
        Some(file.canonicalize().ok()?.strip_prefix(root).ok()?.display().to_string())
    };
    from_root().unwrap_or_else(|| shown(file)).replace(std::path::MAIN_SEPARATOR, "/")
}
