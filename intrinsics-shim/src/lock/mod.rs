//! `Intrinsics.lock`, which holds a package's shims, so that building it needs no LLVM.
//!
//! The file has a section for each request: the request, its entries and a checksum, with an
//! empty line between them. `examples/bit-tricks` has such a file.
//!
//! A request holds all that the source says of a shim, and is its key. Each entry has the targets that
//! it serves, the LLVM that made it, and either the Rust or the reason for a refusal. A function is
//! verified against that LLVM, whichever the compiling rustc has.
//!
//! Version 1 has the same syntax, but its release made some shims wrongly. So `version_1` reviews each
//! of its entries before use.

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
