//! `--fix`: the changes of source that are certain to be right, and making them.

mod apply;
mod git;
mod refusals;
mod suggestions;

pub(crate) use self::refusals::refusals;
pub(crate) use self::suggestions::Renames;
