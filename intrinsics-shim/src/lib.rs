//! All about shims: which declarations get one, how it is made, and how `Intrinsics.lock` stores it.
//!
//! This crate serves only the other crates of llvm-intrinsics, and may change in any release.

#[cfg(feature = "generate")]
mod generate;
mod ir_function;
mod lock;
mod rules;

#[cfg(feature = "generate")]
pub use generate::{
    Build, Error, Generator, Immediate, Module, Part, Plan, Shim, Values, ensure_generation, module,
};
pub use ir_function::{IrCall, IrError, IrFunction, LayoutDifference, Stated, line_in_source};
pub use lock::{
    Entry, LINKED_SYMBOLS, LOCK_FILE, Linked, Lock, LockError, LockFault, Prepared,
    RECORD_VARIABLE, Review, ShimCode, ShimRequest, Slow, record, recorded,
};
pub use rules::{
    ASSEMBLY_ARCHITECTURES, Carried, Declared, Interface, LinkedSymbols, Refusal, Route,
    WholeBuild, assembly_since, expect_linked, illegal_result, reason_in_ir,
    restrictions_of_every_shim, runtime_misfit, shadowed_on_architectures, shim_route,
    stated_features,
};
