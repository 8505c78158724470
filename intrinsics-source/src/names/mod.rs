//! Name resolution: finds the definitions that a path may name.

mod bindings;
mod candidates;
mod globs;
mod lexical;
mod queries;
mod resolver;
mod targets;

pub(crate) use candidates::{LoadDeps, Namespace, Resolution, ScopeRef};
pub(crate) use queries::{
    AttributeMeaning, FunctionResolver, find_attribute, find_macro, means_the_same,
};
pub(crate) use resolver::NameResolver;
