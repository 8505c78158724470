//! `check --fix`: writing the edits.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intrinsics_core::prose::{Visible, counted};

use super::git;
use crate::diagnostic::Replacement;
use crate::events::Events;
use crate::options::FixOptions;
use crate::paths;
use crate::staged::Staged;

impl FixOptions {
    /// Makes the edits. No file is changed until the new text of each is on disk.
    pub(crate) fn apply(&self, edits: &[&Replacement], events: &Events) -> Result<()> {
        let mut files = BTreeMap::<PathBuf, Vec<&Replacement>>::new();
        for edit in edits {
            let path = edit.span.file().path();
            files.entry(paths::canonical(path)?).or_default().push(edit);
        }
        // Crates that share a file ask for the same edit.
        for edits in files.values_mut() {
            edits.sort_by_key(|edit| edit.span.range().start);
            edits.dedup_by(|next, last| next.span.range().start < last.span.range().end);
        }
        if !self.allow_dirty {
            git::ensure_committed(files.keys(), self.allow_staged)?;
        }
        let mut staged_files = Vec::new();
        for (path, edits) in &files {
            staged_files.push(Staged::new(path, &edited(path, edits)?)?);
        }
        for (staged, (path, edits)) in staged_files.into_iter().zip(&files) {
            staged.commit()?;
            let count = counted(edits.len(), "name");
            events.status("Fixed", &format!("{} ({count})", paths::shown(path)));
        }
        Ok(())
    }
}

/// The text of a file after its edits, which are in order and don't overlap.
fn edited(path: &Path, edits: &[&Replacement]) -> Result<String> {
    let old =
        fs::read_to_string(path).with_context(|| format!("could not read `{}`", path.visible()))?;
    ensure!(
        old == edits[0].span.file().text(),
        "`{}` changed while it was checked",
        path.visible()
    );
    let (mut new, mut copied) = (String::new(), 0);
    for Replacement { span, text } in edits {
        new.extend([&old[copied..span.range().start], text]);
        copied = span.range().end;
    }
    Ok(new + &old[copied..])
}
