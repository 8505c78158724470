//! Name resolution: finds the definitions that a path may name.

mod bindings;
mod candidates;
mod functions;
mod globs;
mod lexical;
mod queries;
mod resolver;
mod targets;

pub(crate) use candidates::{LoadDeps, Namespace, Resolution, ScopeRef};
pub(crate) use functions::{FunctionResolver, NamedValue};
pub(crate) use queries::{AttributeMeaning, find_attribute, find_macro, means_the_same};
pub(crate) use resolver::NameResolver;
