//! The source files that a build's findings stand in.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use intrinsics_core::text::without_byte_order_mark;
use intrinsics_source::{FileOutline, Span};

use crate::ir::{FramedFunction, SourceFrame};

#[derive(Default)]
pub(super) struct Sources {
    files: HashMap<PathBuf, Option<Span>>,
    outlines: HashMap<PathBuf, Option<FileOutline>>,
}

impl Sources {
    /// The path or word at a place. In a macro of the standard library, whose source may be missing,
    /// it is the name of the function.
    pub(super) fn span(&mut self, frame: &SourceFrame) -> Option<Span> {
        self.word(frame).or_else(|| self.name_of(&frame.function))
    }

    pub(super) fn name_of(&mut self, function: &FramedFunction) -> Option<Span> {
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

    /// Whether rustc takes `#[target_feature]` on a function, or on the one around a closure. The IR
    /// does not tell.
    pub(super) fn takes_features(&mut self, function: &FramedFunction) -> bool {
        let Some(outline) = self.outline(&function.file) else { return true };
        match outline.function_at(function.line, function.name()) {
            Some(written) => written.takes_features(),
            // A closure in a `static` is in no function. A function that a procedural macro made
            // is not in the file.
            None => !function.is_closure,
        }
    }

    fn outline(&mut self, path: &Path) -> Option<&FileOutline> {
        let file = self.file(path)?;
        let read = || FileOutline::of(file.file()).ok();
        self.outlines.entry(path.to_owned()).or_insert_with(read).as_ref()
    }

    fn word(&mut self, frame: &SourceFrame) -> Option<Span> {
        let file = self.file(&frame.file)?;
        let rest = line(&file, frame.line)?.get(frame.column?.checked_sub(1)?..)?;
        let is_part = |it: char| it.is_alphanumeric() || "_:$".contains(it);
        let length =
            rest.find(|it| !is_part(it)).unwrap_or(rest.len()).max(rest.chars().next()?.len_utf8());
        Some(file.slice(rest[..length].trim_end_matches("::")))
    }

    fn file(&mut self, path: &Path) -> Option<Span> {
        let read = || Span::of_text(path, fs::read_to_string(path).ok()?).ok();
        self.files.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// rustc counts columns without a byte-order mark.
fn line(file: &Span, number: usize) -> Option<&str> {
    without_byte_order_mark(file.text()).lines().nth(number.checked_sub(1)?)
}
