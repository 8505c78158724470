//! LLVM's own table of intrinsics, inside the worker.

use std::ffi::c_uint;

use intrinsics_rules::Slots;

use super::api::Api;
use super::module::OwnedModule;
use crate::job::Failure;
use crate::request::{IntrinsicInstance, IntrinsicName};

pub(super) struct IntrinsicId<'a> {
    api: &'a Api,
    id: c_uint,
}

impl<'a> IntrinsicId<'a> {
    pub(super) fn lookup(api: &'a Api, link_name: &str) -> Option<Self> {
        // LLVM's lookup assumes that the name starts with `llvm.`, and does not check.
        link_name.strip_prefix("llvm.")?;
        // SAFETY: the pointer and length are those of a live string.
        let id = unsafe { (api.LLVMLookupIntrinsicID)(link_name.as_ptr().cast(), link_name.len()) };
        (id != 0).then_some(Self { api, id })
    }

    pub(super) fn name(&self) -> IntrinsicName {
        let mut length = 0;
        // SAFETY: the ID came from this library, which gives a static string and its length.
        unsafe {
            let start = (self.api.LLVMIntrinsicGetName)(self.id, &mut length);
            let name = String::from_utf8_lossy(std::slice::from_raw_parts(start.cast(), length));
            let is_overloaded = (self.api.LLVMIntrinsicIsOverloaded)(self.id) != 0;
            IntrinsicName { name: name.into_owned(), is_overloaded }
        }
    }

    /// The name and function type that LLVM makes of these slots. It does not validate them.
    pub(super) fn instance(&self, slots: &[String]) -> Result<IntrinsicInstance, Failure> {
        // The C API can't parse a type alone, so the types are read as the parameters of a function.
        let declared: Vec<_> =
            slots.iter().map(|ty| if ty == "void" { "i8" } else { ty }).collect();
        let ir = format!("declare void @slots({})", declared.join(", "));
        let module = OwnedModule::parse(self.api, ir.as_bytes())?;
        let holder = module.function("slots")?;
        let api = self.api;
        // SAFETY: every handle belongs to `module`, and `types` is as long as LLVM may read. Types
        // that the intrinsic does not take can still crash LLVM, which ends only this worker.
        unsafe {
            let void = (api.LLVMVoidTypeInContext)(module.context);
            let type_of = |(index, slot): (c_uint, &String)| match slot.as_str() {
                "void" => void,
                _ => (api.LLVMTypeOf)((api.LLVMGetParam)(holder, index)),
            };
            let params = 0..(api.LLVMCountParams)(holder);
            let mut types: Vec<_> = params.zip(slots).map(type_of).collect();
            let given = types.len();
            // LLVM reads as many types as the intrinsic has slots, however many it is given.
            types.resize(given.max(Slots::MAX), types.last().copied().unwrap_or(void));
            let (start, id) = (types.as_mut_ptr(), self.id);
            let ty = (api.LLVMIntrinsicGetType)(module.context, id, start, types.len());
            let name = (api.LLVMIntrinsicCopyOverloadedName2)(module.raw, id, start, given, &mut 0);
            let signature = api.take_text((api.LLVMPrintTypeToString)(ty));
            Ok(IntrinsicInstance { link_name: api.take_text(name), signature })
        }
    }
}
