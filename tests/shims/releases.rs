//! A function without a body builds with each LLVM release, whichever it was written for.

use std::process::Command;

use crate::run_program;
use crate::support::{PRODUCTS, Source, library, succeed};

const PROGRAM: &str = r#"#![deny(warnings)] use llvm_intrinsics::llvm_intrinsic;
    #[llvm_intrinsic("llvm.masked.load.v4i32.p0", range(ALIGN = 4), allow(slow_shim))]
    unsafe fn load_until_21<const ALIGN: u32>(from: *const u32, mask: u8, rest: [u32; 4]) -> [u32; 4];
    #[llvm_intrinsic("llvm.masked.load.v4i32.p0", allow(slow_shim))]
    unsafe fn load_from_22(from: *const u32, mask: u8, rest: [u32; 4]) -> [u32; 4];
    #[llvm_intrinsic("llvm.masked.expandload.v4i32", allow(slow_shim))]
    unsafe fn expand_until_22(from: *const u32, mask: u8, rest: [u32; 4]) -> [u32; 4];
    #[llvm_intrinsic("llvm.masked.expandload.v4i32.p0", allow(slow_shim))]
    unsafe fn expand_from_23(from: *const u32, mask: u8, rest: [u32; 4]) -> [u32; 4];

    #[cfg(target_arch = "x86_64")]
    pub mod lanes {
        type Words = [u32; 4];
        #[super::llvm_intrinsic("llvm.x86.avx512.vpdpbusd.128", features = "avxvnni")]
        pub unsafe fn dot_until_21(sum: Words, a: Words, b: Words) -> Words;
        #[super::llvm_intrinsic("llvm.x86.avx512.vpdpbusd.128", features = "avxvnni")]
        pub unsafe fn dot_from_22(sum: Words, a: [u8; 16], b: [i8; 16]) -> Words;
    }

    fn main() {
        #[cfg(target_arch = "x86_64")]
        let _ = (lanes::dot_until_21, lanes::dot_from_22);
        let words = [1, 2, 3, 4];
        for load in [load_until_21::<4>, load_from_22, expand_until_22, expand_from_23] {
            print!("{:?}", unsafe { load(words.as_ptr(), 0b1010, [9; 4]) });
        }
    }"#;

#[test]
fn each_spelling_works_with_each_llvm() {
    let source = Source::new(PROGRAM);
    for library in library::several() {
        let mut rustc = source.stable_rustc();
        rustc.env("INTRINSICS_LLVM_LIB", &library);
        assert_eq!(
            run_program(&source, rustc),
            "[9, 2, 9, 4]".repeat(2) + &"[9, 1, 9, 2]".repeat(2)
        );
    }
}

#[test]
fn the_command_follows_them_too() {
    let source = Source::new(PROGRAM);
    let mut command = Command::new(&PRODUCTS.command);
    command.current_dir(source.path("")).args(["check", "lib.rs", "-Dwarnings", "--oracle=tables"]);
    succeed(command.args((19..=23).map(|major| format!("--llvm={major}"))));
}

#[test]
fn a_signature_that_no_release_has_is_still_wrong() {
    let source = Source::new(
        r#"#[llvm_intrinsics::llvm_intrinsic("llvm.masked.expandload.v4i32.p0")]
        pub unsafe fn expand(from: *const u32, mask: u8, rest: [f32; 4]) -> [u32; 4];"#,
    );
    for library in library::several() {
        let output = source.rustc().env("INTRINSICS_LLVM_LIB", &library).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(errors.contains("expected `<4 x i32>`, found `<4 x float>`"), "{errors}");
    }
    assert_eq!(source.command_findings(&["--llvm=22"])[0].lint, "signature_mismatch");
}

#[test]
fn a_library_that_is_not_there_is_named() {
    let source = Source::new(
        r#"#[llvm_intrinsics::llvm_intrinsic("llvm.sqrt.f32")] pub fn f(x: f32) -> f32;"#,
    );
    let output = source.rustc().env("INTRINSICS_LLVM_LIB", "absent.so").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(errors.contains("can't load `absent.so` (from INTRINSICS_LLVM_LIB)"), "{errors}");
}
