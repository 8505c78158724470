//! Calls of declarations, and of the functions that wrap them.

use super::{ConstConstraint, Generics, ParameterSet, ScopeId};
use crate::condition::Choices;
use crate::syntax::Expr;
use crate::{Cfg, CfgCondition, Inlining, Span, WrittenLevel};
use std::fmt;
use std::sync::Arc;

/// A function with a body.
#[derive(Debug)]
#[non_exhaustive]
pub struct SourceFunction {
    /// Its name.
    pub name: Span,
    /// The configurations in which it is compiled.
    pub condition: CfgCondition,
    /// Its ABI, if one is written.
    pub abi: Option<String>,
    /// What its `#[inline]` asks for.
    pub inlining: Inlining,
    /// Whether it has an attribute macro, which may enable features.
    pub has_unknown_attribute: bool,
    /// Whether it is a `#[test]`, or is compiled only for tests.
    pub(crate) is_test: bool,
    pub(crate) has_instruction_set: bool,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, WrittenLevel)]>,
    pub(crate) features: Choices<String>,
}

/// What is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CalledItem {
    /// An index into [`CrateSource::declarations`](crate::CrateSource::declarations).
    Declaration(usize),
    /// A declaration of another crate.
    Linked {
        /// An index into [`CrateSource::linked`](crate::CrateSource::linked).
        source: usize,
        /// An index into that crate's declarations.
        declaration: usize,
    },
    /// An index into [`CrateSource::functions`](crate::CrateSource::functions). The function is `#[inline]`,
    /// has target features, and calls a declaration.
    Wrapper(usize),
}

/// One call.
#[derive(Clone)]
pub struct WrittenCall {
    /// What it calls.
    pub callee: CalledItem,
    /// The index of the function that it is in.
    pub caller: usize,
    /// The callee's name.
    pub span: Span,
    /// The outermost call of the macro that made it, if one did.
    pub call_site: Option<Span>,
    /// The macro call of `call_site`, with its arguments.
    pub whole_call: Option<Span>,
    /// The configurations in which it is compiled, and calls this.
    pub condition: CfgCondition,
    /// Whether a run-time check, such as feature detection, may come before the call.
    pub is_guarded: bool,
    /// Whether a const parameter may decide if the call is reached. It is then dead code in some
    /// instances of its function, which may be the only ones.
    pub depends_on_const_parameter: bool,
    /// The target features that a `cfg!` in its function, or a `compile_error!`, asks about. The
    /// call may lack them: see [`CrateSource::is_feature_certain`](crate::CrateSource::is_feature_certain).
    pub tested_features: Arc<[String]>,
    /// The levels given to `intrinsics::NAME` lints around it, outermost first.
    pub lint_levels: Arc<[(String, WrittenLevel)]>,
    /// The arguments, in order.
    pub arguments: Arc<[WrittenArgument]>,
    /// The configurations that no `compile_error!` about a target feature refuses.
    pub(crate) accepted: CfgCondition,
    pub(crate) scope: ScopeId,
    /// The caller's const parameters, if an argument uses one.
    pub(crate) generics: Option<Arc<Generics>>,
    /// The tests of const parameters that decide whether the call is reached.
    pub(crate) guards: Vec<Arc<ConstConstraint>>,
}

/// Why a use of a declaration is not among [`CrateSource::calls`](crate::CrateSource::calls).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// It is in a branch that constants may rule out, or after an exit that they may decide.
    MayBeDead,
    /// The declaration is used as a value. The [`WrittenCall`] has no arguments.
    NotCalled,
    /// It is named in a macro call that wasn't expanded. Nothing is known of its arguments.
    InUnexpandedMacro,
    /// It is in the value of a `static`, a `const` or a `const` block. A closure there has no features.
    OutsideFunction,
    /// It is in a file that a function takes in with `include!`.
    InIncludedFile,
    /// A variable may hide the declaration.
    MayBeVariable,
    /// It is in syntax that is not understood, or beside an item that was not read.
    NotUnderstood,
    /// Its function has an `#[instruction_set]`, which changes what the processor can do.
    InOtherInstructionSet,
    /// It is in an `#[inline(always)]` closure, which doesn't get its function's target features.
    InAlwaysInlinedClosure,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MayBeDead => "it may be dead code",
            Self::NotCalled => "it is used as a value, and not called",
            Self::InUnexpandedMacro => "it is inside a macro call that was not expanded",
            Self::OutsideFunction => "it is in a constant or a static, and so in no function",
            Self::InIncludedFile => "it is in an expression that `include!` brings in",
            Self::MayBeVariable => "a variable of the same name may hide it",
            Self::NotUnderstood => "the code around it is not understood",
            Self::InOtherInstructionSet => "its function chooses its own instruction set",
            Self::InAlwaysInlinedClosure => {
                "it is in an `#[inline(always)]` closure, which lacks its function's features"
            }
        })
    }
}

/// An argument of a call.
pub struct WrittenArgument {
    /// Where it is written.
    pub span: Span,
    pub(crate) operand: ArgumentExpr,
    pub(crate) is_constant: bool,
}

pub(crate) enum ArgumentExpr {
    RunTime,
    Constant(Arc<Expr>),
    /// An expression that uses these const parameters, and no variable.
    Generic(Arc<Expr>, ParameterSet),
    Unknown,
}

/// What is known of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentValue {
    /// It depends on a variable, so it is certainly no constant.
    RunTime,
    /// It is this constant.
    Known(i128),
    /// Anything else, such as a const parameter.
    Unknown,
}

/// A call, with values for the const parameters of the function that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallInstance {
    /// The const parameters that the arguments use, in the order of their declaration. A `bool` is
    /// 0 or 1. One whose allowed values can't be told is left out.
    pub parameters: Vec<(String, i128)>,
    /// What is then known of each argument.
    pub arguments: Vec<ArgumentValue>,
}

impl WrittenArgument {
    /// Whether it is certainly a compile-time constant, even if its value is unknown: a literal, a
    /// `const` item of this crate, a const parameter, a `const` block, or an operation on those.
    pub fn is_constant(&self) -> bool {
        self.is_constant
    }
}

impl SourceFunction {
    /// Whether its `#[target_feature]` is the whole list. An attribute macro may add features, and
    /// an `#[inline(always)]` function gets those of its caller.
    pub fn has_all_its_features(&self) -> bool {
        !self.has_unknown_attribute && self.inlining != Inlining::Always
    }

    /// Whether it matters that a call in this function can't be inlined. It doesn't in a test. Nor
    /// does it in an `#[inline]` function without features, whose callees are inlined once it is
    /// itself inlined into a function that has them.
    pub fn should_inline_its_callees(&self) -> bool {
        let takes_callers_features = self.inlining == Inlining::Hint && self.features.is_empty();
        self.has_all_its_features() && !takes_callers_features && !self.is_test
    }

    /// The features that its `#[target_feature]` may enable under `cfg`.
    pub fn features<'a>(&'a self, cfg: &'a Cfg) -> impl Iterator<Item = &'a str> {
        let enabled = self.features.iter().filter(|(condition, _)| condition.may_hold(cfg));
        enabled.map(|(_, feature)| feature.as_str())
    }
}
