//! Checks a Rust declaration of an LLVM intrinsic, and gives a structured verdict.
//!
//! Start at [`Checker`]. Its facts come from an embedded [`Table`] or, with the feature `live`,
//! from a real libLLVM.

mod arch;
mod bypass;
mod calls;
mod check;
mod finding;
mod flags;
mod ir;
mod lint;
#[cfg(feature = "worker")]
pub mod live;
mod lowering;
mod mangling;
mod needs;
mod oracle;
mod overload;
mod rustc;
mod spelling;
mod target;
mod verdict;

pub use arch::architectures;
pub use check::Checker;
pub use finding::Finding;
pub use intrinsics_db::{
    Lanes, ParseError, Pattern, Releases, Rewrite, Scalar, Signature, Table, Type, ValueType,
};
pub use intrinsics_rules::Cast;
pub use lint::{Level, Lint};
pub use lowering::{
    EnumRepr, FloatType, IntType, LayoutError, LowerError, LoweredSignature, Pointee, Repr,
    ReprKind, RustSignature, RustType,
};
pub use mangling::{demangle, mangle};
pub use oracle::{Oracle, OracleError};
pub use rustc::RustcVersion;
pub use spelling::Speller;
pub use target::{MergeFunctions, Target, TargetError};
pub use verdict::{Bypass, Caster, Deprecation, Fault, Mismatch, Place, Report, Verdict};

/// What the other crates of this project need beyond the public API. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use crate::arch::{are_judged_alike, is_available, is_for_scalable_vectors, uncastable};
    pub use crate::bypass::fits;
    pub use crate::calls::{
        Argument, bad_immediate, inline_blocked, kernel_merging, lacking, missing_feature,
        wrong_abi,
    };
    pub use crate::check::cases::{Case, Signatures, with_stand_ins};
    pub use crate::finding::{listed, replacement, runs};
    pub use crate::flags::Flags;
    pub use crate::ir::{Global, Quoted};
    pub use crate::needs::{
        Capabilities, Shortfall, immediate_values, is_known_feature, needed_features,
    };
    pub use crate::oracle::{Found, Questions, Upgraded};
    pub use crate::overload::{instantiate, slots_of};
    pub use crate::spelling::primitive;
    pub use crate::target::feature::Feature;
}
