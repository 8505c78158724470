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
//! The modules, except for `live`, serve the other crates of llvm-intrinsics and may change in any release.

mod advice;
pub mod arch;
pub mod attribute;
pub mod bypass;
mod call;
mod check;
mod diagnosis;
mod flags;
pub mod forms;
pub mod history;
pub mod immediates;
pub mod instances;
pub mod lints;
#[cfg(feature = "live")]
pub mod live;
mod lowering;
mod mangling;
pub mod needs;
pub mod oracle;
pub mod overload;
pub mod prose;
mod rustc;
#[cfg(feature = "serde")]
mod serialize;
pub mod spelling;
mod target;
pub mod text;
pub mod toolchain;
#[cfg(feature = "live")]
mod trials;
mod verdict;

pub use arch::architectures;
pub use call::{Argument, Call};
pub use check::Checker;
pub use check::choice::OracleKind;
pub use intrinsics_db::{
    Attribute, Definition, Immediate, Lanes, ParseError, Pattern, Properties, Releases, Rewrite,
    Scalar, Signature, Table, Type, ValueType, Values,
};
pub use intrinsics_rules::Cast;
pub use lints::{Finding, Level, Lint};
pub use lowering::{
    EnumRepr, FloatType, IntType, LayoutError, LowerError, LoweredSignature, Pointee, Repr,
    ReprKind, RustSignature, RustType,
};
pub use mangling::{demangle, mangle};
pub use needs::EnabledFeatures;
pub use oracle::{Oracle, OracleError};
pub use rustc::RustcVersion;
pub use spelling::Speller;
pub use target::{DataLayout, MergeFunctions, Target, TargetError};
pub use verdict::{Bypass, Caster, Deprecation, Fault, Mismatch, Place, Report, Verdict};
