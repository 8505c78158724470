//! Holds the table of libNVVM's own intrinsics to that library.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

#[path = "support/skip.rs"]
mod skip;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::PathBuf;

use intrinsics_core::Signature;

type Program = *mut c_void;

/// A module that calls the intrinsic, as LLVM 7 writes it.
fn module(name: &str, signature: &Signature) -> String {
    let pointee = if name.ends_with("f32") { "float" } else { "i32" };
    let typed =
        |ty: String| ty.strip_prefix("ptr").map_or(ty.clone(), |it| format!("{pointee}{it}*"));
    let types = Vec::from_iter(signature.params.iter().map(|it| typed(it.to_string())));
    let arguments =
        Vec::from_iter(types.iter().map(|it| format!("{it} zeroinitializer"))).join(", ");
    let result = signature.result.to_string();
    let call = format!("call {result} @{name}({arguments})");
    let body = match &*result {
        "void" => call,
        _ => format!("%r = {call}\nstore volatile {result} %r, {result}* null"),
    };
    format!(
        "target triple = \"nvptx64-nvidia-cuda\"\n\
         target datalayout = \"e-i64:64-i128:128-v16:16-v32:32-n16:32:64\"\n\
         declare {result} @{name}({})\ndefine void @f() {{\n{body}\nret void\n}}\n\
         !nvvmir.version = !{{!0}}\n!0 = !{{i32 2, i32 0}}\n",
        types.join(", ")
    )
}

/// The PTX, if the module compiles.
fn compile(library: &libloading::Library, ir: &str) -> Option<String> {
    let (mut program, mut ptx) = (Program::default(), vec![0_u8; 1 << 16]);
    // SAFETY: the types are those of `nvvm.h`, and the PTX of one call is far smaller than its buffer.
    unsafe {
        let create =
            library.get::<unsafe extern "C" fn(*mut Program) -> c_int>("nvvmCreateProgram");
        let add = library
            .get::<unsafe extern "C" fn(Program, *const u8, usize, *const c_char) -> c_int>(
                "nvvmAddModuleToProgram",
            );
        let compile = library
            .get::<unsafe extern "C" fn(Program, c_int, *const *const c_char) -> c_int>(
                "nvvmCompileProgram",
            );
        let result =
            library.get::<unsafe extern "C" fn(Program, *mut u8) -> c_int>("nvvmGetCompiledResult");
        assert_eq!(create.unwrap()(&mut program), 0);
        assert_eq!(add.unwrap()(program, ir.as_ptr(), ir.len(), c"probe".as_ptr()), 0);
        (compile.unwrap()(program, 1, &c"-arch=compute_90".as_ptr()) == 0).then_some(())?;
        assert_eq!(result.unwrap()(program, ptx.as_mut_ptr()), 0);
    }
    Some(CStr::from_bytes_until_nul(&ptx).unwrap().to_string_lossy().into_owned())
}

#[test]
fn each_row_compiles_to_an_instruction() {
    let beside = |ptxas| PathBuf::from(ptxas).with_file_name("../nvvm/lib64/libnvvm.so");
    let Some(path) = std::env::var_os("PTXAS").map(beside).filter(|it| it.exists()) else {
        return skip::say("set PTXAS to the `ptxas` of a CUDA toolkit that has libNVVM");
    };
    // SAFETY: it is NVIDIA's library, which any program may load.
    let library = unsafe { libloading::Library::new(path) }.unwrap();
    let is_known = |name, signature: &str| {
        let ptx = compile(&library, &module(name, &signature.parse().unwrap()));
        ptx.is_some_and(|it| !it.contains(".extern"))
    };
    let rows = include_str!("../intrinsics-check/tables/libnvvm.tsv").lines().skip(1);
    let rows = Vec::from_iter(rows.map(|row| row.split_once('\t').unwrap()));
    assert!(rows.len() > 70);
    for (name, signature) in rows {
        assert!(is_known(name, signature), "{name}");
    }
    assert!(
        !is_known("llvm.nvvm.no.such", "i32 (i32)") && !is_known("llvm.nvvm.membar", "i32 (i32)")
    );
}
