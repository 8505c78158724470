//! Compiling with `llc` and the programs beside it, to the same effect as with a libLLVM.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use super::compile::{Failure, FailureKind, MACHINE_IR_OPTIONS, Machine, Output, Pipeline};
use super::limits::{patience, time_limit};
use super::tool::{self, Exit};
use crate::OracleError;
use crate::oracle::Answer;

/// What the programs call their input, and what the worker calls it.
const INPUT: (&str, &str) = ("<stdin>", "input");

/// What LLVM prints before the reason for a fatal error.
const FATAL: &str = "LLVM ERROR: ";

/// What follows the reason for a crash.
const STACK_DUMP: [&str; 3] = ["PLEASE submit a bug report", "Stack dump", "Exception Code: "];

/// What `llc`, `opt` and `llvm-as` add to the verifier's complaints.
const UNVERIFIED: [&str; 3] =
    ["input module cannot be verified", "input module is broken", "does not verify as correct"];

type Outcome = Answer<Result<Vec<u8>, Failure>>;

pub(crate) struct Llc {
    path: PathBuf,
}

impl Llc {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub(super) fn major(&self) -> Answer<u32> {
        let printed = self.run("llc", &["--version".to_owned()], b"", time_limit(0))?;
        let printed = printed.map_err(|failure| OracleError(failure.reason))?;
        let printed = String::from_utf8_lossy(&printed);
        let major = printed.split_once("LLVM version ").and_then(|(_, it)| it.split('.').next());
        major.and_then(|it| it.parse().ok()).ok_or(OracleError("it gave no version".to_owned()))
    }

    pub(super) fn compile(&self, ir: &str, machine: &Machine, output: Output) -> Outcome {
        let flags = code_flags(ir, machine, true, output);
        let (program, flags) = match output {
            Output::Bitcode => ("llvm-as", &["-o=-".to_owned()][..]),
            Output::Assembly | Output::Object => ("llc", &flags[..]),
        };
        self.run(program, flags, ir.as_bytes(), time_limit(ir.len()))
    }

    pub(super) fn machine_ir(&self, ir: &str, machine: &Machine) -> Outcome {
        let mut flags = code_flags(ir, machine, true, Output::Assembly);
        flags.extend(MACHINE_IR_OPTIONS.map(|option| option.to_string_lossy().into_owned()));
        self.run("llc", &flags, ir.as_bytes(), time_limit(ir.len()))
    }

    pub(super) fn try_compile(
        &self,
        ir: &str,
        machine: &Machine,
        is_pic: bool,
        output: Output,
        pipeline: Pipeline,
    ) -> Outcome {
        let (mut flags, patience) = (code_flags(ir, machine, is_pic, output), patience(ir.len()));
        if pipeline == Pipeline::Verified {
            return self.run("llc", &flags, ir.as_bytes(), patience);
        }
        // As text, since the reader of bitcode refuses some of what the verifier would.
        let optimised = match self.run_passes(ir, machine, "default<O3>", patience)? {
            Ok(optimised) => optimised,
            failed => return Ok(failed),
        };
        flags.push("-disable-verify".to_owned());
        self.run("llc", &flags, &optimised, patience)
    }

    /// The module as text, after `passes`.
    pub(super) fn run_passes(
        &self,
        ir: &str,
        machine: &Machine,
        passes: &str,
        patience: Duration,
    ) -> Outcome {
        let mut flags = machine_flags(ir, machine);
        flags.extend(["-S".to_owned(), "-disable-verify".to_owned(), format!("-passes={passes}")]);
        self.run("opt", &flags, ir.as_bytes(), patience)
    }

    /// The text of a module and the verifier's complaints, or the parser's error.
    pub(super) fn read_module(&self, input: &[u8]) -> Answer<Result<(String, String), String>> {
        let read = |flags: &[&str]| {
            let flags = Vec::from_iter(flags.iter().map(|it| (*it).to_owned()));
            let text = self.run("opt", &flags, input, time_limit(input.len()))?;
            Answer::Ok(text.map(|it| String::from_utf8_lossy(&it).into()).map_err(|it| it.reason))
        };
        // To upgrade debug information, LLVM verifies the module, and ends the process on any fault.
        let flags = ["-S", "-disable-auto-upgrade-debug-info", "-disable-verify"];
        Ok(match read(&flags[..2])? {
            Ok(text) => Ok((text, String::new())),
            Err(complaints) => read(&flags)?.map(|text| (text, complaints)),
        })
    }

    fn run(&self, program: &str, flags: &[String], input: &[u8], patience: Duration) -> Outcome {
        let path = self.path.with_file_name(program).with_extension(env::consts::EXE_EXTENSION);
        let exit = match tool::run(&path, flags, input, patience)? {
            Ok(output) if is_text(flags) => return Ok(Ok(with_unix_lines(&output))),
            Ok(output) => return Ok(Ok(output)),
            Err(exit) => exit,
        };
        let words = own_words(&exit.words, program);
        failure(&exit, &words).map(Err).ok_or_else(|| {
            OracleError(format!("`{}` failed ({}): {words}", path.display(), exit.status))
        })
    }
}

/// The settings of the C API's target machine, where the defaults of `llc` differ.
fn code_flags(ir: &str, machine: &Machine, is_pic: bool, output: Output) -> Vec<String> {
    let relocation = if is_pic { "pic" } else { "static" };
    let mut flags = machine_flags(ir, machine);
    flags.extend([
        format!("-filetype={}", output.name()),
        format!("-relocation-model={relocation}"),
        "-asm-verbose=false".to_owned(),
    ]);
    flags
}

fn machine_flags(ir: &str, Machine { triple, cpu, features }: &Machine) -> Vec<String> {
    // The programs append `-mattr` to each function's `target-features`, so the machine's `-sse2`
    // would undo a function's `+avx`. Then only what follows the last `-` is passed.
    let mut own = ir.split("\"target-features\"=\"").skip(1).filter_map(|it| it.split('"').next());
    let settings = Vec::from_iter(features.split(','));
    let last_off = settings.iter().rposition(|it| it.starts_with('-'));
    let first = last_off.filter(|_| own.any(|it| it != features)).map_or(0, |last| last + 1);
    let features = settings[first..].join(",");
    vec![format!("-mtriple={triple}"), format!("-mcpu={cpu}"), format!("-mattr={features}")]
}

fn is_text(flags: &[String]) -> bool {
    flags.iter().any(|it| it == "-S" || it == "-filetype=asm")
}

/// On Windows the programs end lines with CRLF, which the library never does.
fn with_unix_lines(text: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(text).replace("\r\n", "\n").into_bytes()
}

/// What LLVM itself said: without the program's name before it, or a dump of the stack after it.
fn own_words(printed: &str, program: &str) -> String {
    let names = [format!("{program}: "), format!("{program}{}: ", env::consts::EXE_SUFFIX)];
    let lines =
        printed.lines().take_while(|line| !STACK_DUMP.iter().any(|it| line.starts_with(it)));
    let lines = lines.map(|line| {
        names.iter().find_map(|name| line.rsplit_once(name)).map_or(line, |(_, rest)| rest)
    });
    Vec::from_iter(lines).join("\n").trim().replace(INPUT.0, INPUT.1)
}

/// `None` if the fault is not the module's: the program can't start, or lacks the back end.
fn failure(exit: &Exit, words: &str) -> Option<Failure> {
    let is_verdict = |line: &&str| UNVERIFIED.iter().any(|it| line.contains(it));
    Some(if exit.is_out_of_time() {
        Failure::hang()
    } else if let Some((_, reason)) = words.split_once(FATAL) {
        FailureKind::Error.with(reason.to_owned())
    } else if words.lines().any(|line| is_verdict(&line)) {
        let complaints = Vec::from_iter(words.lines().filter(|line| !is_verdict(line)));
        FailureKind::Invalid.with(complaints.join("\n"))
    } else if exit.has_crashed() {
        FailureKind::Crash.with(match words {
            "" => format!("LLVM crashed ({})", exit.status),
            words => words.to_owned(),
        })
    } else if words.starts_with(&format!("{}:", INPUT.1)) {
        FailureKind::Invalid.with(words.to_owned())
    } else if words.contains("unable to get target for") {
        return None;
    } else {
        // Warnings may come first. As in the worker, the first error is the one that counts.
        let start = words.find("error: ")?;
        let line = words[..start].rfind('\n').map_or(0, |it| it + 1);
        let error = words[line..].split("\nerror: ").next()?;
        Failure::of_diagnostic(error.to_owned())
    })
}
