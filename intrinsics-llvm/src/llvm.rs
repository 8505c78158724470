//! One LLVM, behind typed requests.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use intrinsics_ir::LlvmMessage;

use crate::error::{Unanswered, WorkerAnswer};
use crate::job::{CompileJob, Failure, FailureKind, Machine};
use crate::llc::Llc;
use crate::process::Worker;
use crate::request::{IntrinsicInstance, IntrinsicName, ParsedModule, Reply, Request};
use crate::search::LlvmPath;

/// How many replies are kept. A declaration asks the same again for each group of its targets.
const REMEMBERED: usize = 32;

/// A libLLVM in a worker, or `llc` and the programs beside it.
///
/// The outer error of each method means that LLVM gave no answer. An inner one is LLVM's own verdict.
pub struct Llvm {
    runner: LibraryOrLlc,
    recent: Mutex<VecDeque<(Request, Reply)>>,
}

enum LibraryOrLlc {
    Library(Mutex<Worker>),
    Llc(Llc),
}

impl Llvm {
    /// A library is loaded in a process of `worker`. No process starts before the first request.
    pub fn new(path: &LlvmPath, worker: PathBuf) -> Self {
        let runner = match path {
            LlvmPath::Library(_) => {
                LibraryOrLlc::Library(Worker::new(worker, path.absolute()).into())
            }
            LlvmPath::Llc(_) => LibraryOrLlc::Llc(Llc::new(path.absolute())),
        };
        Self { runner, recent: Mutex::default() }
    }

    /// Whether it is a libLLVM. `llc` only reads and compiles modules, and can't be asked about intrinsics.
    pub fn is_library(&self) -> bool {
        matches!(self.runner, LibraryOrLlc::Library(_))
    }

    /// Its major version.
    pub fn major(&self) -> WorkerAnswer<u32> {
        match self.ask(&Request::Version)? {
            Reply::Major { major } => Ok(major),
            other => Err(Unanswered::Unusable(message_of(other)?)),
        }
    }

    /// The intrinsic that it takes a link name for, if any.
    pub fn lookup(&self, link_name: &str) -> WorkerAnswer<Option<IntrinsicName>> {
        match self.ask_or_recall(Request::Lookup { link_name: link_name.to_owned() })? {
            Reply::Intrinsic { found } => Ok(found),
            other => Err(Unanswered::Unusable(message_of(other)?)),
        }
    }

    /// The intrinsic `name` with these types in its slots, unless LLVM fails on them.
    pub fn instance(
        &self,
        name: &str,
        slots: Vec<String>,
    ) -> WorkerAnswer<Option<IntrinsicInstance>> {
        match self.ask_or_recall(Request::Instance { name: name.to_owned(), slots })? {
            Reply::Instance { instance } => Ok(Some(instance)),
            other => message_of(other).map(|_| None),
        }
    }

    /// What is wrong with a module once its function `from` is named `to`, if anything. A function that
    /// gets an intrinsic's name in this way becomes that intrinsic, unseen by AutoUpgrade.
    pub fn verify_renamed(
        &self,
        ir: String,
        from: &str,
        to: &str,
    ) -> WorkerAnswer<Option<LlvmMessage>> {
        let (from, to) = (from.to_owned(), to.to_owned());
        match self.ask_or_recall(Request::VerifyRenamed { ir, from, to })? {
            Reply::Complaints { complaints } => Ok(complaints),
            other => message_of(other).map(Some),
        }
    }

    /// Parses a small module without debug information. The inner error is the parser's, or a crash.
    pub fn parse(&self, ir: &str) -> WorkerAnswer<Result<ParsedModule, LlvmMessage>> {
        module_of(self.ask_or_recall(Request::Parse { input: ir.into() })?)
    }

    /// Parses any module of IR or bitcode. The inner error is the parser's.
    pub fn read_module(&self, input: &[u8]) -> WorkerAnswer<Result<ParsedModule, LlvmMessage>> {
        match self.ask(&Request::Parse { input: input.to_vec() })? {
            // To upgrade debug information, LLVM verifies the module, and ends the process on any fault.
            Reply::Failed { failure } if failure.kind == FailureKind::Crash => {
                module_of(self.ask(&Request::ParseKeepingDebugInfo { input: input.to_vec() })?)
            }
            reply => module_of(reply),
        }
    }

    /// The text of a module after some passes, which are named as for `opt -passes`.
    pub fn run_passes(
        &self,
        ir: &str,
        machine: &Machine,
        passes: &str,
    ) -> WorkerAnswer<Result<String, LlvmMessage>> {
        let (ir, machine, passes) = (ir.to_owned(), machine.clone(), passes.to_owned());
        text_of(self.ask_or_recall(Request::RunPasses { ir, machine, passes })?)
    }

    /// The machine IR of a module, just before registers are allocated.
    pub fn machine_ir(
        &self,
        ir: &str,
        machine: &Machine,
    ) -> WorkerAnswer<Result<String, LlvmMessage>> {
        text_of(
            self.ask_or_recall(Request::MachineIr { ir: ir.to_owned(), machine: machine.clone() })?,
        )
    }

    /// Compiles a module that is expected to compile. A fatal error costs a new worker.
    pub fn compile(&self, job: CompileJob) -> WorkerAnswer<Result<Vec<u8>, LlvmMessage>> {
        bytes_of(self.ask(&Request::Compile { job })?)
    }

    /// Compiles a module that may well fail. A failure is cheap, and a loop in LLVM counts as one.
    pub fn try_compile(&self, job: CompileJob) -> WorkerAnswer<Result<Vec<u8>, Failure>> {
        match self.ask(&Request::TryCompile { job })? {
            Reply::Bytes { bytes } => Ok(Ok(bytes)),
            Reply::Failed { failure } => Ok(Err(failure)),
            other => Err(Unanswered::Unusable(message_of(other)?)),
        }
    }

    /// A process that is killed from outside, as for want of memory, is started again a few times.
    fn ask(&self, request: &Request) -> WorkerAnswer<Reply> {
        const RESTARTS: usize = 3;
        for _ in 0..RESTARTS {
            match self.ask_once(request) {
                Err(Unanswered::WorkerStopped(_) | Unanswered::ToolStopped(..)) => {}
                answer => return answer,
            }
        }
        self.ask_once(request)
    }

    fn ask_once(&self, request: &Request) -> WorkerAnswer<Reply> {
        match &self.runner {
            LibraryOrLlc::Library(worker) => {
                worker.lock().unwrap_or_else(PoisonError::into_inner).ask(request)
            }
            LibraryOrLlc::Llc(llc) => llc.ask(request),
        }
    }

    fn ask_or_recall(&self, request: Request) -> WorkerAnswer<Reply> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reply)) = recent.iter().find(|(earlier, _)| *earlier == request) {
            return Ok(reply.clone());
        }
        let reply = self.ask(&request)?;
        recent.push_front((request, reply.clone()));
        recent.truncate(REMEMBERED);
        Ok(reply)
    }
}

/// LLVM's words in a reply that is not the one that was asked for.
fn message_of(reply: Reply) -> WorkerAnswer<LlvmMessage> {
    match reply {
        Reply::Failed { failure } => Ok(failure.message),
        Reply::Unusable { reason } => Ok(reason),
        _ => Err(Unanswered::Garbled),
    }
}

fn module_of(reply: Reply) -> WorkerAnswer<Result<ParsedModule, LlvmMessage>> {
    match reply {
        Reply::Module { module } => Ok(Ok(module)),
        other => message_of(other).map(Err),
    }
}

fn bytes_of(reply: Reply) -> WorkerAnswer<Result<Vec<u8>, LlvmMessage>> {
    match reply {
        Reply::Bytes { bytes } => Ok(Ok(bytes)),
        other => message_of(other).map(Err),
    }
}

fn text_of(reply: Reply) -> WorkerAnswer<Result<String, LlvmMessage>> {
    Ok(bytes_of(reply)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
