//! Having LLVM compile IR.

use std::ffi::CStr;

use super::Live;
use super::backend::{Backend, locked};
use super::limits::time_limit;
use super::worker::{Response, Worker};
use crate::OracleError;
use crate::oracle::Answer;

/// With these, LLVM stops before it allocates registers, and prints machine IR in place of assembly.
pub(super) const MACHINE_IR_OPTIONS: [&CStr; 2] = [c"-stop-before=greedy", c"-simplify-mir"];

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
    /// The same IR, once it is verified.
    Bitcode,
    /// Assembly text.
    Assembly,
    /// An object file.
    Object,
}

impl Output {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bitcode => "bc",
            Self::Assembly => "asm",
            Self::Object => "obj",
        }
    }
}

/// What a trial does to a module before it generates code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pipeline {
    Verified,
    /// As in a release build, where rustc doesn't run the verifier.
    Optimised,
}

impl Pipeline {
    fn name(self) -> &'static str {
        if self == Self::Optimised { "optimised" } else { "verified" }
    }

    pub(super) fn named(name: &str) -> Self {
        if name == Self::Optimised.name() { Self::Optimised } else { Self::Verified }
    }
}

/// Why a trial gave no code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    pub(crate) reason: String,
}

impl Failure {
    pub(super) fn hang() -> Self {
        FailureKind::Hang.with("LLVM does not finish".to_owned())
    }

    /// rustc reports only what LLVM calls unsupported in a function, and the assembler's errors.
    /// The C API tells the kinds of diagnostic apart by nothing but their words.
    pub(super) fn of_diagnostic(error: String) -> Self {
        let is_ignored = error
            .strip_prefix("error: ")
            .is_some_and(|words| !words.contains("in function ") && !words.contains("error: "));
        if is_ignored { FailureKind::Ignored } else { FailureKind::Error }.with(error)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// The parser or the verifier refused the module.
    Invalid,
    /// The back end reported an error.
    Error,
    /// The same, with a kind of diagnostic that rustc passes over.
    Ignored,
    Crash,
    Hang,
}

impl FailureKind {
    pub(crate) fn with(self, reason: String) -> Failure {
        Failure { kind: self, reason }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Error => "error",
            Self::Ignored => "ignored",
            Self::Crash => "crash",
            Self::Hang => "hang",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Invalid, Self::Error, Self::Ignored, Self::Crash, Self::Hang]
            .into_iter()
            .find(|it| it.name() == name)
    }
}

impl Worker {
    pub(super) fn try_compile(
        &mut self,
        ir: &str,
        Machine { triple, cpu, features }: &Machine,
        is_pic: bool,
        output: Output,
        pipeline: Pipeline,
    ) -> Answer<Result<Vec<u8>, Failure>> {
        let request = [
            "try",
            ir,
            triple,
            cpu,
            features,
            output.name(),
            pipeline.name(),
            if is_pic { "pic" } else { "static" },
        ];
        match self.ask(&request)? {
            Response::Answered(fields) => Ok(match &fields[..] {
                [kind, reason] => {
                    let kind = FailureKind::named(&String::from_utf8_lossy(kind));
                    let reason = String::from_utf8_lossy(reason).into_owned();
                    Err(kind.unwrap_or(FailureKind::Error).with(reason))
                }
                _ => Ok(fields.concat()),
            }),
            Response::Crashed(reason) => Ok(Err(FailureKind::Crash.with(reason))),
            Response::Refused(reason) => Err(OracleError(reason)),
        }
    }
}

impl Live {
    /// The text of a module of IR or bitcode after AutoUpgrade, and the verifier's complaints. The
    /// inner error is the parser's.
    pub fn read_module(&self, input: &[u8]) -> Answer<Result<(String, String), String>> {
        let text = |field: &Vec<u8>| String::from_utf8_lossy(field).into_owned();
        let mut worker = match &self.backend {
            Backend::Library(worker) => locked(worker),
            Backend::Llc(llc) => return llc.read_module(input),
        };
        let request = ["parse".as_bytes(), input];
        let mut response = worker.ask(&request)?;
        // To upgrade debug information, LLVM verifies the module, and ends the process on any fault.
        if matches!(response, Response::Crashed(_)) {
            worker.ask(&["keep debug info"])?;
            response = worker.ask(&request)?;
        }
        Ok(match response {
            Response::Answered(fields) => Ok((
                fields.iter().skip(1).map(text).collect(),
                fields.iter().take(1).map(text).collect(),
            )),
            Response::Refused(reason) | Response::Crashed(reason) => Err(reason),
        })
    }

    /// Verifies and compiles a module, without optimising it. The inner error is LLVM's own.
    pub fn compile(
        &self,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, String>> {
        let mut worker = match &self.backend {
            Backend::Library(worker) => locked(worker),
            Backend::Llc(llc) => {
                return Ok(llc.compile(ir, machine, output)?.map_err(|it| it.reason));
            }
        };
        let Machine { triple, cpu, features } = machine;
        Ok(match worker.ask(&["compile", ir, triple, cpu, features, output.name()])? {
            Response::Answered(fields) => Ok(fields.concat()),
            Response::Refused(reason) | Response::Crashed(reason) => Err(reason),
        })
    }

    /// The machine IR of a module that [`Live::compile`] takes, just before registers are allocated.
    #[doc(hidden)]
    pub fn machine_ir(&self, ir: &str, machine: &Machine) -> Answer<Result<String, String>> {
        if let Backend::Llc(llc) = &self.backend {
            let text = llc.machine_ir(ir, machine)?;
            return Ok(text.map(|it| String::from_utf8_lossy(&it).into()).map_err(|it| it.reason));
        }
        let Machine { triple, cpu, features } = machine;
        Ok(self.ask(&["machine ir", ir, triple, cpu, features])?.map(|fields| fields.concat()))
    }

    /// Like [`Live::compile`] for code, but a failure is cheap and its reason may be vague.
    #[doc(hidden)]
    pub fn try_compile(
        &self,
        ir: &str,
        machine: &Machine,
        output: Output,
    ) -> Answer<Result<Vec<u8>, String>> {
        let code = self.backend.try_compile(ir, machine, true, output, Pipeline::Verified)?;
        Ok(code.map_err(|failure| failure.reason))
    }

    /// The module after some passes, which are named as for `opt -passes`.
    #[doc(hidden)]
    pub fn run_passes(
        &self,
        ir: &str,
        machine: &Machine,
        passes: &str,
    ) -> Answer<Result<String, String>> {
        if let Backend::Llc(llc) = &self.backend {
            let text = llc.run_passes(ir, machine, passes, time_limit(ir.len()))?;
            return Ok(text.map(|it| String::from_utf8_lossy(&it).into()).map_err(|it| it.reason));
        }
        let Machine { triple, cpu, features } = machine;
        Ok(self.ask(&["passes", ir, triple, cpu, features, passes])?.map(|fields| fields.concat()))
    }
}
