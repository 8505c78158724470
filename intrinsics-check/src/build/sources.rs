//! The source files that a build's findings stand in.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use intrinsics_source::{FileOutline, OutlinedFunction, Span};

use crate::ir::{FramedFunction, SourceFrame};
use crate::paths;

#[derive(Default)]
pub(super) struct Sources {
    files: HashMap<PathBuf, Option<Span>>,
    outlines: HashMap<PathBuf, Option<FileOutline>>,
    canonical_paths: HashMap<PathBuf, PathBuf>,
}

impl Sources {
    /// The path or word at a place. In a macro of the standard library, whose source may be missing,
    /// it is the name of the function.
    pub(super) fn span(&mut self, frame: &SourceFrame) -> Option<Span> {
        self.word(frame).or_else(|| self.name_of(&frame.function))
    }

    pub(super) fn name_of(&mut self, function: &FramedFunction) -> Option<Span> {
        let file = self.file(&function.file)?;
        let line = file.file().line(function.line)?.trim();
        let named = line
            .split_once("fn ")
            .and_then(|(_, it)| it.trim_start().split(['(', '<', ' ']).next());
        Some(file.slice(named.filter(|it| !it.is_empty()).unwrap_or(line)))
    }

    /// An empty span at the start of a file, which need not be readable.
    pub(super) fn start_of(&mut self, path: &Path) -> Span {
        let file = self.file(path).or_else(|| Span::of_text(path, String::new()).ok());
        let file = file.expect("an empty text is within the limit");
        file.slice(&file.text()[..0])
    }

    /// The first line of a manifest that names a package, or else the start of the file.
    pub(super) fn mention_in(&mut self, manifest: &Path, package: &str) -> Span {
        let Some(file) = self.file(manifest) else { return self.start_of(manifest) };
        let is_in_name = |it: char| it.is_alphanumeric() || "-_".contains(it);
        let code = file.text().lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let names_it = |line: &&str| line.split(|it| !is_in_name(it)).any(|word| word == package);
        // A feature may name it too, so a line that starts with its name comes first.
        match code.filter(names_it).min_by_key(|line| !line.starts_with(package)) {
            Some(line) => file.slice(line),
            None => self.start_of(manifest),
        }
    }

    /// The one path of a file that debug information and the reader of source may spell differently.
    pub(super) fn canonical(&mut self, path: &Path) -> PathBuf {
        if !self.canonical_paths.contains_key(path) {
            let canonical = paths::canonical(path).unwrap_or_else(|_| path.to_owned());
            self.canonical_paths.insert(path.to_owned(), canonical);
        }
        self.canonical_paths[path].clone()
    }

    /// Whether rustc takes `#[target_feature]` on a function. The IR does not tell.
    pub(super) fn takes_features(&mut self, function: &FramedFunction) -> bool {
        let is_main = function.path.len() == 2 && function.name() == "main";
        // A function that a procedural macro made is not in the file.
        !is_main && self.outlined(function).is_none_or(OutlinedFunction::takes_features)
    }

    /// A function as it is written, if its file can be read and has it.
    pub(super) fn outlined(&mut self, function: &FramedFunction) -> Option<&OutlinedFunction> {
        self.outline(&function.file)?.function_at(function.line, function.name())
    }

    pub(super) fn outline(&mut self, path: &Path) -> Option<&FileOutline> {
        let file = self.file(path)?;
        let read = || FileOutline::of(file.file()).ok();
        self.outlines.entry(path.to_owned()).or_insert_with(read).as_ref()
    }

    fn word(&mut self, frame: &SourceFrame) -> Option<Span> {
        let file = self.file(&frame.file)?;
        let rest = file.file().line(frame.line)?.get(frame.column?.checked_sub(1)?..)?;
        let is_part = |it: char| it.is_alphanumeric() || "_:$".contains(it);
        let length =
            rest.find(|it| !is_part(it)).unwrap_or(rest.len()).max(rest.chars().next()?.len_utf8());
        Some(file.slice(rest[..length].trim_end_matches("::")))
    }

    pub(super) fn file(&mut self, path: &Path) -> Option<Span> {
        // Two crates may reach one file by different paths.
        let is_roundabout = path.components().any(|part| part == Component::ParentDir);
        let path = &if is_roundabout { self.canonical(path) } else { path.to_owned() };
        let read = || Span::of_text(path, fs::read_to_string(path).ok()?).ok();
        self.files.entry(path.to_owned()).or_insert_with(read).clone()
    }
}
