//! Makes source files from outside input, and refuses those that are too large for a span.

use crate::limits::{FILE_SIZE, Limit};
use crate::unit_id::UnitId;
use crate::{ReadError, SourceFile, Span};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

impl SourceFile {
    /// Reads a file of the crate `unit`.
    pub(crate) fn read(path: &Path, unit: UnitId) -> Result<Arc<Self>, ReadError> {
        let unreadable = |cause| ReadError::Read { path: path.to_owned(), cause };
        let check_size = |size| {
            let passed = |Limit { name, value }| ReadError::Limit {
                path: path.to_owned(),
                span: None,
                name,
                value,
            };
            Limit::FILE_SIZE.check(size).map_err(passed)
        };
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len().try_into().unwrap_or(usize::MAX);
        check_size(size)?;
        // A device or a pipe has no size until it has been read.
        let mut text = String::with_capacity(size);
        file.take(FILE_SIZE as u64 + 1).read_to_string(&mut text).map_err(unreadable)?;
        check_size(text.len())?;
        Ok(Self::new(path.to_owned(), text, unit))
    }
}

impl Span {
    /// Makes a span over all of `text`, which need not be Rust, as if it were the file at `path`.
    pub fn of_text(path: &Path, text: String) -> Result<Self, ReadError> {
        let range = 0..text.len();
        let limit = |_| ReadError::Limit {
            path: path.to_owned(),
            span: None,
            name: "file size",
            value: u32::MAX as usize,
        };
        u32::try_from(text.len()).map_err(limit)?;
        Ok(Self::new(&SourceFile::new(path.to_owned(), text, UnitId::fresh()), range))
    }
}
