//! From a run's options to a verdict for every declaration and call, and to their diagnostics.

mod abi;
mod arch_modules;
mod call_sites;
mod callees;
mod calls;
mod declarations;
mod doubt;
mod feature_sets;
mod fitting;
mod ir_functions;
mod kernels;
mod options;
mod outcome;
mod placer;
mod platforms;
mod requests;
mod rounds;
mod run;
mod scanned;
mod shim_making;
mod sources;

pub(crate) use self::outcome::Outcome;
pub(crate) use self::requests::{Requested, Requests};
pub(crate) use self::run::Scan;
pub(crate) use self::scanned::Scanned;
