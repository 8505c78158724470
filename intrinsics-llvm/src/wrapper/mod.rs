//! Has a cargo build write its optimised IR, and changes nothing else that shapes the code.
//!
//! The program that serves as a worker also serves as cargo's `RUSTC_WRAPPER`. So cargo works out the
//! user's flags itself, and the probes of build scripts pass through as they are. A *unit* is one run of
//! rustc on one crate. The wrapper follows a [`WrapperPlan`], and leaves a [`UnitRecord`] for each.

mod plan;
mod record;
mod rustc_call;
#[cfg(feature = "wrapper")]
mod serving;
mod sweeper;
#[cfg(feature = "wrapper")]
mod unit;

pub use self::plan::{WrapperPlan, dump_option};
pub use self::record::{IrFile, UncalledCode, UnitIr, UnitRecord};
pub use self::rustc_call::RustcCall;
#[cfg(feature = "wrapper")]
pub(crate) use self::serving::serve_if_wrapper;
pub use self::sweeper::start_sweeper;
