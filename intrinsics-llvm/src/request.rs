//! What can be asked of LLVM, and what it replies.

use intrinsics_ir::LlvmMessage;

use crate::job::{CompileJob, Failure, Machine};

/// One question. Its comment names the reply, which may also be one of the two that mean failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// LLVM's release, as [`Reply::Major`].
    Version,
    /// The intrinsic that LLVM takes a link name for, as [`Reply::Intrinsic`].
    Lookup { link_name: String },
    /// An intrinsic with these types in its slots, as [`Reply::Instance`].
    Instance { name: String, slots: Vec<String> },
    /// The verifier's view of a module once a function is renamed, as [`Reply::Complaints`].
    VerifyRenamed { ir: String, from: String, to: String },
    /// IR or bitcode after AutoUpgrade, as [`Reply::Module`].
    Parse { input: Vec<u8> },
    /// Like `Parse`, with debug information left as it is.
    ParseKeepingDebugInfo { input: Vec<u8> },
    /// A module after some passes, as [`Reply::Bytes`].
    RunPasses { ir: String, machine: Machine, passes: String },
    /// A module's machine IR, as [`Reply::Bytes`].
    MachineIr { ir: String, machine: Machine },
    /// A module's code, as [`Reply::Bytes`]. A fatal error ends the worker, and its last words are whole.
    Compile { job: CompileJob },
    /// A module's code, as [`Reply::Bytes`]. The worker outlives a fatal error, and limits the time.
    TryCompile { job: CompileJob },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Major {
        major: u32,
    },
    Intrinsic {
        found: Option<IntrinsicName>,
    },
    Instance {
        instance: IntrinsicInstance,
    },
    Complaints {
        complaints: Option<LlvmMessage>,
    },
    Module {
        module: ParsedModule,
    },
    Bytes {
        bytes: Vec<u8>,
    },
    /// LLVM failed on what the request holds.
    Failed {
        failure: Failure,
    },
    /// The library can't be loaded, or it lacks the back end.
    Unusable {
        reason: LlvmMessage,
    },
}

/// The intrinsic that LLVM takes a link name for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntrinsicName {
    /// Its name, without a suffix.
    pub name: String,
    /// Whether it takes a suffix.
    pub is_overloaded: bool,
}

/// An intrinsic with a type in each of its slots. LLVM has not validated the types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntrinsicInstance {
    /// Its name, with the suffix.
    pub link_name: String,
    /// Its function type, as LLVM prints it.
    pub signature: String,
}

/// A module as it comes out of the parser, which has run AutoUpgrade on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParsedModule {
    /// Its text, as LLVM prints it.
    pub text: String,
    /// What the verifier finds wrong, if anything.
    pub complaints: Option<LlvmMessage>,
}
