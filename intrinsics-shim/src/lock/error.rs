//! Why `Intrinsics.lock` can't be used.

use std::fmt;
use std::path::PathBuf;

/// It prints with the file's path and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: LockFault,
}

/// What is wrong with the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LockFault {
    /// The system gives this error.
    Unreadable(String),
    /// It has a conflict marker at this line.
    Conflict(usize),
    /// It has this version of the format.
    Later(u32),
    /// This clause says how.
    Damaged(String),
}

impl fmt::Display for LockError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REMEDY: &str = "`cargo intrinsics prepare` writes it anew";
        let path = self.path.display();
        match &self.fault {
            LockFault::Unreadable(error) => write!(f, "could not read `{path}`: {error}"),
            LockFault::Conflict(line) => {
                write!(f, "`{path}` has a merge conflict marker at line {line}; {REMEDY}")
            }
            LockFault::Later(version) => write!(
                f,
                "`{path}` has version {version} of the format, from a later release; \
                 update llvm-intrinsics and cargo-intrinsics"
            ),
            LockFault::Damaged(cause) => write!(f, "`{path}` is damaged: {cause}; {REMEDY}"),
        }
    }
}

impl std::error::Error for LockError {}
