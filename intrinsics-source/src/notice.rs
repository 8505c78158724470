//! Source that may hold declarations but wasn't read.

use crate::syntax::{link_name_mentions, tokenize};
use crate::unit::UnitId;
use crate::{Condition, Level, SourceFile, Span};
use foldhash::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

/// A warning that some source wasn't read. Displays as a message without its place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// What happened.
    pub kind: NoticeKind,
    /// The `mod` or `include!`, or the first link name of an unreached file.
    pub span: Span,
    /// The configurations that it matters in.
    pub condition: Condition,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, Level)]>,
}

/// The sorts of [`Notice`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeKind {
    /// A file has link names of interest, but no module reaches it.
    UnreachedFile(PathBuf),
    /// The file of a module or an `include!` doesn't exist.
    MissingFile(PathBuf),
    /// A file includes itself, directly or not.
    CircularFile(PathBuf),
    /// The path of a module or an `include!` couldn't be worked out, for this reason.
    UnknownPath(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            NoticeKind::UnreachedFile(path) => {
                write!(f, "no module reaches {}, so its declarations were not read", path.display())
            }
            NoticeKind::MissingFile(path) => {
                write!(f, "{} does not exist, so it was not read", path.display())
            }
            NoticeKind::CircularFile(path) => write!(f, "{} includes itself", path.display()),
            NoticeKind::UnknownPath(reason) => write!(f, "a file was not read: {reason}"),
        }
    }
}

/// Searches the root's folder, but not hidden folders, links, build output or other packages.
pub(crate) fn unreached_files(
    root: &Path,
    reached: &HashSet<PathBuf>,
    prefix: &str,
) -> Vec<Notice> {
    let mut folders = vec![root.parent().unwrap_or(root).to_owned()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder.join(".")).into_iter().flatten().flatten() {
            let path = folder.join(entry.file_name());
            let Ok(kind) = entry.file_type() else { continue };
            let is_foreign =
                || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|marker| path.join(marker).exists());
            if kind.is_dir()
                && !entry.file_name().to_string_lossy().starts_with('.')
                && !is_foreign()
            {
                folders.push(path);
            } else if kind.is_file() && path.extension().is_some_and(|extension| extension == "rs")
            {
                files.push(path);
            }
        }
    }
    files.retain(|path| fs::canonicalize(path).is_ok_and(|path| !reached.contains(&path)));
    files.sort();
    let notice = |path: PathBuf| {
        let span = first_link_name(&path, prefix)?;
        Some(Notice {
            kind: NoticeKind::UnreachedFile(path),
            span,
            condition: Condition::TRUE,
            lint_levels: Arc::new([]),
        })
    };
    files.into_iter().filter_map(notice).collect()
}

fn first_link_name(path: &Path, prefix: &str) -> Option<Span> {
    let file =
        SourceFile::read(path, UnitId::fresh()).ok().filter(|file| file.text().contains(prefix))?;
    let tokens = tokenize(&file).ok()?;
    link_name_mentions(&tokens, prefix).next().map(|token| token.span.clone())
}
