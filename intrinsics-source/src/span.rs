//! Source files and places in them.

use crate::unit_id::UnitId;
use intrinsics_core::prose::Visible;
use intrinsics_core::text::without_byte_order_mark;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A file as it is on disk: a byte-order mark and carriage returns are kept.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    lines: OnceLock<Lines>,
    /// The crate that `$crate` names when written in this file.
    pub(crate) unit: UnitId,
}

struct Lines {
    starts: Vec<usize>,
    /// Whether columns can be counted in bytes. Counting characters is slow in generated code with
    /// very long lines.
    is_ascii: bool,
}

impl SourceFile {
    pub(crate) fn new(path: PathBuf, text: String, unit: UnitId) -> Arc<Self> {
        Arc::new(Self { path, text, lines: OnceLock::new(), unit })
    }

    /// The path by which the file was reached from the crate root.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset, both from 1. Columns count characters.
    pub fn line_column(&self, offset: usize) -> (usize, usize) {
        let (line, range) = self.line_at(offset);
        let before = self.text.get(range.start..offset).unwrap_or_default();
        let column = if self.lines().is_ascii { before.len() } else { before.chars().count() };
        (line + 1, column + 1)
    }

    /// The text of a line, counted from 1, without a byte-order mark or its ending.
    pub fn line(&self, number: usize) -> Option<&str> {
        let start = *self.lines().starts.get(number.checked_sub(1)?)?;
        Some(&self.text[self.line_at(start).1])
    }

    /// The line that holds an offset, from 0, and its bytes without a byte-order mark or its ending.
    fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = &self.lines().starts;
        let line = starts.partition_point(|&start| start <= offset).saturating_sub(1);
        let start = starts[line];
        let newline = starts.get(line + 1).map_or(self.text.len(), |next| next - 1);
        let text = &self.text[start..newline];
        (line, start..start + text.strip_suffix('\r').unwrap_or(text).len())
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let first = self.text.len() - without_byte_order_mark(&self.text).len();
            let others = self.text.match_indices('\n').map(|(at, _)| at + 1);
            Lines {
                starts: [first].into_iter().chain(others).collect(),
                is_ascii: self.text.is_ascii(),
            }
        })
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A range of bytes in a file. Displays as `path:line:column`.
#[derive(Clone)]
pub struct Span {
    file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets fit in `u32`, because a file's size is limited.
    pub(crate) fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file: file.clone(), start: range.start as u32, end: range.end as u32 }
    }

    /// The span of `part`, which is a slice of this span's file.
    pub fn slice(&self, part: &str) -> Self {
        let start = part.as_ptr().addr() - self.file.text.as_ptr().addr();
        Self::new(&self.file, start..start + part.len())
    }

    /// The file that the span is in.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    /// Byte offsets into [`SourceFile::text`].
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text that the span covers.
    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    /// Like `text`, but doesn't check for the boundaries of characters, which is faster.
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.file.text.as_bytes()[self.range()]
    }

    /// The line and column of the start, both from 1.
    pub fn line_column(&self) -> (usize, usize) {
        self.file.line_column(self.start as usize)
    }

    /// The line and column of the end, both from 1.
    pub fn end_line_column(&self) -> (usize, usize) {
        self.file.line_column(self.range().end)
    }

    /// The byte offsets of the lines that the span touches, without a byte-order mark or the last
    /// line's ending.
    pub fn whole_lines(&self) -> Range<usize> {
        let Range { start, end } = self.range();
        let ((_, first_line), (_, last_line)) = (self.file.line_at(start), self.file.line_at(end));
        first_line.start.min(start)..last_line.end.max(end)
    }

    /// Whether all of `other` is inside this span.
    pub fn contains(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.start <= other.start && other.end <= self.end
    }

    /// The bytes from the end of this span to the start of `next`, if that comes later in the file.
    pub(crate) fn gap(&self, next: &Self) -> Option<&str> {
        if !Arc::ptr_eq(&self.file, &next.file) {
            return None;
        }
        self.file.text.get(self.end as usize..next.start as usize)
    }

    /// Extends the span to the end of `last`, if that comes later in the file.
    pub(crate) fn to(&self, last: &Self) -> Self {
        let end = if self.gap(last).is_some() { last.end } else { self.end };
        Self { end, ..self.clone() }
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range()
            && (Arc::ptr_eq(&self.file, &other.file) || self.file.path == other.file.path)
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.start, self.end).hash(state);
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_column();
        write!(f, "{}:{line}:{column}", self.file.path.visible())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
