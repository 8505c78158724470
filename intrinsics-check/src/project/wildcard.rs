//! Cargo's patterns for paths and package names.

use std::path::{Path, PathBuf};

use glob::{Pattern, glob};

pub(super) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The existing paths under `base` that match, in order. Unreadable folders count as empty.
pub(super) fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let whole = Path::new(&Pattern::escape(&base.to_string_lossy())).join(pattern);
    glob(&whole.to_string_lossy()).into_iter().flatten().flatten().collect()
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}
