//! The source files that a build's findings stand in.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use intrinsics_source::Span;

use crate::ir::{Frame, Origin};

#[derive(Default)]
pub(super) struct Sources(HashMap<PathBuf, Option<Span>>);

impl Sources {
    /// The path or word at a place. In a macro of the standard library, whose source may be missing,
    /// it is the name of the function.
    pub(super) fn span(&mut self, frame: &Frame) -> Option<Span> {
        self.word(frame).or_else(|| self.name_of(&frame.function))
    }

    pub(super) fn name_of(&mut self, function: &Origin) -> Option<Span> {
        let file = self.file(&function.file)?;
        let line = line(&file, function.line)?.trim();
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

    /// Whether rustc takes `#[target_feature]` on a function, or on the one around a closure. It
    /// doesn't on one that is always inlined, or on a safe method of a trait. The IR tells neither.
    pub(super) fn takes_features(&mut self, function: &Origin) -> bool {
        let Some(file) = self.file(&function.file) else { return true };
        let code = |line| str::split(line, "//").next().unwrap_or_default().trim_end();
        let mut lines = Vec::from_iter(file.text().lines().take(function.line).map(code));
        let is_head = |line: &&str| {
            line.split("fn ")
                .skip(1)
                .any(|it| it.starts_with(function.name()) || it.starts_with('$'))
        };
        // A closure in a `static` is in no function. A procedural macro's function has no head here.
        let Some(head) = lines.iter().rposition(is_head) else { return !function.is_closure };
        let own = lines.drain(head..).next().unwrap_or_default();
        // The item before it ends with one of these.
        let above = lines.iter().rev().take_while(|it| !it.ends_with([';', '{', '}']));
        let is_always_inlined = above.chain([&own]).any(|it| it.contains("inline(always)"));

        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_around =
            |line: &&&str| indent(line) < indent(own) && !["", "{", "where"].contains(&line.trim());
        let around = [own.split("fn ").next(), lines.iter().rfind(is_around).copied()];
        let is_of_trait =
            |it: &str| it.contains("trait ") || it.contains("impl") && it.contains(" for ");
        !is_always_inlined
            && (own.contains("unsafe fn ") || !around.into_iter().flatten().any(is_of_trait))
    }

    fn word(&mut self, frame: &Frame) -> Option<Span> {
        let file = self.file(&frame.file)?;
        let rest = line(&file, frame.line)?.get(frame.column.checked_sub(1)?..)?;
        let is_part = |it: char| it.is_alphanumeric() || "_:$".contains(it);
        let length =
            rest.find(|it| !is_part(it)).unwrap_or(rest.len()).max(rest.chars().next()?.len_utf8());
        Some(file.slice(rest[..length].trim_end_matches("::")))
    }

    fn file(&mut self, path: &Path) -> Option<Span> {
        let read = || Span::of_text(path, fs::read_to_string(path).ok()?).ok();
        self.0.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// rustc counts columns without a byte-order mark.
fn line(file: &Span, number: usize) -> Option<&str> {
    file.text().trim_start_matches('\u{feff}').lines().nth(number.checked_sub(1)?)
}
