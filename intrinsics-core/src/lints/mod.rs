//! The lints. Each is one file here, and one line in the registry at the end of this one.

mod definition;
mod finding;

use std::fmt;

use self::definition::Definition;
pub use self::definition::Level;
pub use self::finding::{Cause, Finding};
pub use self::inline_blocked::LeftCalls;
pub use self::invalid_ir::{address_space_bitcast, rejected_function, rejected_module};
pub use self::kernel_merging::{aliased_kernel, called_kernel, mergeable_kernel};
pub use self::shadowed_attribute::{shadowed_by_bodiless, shadowed_by_earlier};
pub use self::slow_shim::slow_shim;
pub use self::unchecked_call::{unchecked_call, unread_code};
pub use self::unresolved_declaration::unknown_link_name;
pub use self::unsupported_call::{unsupported_function, unsupported_shim};
pub use self::wrong_abi::missing_abi;
pub use crate::advice::Advice;
use crate::diagnosis::Diagnosis;
use crate::{Call, Report, Verdict};

macro_rules! registry {
    ($($variant:ident = $name:ident,)*) => {
        $(pub(crate) mod $name;)*

        /// A kind of finding. It prints as its full name, such as `intrinsics::wrong_arch`.
        ///
        /// ```
        /// use intrinsics_core::{Level, Lint};
        ///
        /// assert_eq!(Lint::named("wrong-arch").map(Lint::level), Some(Level::Deny));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = concat!("`intrinsics::", stringify!($name), "`")] $variant,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, without `intrinsics::`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($name),)* }
            }

            fn definition(self) -> &'static Definition {
                match self { $(Self::$variant => &$name::DEFINITION,)* }
            }
        }
    };
}

impl Lint {
    /// The lint of this name. As in rustc, the prefix is optional and `-` may stand for `_`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("intrinsics::").unwrap_or(name).replace('-', "_");
        Self::ALL.iter().copied().find(|lint| lint.name() == name)
    }

    /// Its level, unless the user sets another.
    pub fn level(self) -> Level {
        self.definition().level
    }

    /// One sentence on what it finds.
    pub fn summary(self) -> &'static str {
        self.definition().summary
    }

    /// Why that matters, and what to do.
    pub fn explanation(self) -> &'static str {
        self.definition().explanation
    }
}

/// What to say of a name that no lint has.
pub fn no_such_lint() -> String {
    let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
    format!("no such lint; the lints are {}", names.join(", "))
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "intrinsics::{}", self.name())
    }
}

impl Verdict {
    /// The lint that reports it. `ok` and `bypass` have none.
    pub fn lint(&self) -> Option<Lint> {
        Some(match self {
            Self::Ok | Self::Bypass(_) => return None,
            Self::Unresolved { .. } => Lint::UnresolvedDeclaration,
            Self::WrongArch { .. } => Lint::WrongArch,
            Self::NoncanonicalName { .. } => Lint::NoncanonicalName,
            Self::Deprecated(_) => Lint::DeprecatedIntrinsic,
            Self::SignatureMismatch(_) => Lint::SignatureMismatch,
            Self::Unknown { .. } => Lint::UnknownIntrinsic,
        })
    }

    /// `ok`, `bypass`, or the name of its lint.
    pub fn name(&self) -> &'static str {
        self.lint().map_or(if *self == Self::Ok { "ok" } else { "bypass" }, Lint::name)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Report {
    /// What there is to say, which for a sound declaration is nothing.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// # let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    /// let report = checker.check_lowered("llvm.sqrtt.f32", &"float (float)".parse()?, &target);
    /// let [finding] = &report.findings()[..] else { panic!() };
    /// assert_eq!((finding.lint.name(), finding.lint.level()), ("unknown_intrinsic", Level::Deny));
    /// assert!(finding.helps[0].contains("llvm.sqrt.f32"));
    /// # Ok::<(), ParseError>(())
    /// ```
    pub fn findings(&self) -> Vec<Finding> {
        let found = Lint::ALL.iter().filter_map(|lint| (lint.definition().on_declaration)(self));
        found.map(|it| it.about(self)).collect()
    }
}

pub(crate) fn on_call(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    let found = Lint::ALL.iter().flat_map(|lint| (lint.definition().on_call)(report, call));
    found.map(|it| it.about(report)).collect()
}

pub(crate) fn on_diagnosis(
    report: &Report,
    call: &Call<'_>,
    diagnosis: &Diagnosis,
) -> Vec<Finding> {
    Lint::ALL
        .iter()
        .filter_map(|it| (it.definition().on_diagnosis)(report, call, diagnosis))
        .map(|it| it.about(report))
        .collect()
}

// Findings on one place come in this order. A new lint goes last, since SARIF numbers its rules.
registry! {
    UnresolvedDeclaration = unresolved_declaration,
    WrongArch = wrong_arch,
    NoncanonicalName = noncanonical_name,
    DeprecatedIntrinsic = deprecated_intrinsic,
    SignatureMismatch = signature_mismatch,
    UnknownIntrinsic = unknown_intrinsic,
    UnsupportedBypass = unsupported_bypass,
    BadImmediate = bad_immediate,
    MissingFeature = missing_feature,
    WrongAbi = wrong_abi,
    InlineBlocked = inline_blocked,
    KernelMerging = kernel_merging,
    InvalidIr = invalid_ir,
    UnsupportedCall = unsupported_call,
    UncheckedCall = unchecked_call,
    MiscompiledCall = miscompiled_call,
    SlowShim = slow_shim,
    ShadowedAttribute = shadowed_attribute,
}
