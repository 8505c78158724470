//! Why LLVM gave no answer.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;
use std::{fmt, io};

use intrinsics_ir::LlvmMessage;

pub(crate) type WorkerAnswer<T> = Result<T, Unanswered>;

/// A failure to get an answer. It says nothing about the module or the name that was asked about.
#[derive(Debug)]
pub enum Unanswered {
    /// The worker at this path can't be started.
    NoWorker(PathBuf, io::Error),
    /// The worker was ended from outside.
    WorkerStopped(ExitStatus),
    /// The program of LLVM at this path can't be run.
    NoTool(PathBuf, io::Error),
    /// The program of LLVM at this path was ended from outside.
    ToolStopped(PathBuf, ExitStatus),
    /// The program of LLVM at this path failed, with words that are not about its input.
    ToolFailed(PathBuf, ExitStatus, LlvmMessage),
    /// The library can't be loaded, or it lacks the back end.
    Unusable(LlvmMessage),
    /// No answer came within this time.
    Timeout(Duration),
    /// The request is one that `llc` can't answer.
    NeedsLibrary,
    /// `llc --version` printed no version, so it is another program.
    NoVersion,
    /// The worker's answer makes no sense, so it is another program.
    Garbled,
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWorker(path, error) => {
                write!(f, "can't start the worker `{}`: {error}", path.display())
            }
            Self::WorkerStopped(status) => {
                write!(f, "the worker that runs LLVM was stopped ({status})")
            }
            Self::NoTool(path, error) => write!(f, "can't run `{}`: {error}", path.display()),
            Self::ToolStopped(path, status) => {
                write!(f, "`{}` was stopped ({status})", path.display())
            }
            Self::ToolFailed(path, status, words) => {
                write!(f, "`{}` failed ({status}): {words}", path.display())
            }
            Self::Unusable(reason) => reason.fmt(f),
            Self::Timeout(limit) => write!(f, "LLVM gave no answer in {} s", limit.as_secs()),
            Self::NeedsLibrary => f.write_str("only a shared libLLVM can answer that"),
            Self::NoVersion => f.write_str("it gave no version"),
            Self::Garbled => f.write_str("its answer is not understood"),
        }
    }
}

impl std::error::Error for Unanswered {}
