//! Name resolution: finds the definitions that a path may name.

mod candidates;
mod queries;
mod resolver;

pub(crate) use candidates::{LoadDeps, Namespace, Resolution, ScopeRef};
pub(crate) use queries::{FunctionResolver, find_macro, means_the_same};
pub(crate) use resolver::NameResolver;
