//! Source files and places in them.

use crate::Error;
use crate::limits::Limit;
use crate::unit::UnitId;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs};

/// A file as it is on disk: a byte-order mark and carriage returns are kept.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// The crate that `$crate` names when written in this file.
    pub(crate) unit: UnitId,
}

impl SourceFile {
    pub(crate) fn new(path: PathBuf, text: String, unit: UnitId) -> Arc<Self> {
        Arc::new(Self { path, text, line_starts: OnceLock::new(), unit })
    }

    pub(crate) fn read(path: &Path, unit: UnitId) -> Result<Arc<Self>, Error> {
        let unreadable = |cause| Error::Read { path: path.to_owned(), cause };
        let check_size = |size| {
            let passed = |Limit { name, value }| Error::Limit {
                path: path.to_owned(),
                span: None,
                name,
                value,
            };
            Limit::FILE_SIZE.check(size).map_err(passed)
        };
        check_size(fs::metadata(path).map_err(unreadable)?.len().try_into().unwrap_or(usize::MAX))?;
        let text = fs::read_to_string(path).map_err(unreadable)?;
        // A pipe has no size until it has been read.
        check_size(text.len())?;
        Ok(Self::new(path.to_owned(), text, unit))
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
        let starts = self
            .line_starts
            .get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at + 1).collect());
        let line = starts.partition_point(|&start| start <= offset);
        let text = match line.checked_sub(1) {
            Some(previous) => self.text.get(starts[previous]..offset),
            None => self.text.get(..offset).map(|text| text.trim_start_matches('\u{feff}')),
        };
        (line + 1, text.map_or(0, |text| text.chars().count()) + 1)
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
    /// The limit on a file's size keeps offsets within `u32`.
    pub(crate) fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file: file.clone(), start: range.start as u32, end: range.end as u32 }
    }

    /// All of a text that is not Rust, as if it were the file at `path`.
    pub fn of_text(path: &Path, text: String) -> Result<Self, Error> {
        let range = 0..text.len();
        let limit = |_| Error::Limit {
            path: path.to_owned(),
            span: None,
            name: "file size",
            value: u32::MAX as usize,
        };
        u32::try_from(text.len()).map_err(limit)?;
        Ok(Self::new(&SourceFile::new(path.to_owned(), text, UnitId::fresh()), range))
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

    /// The line and column of the start, both from 1.
    pub fn line_column(&self) -> (usize, usize) {
        self.file.line_column(self.start as usize)
    }

    /// The byte offsets of the lines that the span touches, without a byte-order mark or the last
    /// line's ending.
    pub fn whole_lines(&self) -> Range<usize> {
        let (text, Range { start, end }) = (&self.file.text, self.range());
        let before = text[..start].rsplit('\n').next().unwrap_or_default();
        let after = text[end..].lines().next().unwrap_or_default();
        start - before.trim_start_matches('\u{feff}').len()..end + after.len()
    }

    /// Whether all of `other` is inside this span.
    pub fn contains(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.start <= other.start && other.end <= self.end
    }

    /// The bytes from the end of this span to the start of `next`, if that comes later in the file.
    pub(crate) fn gap(&self, next: &Self) -> Option<&str> {
        let same_file = Arc::ptr_eq(&self.file, &next.file);
        self.file.text.get(self.end as usize..next.start as usize).filter(|_| same_file)
    }

    /// Extends the span to the end of `last`, if that comes later in the file.
    pub(crate) fn to(&self, last: &Self) -> Self {
        Self { end: self.gap(last).map_or(self.end, |_| last.end), ..self.clone() }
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
        write!(f, "{}:{line}:{column}", self.file.path.display())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
