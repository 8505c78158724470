//! Works out what types and constants mean on one target.

mod arguments;
mod bounds;
mod cache;
mod constants;
mod crate_resolver;
mod frame;
mod heads;
mod impls;
mod integer;
mod layout;
mod overflow;
mod repr;
mod resolver;
mod sample_request;
mod samples;

pub(crate) use crate_resolver::CrateResolver;
pub(crate) use layout::ParameterType;
