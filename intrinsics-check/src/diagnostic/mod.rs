//! Findings with their places in source and their levels, ready for any format.

mod built;
mod collect;
mod content;
mod declaration;
mod fitting;
mod origin;

pub(crate) use self::collect::{all, notices};
pub use self::content::{Content, Diagnostic, Label, Unit};
pub(crate) use self::origin::{Identity, Origin};
