//! Runs of LLVM major releases.

use std::fmt;
use std::str::FromStr;

use crate::parse::{NotationCursor, ParseError};

/// The oldest LLVM with a whole table.
pub const OLDEST: u32 = 19;

/// The oldest LLVM whose upgrades are on record, so that declarations can be checked against it. Of
/// earlier ones, only the signatures are.
pub const OLDEST_DECLARING: u32 = 7;

/// The newest LLVM with a table.
pub const NEWEST: u32 = include!(concat!(env!("OUT_DIR"), "/newest.rs"));

/// Consecutive LLVM majors, written `5-7`, `21`, or `19-` if they last to the newest.
///
/// The open end keeps a row's text unchanged when a release is added that agrees with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Releases {
    /// The first major.
    pub first: u32,
    /// The last one, unless it is the newest on record.
    pub last: Option<u32>,
}

impl Releases {
    /// Whether `major` is among them.
    pub fn contains(self, major: u32) -> bool {
        (self.first..=self.last.unwrap_or(NEWEST)).contains(&major)
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            None => write!(f, "{}-", self.first),
            Some(last) if last == self.first => write!(f, "{last}"),
            Some(last) => write!(f, "{}-{last}", self.first),
        }
    }
}

impl FromStr for Releases {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        NotationCursor::whole(text, |cursor| {
            let first = cursor.number()?;
            let last = if cursor.eat("-") { cursor.number().ok() } else { Some(first) };
            Ok(Self { first, last })
        })
    }
}
