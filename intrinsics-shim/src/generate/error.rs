//! Why there is no shim.

use std::fmt;

use crate::ir_function::IrError;
use crate::rules::Refusal;
use intrinsics_core::{OracleError, Type};

/// It prints as a clause that follows the intrinsic's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No Rust type can carry one of its types.
    Uncarried(Type),
    /// The values of the immediate at this index, among the immediates, are not known.
    NoValues(usize),
    /// LLVM can't compile it, and says this.
    Llvm(String),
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

    /// Keeps the line of LLVM's output that gives the cause.
    pub fn llvm(output: &str) -> Self {
        let is_cause = |line: &&str| line.contains("ERROR") || line.contains("error:");
        // If LLVM has only warned of a name that it does not know, it has ended without a word.
        let mut lines = output.lines().filter(|line| !line.contains("is not a recognized"));
        let line = lines.clone().find(is_cause).or(lines.next()).unwrap_or("LLVM crashed");
        let line = line.trim_start_matches("LLVM ERROR: ").trim_start_matches("error: ");
        // What follows is a dump of nodes, with addresses that differ from run to run.
        let line = if line.starts_with("Cannot select") { "Cannot select" } else { line };
        Self::Llvm(line.trim().to_owned())
    }

    /// Whether more target features might mend it.
    pub fn may_lack_features(&self) -> bool {
        matches!(self.placed().0, Self::Llvm(cause) if ["Cannot select", "Do not know how", "feature"].iter().any(|it| cause.contains(it)))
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uncarried(ty) => Refusal::Uncarried(ty.clone()).fmt(f),
            Self::NoValues(index) => {
                write!(f, "the values of its immediate {} are not known", index + 1)
            }
            Self::Llvm(cause) => write!(f, "LLVM can't compile it ({cause})"),
            Self::Lacks(feature) => write!(f, "it needs the target feature `{feature}`"),
            Self::At(line, cause) => IrError { line: *line, message: cause.to_string() }.fmt(f),
            Self::Invalid(reason) | Self::Unanswered(reason) | Self::Refused(reason) => {
                f.write_str(reason)
            }
        }
    }
}

impl std::error::Error for Error {}
