//! Compilations that are expected to fail, inside the worker.
//!
//! Starting a worker costs ten times what a small compilation does. So each trial runs on a thread
//! of its own, which a fatal error strands there, and the process goes on.

use std::ffi::{CStr, c_char};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{process, thread};

use super::api::Api;
use super::codegen::Machines;
use super::module::Module;

/// Each stranded thread keeps its memory, so the worker ends after this many.
const MOST_STRANDED: usize = 250;

/// Some back ends loop on what they can't select.
const PATIENCE: Duration = Duration::from_secs(1);

enum Ending {
    Finished(Result<Vec<u8>, String>),
    Fatal(String),
}

static ENDINGS: Mutex<Option<Sender<Ending>>> = Mutex::new(None);

fn report(ending: Ending) {
    if let Some(sender) = &*ENDINGS.lock().unwrap_or_else(PoisonError::into_inner) {
        _ = sender.send(ending);
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a NUL.
    report(Ending::Fatal(unsafe { CStr::from_ptr(reason) }.to_string_lossy().into_owned()));
    // LLVM would end the process on return.
    loop {
        thread::park();
    }
}

#[derive(Default)]
pub(super) struct Trials {
    machines: Machines,
    stranded: usize,
}

impl Trials {
    pub(super) fn run(
        &mut self,
        api: &'static Api,
        ir: &str,
        machine: [&str; 3],
        format: &str,
    ) -> Result<Vec<u8>, String> {
        if self.stranded >= MOST_STRANDED {
            // The parent puts the request to a fresh worker.
            process::abort();
        }
        let (sender, endings) = mpsc::channel();
        *ENDINGS.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
        let handle = self.machines.handle(api, machine)?;
        let (ir, format) = (ir.to_owned(), format.to_owned());
        // SAFETY: the handler may be called on any thread, and is removed before any other request.
        unsafe { (api.LLVMInstallFatalErrorHandler)(Some(on_fatal_error)) };
        thread::spawn(move || {
            let code =
                Module::parse(api, ir.as_bytes()).and_then(|module| match module.complaints() {
                    complaints if complaints.is_empty() => handle.emit(&module, &format),
                    complaints => Err(complaints),
                });
            report(Ending::Finished(code));
        });
        let result = match endings.recv_timeout(PATIENCE) {
            Ok(Ending::Finished(code)) => code,
            Ok(Ending::Fatal(reason)) => {
                self.stranded += 1;
                Err(reason)
            }
            Err(_) => {
                self.stranded = MOST_STRANDED;
                Err("LLVM did not finish".to_owned())
            }
        };
        // SAFETY: it only clears a global, under LLVM's lock.
        unsafe { (api.LLVMResetFatalErrorHandler)() };
        result
    }
}
