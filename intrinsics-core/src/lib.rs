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

mod advice;
mod arch;
mod attribute;
mod bypass;
mod call;
mod check;
mod diagnosis;
mod flags;
mod instances;
mod ir;
mod ir_function;
mod lints;
#[cfg(feature = "worker")]
pub mod live;
mod lock;
mod lowering;
mod mangling;
mod needs;
mod oracle;
mod overload;
mod prose;
mod rustc;
#[cfg(feature = "serde")]
mod serialize;
mod shims;
mod spelling;
mod target;
mod toolchain;
#[cfg(feature = "worker")]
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
pub use target::{MergeFunctions, Target, TargetError};
pub use verdict::{Bypass, Caster, Deprecation, Fault, Mismatch, Place, Report, Verdict};

/// What the other crates of this project need beyond the public API. It may change at any time.
#[doc(hidden)]
pub mod internal {
    pub use crate::advice::Advice;
    pub use crate::arch::{
        amd_generation, are_judged_alike, build_mode, is_available, is_for_scalable_vectors,
        is_gpu, uncastable,
    };
    pub use crate::attribute::{
        AttributeOptions, LINK_PREFIX, StringMacro, feature_list, may_start_with,
    };
    pub use crate::bypass::fits;
    pub use crate::check::bodiless::with_constants;
    pub use crate::check::cases::{Case, Signatures, cases, with_stand_ins};
    pub use crate::check::choice::choose_checker;
    pub use crate::check::forms::{mismatch_case, share_a_shim};
    pub use crate::check::history::stem_on_record;
    #[cfg(feature = "worker")]
    pub use crate::check::trials::{first_that_compiles, has_trials, try_modules};
    pub use crate::check::typed_pointers::OPAQUE_POINTERS;
    pub use crate::check::written::Width;
    pub use crate::flags::Flags;
    pub use crate::instances::likely as likely_instances;
    pub use crate::ir::{Global, Quoted};
    pub use crate::ir_function::{
        IrCall, IrError, IrFunction, LayoutDifference, Stated, line_in_source,
    };
    pub use crate::lints::inline_blocked::LeftCalls;
    pub use crate::lints::invalid_ir::{address_space_bitcast, rejected_function, rejected_module};
    pub use crate::lints::kernel_merging::{aliased_kernel, called_kernel, mergeable_kernel};
    pub use crate::lints::shadowed_attribute::{shadowed_by_bodiless, shadowed_on_architectures};
    pub use crate::lints::slow_shim::slow_shim;
    pub use crate::lints::unchecked_call::unchecked_call;
    pub use crate::lints::unresolved_declaration::unknown_link_name;
    pub use crate::lints::unsupported_call::{unsupported_function, unsupported_shim};
    pub use crate::lints::wrong_abi::missing_abi;
    pub use crate::lints::{Cause, no_such_lint};
    #[cfg(feature = "worker")]
    pub use crate::live::auto_upgrade::{AutoUpgrade, Parsed};
    #[cfg(feature = "worker")]
    pub use crate::live::program::{keep_as_worker, worker_program};
    #[cfg(feature = "worker")]
    pub use crate::live::search::{
        LIBRARY_VARIABLE, Llvm, SEARCH_VARIABLE, chosen_library, load_library, load_llvm,
        named_library,
    };
    pub use crate::lock::{
        Entry, LINKED_SYMBOLS, LOCK_FILE, Linked, Lock, LockError, LockFault, Prepared,
        RECORD_VARIABLE, Review, ShimCode, ShimRequest, Slow, record, recorded,
    };
    pub use crate::needs::{
        MissingFeatures, WITHOUT_EVEX512, fewest_features, has_usual_registers, immediate_values,
        is_known_feature, llvm_names, needed_features, rustc_name,
    };
    pub use crate::oracle::{Found, Questions, Upgraded};
    pub use crate::overload::{instantiate, slots_of};
    pub use crate::prose::{Visible, counted, listed, replacement, runs, some_of};
    pub use crate::rustc::ABI_GATE;
    pub use crate::shims::linked::{LinkedSymbols, expect_linked};
    pub use crate::shims::runtime::runtime_misfit;
    pub use crate::shims::stated::stated_features;
    pub use crate::shims::whole_build::{WholeBuild, restrictions_of_every_shim};
    pub use crate::shims::{
        ASSEMBLY_ARCHITECTURES, Carried, Declared, Interface, Refusal, Route, assembly_since,
        illegal_result, reason_in_ir, shim_route,
    };
    pub use crate::spelling::{SpeltStruct, primitive, primitive_gate};
    pub use crate::target::builtin::described_target;
    pub use crate::target::feature::Feature;
    pub use crate::toolchain::{ToolError, Toolchain, cargo_cfg, output};
    pub use crate::verdict::{Followed, Written};
}
