//! Code generation, inside the worker.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::null_mut;

use intrinsics_ir::LlvmMessage;
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::prelude::LLVMDiagnosticInfoRef;
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
};

use super::api::Api;
use super::module::{OwnedModule, c_string};
use crate::job::{CompileJob, Failure, Machine, Output, Pipeline, RELEASE_PASSES, Relocation};

/// The C API's function for all back ends is inline, so each is started by its own name.
const BACK_ENDS: [&str; 19] = [
    "AArch64",
    "AMDGPU",
    "ARM",
    "AVR",
    "BPF",
    "CSKY",
    "Hexagon",
    "LoongArch",
    "M68k",
    "MSP430",
    "Mips",
    "NVPTX",
    "PowerPC",
    "RISCV",
    "Sparc",
    "SystemZ",
    "WebAssembly",
    "X86",
    "Xtensa",
];
const PARTS: [&str; 5] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];

/// A machine costs more to make than a small function does to compile, and megabytes to keep.
const MACHINES_KEPT: usize = 64;

/// The target machines that have been made so far.
#[derive(Default)]
pub(super) struct Machines {
    known: HashMap<(Machine, Relocation, Pipeline), LLVMTargetMachineRef>,
    has_started: bool,
}

/// A target machine, for use before the next one is asked for.
pub(super) struct TargetMachine(LLVMTargetMachineRef);

// SAFETY: a machine is not tied to a thread, and the worker runs one request at a time.
unsafe impl Send for TargetMachine {}

impl TargetMachine {
    /// Does all of a job that is for this machine.
    pub(super) fn compile(self, api: &Api, job: &CompileJob) -> Result<Vec<u8>, Failure> {
        let module = OwnedModule::parse(api, job.ir.as_bytes())?;
        match job.pipeline {
            Pipeline::Verified | Pipeline::Debug => module.verify()?,
            Pipeline::Optimised => self.run_passes(&module, RELEASE_PASSES)?,
        }
        self.emit(&module, job.output)
    }

    /// `passes` is as `opt -passes` takes it.
    pub(super) fn run_passes(&self, module: &OwnedModule<'_>, passes: &str) -> Result<(), Failure> {
        let (api, passes) = (module.api, c_string(passes)?);
        // SAFETY: the module and the machine are alive, and the options are ours.
        unsafe {
            let options = (api.LLVMCreatePassBuilderOptions)();
            let error = (api.LLVMRunPasses)(module.raw, passes.as_ptr(), self.0, options);
            (api.LLVMDisposePassBuilderOptions)(options);
            if !error.is_null() {
                return Err(Failure::error(LlvmMessage::new(&format!(
                    "LLVM has no pass {passes:?}"
                ))));
            }
        }
        Ok(())
    }

    pub(super) fn emit(self, module: &OwnedModule<'_>, output: Output) -> Result<Vec<u8>, Failure> {
        let (api, machine) = (module.api, self.0);
        let kind = match output {
            Output::Bitcode => return Ok(module.bitcode()),
            Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut message, mut buffer) = (null_mut(), null_mut());
        let errors = Errors { api, first: OnceCell::new() };
        // SAFETY: both handles are alive, the outputs are locals, and the handler is removed before
        // `errors` goes. What the target lacks can end the process, which is only this worker.
        let emitted = unsafe {
            let context = std::ptr::from_ref(&errors).cast_mut().cast();
            (api.LLVMContextSetDiagnosticHandler)(module.context, Some(on_diagnostic), context);
            let status = (api.LLVMTargetMachineEmitToMemoryBuffer)(
                machine,
                module.raw,
                kind,
                &mut message,
                &mut buffer,
            );
            (api.LLVMContextSetDiagnosticHandler)(module.context, None, null_mut());
            if status == 0 { Ok(api.take_bytes(buffer)) } else { Err(api.take_text(message)) }
        };
        match errors.first.into_inner() {
            Some(error) => Err(Failure::of_diagnostic(error)),
            None => emitted.map_err(|reason| Failure::error(LlvmMessage::new(&reason))),
        }
    }
}

/// LLVM 23 reports an error in code generation, goes on, and returns wrong code as if all were well.
struct Errors<'a> {
    api: &'a Api,
    first: OnceCell<LlvmMessage>,
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: `emit` registered this with its `Errors`, and the text is LLVM's to free.
    unsafe {
        let Errors { api, first } = &*errors.cast::<Errors<'_>>();
        if (api.LLVMGetDiagInfoSeverity)(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let text =
                LlvmMessage::of_diagnostic(&api.take_text((api.LLVMGetDiagInfoDescription)(info)));
            // If LLVM goes on to crash, this is all that the parent learns.
            eprintln!("{text}");
            _ = first.set(text);
        }
    }
}

impl Machines {
    /// The error says why this LLVM has no such machine.
    pub(super) fn get(
        &mut self,
        api: &Api,
        machine: &Machine,
        relocation: Relocation,
        pipeline: Pipeline,
    ) -> Result<TargetMachine, LlvmMessage> {
        // The optimiser needs no machine of its own.
        let pipeline = if pipeline == Pipeline::Debug { pipeline } else { Pipeline::Verified };
        let key = (machine.clone(), relocation, pipeline);
        if let Some(known) = self.known.get(&key) {
            return Ok(TargetMachine(*known));
        }
        if !std::mem::replace(&mut self.has_started, true) {
            let names = BACK_ENDS
                .map(|back_end| PARTS.map(|part| format!("LLVMInitialize{back_end}{part}")));
            names.as_flattened().iter().for_each(|name| api.initialise(name));
        }
        let (mut target, mut message) = (null_mut(), null_mut());
        let name = |name: &str| c_string(name).map_err(|failure| failure.message);
        let names = [name(&machine.triple)?, name(&machine.cpu)?, name(&machine.features)?];
        let [triple, cpu, features] = names.each_ref().map(|name| name.as_ptr());
        // SAFETY: the strings end in a NUL, the outputs are locals, and no machine is in use.
        let machine = unsafe {
            if self.known.len() >= MACHINES_KEPT {
                self.known.drain().for_each(|(_, machine)| (api.LLVMDisposeTargetMachine)(machine));
            }
            if (api.LLVMGetTargetFromTriple)(triple, &mut target, &mut message) != 0 {
                return Err(LlvmMessage::new(&api.take_text(message)));
            }
            let level = match pipeline {
                Pipeline::Debug => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
                _ => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            };
            let relocation = match relocation {
                Relocation::Pic => LLVMRelocMode::LLVMRelocPIC,
                Relocation::Static => LLVMRelocMode::LLVMRelocStatic,
            };
            let model = LLVMCodeModel::LLVMCodeModelDefault;
            (api.LLVMCreateTargetMachine)(target, triple, cpu, features, level, relocation, model)
        };
        Ok(TargetMachine(*self.known.entry(key).or_insert(machine)))
    }
}
