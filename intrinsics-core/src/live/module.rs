//! An LLVM module, inside the worker.

use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;

use super::api::Api;
use super::sys::LLVMVerifierFailureAction::LLVMReturnStatusAction;
use super::sys::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

/// A module with a context of its own, so that no request sees what another left behind.
pub(super) struct Module<'a> {
    pub(super) api: &'a Api,
    pub(super) context: LLVMContextRef,
    pub(super) raw: LLVMModuleRef,
}

impl Api {
    /// Copies and frees a string that LLVM allocated.
    ///
    /// # Safety
    /// `text` is null, or is such a string and is not used again.
    pub(super) unsafe fn take_text(&self, text: *mut c_char) -> String {
        if text.is_null() {
            return String::new();
        }
        // SAFETY: as the caller promises.
        unsafe {
            let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
            (self.LLVMDisposeMessage)(text);
            copy
        }
    }
}

impl<'a> Module<'a> {
    /// Parses IR or bitcode, which runs AutoUpgrade on it.
    pub(super) fn parse(api: &'a Api, input: &[u8]) -> Result<Self, String> {
        // SAFETY: the buffer is a copy that the parser takes over, and the outputs are locals.
        unsafe {
            let mut module = Self { api, context: (api.LLVMContextCreate)(), raw: null_mut() };
            let (start, name) = (input.as_ptr().cast(), c"input".as_ptr());
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(start, input.len(), name);
            let mut message = null_mut();
            match (api.LLVMParseIRInContext)(module.context, buffer, &mut module.raw, &mut message)
            {
                0 => Ok(module),
                _ => Err(api.take_text(message)),
            }
        }
    }

    pub(super) fn function(&self, name: &str) -> Result<LLVMValueRef, String> {
        let c_name = CString::new(name).map_err(|error| error.to_string())?;
        // SAFETY: the module is alive and the name ends in a NUL.
        let function = unsafe { (self.api.LLVMGetNamedFunction)(self.raw, c_name.as_ptr()) };
        if function.is_null() { Err(format!("no function `{name}`")) } else { Ok(function) }
    }

    /// Renames a function. Given an intrinsic's name it becomes one, unseen by AutoUpgrade.
    pub(super) fn rename(&self, from: &str, to: &str) -> Result<(), String> {
        let function = self.function(from)?;
        // SAFETY: the function belongs to this module, and LLVM copies the name.
        unsafe { (self.api.LLVMSetValueName2)(function, to.as_ptr().cast(), to.len()) };
        Ok(())
    }

    /// What the verifier finds wrong, which is empty for a valid module.
    pub(super) fn complaints(&self) -> String {
        let mut message = null_mut();
        // SAFETY: the module is alive, and the message is LLVM's to free.
        unsafe {
            (self.api.LLVMVerifyModule)(self.raw, LLVMReturnStatusAction, &mut message);
            self.api.take_text(message)
        }
    }

    pub(super) fn print(&self) -> String {
        // SAFETY: the module is alive, and the text is LLVM's to free.
        unsafe { self.api.take_text((self.api.LLVMPrintModuleToString)(self.raw)) }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is ours alone, and it owns the module.
        unsafe { (self.api.LLVMContextDispose)(self.context) }
    }
}
