//! Code generation, inside the worker.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use super::api::Api;
use super::module::Module;
use super::sys::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMDiagnosticInfoRef,
    LLVMDiagnosticSeverity, LLVMMemoryBufferRef, LLVMRelocMode, LLVMTargetMachineRef,
};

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

/// The target machines so far, by triple, processor, features and whether code is position-independent.
#[derive(Default)]
pub(super) struct Machines {
    known: HashMap<([CString; 3], bool), LLVMTargetMachineRef>,
    has_started: bool,
}

/// A target machine, for use before the next one is asked for.
pub(super) struct Handle(LLVMTargetMachineRef);

// SAFETY: a machine is not tied to a thread, and the worker runs one request at a time.
unsafe impl Send for Handle {}

impl Handle {
    /// `passes` is as `opt -passes` takes it.
    pub(super) fn run_passes(&self, module: &Module<'_>, passes: &CStr) -> Result<(), String> {
        let api = module.api;
        // SAFETY: the module and the machine are alive, and the options are ours.
        unsafe {
            let options = (api.LLVMCreatePassBuilderOptions)();
            let error = (api.LLVMRunPasses)(module.raw, passes.as_ptr(), self.0, options);
            (api.LLVMDisposePassBuilderOptions)(options);
            if error.is_null() { Ok(()) } else { Err(format!("LLVM has no pass {passes:?}")) }
        }
    }

    /// `format` is `asm` or `obj`.
    pub(super) fn emit(self, module: &Module<'_>, format: &str) -> Result<Vec<u8>, String> {
        let (api, machine) = (module.api, self.0);
        let kind = match format {
            "asm" => LLVMCodeGenFileType::LLVMAssemblyFile,
            _ => LLVMCodeGenFileType::LLVMObjectFile,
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
        errors.first.into_inner().map_or(emitted, Err)
    }
}

/// LLVM 23 reports an error in code generation, goes on, and returns wrong code as if all were well.
struct Errors<'a> {
    api: &'a Api,
    first: OnceCell<String>,
}

extern "C" fn on_diagnostic(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: `emit` registered this with its `Errors`, and the text is LLVM's to free.
    unsafe {
        let Errors { api, first } = &*errors.cast::<Errors<'_>>();
        if (api.LLVMGetDiagInfoSeverity)(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let text = format!("error: {}", api.take_text((api.LLVMGetDiagInfoDescription)(info)));
            // If LLVM goes on to crash, this is all that the parent learns.
            eprintln!("{text}");
            _ = first.set(text);
        }
    }
}

impl Machines {
    pub(super) fn handle(
        &mut self,
        api: &Api,
        machine: [&str; 3],
        is_pic: bool,
    ) -> Result<Handle, String> {
        let [Ok(triple), Ok(cpu), Ok(features)] = machine.map(CString::new) else {
            return Err("a name holds a NUL".to_owned());
        };
        let key = ([triple, cpu, features], is_pic);
        if let Some(known) = self.known.get(&key) {
            return Ok(Handle(*known));
        }
        if !std::mem::replace(&mut self.has_started, true) {
            let names = BACK_ENDS
                .map(|back_end| PARTS.map(|part| format!("LLVMInitialize{back_end}{part}")));
            names.as_flattened().iter().for_each(|name| api.initialise(name));
        }
        let (mut target, mut message) = (null_mut(), null_mut());
        let [triple, cpu, features] = key.0.each_ref().map(|text| text.as_ptr());
        // SAFETY: the strings end in a NUL, the outputs are locals, and no machine is in use.
        let machine = unsafe {
            if self.known.len() >= MACHINES_KEPT {
                self.known.drain().for_each(|(_, machine)| (api.LLVMDisposeTargetMachine)(machine));
            }
            if (api.LLVMGetTargetFromTriple)(triple, &mut target, &mut message) != 0 {
                return Err(api.take_text(message));
            }
            let level = LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault;
            let relocation =
                if is_pic { LLVMRelocMode::LLVMRelocPIC } else { LLVMRelocMode::LLVMRelocStatic };
            let model = LLVMCodeModel::LLVMCodeModelDefault;
            (api.LLVMCreateTargetMachine)(target, triple, cpu, features, level, relocation, model)
        };
        Ok(Handle(*self.known.entry(key).or_insert(machine)))
    }
}

impl Module<'_> {
    pub(super) fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the module is alive, and the buffer is ours.
        unsafe { self.api.take_bytes((self.api.LLVMWriteBitcodeToMemoryBuffer)(self.raw)) }
    }
}

impl Api {
    /// Copies and frees a buffer.
    ///
    /// # Safety
    /// `buffer` is alive, and is not used again.
    unsafe fn take_bytes(&self, buffer: LLVMMemoryBufferRef) -> Vec<u8> {
        // SAFETY: as the caller promises.
        unsafe {
            let (start, size) =
                ((self.LLVMGetBufferStart)(buffer), (self.LLVMGetBufferSize)(buffer));
            let bytes = std::slice::from_raw_parts(start.cast(), size).to_vec();
            (self.LLVMDisposeMemoryBuffer)(buffer);
            bytes
        }
    }
}
