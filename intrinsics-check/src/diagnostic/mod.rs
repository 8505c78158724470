//! Findings with their places in source and their levels, ready for any format.

mod built;
mod collect;
mod content;
mod declaration;
mod expansion;
mod fitting;
mod origin;

pub(crate) use self::collect::{all, notices};
pub use self::content::{Content, Diagnostic, Label, Unit};
pub use self::expansion::Folded;
pub(crate) use self::expansion::folded;
pub(crate) use self::origin::{Identity, Origin};
