//! The lints. Each is one file here, and one line of the registry in `lint.rs`.
//!
//! No caller picks a lint. It hands what it knows to `rules.rs`, which asks every lint: a
//! [`Report`](crate::Report) on a declaration, a call, or a fact such as a [`BuildFact`].

mod definition;
mod facts;
mod feature_help;
mod finding;
mod lint;
mod rules;

mod bad_immediate;
mod deprecated_intrinsic;
mod inline_blocked;
mod invalid_ir;
mod kernel_merging;
mod miscompiled_call;
mod missing_feature;
mod noncanonical_name;
mod raised_baseline;
mod shadowed_attribute;
mod signature_mismatch;
mod slow_lowering;
mod slow_shim;
mod unchecked_call;
mod undetected_feature;
mod unknown_intrinsic;
mod unproved_guard;
mod unresolved_declaration;
mod unsupported_bypass;
mod unsupported_call;
mod wrong_abi;
mod wrong_arch;

pub use self::facts::{
    BuildFact, LeftCalls, ModuleFact, Overlap, Remedies, ShimFact, SlowLoop, Slowness, SourceFact,
    UndetectedUse,
};
pub use self::finding::{Cause, Finding};
pub use self::lint::{Level, Lint, UnknownLint};
pub(crate) use self::rules::{on_call, on_diagnosis};
pub use crate::advice::Advice;
