//! The types of LLVM's C API: llvm-sys's own with the feature `live`, and otherwise a copy.
//!
//! llvm-sys's build script takes seconds to compile, which the attribute's users are spared. Builds
//! that do have it check the copy against it.

#![allow(clippy::enum_variant_names, dead_code, reason = "they mirror the C declarations")]

use std::ffi::{c_char, c_void};

macro_rules! handles {
    ($($($module:ident)/+::$name:ident;)*) => {$(
        #[cfg(feature = "live")]
        pub(super) use llvm_sys::$($module::)+$name;
        #[cfg(not(feature = "live"))]
        pub(super) type $name = *mut c_void;
    )*};
}

macro_rules! enums {
    ($($($module:ident)?::$name:ident { $($variant:ident = $value:literal),* })*) => {$(
        #[cfg(feature = "live")]
        pub(super) use llvm_sys::$($module::)?$name;
        #[cfg(feature = "live")]
        const _: () = assert!($($name::$variant as u32 == $value)&&*);
        #[cfg(not(feature = "live"))]
        #[derive(Clone, Copy, PartialEq)]
        #[repr(C)]
        pub(super) enum $name { $($variant = $value),* }
    )*};
}

handles! {
    error::LLVMErrorRef;
    prelude::LLVMContextRef;
    prelude::LLVMDiagnosticInfoRef;
    prelude::LLVMMemoryBufferRef;
    prelude::LLVMModuleRef;
    prelude::LLVMTypeRef;
    prelude::LLVMValueRef;
    target_machine::LLVMTargetMachineRef;
    target_machine::LLVMTargetRef;
    transforms/pass_builder::LLVMPassBuilderOptionsRef;
}

// LLVM returns the first of these types, so that enum must have every variant.
enums! {
    ::LLVMDiagnosticSeverity { LLVMDSError = 0, LLVMDSWarning = 1, LLVMDSRemark = 2, LLVMDSNote = 3 }
    analysis::LLVMVerifierFailureAction { LLVMReturnStatusAction = 2 }
    target_machine::LLVMCodeGenFileType { LLVMAssemblyFile = 0, LLVMObjectFile = 1 }
    target_machine::LLVMCodeGenOptLevel { LLVMCodeGenLevelDefault = 2 }
    target_machine::LLVMCodeModel { LLVMCodeModelDefault = 0 }
    target_machine::LLVMRelocMode { LLVMRelocStatic = 1, LLVMRelocPIC = 2 }
}

pub(super) type LLVMDiagnosticHandler = Option<extern "C" fn(LLVMDiagnosticInfoRef, *mut c_void)>;
pub(super) type LLVMFatalErrorHandler = Option<extern "C" fn(*const c_char)>;
