//! Text that the reader can't make sense of.

use std::fmt;

/// A statement whose syntax is not known, because it is wrong or newer than this reader.
///
/// Nothing that the statement says is in the model, so a caller must count the code around it as
/// unchecked. It prints as a clause, such as ``expected a type, found `q8` ``.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownSyntax<'a> {
    /// All the text that was passed over, from the start of the statement.
    pub text: &'a str,
    /// What the reader could have gone on with: a phrase such as "a type", or a token.
    pub expected: &'static str,
    /// The token that stands there instead. It is empty at the end of a body or of the module.
    pub found: &'a str,
}

impl fmt::Display for UnknownSyntax<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_phrase = self.expected.contains(' ');
        let quote = if is_phrase { "" } else { "`" };
        write!(f, "expected {quote}{}{quote}, found ", self.expected)?;
        if self.found.is_empty() {
            return f.write_str("the end");
        }
        let shown: String = self.found.chars().take(40).collect();
        write!(f, "`{}`", shown.replace(char::is_control, " "))
    }
}

impl std::error::Error for UnknownSyntax<'_> {}
