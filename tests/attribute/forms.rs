//! The ways in which a block can be written.

use crate::support::{GATES, Source, succeed};

/// Requires a finding on exactly the lines that end in a comment, which names its lint.
#[track_caller]
fn expect_marked(text: &str) {
    let source = format!("{GATES} #![allow(unused)] use llvm_intrinsics::*; {text}");
    let marked = source
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((number, line.split_once("// ")?.1)));
    let findings = Source::new(&source).compiler_findings();
    let found: Vec<_> = findings.iter().map(|it| (it.line, it.lint.as_str())).collect();
    assert_eq!(found, marked.collect::<Vec<_>>(), "{findings:#?}");
}

#[test]
fn aliases_lifetimes_and_odd_types() {
    expect_marked(
        r#"
        type Real = core::ffi::c_float;
        type Callback = Option<unsafe extern "C" fn(u8)>;
        #[derive(LlvmType)] #[repr(simd)] struct V<T, const N: usize>([T; N]);
        #[derive(LlvmType)] #[repr(transparent)] struct Tagged<'a, T>(u32, core::marker::PhantomData<&'a T>);
        #[llvm_intrinsic]
        unsafe extern "C" {
            #[link_name = "llvm.sqrt.f32"] safe fn a(x: Real) -> Real;
            #[link_name = "llvm.sqrt.f64"] fn b(x: Real) -> Real; // noncanonical_name
            #[link_name = "llvm.ctpop.i32"] fn c<'a>(x: Tagged<'a, String>, _: ()) -> u32;
            #[link_name = "llvm.fabs.v4f32"] fn d(x: V<Real, 4>) -> V<f32, { 2 + 2 }>;
            #[link_name = "llvm.trap"] fn e() -> !;
            #[link_name = "llvm.clear_cache"] fn f(_: for<'a> fn(&'a u8), _: Callback);
            #[link_name = "llvm.experimental.stackmap"] fn g(id: u64, bytes: u32, ...);
            #[link_name = "llvm.is.constant.sl_i8i32s"] fn h(_: (u8, u32)) -> bool;
            #[link_name = "llvm.ctpop.i8"] fn i(x: String) -> u8; // unresolved_declaration
            #[link_name = "llvm.assume"] fn k(_: core::cell::Cell<bool>); // signature_mismatch
            #[link_name = "puts"] fn j(x: String);
            static errno: i32;
        }"#,
    );
}

#[test]
fn a_message_that_is_cut_off_is_still_an_error() {
    let name = format!("llvm.sqrt.f32.{}", "x".repeat(4070));
    expect_marked(&format!(
        r#"#[llvm_intrinsic] unsafe extern "unadjusted" {{
            #[link_name = "{name}"] fn a(x: u8) -> f32; // signature_mismatch
        }}"#
    ));
}

#[test]
fn a_misleading_type_name_is_not_believed() {
    expect_marked(
        r#"
        #[derive(LlvmType)] #[repr(simd)] struct F32x4([i32; 4]);
        #[llvm_intrinsic]
        unsafe extern "unadjusted" {
            #[link_name = "llvm.sqrt.v4f32"] fn a(x: F32x4) -> F32x4; // signature_mismatch
        }"#,
    );
}

#[test]
fn shadowed_names_and_awkward_derives() {
    expect_marked(
        r#"
        #[allow(non_camel_case_types)] type usize = u32;
        #[deprecated] type Old = f32;
        #[derive(LlvmType)] #[repr(C)] struct Option<T>(T, T);
        #[derive(LlvmType)] #[repr(C)] struct Two<'a, 'b, T>(&'a T, &'b T, extern "C" fn(&u8));
        #[deprecated] #[derive(LlvmType)] struct Retired(u8);
        #[derive(LlvmType)] #[repr(u8)] enum Flag { On = 1, Off = 0 }
        impl Drop for Flag { fn drop(&mut self) {} }
        #[llvm_intrinsic]
        unsafe extern "C" {
            #[r#link_name = "llvm.nothing"] fn a(); // unknown_intrinsic
            #[link_name = "llvm.stackrestore.p0"] fn b(_: Option<fn()>); // signature_mismatch
            #[link_name = "llvm.stackrestore.p0"] fn c(_: core::option::Option<fn(&u8)>);
            #[allow(deprecated)] #[link_name = "llvm.sqrt.f32"] fn d(_: Old) -> Old;
            #[link_name = "llvm.assume"] fn e(_: Flag);
            #[cfg_attr(false, allow(deprecated))]
            #[link_name = "llvm.sqrt"] fn f(_: f32) -> f32; // noncanonical_name
        }"#,
    );
}

#[test]
fn cfg_and_cfg_attr() {
    expect_marked(
        r#"
        #[cfg_attr(true, llvm_intrinsic)]
        unsafe extern "C" {
            #[cfg(false)] #[link_name = "llvm.nothing"] fn a(x: Missing);
            #[cfg_attr(true, cfg(false))] #[link_name = "llvm.nothing"] fn b();
            #[cfg_attr(false, link_name = "llvm.nothing")]
            #[cfg_attr(true, cfg_attr(true, link_name = "llvm.trap"))]
            #[link_name = "llvm.second"] fn c();
            #[cfg_attr(false, link_name = "llvm.trap")]
            #[cfg_attr(true, link_name = "llvm.nothing")] fn d(); // unknown_intrinsic
            #[link_name = "llvm.sqrt.f32"] fn e(#[cfg(false)] x: Missing, #[cfg(true)] x: f32) -> f32;
        }"#,
    );
}

#[test]
fn macros_and_function_bodies() {
    expect_marked(
        r#"
        macro_rules! unary { ($name:ident, $suffix:expr, $ty:ty) => {
            #[llvm_intrinsic]
            unsafe extern "C" {
                #[link_name = concat!("llvm.", stringify!($name), ".f", $suffix)] fn $name(x: $ty) -> $ty;
            }
        } }
        macro_rules! name { () => { "llvm.trap" } }
        macro_rules! item { () => { fn hidden(); } }
        unary!(floor, 32, f32);
        pub fn local(x: f64) -> f64 {
            type Local = f64;
            unary!(ceil, "64", Local);
            #[llvm_intrinsic]
            unsafe extern "C" {
                #[link_name = concat!("llvm.sin.f", 64)] fn sin(x: u8) -> Local; // signature_mismatch
                #[link_name = name!()] fn trap(); // unresolved_declaration
                item!(); // unresolved_declaration
            }
            unsafe { ceil(x) }
        }"#,
    );
}

#[test]
fn allowing_lints() {
    expect_marked(
        r#"
        #[llvm_intrinsic(allow(noncanonical_name, intrinsics::unresolved_declaration))]
        unsafe extern "C" {
            #[link_name = "llvm.sqrt"] fn a(x: f32) -> f32;
            #[link_name = "llvm.ctpop.i8"] fn b(x: String) -> u8;
            #[cfg_attr(false, allow(intrinsics::signature_mismatch))]
            #[link_name = "llvm.trap"] fn c(x: u8);
            #[allow(deprecated)] #[link_name = "llvm.ctlz.i8"] fn d(x: u8) -> u8;
            #[link_name = "llvm.cttz.i8"] fn e(x: u8) -> u8; // deprecated_intrinsic
        }"#,
    );
}

#[test]
fn scalable_vectors() {
    let text = r#"#![feature(rustc_attrs)] use llvm_intrinsics::*;
        #[derive(LlvmType)] #[rustc_scalable_vector(4)] pub struct Floats(f32);
        #[llvm_intrinsic]
        unsafe extern "unadjusted" {
            #[link_name = "llvm.sqrt.nxv4f32"] pub fn a(x: Floats) -> Floats;
            #[link_name = "llvm.ctpop.nxv4i32"] pub fn b(x: Floats) -> Floats;
        }"#;
    // Only rustc's own refusal of the type counts, so the probe has nothing of ours in it.
    let probe = "#![feature(rustc_attrs)] #[rustc_scalable_vector(4)] pub struct Floats(f32);";
    if !Source::new(probe).rustc().arg("--emit=metadata").output().unwrap().status.success() {
        return crate::support::skip::say("this rustc has no scalable vectors for the host");
    }
    let findings = Source::new(&format!("{GATES} {text}")).compiler_findings();
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert!(
        findings[0].text.contains("expected `<vscale x 4 x i32>`, found `<vscale x 4 x float>`")
    );
}

#[test]
fn the_abi_gets_the_name_that_this_rustc_has() {
    expect_marked(
        r#"#[llvm_intrinsic] unsafe extern "llvm-intrinsic" {
            #[link_name = "llvm.sqrt.f32"] fn a(x: f32) -> f32;
            #[link_name = "llvm.sqrt.f64"] fn b(x: u8) -> f64; // signature_mismatch
        }"#,
    );
}

#[test]
fn needs_no_prelude_and_leaves_no_warning() {
    let source = Source::new(&format!(
        r#"{GATES} #![no_std] #![no_implicit_prelude] #![deny(warnings)] #![forbid(unused, unsafe_op_in_unsafe_fn)]
        extern crate llvm_intrinsics as renamed;
        #[derive(renamed::LlvmType)] #[llvm_type(crate = renamed)] #[repr(C)] pub struct Sum(pub u32, pub bool);
        #[derive(renamed::LlvmType)] #[llvm_type(crate = renamed)] #[repr(u8)] pub enum Flag {{ Off, On }}
        #[renamed::llvm_intrinsic(crate = renamed)]
        unsafe extern "unadjusted" {{
            #[link_name = "llvm.uadd.with.overflow.i32"] pub fn add(a: u32, b: u32) -> Sum;
            #[link_name = "llvm.assume"] pub fn assume(flag: Flag);
        }}"#
    ).replace(", repr_simd, simd_ffi", "").replace(", unused_features", ""));
    succeed(source.rustc().arg("--emit=metadata"));
}

#[test]
fn a_block_that_passes_compiles_to_the_same_code() {
    let assembly = |attribute: &str, level: &str| {
        let source = Source::new(&format!(
            r#"{GATES} extern crate llvm_intrinsics; {attribute}
            unsafe extern "unadjusted" {{
                #[link_name = "llvm.fma.f64"] safe fn fma(a: f64, b: f64, c: f64) -> f64;
                #[link_name = "llvm.readcyclecounter"] safe fn cycles() -> u64;
            }}
            #[unsafe(no_mangle)] pub fn call(x: f64) -> f64 {{ fma(x, x, cycles() as f64) }}"#
        ));
        String::from_utf8(succeed(source.rustc().args(["--emit=asm=-", level])).stdout).unwrap()
    };
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let plain = assembly("", level);
        assert!(plain.contains("call:"));
        assert_eq!(assembly("#[llvm_intrinsics::llvm_intrinsic]", level), plain);
    }
}
