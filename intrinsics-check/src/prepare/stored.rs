//! The `Intrinsics.lock` that a package has before `prepare` runs.

use std::path::Path;

use anyhow::{Result, bail};
use intrinsics_shim::{Lock, LockFault};

pub(super) enum StoredLock {
    Absent,
    Whole(Lock),
    /// A file that `prepare` may replace. The clause says what is wrong with it.
    Broken {
        clause: String,
    },
}

impl StoredLock {
    /// Fails for a file that must not be replaced: one that can't be read, or is from a later release.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let error = match Lock::read(folder) {
            Ok(Some(lock)) => return Ok(Self::Whole(lock)),
            Ok(None) => return Ok(Self::Absent),
            Err(error) => error,
        };
        let clause = match &error.fault {
            LockFault::Conflict(line) => format!("has a merge conflict marker at line {line}"),
            LockFault::Damaged(cause) => format!("is damaged: {cause}"),
            LockFault::Later(_) | LockFault::Unreadable(_) => bail!(error),
        };
        Ok(Self::Broken { clause })
    }
}
