//! Name resolution: finds the definitions that a path may name.

mod candidates;
mod queries;
mod resolver;

pub(crate) use candidates::{LoadDeps, Namespace, Resolution, ScopeRef};
pub(crate) use queries::{FunctionResolver, find_macro};
pub(crate) use resolver::NameResolver;
