//! Which declarations get a shim, and by which route. None of this needs LLVM.

mod assembly;
mod detection;
mod interface;
mod processor;
mod refusals;
mod route;
mod runtime;
mod shadowing;
mod stated;
mod whole_build;

pub use self::assembly::{ASSEMBLY_ARCHITECTURES, WITH_HELPERS, assembly_since, oldest_rustc};
#[cfg(feature = "generate")]
pub(crate) use self::detection::check_testable;
pub use self::detection::{detection_macro, is_testable};
pub use self::interface::{Carried, Interface};
pub use self::processor::RequestedProcessor;
#[cfg(feature = "generate")]
pub(crate) use self::refusals::check_call_in_ir;
pub(crate) use self::refusals::illegal_result;
pub use self::route::{Declared, Route, shim_route};
pub(crate) use self::runtime::{runtime_misfit, takes_long_double};
pub use self::shadowing::{shadowed_on_architectures, shadowed_on_processors};
pub use self::stated::{features_to_state, stated_features};
pub use self::whole_build::WholeBuild;
#[cfg(feature = "generate")]
pub(crate) use self::whole_build::restrictions_of_every_shim;
