//! All about shims: which declarations get one, how it is made, and how `Intrinsics.lock` stores it.
//!
//! A [`ShimRequest`] is what the source says. The module `make` turns it into a shim or a [`Refusal`],
//! with LLVM. A [`Supply`] takes the shim from the [`Lock`] where it can, and then needs no LLVM.
//!
//! This crate serves only the other crates of llvm-intrinsics, and may change in any release.

mod code;
mod forms;
#[cfg(feature = "generate")]
mod generate;
mod ir_function;
mod linked_symbols;
mod lock;
#[cfg(feature = "generate")]
pub mod make;
mod record;
mod refusal;
mod remedy;
mod request;
mod rules;
mod supply;

pub use code::{Linked, ShimCode, Slow};
#[cfg(feature = "generate")]
pub use generate::{
    AssemblyShim, ConstOperand, Generator, InspectedArm, InspectedRoute, Inspection, Plan,
    ShimBuild, ShimModule,
};
pub use ir_function::{
    IrCall, IrError, IrFunction, LayoutDifference, LibraryCall, LibraryFunction, Naming, Origin,
    Stated, line_in_source,
};
pub use linked_symbols::{LINKED_SYMBOLS, LinkedSymbols};
pub use lock::{
    EntryTarget, LOCK_FILE, Lock, LockEntry, LockError, LockFault, Prepared, Review, SpoiltEntry,
    StoredRefusal,
};
pub use record::{RECORD_VARIABLE, Recorded};
pub use refusal::{Reason, Refusal, RefusalKind};
pub use remedy::Remedy;
pub use request::ShimRequest;
pub use rules::{
    ASSEMBLY_ARCHITECTURES, Carried, Declared, Interface, RequestedProcessor, Route, WITH_HELPERS,
    WholeBuild, assembly_since, detection_macro, features_to_state, is_testable, oldest_rustc,
    shadowed_on_architectures, shadowed_on_processors, shim_route, stated_features,
};
pub use supply::Supply;
