//! The worker process: the only place where libLLVM is loaded.

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{env, io, process, thread};

use super::api::Api;
use super::codegen::Machines;
use super::compile::{Failure, MACHINE_IR_OPTIONS, Pipeline};
use super::intrinsic::Intrinsic;
use super::module::Module;
use super::probe::CALLEE;
use super::trial::TrialHost;
use super::wire::{self, ANSWERED, Message, REFUSED};

/// The first argument of a worker. The second is its libLLVM.
pub(super) const WORKER_FLAG: &str = "--llvm-intrinsics-worker";

static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// Becomes the worker and never returns, if this process was started as one.
///
/// Call it first in `main` of the program that you pass to [`Live::start`](super::Live::start).
pub fn serve_if_worker() {
    CAN_SERVE.store(true, Ordering::Relaxed);
    let mut arguments = env::args_os().skip(1);
    if let (Some(flag), Some(library)) = (arguments.next(), arguments.next())
        && flag == WORKER_FLAG
    {
        process::exit(i32::from(serve(Path::new(&library)).is_err()));
    }
}

/// Whether this program can be started again as a worker.
pub(super) fn can_serve() -> bool {
    CAN_SERVE.load(Ordering::Relaxed)
}

fn serve(library: &Path) -> io::Result<()> {
    #[cfg(unix)]
    super::limits::limit_resources();
    let (sender, requests) = mpsc::channel();
    // A thread of its own sees the input close even while LLVM hangs, so no worker outlives its
    // parent, however that ends.
    thread::spawn(move || {
        while wire::read(&mut io::stdin().lock()).is_ok_and(|request| sender.send(request).is_ok())
        {
        }
        process::abort();
    });
    let api = Api::load(library)
        .map(|api| &*Box::leak(Box::new(api)))
        .map_err(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string));
    let (mut machines, mut trials) = (Machines::default(), TrialHost::default());
    for request in requests {
        let reply = match api
            .as_ref()
            .map_err(String::clone)
            .and_then(|api| answer(api, &mut machines, &mut trials, &request))
        {
            Ok(fields) => [vec![ANSWERED.into()], fields].concat(),
            Err(reason) => vec![REFUSED.into(), reason.into()],
        };
        io::stdout().write_all(&wire::encode(&reply))?;
        io::stdout().flush()?;
        if trials.is_spent() {
            process::abort();
        }
    }
    Ok(())
}

fn answer(
    api: &'static Api,
    machines: &mut Machines,
    trials: &mut TrialHost,
    request: &Message,
) -> Result<Message, String> {
    let texts: Vec<_> = request.iter().map(|field| String::from_utf8_lossy(field)).collect();
    let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    let fields = match texts[..] {
        ["version"] => {
            let [mut major, mut minor, mut patch] = [0; 3];
            // SAFETY: the outputs are locals.
            unsafe { (api.LLVMGetVersion)(&mut major, &mut minor, &mut patch) };
            vec![major.to_string()]
        }
        ["lookup", link_name] => Intrinsic::lookup(api, link_name)
            .map_or(vec![], |found| vec![found.name(), found.is_overloaded().to_string()]),
        ["instance", name, ref slots @ ..] => {
            Intrinsic::lookup(api, name).ok_or("no such intrinsic")?.instance(slots)?.into()
        }
        ["verify", ir, link_name] => {
            let module = Module::parse(api, ir.as_bytes())?;
            module.rename(CALLEE, link_name)?;
            vec![module.complaints()]
        }
        ["parse", _] => {
            let module = Module::parse(api, &request[1])?;
            vec![module.complaints(), module.print()]
        }
        ["keep debug info"] => {
            api.set_options(&[c"-disable-auto-upgrade-debug-info"]);
            Vec::new()
        }
        ["machine ir", ir, triple, cpu, features] => {
            let module = Module::parse(api, ir.as_bytes())?;
            let machine = machines.handle(api, [triple, cpu, features], true)?;
            api.set_options(&MACHINE_IR_OPTIONS);
            let printed = machine.emit(&module, "asm");
            api.set_options(&[c"-stop-before="]);
            return Ok(vec![printed?]);
        }
        ["compile", ir, triple, cpu, features, format] => {
            let module = Module::parse(api, ir.as_bytes())?;
            return match module.complaints() {
                complaints if !complaints.is_empty() => Err(complaints),
                _ if format == "bc" => Ok(vec![module.bitcode()]),
                _ => Ok(vec![
                    machines.handle(api, [triple, cpu, features], true)?.emit(&module, format)?,
                ]),
            };
        }
        ["try", ir, triple, cpu, features, format, pipeline, relocation] => {
            let pipeline = Pipeline::named(pipeline);
            match trials.run(
                api,
                ir,
                [triple, cpu, features],
                relocation == "pic",
                format,
                pipeline,
            )? {
                Ok(code) => return Ok(vec![code]),
                Err(Failure { kind, reason }) => vec![kind.name().to_owned(), reason],
            }
        }
        ["passes", ir, triple, cpu, features, passes] => {
            let module = Module::parse(api, ir.as_bytes())?;
            let passes = std::ffi::CString::new(passes).map_err(|error| error.to_string())?;
            machines.handle(api, [triple, cpu, features], true)?.run_passes(&module, &passes)?;
            vec![module.print()]
        }
        _ => return Err("unknown request".to_owned()),
    };
    Ok(fields.into_iter().map(String::into_bytes).collect())
}
