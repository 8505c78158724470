//! What is known of one call.

use crate::{EnabledFeatures, Report, Verdict};

/// What is known of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// It is certainly not a constant.
    RunTime,
    /// It is this constant.
    Constant(i128),
    /// It is arithmetic on constants, which overflow checks turn into a run-time value.
    OverflowChecked,
    /// It may be either, as a const parameter's value is not known.
    Unknown,
}

/// A call, for [`Checker::check_call`](crate::Checker::check_call). What it is not told may leave it unchecked.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Call<'a> {
    pub(crate) arguments: &'a [Argument],
    pub(crate) caller: Option<&'a EnabledFeatures>,
    pub(crate) is_always_inlined: bool,
    pub(crate) is_in_generic: bool,
    pub(crate) has_more_features: bool,
    pub(crate) is_optimised: bool,
    pub(crate) evidence: Evidence<'a>,
    pub(crate) abi: Option<&'a str>,
    pub(crate) wrapper: Option<(&'a str, &'a EnabledFeatures)>,
}

/// What tells whether a call compiles, beside the tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Evidence<'a> {
    #[default]
    Trial,
    /// The function that holds it compiles.
    Compiled,
    /// Nothing does, for this reason.
    None(&'a str),
}

impl<'a> Call<'a> {
    /// A call with these arguments.
    pub fn new(arguments: &'a [Argument]) -> Self {
        Self { arguments, ..Self::default() }
    }

    /// Sets the features of the function that holds the call.
    pub fn caller(self, features: &'a EnabledFeatures) -> Self {
        Self { caller: Some(features), ..self }
    }

    /// Says whether that function is `#[inline(always)]`, and so gets its own caller's features.
    pub fn always_inlined(self, is_always_inlined: bool) -> Self {
        Self { is_always_inlined, ..self }
    }

    /// Whether the caller is generic or a closure. Other code may then share it, so the help doesn't
    /// give it features.
    pub fn in_generic(self, is_in_generic: bool) -> Self {
        Self { is_in_generic, ..self }
    }

    /// Says whether that function may have features that are not known, as from an attribute macro.
    pub fn with_unknown_features(self, has_more_features: bool) -> Self {
        Self { has_more_features, ..self }
    }

    /// Says that only an optimising code generator sees the call, so that a debug build's is not tried.
    pub fn optimised(self) -> Self {
        Self { is_optimised: true, ..self }
    }

    /// Says that the function that holds the call is known to compile, so that it needs no trial.
    pub fn compiled(self) -> Self {
        Self { evidence: Evidence::Compiled, ..self }
    }

    /// Says why a trial would not be true to the call, which then gets none.
    pub fn untried(self, reason: &'a str) -> Self {
        Self { evidence: Evidence::None(reason), ..self }
    }

    /// Sets the ABI string of the block that declares the intrinsic.
    pub fn abi(self, abi: &'a str) -> Self {
        Self { abi: Some(abi), ..self }
    }

    /// Makes it a call of the function `name`, which has these features and calls the intrinsic.
    pub fn through(self, name: &'a str, features: &'a EnabledFeatures) -> Self {
        Self { wrapper: Some((name, features)), ..self }
    }

    /// Why the call may get features that `caller` lacks, if it may.
    pub(crate) fn may_get_more(&self) -> Option<&'static str> {
        match self.caller {
            _ if self.is_always_inlined => {
                Some("the caller is always inlined, and gets its own caller's features")
            }
            Some(caller) if !self.has_more_features => caller.open_question(),
            _ => Some("the caller's features are not all known"),
        }
    }

    /// Whether it calls the declaration itself, and LLVM knows which intrinsic that means.
    pub(crate) fn reaches_llvm(&self, report: &Report) -> bool {
        use Verdict::{Bypass, Deprecated, NoncanonicalName, Ok};
        self.wrapper.is_none()
            && matches!(report.verdict, Ok | NoncanonicalName { .. } | Deprecated(_) | Bypass(_))
    }
}
