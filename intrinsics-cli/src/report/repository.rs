//! Paths as a CI service wants them.

use std::path::{Path, PathBuf};

use intrinsics_check::paths::{canonical, here, relative};

/// On GitHub a path starts at the root of the repository, and elsewhere at the current folder.
pub(super) fn in_repository(file: &Path) -> PathBuf {
    let from_root = || {
        let root = canonical(Path::new(&std::env::var_os("GITHUB_WORKSPACE")?)).ok()?;
        Some(canonical(file).ok()?.strip_prefix(root).ok()?.to_owned())
    };
    from_root().unwrap_or_else(|| relative(&here(), file))
}
