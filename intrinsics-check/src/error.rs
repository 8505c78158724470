//! Why a check could not run.

use std::fmt;

/// Why a check could not run, such as a path that does not exist. It names the file and the cause.
#[derive(Clone)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(error: &anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `unwrap` and a test that returns it show this, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
