//! `linguist-generated` in `.gitattributes`.
//!
//! git is not asked, since it has no answer for an unpacked crate or for a checkout that another user
//! owns, as in a container.

use std::fs;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::paths::with_slashes;
use intrinsics_core::text::without_byte_order_mark;

/// The attribute's value for a file, if it is specified. The last line of the nearest file wins.
pub(super) fn linguist_generated(file: &Path) -> Option<bool> {
    for folder in file.ancestors().skip(1) {
        let text = fs::read_to_string(folder.join(".gitattributes")).unwrap_or_default();
        let path = with_slashes(file.strip_prefix(folder).ok()?.to_string_lossy());
        let mut lines = without_byte_order_mark(&text).lines().rev();
        match lines.find_map(|line| setting(line.trim(), &path)) {
            Some(GitSetting::Value(is_generated)) => return Some(is_generated),
            Some(GitSetting::Unspecified) => return None,
            None if folder.join(".git").exists() => return None,
            None => {}
        }
    }
    None
}

/// What a line of `.gitattributes` does to the attribute.
enum GitSetting {
    Value(bool),
    /// `!linguist-generated`, which takes back what earlier lines have set.
    Unspecified,
}

/// What a line sets for the path, if it is about the path and the attribute.
fn setting(line: &str, path: &str) -> Option<GitSetting> {
    let (pattern, attributes) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None if line.starts_with('#') => return None,
        None => line.split_once([' ', '\t'])?,
    };
    let value = attributes.split_whitespace().rev().find_map(|it| match it {
        "linguist-generated" | "linguist-generated=true" => Some(GitSetting::Value(true)),
        "-linguist-generated" | "linguist-generated=false" => Some(GitSetting::Value(false)),
        "!linguist-generated" => Some(GitSetting::Unspecified),
        _ => None,
    })?;
    // A pattern without a slash is for a name at any depth.
    let subject = if pattern.contains('/') { path } else { path.rsplit('/').next()? };
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let pattern = Pattern::new(pattern.trim_start_matches('/')).ok()?;
    pattern.matches_with(subject, options).then_some(value)
}
