//! A change of source that mends a finding.

use intrinsics_source::Span;

/// What `--fix` does about one finding.
#[derive(Clone)]
pub struct Suggestion {
    /// What it does, as advice.
    pub description: &'static str,
    /// The edits, which are to be made together.
    pub edits: Vec<Replacement>,
}

/// New text for a span.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Replacement {
    /// The old text.
    pub span: Span,
    /// The new text.
    pub text: String,
}
