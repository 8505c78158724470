//! Running one of LLVM's programs as a filter, within limits.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::error::{Unanswered, WorkerAnswer};
use crate::limits::{time_limit, was_stopped};

/// How much of what it complains of is kept.
const COMPLAINT_BYTES: u64 = 1 << 20;

/// How a program ended without a result.
pub(crate) struct ToolExit {
    pub(crate) status: ExitStatus,
    /// Its standard error.
    pub(crate) words: String,
}

impl ToolExit {
    /// Whether a signal ended it, or on Windows an exception, whose codes are negative.
    pub(crate) fn has_crashed(&self) -> bool {
        self.status.code().is_none_or(|code| code < 0)
    }

    /// Whether it used up its processor time.
    pub(crate) fn is_out_of_time(&self) -> bool {
        #[cfg(unix)]
        return std::os::unix::process::ExitStatusExt::signal(&self.status) == Some(libc::SIGXCPU);
        #[cfg(not(unix))]
        false
    }
}

/// What `program` prints for `input`. `patience` limits its processor time, where the system can.
pub(crate) fn run(
    program: &Path,
    arguments: &[String],
    input: &[u8],
    patience: Duration,
) -> WorkerAnswer<Result<Vec<u8>, ToolExit>> {
    let failed = |error| Unanswered::NoTool(program.to_owned(), error);
    let mut process = RunningTool::start(program, arguments, patience).map_err(failed)?;
    let limit = time_limit(input.len());
    let (output, words) = process.exchange(input, limit).ok_or(Unanswered::Timeout(limit))?;
    match process.0.wait().map_err(failed)? {
        status if status.success() => Ok(Ok(output)),
        status if was_stopped(status) => Err(Unanswered::ToolStopped(program.to_owned(), status)),
        status => Ok(Err(ToolExit { status, words: String::from_utf8_lossy(&words).into_owned() })),
    }
}

struct RunningTool(Child);

impl RunningTool {
    fn start(program: &Path, arguments: &[String], patience: Duration) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A crash would open a dialogue, or take seconds to name the frames of its stack.
        command.env("LLVM_DISABLE_CRASH_REPORT", "1").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        confine(&mut command, patience);
        command.spawn().map(Self)
    }

    /// Its standard output and error, unless it keeps them open for longer than `limit`.
    fn exchange(&mut self, input: &[u8], limit: Duration) -> Option<(Vec<u8>, Vec<u8>)> {
        let Child { stdin, stdout, stderr, .. } = &mut self.0;
        let (mut stdin, mut stdout, mut stderr) = (stdin.take()?, stdout.take()?, stderr.take()?);
        let (input, (sender, ending)) = (input.to_vec(), mpsc::channel());
        let words = thread::spawn(move || {
            let mut words = Vec::new();
            _ = stderr.by_ref().take(COMPLAINT_BYTES).read_to_end(&mut words);
            _ = io::copy(&mut stderr, &mut io::sink());
            words
        });
        thread::spawn(move || {
            // It reads all before it writes. A failed write means that it has ended, as its status shows.
            _ = stdin.write_all(&input);
            drop(stdin);
            let mut output = Vec::new();
            _ = stdout.read_to_end(&mut output);
            _ = sender.send((output, words.join().unwrap_or_default()));
        });
        ending.recv_timeout(limit).ok()
    }
}

impl Drop for RunningTool {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The limit on processor time also ends a loop whose parent is gone.
#[cfg(unix)]
fn confine(command: &mut Command, patience: Duration) {
    use std::os::unix::process::CommandExt;
    let seconds = patience.as_secs_f64().ceil() as libc::rlim_t;
    let limit = move || {
        crate::limits::limit_resources();
        let time = libc::rlimit { rlim_cur: seconds, rlim_max: seconds + 2 };
        // SAFETY: the limit is a valid local. If it is refused, a stricter one is in force.
        unsafe { libc::setrlimit(libc::RLIMIT_CPU, &time) };
        Ok(())
    };
    // SAFETY: between `fork` and `exec`, it only makes system calls.
    unsafe { command.pre_exec(limit) };
}

/// Here a loop runs into the time limit, and gives no answer.
#[cfg(not(unix))]
fn confine(_: &mut Command, _: Duration) {}
