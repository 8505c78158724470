//! Compiles crates that use the attribute, as its users do.

mod corpus;
mod forms;
mod projects;
mod staged_api;
#[path = "../support/mod.rs"]
mod support;
