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
    /// It may be either, as a const parameter's value is not known.
    Unknown,
}

/// A call, for [`Checker::check_call`](crate::Checker::check_call). What it is not told is not checked.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Call<'a> {
    pub(crate) arguments: &'a [Argument],
    pub(crate) caller: Option<&'a EnabledFeatures>,
    pub(crate) is_always_inlined: bool,
    pub(crate) abi: Option<&'a str>,
    pub(crate) wrapper: Option<(&'a str, &'a EnabledFeatures)>,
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

    /// Sets the ABI string of the block that declares the intrinsic.
    pub fn abi(self, abi: &'a str) -> Self {
        Self { abi: Some(abi), ..self }
    }

    /// Makes it a call of the function `name`, which has these features and calls the intrinsic.
    pub fn through(self, name: &'a str, features: &'a EnabledFeatures) -> Self {
        Self { wrapper: Some((name, features)), ..self }
    }

    /// Whether it calls the declaration itself, and LLVM knows which intrinsic that means.
    pub(crate) fn reaches_llvm(&self, report: &Report) -> bool {
        use Verdict::{Bypass, Deprecated, NoncanonicalName, Ok};
        self.wrapper.is_none()
            && matches!(report.verdict, Ok | NoncanonicalName { .. } | Deprecated(_) | Bypass(_))
    }
}
