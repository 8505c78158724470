//! What is refused for a lone intrinsic is refused inside `ir`, and nothing is dropped in silence.

use crate::package::{Package, assert_says, code_for};
use crate::run_program;
use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{Source, has_library, succeed};

const X86_64: &str = "x86_64-unknown-linux-gnu";

/// A function whose `code` has the pointer `%p` and the integer `%n`.
fn function(options: &str, attributes: &str, code: &str) -> String {
    format!(
        "#[llvm_intrinsic({options} ir = r#\"define void @f(ptr %p, i32 %n) {attributes} {{\n{code}\nret void }}\"#)]
         unsafe fn f(p: *mut u8, n: u32);"
    )
}

#[test]
fn a_call_is_refused_as_its_lone_intrinsic_is() {
    if !has_library() {
        return;
    }
    let compare = "%x = load <4 x float>, ptr %p
        %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %x, <4 x float> zeroinitializer, i8 14)
        store <4 x float> %r, ptr %p";
    let split = "%x = load double, ptr %p
        %r = call {double, i64} @llvm.frexp.f64.i64(double %x)
        store {double, i64} %r, ptr %p";
    let random = "%r = call {i64, i32} @llvm.x86.rdrand.64()\nstore {i64, i32} %r, ptr %p";
    let load = "%r = call <4 x i32> @llvm.arm.neon.vld1.v4i32.p0(ptr %p, i32 %n)
        %s = add <4 x i32> %r, %r store <4 x i32> %s, ptr %p";
    let arm = "thumbv7neon-unknown-linux-gnueabihf";
    for (code, triple, reason) in [
        (compare, X86_64, "`avx` for the predicate 14, at line 3"),
        (split, X86_64, "whose exponent is an `i32`, at line 3"),
        (random, "i686-unknown-linux-gnu", "with a result of `i64` on x86, at line 2"),
        (load, arm, "ignores its parameter 2, which may have to be a constant, at line 2"),
    ] {
        assert_says(&code_for(&function("", "", code), triple).unwrap_err(), &[reason]);
    }
    // LLVM crashes on this call, or makes code for a size that it reads from elsewhere.
    let tag = "%size = zext i32 %n to i64 call void @llvm.aarch64.settag(ptr %p, i64 %size)";
    assert!(code_for(&function("features = \"mte\",", "", tag), AARCH64).is_err());
    assert!(code_for(&function("features = \"avx\",", "", compare), X86_64).is_ok());
    // The optimiser makes a constant of the argument.
    let folded = format!("%four = add i32 2, 2\n{}", load.replace("%n", "%four"));
    assert!(code_for(&function("", "", &folded), arm).is_ok());
}

#[test]
fn an_attribute_is_harmless_kept_or_refused_by_name() {
    if !has_library() {
        return;
    }
    let clear = "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)";
    let made = |attributes, triple| code_for(&function("", attributes, clear), triple);
    assert!(made(r#"noinline optnone ssp uwtable(sync) "frame-pointer"="all""#, AARCH64).is_ok());
    for (attribute, triple, name) in [
        (r#""aarch64_pstate_sm_body""#, X86_64, "`aarch64_pstate_sm_body`"),
        (r#""aarch64_inout_za""#, AARCH64, "`aarch64_inout_za`"),
        ("speculative_load_hardening", X86_64, "`speculative_load_hardening`"),
        (r#""of-a-later-llvm"="1""#, X86_64, "`of-a-later-llvm`"),
        (r#""denormal-fp-math"="preserve-sign""#, "nvptx64-nvidia-cuda", "`denormal-fp-math`"),
    ] {
        assert_says(&made(attribute, triple).unwrap_err(), &[name]);
    }
    assert_says(&made(r#""aarch64_pstate_sm_body""#, AARCH64).unwrap(), &["feature sme"]);
    let uses_vectors = |attributes| made(attributes, X86_64).unwrap().contains("%xmm");
    assert!(uses_vectors("") && !uses_vectors("noimplicitfloat"));
}

#[test]
fn floating_point_attributes_keep_their_meaning() {
    if !has_library() {
        return;
    }
    let text = r##"use llvm_intrinsics::llvm_intrinsic;
        #[llvm_intrinsic(ir = r#"define float @third(i32 %mode) #0 {
            call void @llvm.set.rounding(i32 %mode) #0
            %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0,
                metadata !"round.dynamic", metadata !"fpexcept.strict") #0
            call void @llvm.set.rounding(i32 1) #0
            ret float %r
        }
        attributes #0 = { nounwind strictfp }"#)]
        unsafe fn third(mode: u32) -> f32;
        #[llvm_intrinsic(ir = r#"define float @flushed() "denormal-fp-math"="positive-zero,positive-zero" {
            %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
            ret float %r
        }"#)]
        unsafe fn flushed() -> f32;
        fn main() { unsafe { print!("{} {}", third(2).to_bits() - third(3).to_bits(), flushed().to_bits()) } }"##;
    let mut source = Source::new(text);
    let output = source.stable_rustc().arg("--emit=metadata").output().unwrap();
    if String::from_utf8_lossy(&output.stderr).contains("ignores `denormal-fp-math`") {
        let outdated = r#""denormal-fp-math"="positive-zero,positive-zero""#;
        source = Source::new(&text.replace(outdated, "denormal_fpenv(positivezero)"));
    }
    assert_eq!(run_program(&source, source.stable_rustc()), "1 0");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_safe_function_needs_no_feature_that_it_can_not_state() {
    if !has_library() {
        return;
    }
    let errors = |declaration: &str, flags: &[&str]| {
        let source = Source::new(&format!("use llvm_intrinsics::*; {declaration}"));
        let output = source.stable_rustc().arg("--crate-type=lib").args(flags).output().unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    };
    let inferred = r#"#[llvm_intrinsic("llvm.x86.rdpid")] pub fn f() -> u32;"#;
    let named =
        r#"#[llvm_intrinsic("llvm.x86.rdpid", features = "rdpid")] pub fn f() -> u32 { 0 }"#;
    for declaration in [inferred, named] {
        assert_says(&errors(declaration, &[]).unwrap(), &["`unsafe fn`", "`rdpid`"]);
        assert_eq!(errors(&declaration.replace("pub", "pub unsafe"), &[]), None);
        assert_eq!(errors(declaration, &["-Ctarget-feature=+rdpid"]), None);
    }
    let implied = r#"#[llvm_intrinsic("llvm.x86.sse42.crc32.32.32", features = "sse4.2,crc32")]
        pub fn f(a: u32, b: u32) -> u32;"#;
    assert_eq!(errors(implied, &[]), None);
}

#[test]
fn a_portable_function_gets_no_feature_that_it_does_not_name() {
    if !has_library() || !cross::can_emulate() {
        return;
    }
    let package = Package::new(
        r#"#[llvm_intrinsic("llvm.vscale.i64")] unsafe fn with_body() -> u64 { 0 }
           #[llvm_intrinsic("llvm.vscale.i64")] unsafe fn without() -> u64;
           fn main() { unsafe { print!("{} {}", with_body(), without() > 0) } }"#,
    )
    .prepared(&["--target", AARCH64]);
    let output = succeed(package.cargo_of(Builder::CrossStable, "run").args(["--target", AARCH64]));
    assert_eq!(output.stdout, b"0 true");
    assert_says(&String::from_utf8_lossy(&output.stderr), &["body runs", "`features = \"sve\"`"]);
}
