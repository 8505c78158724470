//! How paths are compared and shown. This module serves the command, and may change in any release.

use std::ffi::OsStr;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, Prefix};

use anyhow::{Context, Result};
use etcetera::{BaseStrategy, choose_base_strategy};
use intrinsics_core::prose::Visible;
use percent_encoding::{AsciiSet, percent_encode};

/// The absolute path without links, by which files are compared.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).with_context(|| format!("could not read `{}`", path.visible()))
}

/// The current folder.
pub fn here() -> PathBuf {
    dunce::canonicalize(".").unwrap_or_default()
}

/// A path as it is shown: relative to `folder` if it is inside it.
pub fn relative(folder: &Path, path: &Path) -> PathBuf {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let direct = climbs.then(|| dunce::canonicalize(path).ok()).flatten();
    let path = direct.unwrap_or_else(|| path.components().collect());
    path.strip_prefix(folder).map_or(path.clone(), Path::to_owned)
}

/// A path as text, relative to the current folder if it is inside that.
pub fn shown(path: &Path) -> String {
    relative(&here(), path).display().to_string()
}

/// The folder that `INTRINSICS_CACHE` names, or else ours in the user's cache.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    let named = std::env::var_os("INTRINSICS_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(choose_base_strategy().ok()?.cache_dir().join("cargo-intrinsics")))
}

/// Text about paths, with the separator that every system takes.
pub fn with_slashes(text: impl ToString) -> String {
    text.to_string().replace(MAIN_SEPARATOR, "/")
}

/// A `file:` URL for an absolute path, and for another a relative reference.
pub fn url(path: &Path, escaped: &'static AsciiSet) -> String {
    let encode = |name: &OsStr| percent_encode(name.as_encoded_bytes(), escaped).to_string();
    let (mut start, mut segments) = (String::new(), Vec::new());
    for part in path.components() {
        match part {
            Component::Prefix(prefix) => match prefix.kind() {
                Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
                    segments.push(format!("{}:", char::from(drive)));
                }
                Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                    start = encode(server);
                    segments.push(encode(share));
                }
                Prefix::Verbatim(name) | Prefix::DeviceNS(name) => segments.push(encode(name)),
            },
            Component::RootDir => start = format!("file://{start}/"),
            _ => segments.push(encode(part.as_os_str())),
        }
    }
    start + &segments.join("/")
}

/// The deepest folder that holds or is each of the paths. With none, it is the current one.
pub(crate) fn common_folder<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let mut folders =
        paths.filter_map(|path| canonical(path).ok()).map(|path| match path.parent() {
            Some(parent) if !path.is_dir() => parent.to_owned(),
            _ => path,
        });
    let first = folders.next().unwrap_or_else(here);
    folders.fold(first, |common, folder| {
        common.ancestors().find(|it| folder.starts_with(it)).map(Path::to_owned).unwrap_or_default()
    })
}
