//! Cargo's patterns for paths and package names: `*`, `?`, `[a-z]`, `[!a]` and `**`.

use std::path::{Path, PathBuf};

pub(super) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The existing paths under `base` that match, in order. Unreadable folders count as empty.
pub(super) fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = vec![base.to_owned()];
    for part in pattern.split('/').filter(|part| !part.is_empty()) {
        paths = paths.iter().flat_map(|folder| step(folder, part)).collect();
    }
    paths.retain(|path| path.exists());
    paths.sort();
    paths
}

fn step(folder: &Path, part: &str) -> Vec<PathBuf> {
    if !is_pattern(part) {
        return vec![folder.join(part)];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    if part == "**" {
        // Links are not followed, since they may form a cycle.
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        return folders
            .flat_map(|entry| step(&entry.path(), part))
            .chain([folder.into()])
            .collect();
    }
    let matching = entries.filter(|entry| matches(part, &entry.file_name().to_string_lossy()));
    matching.map(|entry| entry.path()).collect()
}

pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    loop {
        match (pattern.next(), name.as_str()) {
            (None, rest) => return rest.is_empty(),
            (Some('*'), rest) => {
                let mut tails = (0..=rest.len()).filter_map(|start| rest.get(start..));
                return tails.any(|tail| matches(pattern.as_str(), tail));
            }
            (Some(wanted), _) => {
                let is_match = name.next().is_some_and(|found| match wanted {
                    '?' => true,
                    '[' => in_class(pattern.by_ref().take_while(|&c| c != ']').collect(), found),
                    _ => found == wanted,
                });
                if !is_match {
                    return false;
                }
            }
        }
    }
}

fn in_class(class: Vec<char>, found: char) -> bool {
    let (negated, mut rest) = match class.as_slice() {
        ['!', rest @ ..] => (true, rest),
        all => (false, all),
    };
    loop {
        rest = match *rest {
            [] => return negated,
            [first, '-', last, ..] if (first..=last).contains(&found) => return !negated,
            [_, '-', _, ref rest @ ..] => rest,
            [only, ..] if only == found => return !negated,
            [_, ref rest @ ..] => rest,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn matches_names() {
        assert!(matches("a*c", "abéc") && matches("a?", "ab") && matches("[xa-c]d", "bd"));
        assert!(!matches("a*c", "abcd") && !matches("a?", "a") && !matches("[!a-c]d", "bd"));
    }
}
