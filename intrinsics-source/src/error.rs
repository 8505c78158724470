//! The faults that stop a crate from being read.

use crate::Span;
use crate::limits::Limit;
use intrinsics_core::prose::Visible;
use std::path::PathBuf;
use std::{fmt, io};

/// Why a crate couldn't be read.
#[derive(Debug)]
#[non_exhaustive]
pub enum ReadError {
    /// A file is unreadable or isn't UTF-8.
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file isn't made of Rust tokens with balanced brackets.
    Tokens {
        /// Where tokenising stopped.
        span: Span,
        /// What is wrong there.
        message: &'static str,
    },
    /// One of the [`limits`](crate::limits) was passed.
    Limit {
        /// The file being read.
        path: PathBuf,
        /// The place in it, unless the whole file is at fault.
        span: Option<Span>,
        /// The limit's name, such as `nesting`.
        name: &'static str,
        /// The limit's value.
        value: usize,
    },
}

impl Limit {
    pub(crate) fn at(self, span: &Span) -> ReadError {
        let path = span.file().path().to_owned();
        ReadError::Limit { path, span: Some(span.clone()), name: self.name, value: self.value }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(f, "can't read {}: {cause}", path.visible()),
            Self::Tokens { span, message } => write!(f, "{span}: {message}"),
            Self::Limit { path, span, name, value } => {
                let place = span.as_ref().map_or(path.visible(), Span::to_string);
                write!(f, "{place}: the {name} limit of {value} was passed")
            }
        }
    }
}

impl std::error::Error for ReadError {}
