//! `linguist-generated` in `.gitattributes`.
//!
//! git is not asked, since it has no answer for an unpacked crate or for a checkout that another user
//! owns, as in a container.

use std::fs;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::paths::with_slashes;

/// The attribute's value for a file, if it is specified. The last line of the nearest file wins.
pub(super) fn linguist_generated(file: &Path) -> Option<bool> {
    for folder in file.ancestors().skip(1) {
        let text = fs::read_to_string(folder.join(".gitattributes")).unwrap_or_default();
        let path = with_slashes(file.strip_prefix(folder).ok()?.to_string_lossy());
        let mut lines = text.trim_start_matches('\u{feff}').lines().rev();
        if let Some(value) = lines.find_map(|line| value(line.trim(), &path)) {
            return value;
        } else if folder.join(".git").exists() {
            break;
        }
    }
    None
}

/// What a line sets for the path, if anything. `!` makes the attribute unspecified again.
fn value(line: &str, path: &str) -> Option<Option<bool>> {
    let (pattern, attributes) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => line.split_once([' ', '\t']).filter(|_| !line.starts_with('#'))?,
    };
    let value = attributes.split_whitespace().rev().find_map(|it| match it {
        "linguist-generated" | "linguist-generated=true" => Some(Some(true)),
        "-linguist-generated" | "linguist-generated=false" => Some(Some(false)),
        "!linguist-generated" => Some(None),
        _ => None,
    })?;
    // A pattern without a slash is for a name at any depth.
    let subject = if pattern.contains('/') { path } else { path.rsplit('/').next()? };
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let pattern = Pattern::new(pattern.trim_start_matches('/')).ok()?;
    pattern.matches_with(subject, options).then_some(value)
}
