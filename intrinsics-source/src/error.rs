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
        fault: TokenFault,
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

/// Why text is not made of Rust's tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the messages in `Display` say what each means")]
pub enum TokenFault {
    UnopenedBracket,
    UnclosedBracket,
    StrayCharacter,
    UnclosedComment,
    UnclosedRawString,
    UnclosedLiteral,
}

impl fmt::Display for TokenFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnopenedBracket => "this closing bracket matches no opening one",
            Self::UnclosedBracket => "this bracket is never closed",
            Self::StrayCharacter => "this character starts no Rust token",
            Self::UnclosedComment => "this comment is never closed",
            Self::UnclosedRawString => "this raw string is never closed",
            Self::UnclosedLiteral => "this literal is never closed",
        })
    }
}

impl Limit {
    /// The error for passing this limit at `span`.
    pub(crate) fn at(self, span: &Span) -> ReadError {
        let path = span.file().path().to_owned();
        ReadError::Limit { path, span: Some(span.clone()), name: self.name, value: self.value }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(f, "can't read {}: {cause}", path.visible()),
            Self::Tokens { span, fault } => write!(f, "{span}: {fault}"),
            Self::Limit { path, span, name, value } => {
                let place = span.as_ref().map_or(path.visible(), Span::to_string);
                write!(f, "{place}: the {name} limit of {value} was passed")
            }
        }
    }
}

impl std::error::Error for ReadError {}
