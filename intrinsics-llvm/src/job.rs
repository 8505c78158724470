//! What LLVM is asked to compile, and how that can fail.

use std::ffi::CStr;
use std::process::ExitStatus;

use intrinsics_ir::LlvmMessage;

/// With these, LLVM stops before it allocates registers, and prints machine IR in place of assembly.
pub(crate) const MACHINE_IR_OPTIONS: [&CStr; 2] = [c"-stop-before=greedy", c"-simplify-mir"];

/// The passes of [`Pipeline::Optimised`].
pub(crate) const RELEASE_PASSES: &str = "default<O3>";

/// What LLVM generates code for. The names are LLVM's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    /// The target triple.
    pub triple: String,
    /// The processor.
    pub cpu: String,
    /// Such as `+avx2,-fma`.
    pub features: String,
}

/// What IR is compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The IR itself as bitcode, once it is verified.
    Bitcode,
    /// Assembly text.
    Assembly,
    /// An object file.
    Object,
}

/// What is done to a module before code is generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipeline {
    /// The verifier runs, and nothing else.
    Verified,
    /// The verifier runs, and then the code generator of a debug build.
    Debug,
    /// The optimiser runs and the verifier doesn't, as in a release build.
    Optimised,
}

/// How code refers to addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relocation {
    /// The code is position-independent.
    Pic,
    /// The linker fixes every address.
    Static,
}

/// A module, with all that decides what LLVM makes of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompileJob {
    /// The module's text.
    pub ir: String,
    /// What it is compiled for.
    pub machine: Machine,
    /// What it is compiled to.
    pub output: Output,
    /// What is done to it first.
    pub pipeline: Pipeline,
    /// How its code refers to addresses.
    pub relocation: Relocation,
}

impl CompileJob {
    /// Position-independent code of a module that is verified and not optimised.
    pub fn new(ir: &str, machine: &Machine, output: Output) -> Self {
        let (pipeline, relocation) = (Pipeline::Verified, Relocation::Pic);
        Self { ir: ir.to_owned(), machine: machine.clone(), output, pipeline, relocation }
    }
}

/// Why LLVM made nothing of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// How it failed.
    pub kind: FailureKind,
    /// What it said.
    pub message: LlvmMessage,
}

/// A way in which LLVM fails on a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The parser or the verifier refused the module.
    Invalid,
    /// The back end reported an error.
    Error,
    /// The back end reported an error of a kind that rustc passes over.
    Ignored,
    /// The process died.
    Crash,
    /// The back end used up its processor time.
    Hang,
}

impl Failure {
    pub(crate) fn invalid(message: LlvmMessage) -> Self {
        Self { kind: FailureKind::Invalid, message }
    }

    pub(crate) fn error(message: LlvmMessage) -> Self {
        Self { kind: FailureKind::Error, message }
    }

    pub(crate) fn of_diagnostic(message: LlvmMessage) -> Self {
        let is_ignored = message.is_ignored_by_rustc();
        Self { kind: if is_ignored { FailureKind::Ignored } else { FailureKind::Error }, message }
    }

    pub(crate) fn crash(last_words: &str, status: ExitStatus) -> Self {
        Self { kind: FailureKind::Crash, message: LlvmMessage::of_crash(last_words, status) }
    }

    pub(crate) fn hang() -> Self {
        Self { kind: FailureKind::Hang, message: LlvmMessage::new("LLVM does not finish") }
    }
}
