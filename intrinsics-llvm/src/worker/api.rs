//! The functions of LLVM's C API that the worker calls, looked up at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::Path;

use llvm_sys::analysis::LLVMVerifierFailureAction;
use llvm_sys::error::LLVMErrorRef;
use llvm_sys::error_handling::LLVMFatalErrorHandler;
use llvm_sys::prelude::{
    LLVMContextRef, LLVMDiagnosticInfoRef, LLVMMemoryBufferRef, LLVMModuleRef, LLVMTypeRef,
    LLVMValueRef,
};
use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMRelocMode, LLVMTargetMachineRef,
    LLVMTargetRef,
};
use llvm_sys::transforms::pass_builder::LLVMPassBuilderOptionsRef;
use llvm_sys::{LLVMDiagnosticHandler, LLVMDiagnosticSeverity};

macro_rules! api {
    ($($($module:ident)/+::$name:ident($($param:ty),*) $(-> $result:ty)?;)*) => {
        #[expect(non_snake_case, reason = "the fields have the names of the C functions")]
        pub(super) struct Api {
            library: &'static libloading::Library,
            $(pub(super) $name: unsafe extern "C" fn($($param),*) $(-> $result)?,)*
        }

        // llvm-sys is the authority on each signature. A constant that is never used checks the
        // type without linking to the symbol.
        $(
            #[allow(deprecated, reason = "the older releases lack the replacement")]
            const _: unsafe extern "C" fn($($param),*) $(-> $result)? = llvm_sys::$($module::)+$name;
        )*

        impl Api {
            /// Loads a libLLVM for the rest of the process's life.
            pub(super) fn load(path: &Path) -> Result<Self, libloading::Error> {
                // SAFETY: the user chose this file as a libLLVM, and this process exists to run it.
                let library = &*Box::leak(Box::new(unsafe { libloading::Library::new(path) }?));
                // SAFETY: each type is checked against llvm-sys above, and the library is never unloaded.
                unsafe { Ok(Self { library, $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}

impl Api {
    /// Calls one of the `LLVMInitialize*` functions, if this library has it.
    pub(super) fn initialise(&self, name: &str) {
        // SAFETY: they all take and give nothing, and may be called at any time.
        unsafe { _ = self.library.get::<unsafe extern "C" fn()>(name).map(|function| function()) }
    }

    /// Sets options of LLVM's command line. They hold for the whole process, until they are set again.
    pub(super) fn set_options(&self, options: &[&CStr]) {
        let words = Vec::from_iter([c"worker"].iter().chain(options).map(|word| word.as_ptr()));
        let count = words.len() as c_int;
        // SAFETY: the count is that of the words, which end in a NUL.
        unsafe { (self.LLVMParseCommandLineOptions)(count, words.as_ptr(), c"".as_ptr()) }
    }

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

    /// Copies and frees a buffer.
    ///
    /// # Safety
    /// `buffer` is alive, and is not used again.
    pub(super) unsafe fn take_bytes(&self, buffer: LLVMMemoryBufferRef) -> Vec<u8> {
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

api! {
    analysis::LLVMVerifyModule(LLVMModuleRef, LLVMVerifierFailureAction, *mut *mut c_char) -> c_int;
    bit_writer::LLVMWriteBitcodeToMemoryBuffer(LLVMModuleRef) -> LLVMMemoryBufferRef;
    support::LLVMParseCommandLineOptions(c_int, *const *const c_char, *const c_char);
    core::LLVMContextCreate() -> LLVMContextRef;
    core::LLVMContextDispose(LLVMContextRef);
    core::LLVMContextSetDiagnosticHandler(LLVMContextRef, LLVMDiagnosticHandler, *mut c_void);
    core::LLVMCountParams(LLVMValueRef) -> c_uint;
    core::LLVMCreateMemoryBufferWithMemoryRangeCopy(*const c_char, usize, *const c_char) -> LLVMMemoryBufferRef;
    core::LLVMDisposeMemoryBuffer(LLVMMemoryBufferRef);
    core::LLVMDisposeMessage(*mut c_char);
    core::LLVMGetBufferSize(LLVMMemoryBufferRef) -> usize;
    core::LLVMGetBufferStart(LLVMMemoryBufferRef) -> *const c_char;
    core::LLVMGetDiagInfoDescription(LLVMDiagnosticInfoRef) -> *mut c_char;
    core::LLVMGetDiagInfoSeverity(LLVMDiagnosticInfoRef) -> LLVMDiagnosticSeverity;
    core::LLVMGetNamedFunction(LLVMModuleRef, *const c_char) -> LLVMValueRef;
    core::LLVMGetParam(LLVMValueRef, c_uint) -> LLVMValueRef;
    core::LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    core::LLVMIntrinsicCopyOverloadedName2(LLVMModuleRef, c_uint, *mut LLVMTypeRef, usize, *mut usize) -> *mut c_char;
    core::LLVMIntrinsicGetName(c_uint, *mut usize) -> *const c_char;
    core::LLVMIntrinsicGetType(LLVMContextRef, c_uint, *mut LLVMTypeRef, usize) -> LLVMTypeRef;
    core::LLVMIntrinsicIsOverloaded(c_uint) -> c_int;
    core::LLVMLookupIntrinsicID(*const c_char, usize) -> c_uint;
    core::LLVMPrintModuleToString(LLVMModuleRef) -> *mut c_char;
    core::LLVMPrintTypeToString(LLVMTypeRef) -> *mut c_char;
    core::LLVMSetValueName2(LLVMValueRef, *const c_char, usize);
    core::LLVMTypeOf(LLVMValueRef) -> LLVMTypeRef;
    core::LLVMVoidTypeInContext(LLVMContextRef) -> LLVMTypeRef;
    error_handling::LLVMInstallFatalErrorHandler(LLVMFatalErrorHandler);
    error_handling::LLVMResetFatalErrorHandler();
    ir_reader::LLVMParseIRInContext(LLVMContextRef, LLVMMemoryBufferRef, *mut LLVMModuleRef, *mut *mut c_char) -> c_int;
    target_machine::LLVMCreateTargetMachine(LLVMTargetRef, *const c_char, *const c_char, *const c_char, LLVMCodeGenOptLevel, LLVMRelocMode, LLVMCodeModel) -> LLVMTargetMachineRef;
    target_machine::LLVMDisposeTargetMachine(LLVMTargetMachineRef);
    target_machine::LLVMGetTargetFromTriple(*const c_char, *mut LLVMTargetRef, *mut *mut c_char) -> c_int;
    target_machine::LLVMTargetMachineEmitToMemoryBuffer(LLVMTargetMachineRef, LLVMModuleRef, LLVMCodeGenFileType, *mut *mut c_char, *mut LLVMMemoryBufferRef) -> c_int;
    transforms/pass_builder::LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef;
    transforms/pass_builder::LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef);
    transforms/pass_builder::LLVMRunPasses(LLVMModuleRef, *const c_char, LLVMTargetMachineRef, LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
}
