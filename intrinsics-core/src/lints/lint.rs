//! The names of the lints, and their levels.

use std::fmt;
use std::str::FromStr;

use crate::Verdict;

/// Hands each lint's variant and file to the macro `$then`. `Lint` is made from this list, and so is
/// the table in `rules.rs`.
///
/// Findings on one place come in this order. A new lint goes last, since SARIF numbers its rules.
macro_rules! registry {
    ($then:ident) => {
        $then! {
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
            SlowLowering = slow_lowering,
            UndetectedFeature = undetected_feature,
            UnprovedGuard = unproved_guard,
            RaisedBaseline = raised_baseline,
        }
    };
}
pub(super) use registry;

macro_rules! define_names {
    ($($variant:ident = $name:ident,)*) => {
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
        }
    };
}
registry!(define_names);

impl Lint {
    /// The lint of this name. As in rustc, the prefix is optional and `-` may stand for `_`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("intrinsics::").unwrap_or(name).replace('-', "_");
        Self::ALL.iter().copied().find(|lint| lint.name() == name)
    }
}

impl FromStr for Lint {
    type Err = UnknownLint;

    fn from_str(name: &str) -> Result<Self, UnknownLint> {
        Self::named(name).ok_or(UnknownLint)
    }
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "intrinsics::{}", self.name())
    }
}

/// The error for a name that no lint has. Its message lists the lints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownLint;

impl fmt::Display for UnknownLint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
        write!(f, "no such lint; the lints are {}", names.join(", "))
    }
}

impl std::error::Error for UnknownLint {}

/// What a finding does to a run. It prints as `allow`, `warn` or `deny`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// It is not shown.
    Allow,
    /// It is shown.
    Warn,
    /// It is shown, and the run fails.
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allow => "allow",
            Self::Warn => "warn",
            Self::Deny => "deny",
        })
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
        match self.lint() {
            Some(lint) => lint.name(),
            None if *self == Self::Ok => "ok",
            None => "bypass",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
