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
        for byte in self.0.bytes() {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => write!(f, "{}", char::from(byte))?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_str("\"")
    }
}
