//! Starting, asking and restarting the worker process.

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use crate::error::{Unanswered, WorkerAnswer};
use crate::job::Failure;
use crate::limits::{time_limit, was_stopped};
use crate::program::WORKER_FLAG;
use crate::request::{Reply, Request};
use crate::wire::Wire;

/// What a pipe holds on every system.
const PIPE_BYTES: usize = 4096;

/// How much of what a dying LLVM prints is kept.
const LAST_WORDS_BYTES: u64 = 4096;

/// A worker for one library. Its process starts with the first request, and again after it has ended.
pub(crate) struct Worker {
    program: PathBuf,
    library: PathBuf,
    process: Option<WorkerProcess>,
}

impl Worker {
    pub(crate) fn new(program: PathBuf, library: PathBuf) -> Self {
        Self { program, library, process: None }
    }

    pub(crate) fn ask(&mut self, request: &Request) -> WorkerAnswer<Reply> {
        let is_fresh = self.process.is_none();
        let process = match self.process.take() {
            Some(process) => process,
            None => WorkerProcess::start(self)
                .map_err(|error| Unanswered::NoWorker(self.program.clone(), error))?,
        };
        // A failed write means that the worker is gone, which the read finds out too.
        let (input, bytes) = (Arc::clone(&process.input), request.to_bytes());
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
            Ok(reply) => {
                self.process = Some(process);
                Ok(reply)
            }
            Err(RecvTimeoutError::Timeout) => Err(Unanswered::Timeout(limit)),
            // An earlier request may have damaged it, or someone killed it. Only the death of a
            // fresh worker says something about this request.
            Err(RecvTimeoutError::Disconnected) if !is_fresh => self.ask(request),
            Err(RecvTimeoutError::Disconnected) => process.cause_of_death(),
        }
    }
}

struct WorkerProcess {
    child: Child,
    input: Arc<ChildStdin>,
    replies: Receiver<Reply>,
    last_words: Option<JoinHandle<Vec<u8>>>,
}

impl WorkerProcess {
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
            while Reply::read(&mut output).is_some_and(|reply| sender.send(reply).is_ok()) {}
        });
        let last_words = thread::spawn(move || {
            let mut words = Vec::new();
            _ = errors.by_ref().take(LAST_WORDS_BYTES).read_to_end(&mut words);
            _ = io::copy(&mut errors, &mut io::sink());
            words
        });
        Ok(Self { child, input: input.into(), replies, last_words: Some(last_words) })
    }

    /// The reply of a worker whose output has ended: a crash, unless someone else has stopped it.
    fn cause_of_death(mut self) -> WorkerAnswer<Reply> {
        let status = self.child.wait().map_err(|_| Unanswered::Garbled)?;
        if was_stopped(status) {
            return Err(Unanswered::WorkerStopped(status));
        }
        let words =
            self.last_words.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        Ok(Reply::Failed { failure: Failure::crash(&String::from_utf8_lossy(&words), status) })
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
