//! Files with link names that no module reaches.

use crate::syntax::{link_name_mentions, tokenize};
use crate::unit_id::UnitId;
use crate::{CfgCondition, Notice, NoticeKind, SourceFile, Span};
use foldhash::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Searches the root's folder, but not hidden folders, links, build output or other packages.
pub(crate) fn files(root: &Path, reached: &HashSet<PathBuf>, prefix: &str) -> Vec<Notice> {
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
    files.retain(|path| dunce::canonicalize(path).is_ok_and(|path| !reached.contains(&path)));
    files.sort();
    let notice = |path: PathBuf| {
        let span = first_link_name(&path, prefix)?;
        Some(Notice {
            kind: NoticeKind::UnreachedFile(path),
            span,
            condition: CfgCondition::TRUE,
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
