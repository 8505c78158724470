//! Files that a program writes, so that an edit of them does not last.

mod attributes;
mod detection;
mod files;
mod header;
mod inputs;

pub(crate) use self::detection::{editable, is_generated};
pub use self::files::Generated;
pub(crate) use self::files::GeneratedFiles;
