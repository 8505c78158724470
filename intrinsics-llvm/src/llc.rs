//! Compiling with `llc` and the programs beside it, to the same effect as with a libLLVM.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use intrinsics_ir::{IrModule, LlvmMessage, ToolComplaint};

use crate::error::{Unanswered, WorkerAnswer};
use crate::job::{
    CompileJob, Failure, MACHINE_IR_OPTIONS, Machine, Output, Pipeline, RELEASE_PASSES, Relocation,
};
use crate::limits::{patience, time_limit};
use crate::request::{ParsedModule, Reply, Request};
use crate::tool::{self, ToolExit};

/// What a program printed, or how it failed on its input.
type Printed = Result<Vec<u8>, Failure>;

pub(crate) struct Llc {
    path: PathBuf,
}

impl Llc {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub(crate) fn ask(&self, request: &Request) -> WorkerAnswer<Reply> {
        let printed = match request {
            Request::Version => return self.version(),
            Request::Parse { input } | Request::ParseKeepingDebugInfo { input } => {
                return self.parse(input);
            }
            Request::RunPasses { ir, machine, passes } => {
                self.run_passes(ir, machine, passes, time_limit(ir.len()))?
            }
            Request::MachineIr { ir, machine } => {
                let mut flags = code_flags(&CompileJob::new(ir, machine, Output::Assembly));
                flags
                    .extend(MACHINE_IR_OPTIONS.map(|option| option.to_string_lossy().into_owned()));
                self.run("llc", &flags, ir.as_bytes(), time_limit(ir.len()))?
            }
            Request::Compile { job } => self.compile(job, time_limit(job.ir.len()))?,
            Request::TryCompile { job } => self.compile(job, patience(job.ir.len()))?,
            Request::Lookup { .. } | Request::Instance { .. } | Request::VerifyRenamed { .. } => {
                return Err(Unanswered::NeedsLibrary);
            }
        };
        Ok(match printed {
            Ok(bytes) => Reply::Bytes { bytes },
            Err(failure) => Reply::Failed { failure },
        })
    }

    fn version(&self) -> WorkerAnswer<Reply> {
        let printed = self.run("llc", &["--version".to_owned()], b"", time_limit(0))?;
        let printed = printed.map_err(|failure| Unanswered::Unusable(failure.message))?;
        let printed = String::from_utf8_lossy(&printed);
        let (_, version) = printed.split_once("LLVM version ").ok_or(Unanswered::NoVersion)?;
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        Ok(Reply::Major { major: major.ok_or(Unanswered::NoVersion)? })
    }

    fn compile(&self, job: &CompileJob, patience: Duration) -> WorkerAnswer<Printed> {
        if job.output == Output::Bitcode {
            return self.run("llvm-as", &["-o=-".to_owned()], job.ir.as_bytes(), patience);
        }
        let mut flags = code_flags(job);
        if job.pipeline == Pipeline::Debug {
            flags.push("-O0".to_owned());
        }
        if job.pipeline != Pipeline::Optimised {
            return self.run("llc", &flags, job.ir.as_bytes(), patience);
        }
        // The module goes on as text, since the reader of bitcode refuses some of what the verifier would.
        let optimised = match self.run_passes(&job.ir, &job.machine, RELEASE_PASSES, patience)? {
            Ok(optimised) => optimised,
            failed => return Ok(failed),
        };
        flags.push("-disable-verify".to_owned());
        self.run("llc", &flags, &optimised, patience)
    }

    /// The module as text, after `passes`.
    fn run_passes(
        &self,
        ir: &str,
        machine: &Machine,
        passes: &str,
        patience: Duration,
    ) -> WorkerAnswer<Printed> {
        let mut flags = machine_flags(ir, machine);
        flags.extend(["-S".to_owned(), "-disable-verify".to_owned(), format!("-passes={passes}")]);
        self.run("opt", &flags, ir.as_bytes(), patience)
    }

    /// `opt` prints nothing of a module that the verifier refuses, so that one is read again without it.
    fn parse(&self, input: &[u8]) -> WorkerAnswer<Reply> {
        // To upgrade debug information, LLVM verifies the module, and ends the process on any fault.
        let mut flags = vec!["-S".to_owned(), "-disable-auto-upgrade-debug-info".to_owned()];
        let mut printed = self.run("opt", &flags, input, time_limit(input.len()))?;
        let complaints = printed.as_ref().err().map(|failure| failure.message.clone());
        if complaints.is_some() {
            flags.push("-disable-verify".to_owned());
            printed = self.run("opt", &flags, input, time_limit(input.len()))?;
        }
        Ok(match printed {
            Ok(text) => {
                let text = String::from_utf8_lossy(&text).into_owned();
                Reply::Module { module: ParsedModule { text, complaints } }
            }
            Err(failure) => Reply::Failed { failure },
        })
    }

    fn run(
        &self,
        program: &str,
        flags: &[String],
        input: &[u8],
        patience: Duration,
    ) -> WorkerAnswer<Printed> {
        let path = self.path.with_file_name(program).with_extension(env::consts::EXE_EXTENSION);
        let exit = match tool::run(&path, flags, input, patience)? {
            Ok(output) if is_text(flags) => return Ok(Ok(with_unix_lines(&output))),
            Ok(output) => return Ok(Ok(output)),
            Err(exit) => exit,
        };
        let words = LlvmMessage::of_tool(&exit.words, program);
        match failure(&exit, &words) {
            Some(failure) => Ok(Err(failure)),
            None => Err(Unanswered::ToolFailed(path, exit.status, words)),
        }
    }
}

/// The settings of the C API's target machine, where the defaults of `llc` differ.
fn code_flags(job: &CompileJob) -> Vec<String> {
    let file_type = if job.output == Output::Assembly { "asm" } else { "obj" };
    let relocation = if job.relocation == Relocation::Pic { "pic" } else { "static" };
    let mut flags = machine_flags(&job.ir, &job.machine);
    flags.extend([
        format!("-filetype={file_type}"),
        format!("-relocation-model={relocation}"),
        "-asm-verbose=false".to_owned(),
    ]);
    flags
}

fn machine_flags(ir: &str, Machine { triple, cpu, features }: &Machine) -> Vec<String> {
    // The programs append `-mattr` to each function's `target-features`, so the machine's `-sse2`
    // would undo a function's `+avx`. Then only what follows the last `-` is passed.
    let settings = Vec::from_iter(features.split(','));
    let first = match settings.iter().rposition(|setting| setting.starts_with('-')) {
        Some(last_off) if has_other_features(ir, features) => last_off + 1,
        _ => 0,
    };
    let features = settings[first..].join(",");
    vec![format!("-mtriple={triple}"), format!("-mcpu={cpu}"), format!("-mattr={features}")]
}

/// Whether a function of the module has `target-features` that differ from these.
fn has_other_features(ir: &str, features: &str) -> bool {
    let module = IrModule::read(ir);
    let mut own = module.functions.iter().filter_map(|it| module.attribute(it, "target-features"));
    own.any(|attribute| attribute.value != Some(features))
}

fn is_text(flags: &[String]) -> bool {
    flags.iter().any(|it| it == "-S" || it == "-filetype=asm")
}

/// On Windows the programs end lines with CRLF, which the library never does.
fn with_unix_lines(text: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(text).replace("\r\n", "\n").into_bytes()
}

/// `None` if the fault is not the module's: the program can't start, or lacks the back end.
fn failure(exit: &ToolExit, words: &LlvmMessage) -> Option<Failure> {
    if exit.is_out_of_time() {
        return Some(Failure::hang());
    }
    match words.tool_complaint() {
        ToolComplaint::Fatal(reason) => Some(Failure::error(reason)),
        ToolComplaint::Invalid(complaints) => Some(Failure::invalid(complaints)),
        _ if exit.has_crashed() => Some(Failure::crash(words.as_str(), exit.status)),
        ToolComplaint::Diagnostic(error) => Some(Failure::of_diagnostic(error)),
        ToolComplaint::Unrelated => None,
    }
}
