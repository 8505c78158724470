//! What is asked of a trial compilation, and what it finds.

#![cfg_attr(not(feature = "live"), allow(dead_code, reason = "only a trial makes these"))]

use intrinsics_ir::LlvmMessage;

use crate::needs::MissingFeatures;
use crate::{Argument, EnabledFeatures, Report, Signature};

/// A call that the tables can't vouch for.
pub(crate) struct Question<'a> {
    pub(crate) report: &'a Report,
    /// The signature with which the call reaches LLVM.
    pub(crate) signature: &'a Signature,
    pub(crate) arguments: &'a [Argument],
    pub(crate) caller: &'a EnabledFeatures,
    /// The features that the tables already know the caller to lack. The trial has them.
    pub(crate) lacking: Vec<String>,
    /// Whether a debug build has to compile it too.
    pub(crate) is_in_debug: bool,
}

/// One thing that stands between a call and its code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Diagnosis {
    /// It compiles with these.
    Lacks(MissingFeatures),
    /// It compiles if this argument is a constant.
    NotConstant { param: usize },
    /// It compiles if this argument is `nearest` in place of `value`.
    OutOfRange { param: usize, value: i128, nearest: i128, reason: String },
    /// No feature and no constant mends it.
    Unsupported { reason: LlvmMessage, works: Option<Alternative> },
    /// Nothing mends it either, but rustc passes over LLVM's error, and keeps the wrong code that comes with it.
    Miscompiled { reason: LlvmMessage, works: Option<Alternative> },
    /// There is no telling, for this reason.
    Unchecked(String),
}

/// What compiles in place of an unsupported call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Alternative {
    /// The call as it is, for the target of this triple.
    Target(String),
    /// A call of the instance with this link name.
    Instance(String),
    /// A call of the GPU's own intrinsic with this link name, which has the same signature.
    Intrinsic(String),
}
