//! Paths as a CI service wants them.

use std::path::Path;

use intrinsics_check::internal::shown;

/// A path with `/`, and on GitHub from the root of the repository.
pub(super) fn in_repository(file: &Path) -> String {
    let from_root = || {
        let root = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
        Some(file.canonicalize().ok()?.strip_prefix(root).ok()?.display().to_string())
    };
    from_root().unwrap_or_else(|| shown(file)).replace(std::path::MAIN_SEPARATOR, "/")
}
