//! Why there is no shim.

use std::fmt;

use intrinsics_core::lints::ShimFact;
use intrinsics_core::{Finding, Lint, OracleError, Type};
use intrinsics_ir::LlvmMessage;

use crate::ir_function::IrError;
use crate::remedy::Remedy;

/// Why there is no shim. It prints as a clause that follows the intrinsic's name, without its remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What stands in the way.
    pub reason: Reason,
    /// The line of the function's IR that is at fault, from 1.
    pub line: Option<usize>,
    /// What to do about it, if that is known.
    pub remedy: Option<Remedy>,
}

/// What stands in the way of a shim. It prints as a clause, and each `String` in it is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The name is overloaded, and its suffix spells no instance.
    NoInstance,
    /// No architecture has the target feature of this name.
    UnknownFeature(String),
    /// The values of the const parameter at this index are not known.
    NoValues(usize),
    /// A lint finds an error, such as an immediate that is out of range.
    Lint(Box<Finding>),
    /// The function of IR is wrong on every target.
    InvalidIr(String),
    /// The declaration or the project is wrong in another way.
    Fault(String),
    /// The target has no shims, or none with this rustc.
    NoRoute(String),
    /// No Rust type can carry this type.
    Uncarried(Type),
    /// LLVM can't compile it, and says this.
    Llvm(LlvmMessage),
    /// Its instructions need the target feature of this name, though LLVM selects them without it.
    Lacks(String),
    /// This build can't have it for another reason.
    Unsupported(String),
    /// There is no LLVM, or it gave no answer. It may do better next time.
    NoLlvm(String),
}

/// How grave a refusal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// The declaration or the project is wrong, so a fallback must not hide it.
    Fault,
    /// This build can have no such shim. A fallback runs in its place.
    Unsupported,
    /// Nothing is at hand that could tell whether there is a shim.
    NoLlvm,
}

impl Refusal {
    /// How grave it is.
    pub fn kind(&self) -> RefusalKind {
        match self.reason {
            Reason::NoInstance
            | Reason::UnknownFeature(_)
            | Reason::NoValues(_)
            | Reason::Lint(_)
            | Reason::InvalidIr(_)
            | Reason::Fault(_) => RefusalKind::Fault,
            Reason::NoRoute(_)
            | Reason::Uncarried(_)
            | Reason::Llvm(_)
            | Reason::Lacks(_)
            | Reason::Unsupported(_) => RefusalKind::Unsupported,
            Reason::NoLlvm(_) => RefusalKind::NoLlvm,
        }
    }

    /// Suggests target features, if it has no remedy and LLVM's words point to them.
    #[cfg(feature = "generate")]
    pub(crate) fn or_try_features(mut self) -> Self {
        if self.remedy.is_none()
            && matches!(&self.reason, Reason::Llvm(message) if message.may_lack_features())
        {
            self.remedy = Some(Remedy::TryFeatures);
        }
        self
    }

    /// The findings that `check` reports on the function whose intrinsic or `define` has this name.
    pub fn findings(&self, name: &str) -> Vec<Finding> {
        match &self.reason {
            Reason::Lint(finding) => vec![(**finding).clone()],
            Reason::InvalidIr(reason) => ShimFact::InvalidIr { name, reason }.findings(),
            Reason::NoLlvm(reason) => ShimFact::Untried { name, reason }.findings(),
            reason => {
                let help = self.remedy.as_ref().map(Remedy::for_attribute);
                ShimFact::Refused { name, reason: &reason.to_string(), help: help.as_deref() }
                    .findings()
            }
        }
    }
}

impl Reason {
    /// The refusal for this reason, at a line of the function's IR.
    pub fn at(self, line: usize) -> Refusal {
        Refusal { line: Some(line), ..self.into() }
    }

    /// The refusal for this reason, with a help that is already worded.
    pub fn with_help(self, help: impl Into<String>) -> Refusal {
        Refusal { remedy: Some(Remedy::Worded(help.into())), ..self.into() }
    }

    pub(crate) fn unsupported(clause: impl Into<String>) -> Self {
        Self::Unsupported(clause.into())
    }

    /// Keeps the line of LLVM's message that gives the cause.
    pub fn llvm(message: LlvmMessage) -> Self {
        Self::Llvm(LlvmMessage::new(message.cause()))
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self { reason, line: None, remedy: None }
    }
}

impl From<IrError> for Refusal {
    fn from(error: IrError) -> Self {
        Reason::InvalidIr(error.message).at(error.line)
    }
}

impl From<OracleError> for Reason {
    fn from(error: OracleError) -> Self {
        Self::NoLlvm(error.to_string())
    }
}

impl From<OracleError> for Refusal {
    fn from(error: OracleError) -> Self {
        Reason::from(error).into()
    }
}

#[cfg(feature = "generate")]
impl From<intrinsics_llvm::Unanswered> for Reason {
    fn from(error: intrinsics_llvm::Unanswered) -> Self {
        Self::NoLlvm(error.to_string())
    }
}

#[cfg(feature = "generate")]
impl From<intrinsics_llvm::Unanswered> for Refusal {
    fn from(error: intrinsics_llvm::Unanswered) -> Self {
        Reason::from(error).into()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, at line {line} of its IR", self.reason),
            None => self.reason.fmt(f),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoInstance => f.write_str("its suffix must spell the types of one instance"),
            Self::UnknownFeature(name) => {
                write!(f, "there is no target feature `{name}` on any architecture")
            }
            Self::NoValues(index) => {
                write!(f, "the values of its immediate {} are not known", index + 1)
            }
            Self::Lint(finding) => {
                write!(f, "[{}] {}", finding.lint, finding.message)?;
                match finding.labels.first() {
                    Some((_, label)) if !label.is_empty() => write!(f, ": {label}"),
                    _ => Ok(()),
                }
            }
            Self::InvalidIr(clause) => write!(f, "[{}] {clause}", Lint::InvalidIr),
            Self::Uncarried(ty) => write!(f, "no stable Rust type can carry `{ty}`"),
            Self::Llvm(cause) => write!(f, "LLVM can't compile it ({cause})"),
            Self::Lacks(feature) => write!(f, "it needs the target feature `{feature}`"),
            Self::Fault(clause)
            | Self::NoRoute(clause)
            | Self::Unsupported(clause)
            | Self::NoLlvm(clause) => f.write_str(clause),
        }
    }
}

impl std::error::Error for Refusal {}

impl std::error::Error for Reason {}
