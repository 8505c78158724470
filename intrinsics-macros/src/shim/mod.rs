//! The function that takes the place of a declaration.
//!
//! `intrinsics-shim` decides whether there is a shim, and gives its code. This module tells it what rustc
//! is building, and turns the answer into tokens.

mod body;
mod calls;
#[cfg_attr(not(feature = "shims"), path = "no_llvm.rs")]
mod llvm;
mod lock;
mod making;
pub(crate) mod record;
pub(crate) mod refusal;
mod statements;
mod whole_build;

pub(crate) use self::body::ShimBody;
pub(crate) use self::lock::dependency;
pub(crate) use self::making::{NoShim, compiler_of, is_enabled, make_body, supply};
