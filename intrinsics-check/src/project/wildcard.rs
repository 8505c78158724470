//! Cargo's patterns for paths and package names.

use std::path::{Component, Path, PathBuf};

use glob::{Pattern, glob};

pub(super) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The existing paths under `base` that match, in order. Unreadable folders count as empty.
pub(super) fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    // Only names are escaped: `glob` takes a prefix such as the `\\?\C:` of a long path as it is.
    let escaped = base.components().map(|part| match part {
        Component::Normal(name) => Pattern::escape(&name.to_string_lossy()).into(),
        _ => part.as_os_str().to_owned(),
    });
    let whole = PathBuf::from_iter(escaped).join(pattern);
    glob(&whole.to_string_lossy()).into_iter().flatten().flatten().collect()
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}
