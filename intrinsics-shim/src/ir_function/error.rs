//! A fault in the text of a function.

use std::fmt;

/// What is wrong with the text. It prints as a clause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IrError {
    /// The line, from 1.
    pub line: usize,
    /// A clause.
    pub message: String,
}

impl fmt::Display for IrError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at line {} of its IR", self.message, self.line)
    }
}
