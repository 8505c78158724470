//! Compilations that may well fail, inside the worker.
//!
//! Starting a worker costs ten times what a small compilation does. So each one runs on a thread
//! of its own, which a fatal error strands there, and the process goes on.

use std::ffi::{CStr, c_char};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use intrinsics_ir::LlvmMessage;

use super::api::Api;
use super::codegen::Machines;
use crate::job::{CompileJob, Failure};
use crate::limits::{PATIENCE, patience};

/// Each stranded thread keeps its memory, so the worker ends after this many.
const MOST_STRANDED: usize = 100;

/// What rustc gives LLVM.
const STACK_BYTES: usize = 8 << 20;

enum Ending {
    Finished(Result<Vec<u8>, Failure>),
    Fatal(LlvmMessage),
}

static ENDINGS: Mutex<Option<Sender<Ending>>> = Mutex::new(None);

fn report(ending: Ending) {
    if let Some(sender) = &*ENDINGS.lock().unwrap_or_else(PoisonError::into_inner) {
        _ = sender.send(ending);
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a NUL.
    let reason = unsafe { CStr::from_ptr(reason) };
    report(Ending::Fatal(LlvmMessage::new(&reason.to_string_lossy())));
    // LLVM would end the process on return.
    loop {
        thread::park();
    }
}

#[derive(Default)]
pub(super) struct Attempts {
    machines: Machines,
    stranded: usize,
}

impl Attempts {
    /// Whether the worker should end, so that the parent starts a fresh one.
    pub(super) fn is_spent(&self) -> bool {
        self.stranded >= MOST_STRANDED
    }

    /// The outer error says that LLVM has no such back end.
    pub(super) fn run(
        &mut self,
        api: &'static Api,
        job: CompileJob,
    ) -> Result<Result<Vec<u8>, Failure>, LlvmMessage> {
        let (sender, endings) = mpsc::channel();
        *ENDINGS.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
        let machine = self.machines.get(api, &job.machine, job.relocation, job.pipeline)?;
        let limit = processor_time() + patience(job.ir.len());
        // SAFETY: the handler may be called on any thread, and is removed before any other request.
        unsafe { (api.LLVMInstallFatalErrorHandler)(Some(on_fatal_error)) };
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let compile = move || report(Ending::Finished(machine.compile(api, &job)));
        builder.spawn(compile).map_err(|error| LlvmMessage::new(&error.to_string()))?;
        let result = loop {
            match endings.recv_timeout(PATIENCE / 16) {
                Ok(Ending::Finished(code)) => break code,
                Ok(Ending::Fatal(reason)) => {
                    self.stranded += 1;
                    break Err(Failure::error(reason));
                }
                Err(_) if processor_time() > limit => {
                    self.stranded = MOST_STRANDED;
                    break Err(Failure::hang());
                }
                Err(_) => {}
            }
        };
        // SAFETY: it only clears a global, under LLVM's lock.
        unsafe { (api.LLVMResetFatalErrorHandler)() };
        Ok(result)
    }
}

/// What this process has spent in its own code.
#[cfg(unix)]
fn processor_time() -> Duration {
    // SAFETY: zeros are a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    Duration::from_secs(usage.ru_utime.tv_sec as u64)
        + Duration::from_micros(usage.ru_utime.tv_usec as u64)
}

/// Here a loop runs into the parent's time limit, and gives no answer.
#[cfg(not(unix))]
fn processor_time() -> Duration {
    Duration::ZERO
}
