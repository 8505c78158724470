//! The commands about intrinsics themselves: `show`, `search`, `decl` and `shim`. This module serves
//! the command, and may change in any release.

#![expect(missing_docs, reason = "the fields of the results are those of the JSON in docs/")]

mod declaration;
mod entry;

mod lookup;
mod names;
mod search;
mod shims;

pub use intrinsics_core::Values;
pub use intrinsics_core::live::Output;

pub use self::declaration::{AttributeForm, Declarations};
pub use self::entry::Entry;
pub use self::lookup::Catalog;
pub use self::search::Hit;
pub use self::shims::{Emit, Shims};
