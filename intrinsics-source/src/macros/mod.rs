//! Macros by example.

mod budget;
mod definition;
mod error;
mod fragment;
mod pattern;
mod repetition;
mod template;

pub(crate) use budget::Budget;
pub(crate) use definition::Macro;
pub(crate) use error::ExpandError;
