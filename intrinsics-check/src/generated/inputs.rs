//! Where a generator's input gives a link name: as it is, or as a template such as `llvm.sqrt.{ty}`.

use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use intrinsics_core::architectures;
use intrinsics_core::attribute::LINK_PREFIX;

use super::detection::{is_generated, is_target_folder};

/// The search is only for a hint, so a huge tree is searched in part.
const MOST_FILES: usize = 5000;
const MOST_BYTES: u64 = 8 << 20;
const MOST_SOURCES: usize = 3;

/// Files that quote link names, and that no generator reads.
const NOT_INPUT: [&str; 8] = ["bc", "ll", "lock", "log", "md", "sarif", "snap", "stderr"];

/// Why a file or a folder is taken for a generator's input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InputKind {
    NamedByHeader,
    Guessed,
}

/// The files that a generator may read, each with its text, and the link names in them.
pub(super) struct GeneratorInputs {
    files: Vec<(PathBuf, String)>,
    templates: Vec<NameTemplate>,
}

/// A link name in an input, which may have placeholders.
struct NameTemplate {
    /// It matches a link name with slashes for its dots.
    pattern: Pattern,
    /// How many of its characters are no placeholder.
    precision: usize,
    /// An index into `GeneratorInputs::files`.
    file: usize,
    line: usize,
}

impl GeneratorInputs {
    /// Reads one file, or the files of a folder that are not themselves generated.
    pub(super) fn read(place: &Path) -> Self {
        let mut files = Vec::new();
        for path in files_in(place) {
            if let Ok(text) = fs::read_to_string(&path)
                && (path == place || !is_generated(&path, &text))
            {
                files.push((path, text));
            }
        }
        let mut templates = Vec::new();
        for (file, (_, text)) in files.iter().enumerate() {
            // An attribute at the start of a line belongs to another declaration.
            let lines =
                text.lines().zip(1..).filter(|(text, _)| !text.trim_start().starts_with("#["));
            for (text, line) in lines {
                let names =
                    text.match_indices(LINK_PREFIX).filter_map(|(at, _)| template(&text[at..]));
                templates.extend(names.map(|(pattern, precision)| NameTemplate {
                    pattern,
                    precision,
                    file,
                    line,
                }));
            }
        }
        Self { files, templates }
    }

    /// The lines that give the name most precisely. An input that a header names may also give a
    /// back end's intrinsic as a word, such as `lsx_vadd_b` for `llvm.loongarch.lsx.vadd.b`.
    pub(super) fn sources(&self, link_name: &str, kind: InputKind) -> Vec<(PathBuf, usize)> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let subject = link_name.replace('.', "/");
        let mut found = Vec::from_iter(
            self.templates.iter().filter(|it| it.pattern.matches_with(&subject, options)),
        );
        let best = found.iter().map(|it| it.precision).max();
        found.retain(|it| Some(it.precision) == best);
        if found.is_empty() && kind == InputKind::NamedByHeader {
            return Vec::from_iter(self.as_word(link_name));
        }
        found.iter().take(MOST_SOURCES).map(|it| (self.files[it.file].0.clone(), it.line)).collect()
    }

    /// The first line that has a back end's intrinsic as one word, without `llvm.` and the back end.
    fn as_word(&self, link_name: &str) -> Option<(PathBuf, usize)> {
        architectures(link_name)?;
        let word = link_name.splitn(3, '.').nth(2)?.replace('.', "_");
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        self.files.iter().find_map(|(path, text)| {
            let (at, _) = text.match_indices(&word).find(|(at, _)| {
                !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
            })?;
            Some((path.clone(), text[..at].matches('\n').count() + 1))
        })
    }
}

/// The pattern and the precision of the link name at the start of the text. In the name, `{..}`
/// stands for anything but a dot.
fn template(text: &str) -> Option<(Pattern, usize)> {
    let (mut pattern, mut rest) = (String::new(), text);
    loop {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "._".contains(it);
        let (plain, after) = rest.split_at(rest.find(|it| !is_plain(it)).unwrap_or(rest.len()));
        pattern += &plain.replace('.', "/");
        rest = after;
        let Some(placeholder) = rest.trim_start_matches('$').strip_prefix('{') else { break };
        if !pattern.ends_with('*') {
            pattern.push('*');
        }
        rest = placeholder.split_once('}')?.1;
    }
    // A baseline file has the signature straight after a colon.
    let is_baseline = rest.strip_prefix(':').is_some_and(|it| it.starts_with(|it| it != ' '));
    let fits_every_name = pattern.replace(['*', '/'], "") == "llvm";
    if is_baseline || fits_every_name {
        return None;
    }
    Some((Pattern::new(&pattern).ok()?, pattern.replace('*', "").len()))
}

/// The files at or under `place` that may be input, in the order of their paths. Links are not followed.
fn files_in(place: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![place.to_owned()]);
    while files.len() < MOST_FILES
        && let Some(path) = pending.pop()
    {
        let Ok(metadata) = path.symlink_metadata() else { continue };
        if metadata.is_dir() && !is_target_folder(&path) {
            let entries = path.read_dir().into_iter().flatten().flatten();
            let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
            let mut inside = Vec::from_iter(shown.map(|it| it.path()));
            inside.sort_by(|a, b| b.cmp(a));
            pending.extend(inside);
        } else if metadata.is_file()
            && metadata.len() <= MOST_BYTES
            && !path.extension().is_some_and(|it| NOT_INPUT.iter().any(|other| it == *other))
        {
            files.push(path);
        }
    }
    files
}
