//! Starting, asking and restarting the worker process.

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use super::limits::{no_answer, time_limit, was_stopped};
use super::server::WORKER_FLAG;
use super::wire::{self, ANSWERED, Message};
use crate::OracleError;
use crate::oracle::Answer;

/// What a pipe holds on every system.
const PIPE_BYTES: usize = 4096;

/// How much of what a dying LLVM prints is kept.
const LAST_WORDS_BYTES: u64 = 4096;

/// What LLVM made of a request.
pub(super) enum Response {
    Answered(Message),
    /// It gave this error.
    Refused(String),
    /// It ended the process, and printed this.
    Crashed(String),
}

pub(crate) struct Worker {
    program: PathBuf,
    library: PathBuf,
    process: Option<Process>,
}

impl Worker {
    pub(super) fn new(program: PathBuf, library: PathBuf) -> Self {
        Self { program, library, process: None }
    }

    pub(super) fn ask(&mut self, request: &[impl AsRef<[u8]>]) -> Answer<Response> {
        let used = self.process.is_some();
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self).map_err(|error| {
                OracleError(format!("can't start the worker `{}`: {error}", self.program.display()))
            })?,
        };
        // A failed write means that the worker is gone, which the read finds out too.
        let (input, bytes) = (Arc::clone(&process.input), wire::encode(request));
        let limit = time_limit(bytes.len());
        let fits_the_pipe = bytes.len() <= PIPE_BYTES;
        let write = move || _ = (&*input).write_all(&bytes);
        // A worker that has stopped reading would block a longer write past the time limit.
        if fits_the_pipe {
            write()
        } else {
            _ = thread::spawn(write)
        }
        match process.replies.recv_timeout(limit) {
            Ok(mut fields) => {
                self.process = Some(process);
                if fields.first().is_some_and(|kind| kind == ANSWERED.as_bytes()) {
                    return Ok(Response::Answered(fields.split_off(1)));
                }
                let reason = fields.pop().unwrap_or_default();
                Ok(Response::Refused(String::from_utf8_lossy(&reason).trim_end().to_owned()))
            }
            Err(RecvTimeoutError::Timeout) => Err(no_answer(limit)),
            // An earlier request may have damaged it, or someone killed it. Only the death of a
            // fresh worker says something about this request.
            Err(RecvTimeoutError::Disconnected) if used => self.ask(request),
            Err(RecvTimeoutError::Disconnected) => process.cause_of_death(),
        }
    }
}

struct Process {
    child: Child,
    input: Arc<ChildStdin>,
    replies: Receiver<Message>,
    last_words: Option<JoinHandle<Vec<u8>>>,
}

impl Process {
    fn start(worker: &Worker) -> io::Result<Self> {
        let mut child = Command::new(&worker.program)
            .arg(WORKER_FLAG)
            .arg(&worker.library)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (sender, replies) = mpsc::channel();
        let mut output = BufReader::new(output);
        thread::spawn(move || {
            while wire::read(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {}
        });
        let last_words = thread::spawn(move || {
            let mut words = Vec::new();
            _ = errors.by_ref().take(LAST_WORDS_BYTES).read_to_end(&mut words);
            _ = io::copy(&mut errors, &mut io::sink());
            words
        });
        Ok(Self { child, input: input.into(), replies, last_words: Some(last_words) })
    }

    fn cause_of_death(mut self) -> Answer<Response> {
        let status = self.child.wait().map_err(|error| OracleError(error.to_string()))?;
        if was_stopped(status) {
            return Err(OracleError(format!("the worker that runs LLVM was stopped ({status})")));
        }
        let words =
            self.last_words.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        Ok(Response::Crashed(match String::from_utf8_lossy(&words).trim() {
            "" => format!("LLVM crashed ({status})"),
            words => words.to_owned(),
        }))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
