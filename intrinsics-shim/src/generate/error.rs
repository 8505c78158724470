//! Why there is no shim.

use std::fmt;

use crate::ir_function::IrError;
use crate::rules::Refusal;
use intrinsics_core::{OracleError, Type};
use intrinsics_ir::LlvmMessage;
use intrinsics_llvm::Unanswered;

/// It prints as a clause that follows the intrinsic's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No Rust type can carry one of its types.
    Uncarried(Type),
    /// The values of the immediate at this index, among the immediates, are not known.
    NoValues(usize),
    /// LLVM can't compile it, and says this.
    Llvm(LlvmMessage),
    /// Its instructions need this target feature, though LLVM selects them without it.
    Lacks(String),
    /// LLVM gave no answer, for this reason. It may do better next time.
    Unanswered(String),
    /// Its function of IR is wrong on every target, for this reason.
    Invalid(String),
    /// The cause is at this line of its IR.
    At(usize, Box<Self>),
    /// Any other reason.
    Refused(String),
}

impl Error {
    pub(crate) fn refused(reason: impl Into<String>) -> Self {
        Self::Refused(reason.into())
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self::At(line, self.into())
    }

    /// The error without its place, and the line of IR that it is at.
    #[doc(hidden)]
    pub fn placed(&self) -> (&Self, Option<usize>) {
        match self {
            Self::At(line, cause) => (cause, Some(*line)),
            _ => (self, None),
        }
    }

    /// Keeps the line of LLVM's message that gives the cause.
    pub fn llvm(message: LlvmMessage) -> Self {
        Self::Llvm(LlvmMessage::new(message.cause()))
    }

    /// Whether more target features might mend it.
    pub fn may_lack_features(&self) -> bool {
        matches!(self.placed().0, Self::Llvm(message) if message.may_lack_features())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Uncarried(ty) => Self::Uncarried(ty),
            Refusal::Other(reason) => Self::Refused(reason),
        }
    }
}

impl From<IrError> for Error {
    fn from(IrError { line, message }: IrError) -> Self {
        Self::Invalid(message).at(line)
    }
}

impl From<OracleError> for Error {
    fn from(error: OracleError) -> Self {
        Self::Unanswered(error.to_string())
    }
}

impl From<Unanswered> for Error {
    fn from(error: Unanswered) -> Self {
        Self::Unanswered(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uncarried(ty) => Refusal::Uncarried(ty.clone()).fmt(f),
            Self::NoValues(index) => {
                write!(f, "the values of its immediate {} are not known", index + 1)
            }
            Self::Llvm(message) => write!(f, "LLVM can't compile it ({message})"),
            Self::Lacks(feature) => write!(f, "it needs the target feature `{feature}`"),
            Self::At(line, cause) => IrError { line: *line, message: cause.to_string() }.fmt(f),
            Self::Invalid(reason) | Self::Unanswered(reason) | Self::Refused(reason) => {
                f.write_str(reason)
            }
        }
    }
}

impl std::error::Error for Error {}
