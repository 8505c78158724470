//! A part of the text that a refusal may point at.

/// Something that the text says, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stated {
    /// What it says, as IR.
    pub text: String,
    /// The line, from 1.
    pub line: usize,
}
