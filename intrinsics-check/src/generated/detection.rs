//! Decides whether a program wrote a file.

use std::path::{Path, PathBuf};

use crate::paths::canonical;

use super::{attributes, header};

/// Whether `.gitattributes` or the header says that the file is generated. As on GitHub, the
/// attribute overrules the header.
pub(crate) fn is_generated(path: &Path, text: &str) -> bool {
    attributes::linguist_generated(path).unwrap_or_else(|| header::says_generated(text))
}

/// Whether a build script made the file, in a target folder that does not hold the crate's root too.
pub(super) fn is_build_output(path: &Path, root: &Path) -> bool {
    path.ancestors().take_while(|folder| !root.starts_with(folder)).any(is_target_folder)
}

/// Whether cargo, or another tool, has marked a folder as its cache.
pub(super) fn is_target_folder(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

/// The canonical path of a file that `--fix` may edit, which is any but one that a build script made.
/// `root` is the root of its crate.
pub(crate) fn editable(path: &Path, root: &Path) -> Option<PathBuf> {
    canonical(path).ok().filter(|path| !is_build_output(path, root))
}
