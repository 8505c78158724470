//! Writing users' text into LLVM IR.

use std::fmt;

/// Prints `@"name"`, so that whatever the name holds stays part of it.
pub struct Global<'a>(pub &'a str);

/// Prints a string in quotes, as IR escapes it.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Global<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", Quoted(self.0))
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        let needs_escape =
            |letter: char| !matches!(letter, ' '..='~') || matches!(letter, '"' | '\\');
        let mut copied = 0;
        for (start, letter) in self.0.match_indices(needs_escape) {
            f.write_str(&self.0[copied..start])?;
            letter.bytes().try_for_each(|byte| write!(f, "\\{byte:02X}"))?;
            copied = start + letter.len();
        }
        f.write_str(&self.0[copied..])?;
        f.write_str("\"")
    }
}
