//! Reads small crates from temporary folders.

mod arguments;
mod attributes;
mod calls;
mod conditions;
mod declarations;
mod dependencies;
mod files;
mod fixture;
mod instances;
mod library;
mod limits;
mod macros;
mod names;
mod outline;
mod overflow;
mod properties;
#[path = "../../../tests/support/skip.rs"]
mod skip;
mod types;
mod unexpanded;
