//! `Intrinsics.lock`, which holds a package's shims, so that building it needs no LLVM.
//!
//! The file has a section for each request: the request, its entries and a checksum, with an
//! empty line between them. docs/publishing.md shows one.

mod entry;
mod error;
mod file;
mod serving;
#[cfg(test)]
mod tests;
mod version_1;

pub use self::entry::{EntryTarget, LockEntry, Prepared, StoredRefusal};
pub use self::error::{LockError, LockFault};
pub use self::file::{LOCK_FILE, Lock};
pub use self::serving::SpoiltEntry;
pub use self::version_1::Review;
