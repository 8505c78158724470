//! Finds the crates that a run is asked to read, and on demand their dependencies.
//!
//! `cargo metadata` describes the packages, and `cargo tree` says which features they share. Only a
//! workspace that cargo refuses is read from its manifests, in `members.rs` and `manifest.rs`.

mod cargo;
mod configuration;
mod dependencies;
mod environment;
mod features;
mod krate;
mod manifest;
mod members;
mod package;
mod patches;
mod profiles;
mod resolver;
mod selection;
#[cfg(test)]
mod tests;
mod wildcard;
mod workspaces;

pub(crate) use self::cargo::resolving;
pub(crate) use self::configuration::Configuration;
pub(crate) use self::krate::Crate;
pub(crate) use self::package::{CrateKind, CrateTarget};
pub(crate) use self::selection::Project;
