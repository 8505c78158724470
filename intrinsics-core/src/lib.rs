//! Checks a Rust declaration of an LLVM intrinsic, and gives a structured verdict.
//!
//! Start at [`Checker`]. Its facts come from an embedded [`Table`] or, with the feature `live`,
//! from a real libLLVM.
//!
//! ```
//! use intrinsics_core::{Checker, IntType, Place, RustSignature, RustcVersion, Table, Target, Verdict};
//!
//! let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
//! let target = Target::builtin("aarch64-unknown-linux-gnu").unwrap();
//! // fn sqrt(x: u16) -> u16;
//! let signature = RustSignature::new([IntType::U16.into()], IntType::U16.into());
//!
//! let Verdict::Bypass(bypass) = checker.check("llvm.sqrt.bf16", &signature, &target).verdict else {
//!     panic!("`u16` stands in for `bfloat`")
//! };
//! assert!(matches!(bypass.casts[..], [(Place::Param(0), _), (Place::Result, _)]));
//! assert_eq!(bypass.caster, None);
//! ```
//!
//! What this documentation leaves out serves the project's other crates, and may change at any time.

mod abi;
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
mod prose;
mod rustc;
mod spelling;
mod target;
mod toolchain;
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
    pub use crate::abi::{missing_abi, wrong_abi};
    pub use crate::arch::{
        amd_generation, are_judged_alike, is_available, is_for_scalable_vectors, is_gpu, uncastable,
    };
    pub use crate::bypass::fits;
    pub use crate::calls::{
        Argument, bad_immediate, inline_blocked, kernel_merging, lacking, missing_feature,
    };
    pub use crate::check::cases::{Case, Signatures, with_stand_ins};
    pub use crate::check::history::stem_on_record;
    pub use crate::finding::replacement;
    pub use crate::flags::Flags;
    pub use crate::ir::{Global, Quoted};
    pub use crate::lint::no_such_lint;
    pub use crate::needs::{
        Capabilities, Shortfall, immediate_values, is_known_feature, llvm_names, needed_features,
        rustc_name,
    };
    pub use crate::oracle::{Found, Questions, Upgraded};
    pub use crate::overload::{instantiate, slots_of};
    pub use crate::prose::{listed, runs};
    pub use crate::rustc::ABI_GATE;
    pub use crate::spelling::primitive;
    pub use crate::target::builtin::described_target;
    pub use crate::target::feature::Feature;
    pub use crate::toolchain::{ToolError, Toolchain, cargo_cfg, output};
    pub use crate::verdict::Followed;
}
