//! An LLVM module, inside the worker.

use std::ffi::CString;
use std::ptr::null_mut;

use intrinsics_ir::LlvmMessage;
use llvm_sys::analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

use super::api::Api;
use crate::job::Failure;

/// A module with a context of its own, so that no request sees what another left behind.
pub(super) struct OwnedModule<'a> {
    pub(super) api: &'a Api,
    pub(super) context: LLVMContextRef,
    pub(super) raw: LLVMModuleRef,
}

impl<'a> OwnedModule<'a> {
    /// Parses IR or bitcode, which runs AutoUpgrade on it.
    pub(super) fn parse(api: &'a Api, input: &[u8]) -> Result<Self, Failure> {
        let name = c_string(LlvmMessage::INPUT)?;
        // SAFETY: the buffer is a copy that the parser takes over, and the outputs are locals.
        unsafe {
            let mut module = Self { api, context: (api.LLVMContextCreate)(), raw: null_mut() };
            let (start, name) = (input.as_ptr().cast(), name.as_ptr());
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(start, input.len(), name);
            let mut message = null_mut();
            match (api.LLVMParseIRInContext)(module.context, buffer, &mut module.raw, &mut message)
            {
                0 => Ok(module),
                _ => Err(Failure::invalid(LlvmMessage::new(&api.take_text(message)))),
            }
        }
    }

    pub(super) fn function(&self, name: &str) -> Result<LLVMValueRef, Failure> {
        let c_name = c_string(name)?;
        // SAFETY: the module is alive and the name ends in a NUL.
        let function = unsafe { (self.api.LLVMGetNamedFunction)(self.raw, c_name.as_ptr()) };
        if function.is_null() {
            return Err(Failure::invalid(LlvmMessage::new(&format!("no function `{name}`"))));
        }
        Ok(function)
    }

    /// Renames a function. Given an intrinsic's name it becomes one, unseen by AutoUpgrade.
    pub(super) fn rename(&self, from: &str, to: &str) -> Result<(), Failure> {
        let function = self.function(from)?;
        // SAFETY: the function belongs to this module, and LLVM copies the name.
        unsafe { (self.api.LLVMSetValueName2)(function, to.as_ptr().cast(), to.len()) };
        Ok(())
    }

    /// What the verifier finds wrong, if anything.
    pub(super) fn complaints(&self) -> Option<LlvmMessage> {
        let mut message = null_mut();
        // SAFETY: the module is alive, and the message is LLVM's to free.
        let text = unsafe {
            (self.api.LLVMVerifyModule)(self.raw, LLVMReturnStatusAction, &mut message);
            self.api.take_text(message)
        };
        (!text.is_empty()).then(|| LlvmMessage::new(&text))
    }

    pub(super) fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the module is alive, and the buffer is ours.
        unsafe { self.api.take_bytes((self.api.LLVMWriteBitcodeToMemoryBuffer)(self.raw)) }
    }

    pub(super) fn verify(&self) -> Result<(), Failure> {
        self.complaints().map_or(Ok(()), |complaints| Err(Failure::invalid(complaints)))
    }

    pub(super) fn print(&self) -> String {
        // SAFETY: the module is alive, and the text is LLVM's to free.
        unsafe { self.api.take_text((self.api.LLVMPrintModuleToString)(self.raw)) }
    }
}

impl Drop for OwnedModule<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is ours alone, and it owns the module.
        unsafe { (self.api.LLVMContextDispose)(self.context) }
    }
}

pub(super) fn c_string(text: &str) -> Result<CString, Failure> {
    CString::new(text).map_err(|_| Failure::invalid(LlvmMessage::new("a name holds a NUL")))
}
