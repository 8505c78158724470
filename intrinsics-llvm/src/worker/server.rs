//! Answering requests, one at a time.

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::{env, io, process, thread};

use intrinsics_ir::LlvmMessage;

use super::api::Api;
use super::attempt::Attempts;
use super::codegen::Machines;
use super::intrinsic::IntrinsicId;
use super::lifetime;
use super::module::OwnedModule;
use crate::job::{Failure, MACHINE_IR_OPTIONS, Output, Pipeline, Relocation};
use crate::program::{CAN_SERVE, WORKER_FLAG};
use crate::request::{ParsedModule, Reply, Request};
use crate::wire::Wire;

/// Becomes the worker and never returns, if this process was started as one.
///
/// Call it first in `main` of the program that is to serve as the worker.
pub fn serve_if_worker() {
    CAN_SERVE.store(true, Ordering::Relaxed);
    let mut arguments = env::args_os().skip(1);
    if let (Some(flag), Some(library)) = (arguments.next(), arguments.next())
        && flag == WORKER_FLAG
    {
        process::exit(i32::from(serve(Path::new(&library)).is_err()));
    }
    #[cfg(feature = "wrapper")]
    crate::wrapper::serve_if_wrapper();
}

fn serve(library: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        // SAFETY: this runs first in `main`, so the process has opened nothing.
        unsafe { lifetime::close_inherited_files() };
        crate::limits::limit_resources();
    }
    let requests = incoming_requests();
    let mut server = Server::load(library);
    for request in requests {
        let reply = match &mut server {
            Ok(server) => server.answer(request).unwrap_or_else(Reply::from),
            Err(reason) => Reply::Unusable { reason: reason.clone() },
        };
        io::stdout().write_all(&reply.to_bytes())?;
        io::stdout().flush()?;
        if server.as_ref().is_ok_and(|server| server.attempts.is_spent()) {
            lifetime::end_now();
        }
    }
    Ok(())
}

/// Reads requests on a thread of its own. That thread sees the input close even while LLVM hangs, so
/// no worker outlives its parent, however that ends.
fn incoming_requests() -> Receiver<Request> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while let Some(request) = Request::read(&mut io::stdin().lock()) {
            _ = sender.send(request);
        }
        lifetime::end_now();
    });
    requests
}

struct Server {
    api: &'static Api,
    machines: Machines,
    attempts: Attempts,
}

impl Server {
    fn load(library: &Path) -> Result<Self, LlvmMessage> {
        // The loader's own words are those of the error's source.
        let words = |error: libloading::Error| error.source().unwrap_or(&error).to_string();
        let api = Api::load(library).map_err(|error| LlvmMessage::new(&words(error)))?;
        let api = Box::leak(Box::new(api));
        Ok(Self { api, machines: Machines::default(), attempts: Attempts::default() })
    }

    fn answer(&mut self, request: Request) -> Result<Reply, Setback> {
        let api = self.api;
        Ok(match request {
            Request::Version => {
                let [mut major, mut minor, mut patch] = [0; 3];
                // SAFETY: the outputs are locals.
                unsafe { (api.LLVMGetVersion)(&mut major, &mut minor, &mut patch) };
                Reply::Major { major }
            }
            Request::Lookup { link_name } => {
                Reply::Intrinsic { found: IntrinsicId::lookup(api, &link_name).map(|id| id.name()) }
            }
            Request::Instance { name, slots } => {
                let unknown = || Failure::invalid(LlvmMessage::new("no such intrinsic"));
                let id = IntrinsicId::lookup(api, &name).ok_or_else(unknown)?;
                Reply::Instance { instance: id.instance(&slots)? }
            }
            Request::VerifyRenamed { ir, from, to } => {
                let module = OwnedModule::parse(api, ir.as_bytes())?;
                module.rename(&from, &to)?;
                Reply::Complaints { complaints: module.complaints() }
            }
            Request::Parse { input } => {
                let module = OwnedModule::parse(api, &input)?;
                let complaints = module.complaints();
                Reply::Module { module: ParsedModule { text: module.print(), complaints } }
            }
            Request::ParseKeepingDebugInfo { input } => {
                api.set_options(&[c"-disable-auto-upgrade-debug-info"]);
                self.answer(Request::Parse { input })?
            }
            Request::RunPasses { ir, machine, passes } => {
                let module = OwnedModule::parse(api, ir.as_bytes())?;
                self.machines
                    .get(api, &machine, Relocation::Pic, Pipeline::Verified)?
                    .run_passes(&module, &passes)?;
                Reply::Bytes { bytes: module.print().into_bytes() }
            }
            Request::MachineIr { ir, machine } => {
                let module = OwnedModule::parse(api, ir.as_bytes())?;
                let machine =
                    self.machines.get(api, &machine, Relocation::Pic, Pipeline::Verified)?;
                api.set_options(&MACHINE_IR_OPTIONS);
                let printed = machine.emit(&module, Output::Assembly);
                api.set_options(&[c"-stop-before="]);
                Reply::Bytes { bytes: printed? }
            }
            // Bitcode needs no machine, so this LLVM may lack the back end.
            Request::Compile { job } if job.output == Output::Bitcode => {
                let module = OwnedModule::parse(api, job.ir.as_bytes())?;
                module.verify()?;
                Reply::Bytes { bytes: module.bitcode() }
            }
            Request::Compile { job } => {
                let machine = self.machines.get(api, &job.machine, job.relocation, job.pipeline)?;
                Reply::Bytes { bytes: machine.compile(api, &job)? }
            }
            Request::TryCompile { job } => Reply::Bytes { bytes: self.attempts.run(api, job)?? },
        })
    }
}

/// Why a request does not get the reply that it asks for.
enum Setback {
    Failed(Failure),
    NoMachine(LlvmMessage),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<LlvmMessage> for Setback {
    fn from(reason: LlvmMessage) -> Self {
        Self::NoMachine(reason)
    }
}

impl From<Setback> for Reply {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Failed(failure) => Self::Failed { failure },
            Setback::NoMachine(reason) => Self::Unusable { reason },
        }
    }
}
