//! Wrappers, slow loops, and the code that nothing calls.

use super::{build, findings, package, with_dependency};
use crate::sandbox::Sandbox;

/// The lint and the message of each finding, up to the name of its function.
fn subjects(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let subject = |line: &String| {
        let (lint, message) = line.split_once('[').unwrap().1.split_once(']').unwrap();
        format!("{lint} {}", message.split('`').nth(1).unwrap())
    };
    findings(sandbox, flags).iter().map(subject).collect()
}

#[test]
fn a_small_wrapper_of_any_crate_is_found_but_not_the_entry_of_a_kernel() {
    let library = r#"#[inline] #[target_feature(enable = "bmi2")]
        pub unsafe fn deposit(x: u32, mask: u32) -> u32 { std::arch::x86_64::_pdep_u32(x, mask) }"#;
    let user = r#"use inner::deposit;
        pub unsafe fn in_loop(all: &[u32]) -> u32 { let mut x = 1; for it in all { x = deposit(x, *it) } x }
        #[inline(never)] unsafe fn helper(x: u32) -> u32 { deposit(x, 9) + 1 }
        #[no_mangle] #[target_feature(enable = "bmi2")] pub unsafe fn kernel(x: u32) -> u32 { helper(x) * 3 }
        pub unsafe fn enters(x: u32) -> u32 { deposit(x, 5) + 2 }
        pub fn dispatches(all: &mut [u32]) {
            for x in all { *x = if is_x86_feature_detected!("bmi2") { unsafe { deposit(*x, 7) } } else { *x & 7 } }
        }"#;
    assert_eq!(
        subjects(&with_dependency(user, library), ""),
        ["inline_blocked in_loop", "inline_blocked helper"]
    );
}

#[test]
fn a_loop_is_slow_only_where_its_caller_would_make_it_faster() {
    let source = r#"use std::arch::x86_64::*;
        #[inline(never)] fn narrow(a: &mut [u32], b: &[u32]) { for (a, b) in a.iter_mut().zip(b) { *a = (*a ^ *b) + 3 } }
        #[inline(never)] fn rounds(all: &mut [f64]) { for x in all { *x = x.floor() } }
        #[inline(never)] fn chases(all: &[usize]) -> usize { let mut at = 0; while all[at] != 0 { at = all[at] + 1 } at }
        #[inline(never)] fn chosen(all: &mut [__m128i]) { for x in all { *x = unsafe { _mm_add_epi32(*x, *x) } } }
        #[no_mangle] #[target_feature(enable = "avx2")]
        pub unsafe fn kernel(a: &mut [u32], b: &[u32], c: &mut [f64], d: &[usize], e: &mut [__m128i]) -> usize {
            narrow(a, b); rounds(c); chosen(e); chases(d)
        }
        #[inline(never)] fn tail(all: &mut [u32]) { for x in all { *x = (*x ^ 5) + 3 } }
        #[no_mangle] #[target_feature(enable = "avx2")]
        pub unsafe fn with_tail(wide: &mut [__m256i], rest: &mut [u32]) {
            for x in wide { *x = _mm256_add_epi32(*x, *x) }
            tail(rest)
        }
        pub fn alone(all: &mut [f64]) { for x in all { *x = x.floor() } }
        #[inline(always)] fn fused(all: &mut [f32]) { for x in all { *x = x.mul_add(*x, 2.0) } }
        #[no_mangle] #[target_feature(enable = "fma")] pub unsafe fn fast(all: &mut [f32]) { fused(all) }
        pub fn fallback(all: &mut [f32]) { fused(all) }"#;
    let sandbox = package(source, "");
    assert_eq!(subjects(&sandbox, ""), ["slow_lowering narrow", "slow_lowering rounds"]);
    assert_eq!(subjects(&sandbox, "--target-cpu x86-64-v3"), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_method_is_reported_exactly_where_rustc_calls_the_c_library() {
    let methods = [
        "mul_add(*x, 3.0)",
        "ceil()",
        "floor()",
        "round()",
        "round_ties_even()",
        "trunc()",
        "sqrt()",
        "abs()",
    ];
    let mut source = String::new();
    for (index, method) in methods.iter().enumerate() {
        source += &format!(
            "#[no_mangle] #[inline(never)] pub fn plain{index}(all: &mut [f32]) {{ for x in all {{ *x = x.{method} }} }}
             #[no_mangle] #[target_feature(enable = \"fma\")] pub fn wide{index}(all: &mut [f32]) {{ plain{index}(all) }}\n"
        );
    }
    let sandbox = Sandbox::new(&[("lib.rs", &source)]);
    for features in ["-sse3", "+sse4.1", "+fma"] {
        let mut rustc =
            std::process::Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args([
            "lib.rs",
            "-O",
            "--edition=2021",
            "--crate-type=lib",
            "--emit=asm",
            "-Zmerge-functions=disabled",
        ]);
        rustc.arg(format!("-Ctarget-feature={features}")).env("RUSTC_BOOTSTRAP", "1");
        assert!(rustc.current_dir(sandbox.path()).status().unwrap().success());
        let assembly = sandbox.read("lib.s");
        let found =
            findings(&sandbox, &format!("lib.rs --edition 2021 --target-feature={features}"));
        for (index, method) in methods.iter().enumerate() {
            let code = assembly.split_once(&format!("plain{index}:")).unwrap().1;
            let has_call = code.split(".Lfunc_end").next().unwrap().contains("call");
            let is_reported =
                found.iter().any(|it| it.contains(&format!("`plain{index}` calls the C library")));
            assert_eq!(is_reported, has_call, "{method} with {features}: {found:?}");
        }
    }
}

#[test]
fn public_inline_functions_are_checked_and_the_rest_is_counted() {
    let source = r#"use std::arch::x86_64::*;
        #[inline] pub unsafe fn uncalled(all: &mut [u32]) { for x in all { *x = _pdep_u32(*x, 3) } }
        #[inline] pub unsafe fn wrapper(x: u32) -> u32 { _pdep_u32(x, 5) }
        #[inline] unsafe fn helper(all: &mut [u32]) { for x in all { *x = _pdep_u32(*x, 7) } }
        #[target_feature(enable = "bmi2")] pub unsafe fn generic<T: AsMut<[u32]>>(mut all: T) { helper(all.as_mut()) }
        pub struct Bits<T>(T);
        impl<T: Into<u32>> Bits<T> { pub unsafe fn method(self) -> u32 { _pext_u32(self.0.into(), 9) } }
        #[inline(always)] pub unsafe fn always(all: &mut [u32]) { for x in all { *x = _pdep_u32(*x, 11) } }
        pub fn plain<T: Clone>(x: &T) -> T { x.clone() }
        #[cfg(target_arch = "aarch64")] pub fn other<T>() { unsafe { std::arch::asm!("nop") } }
        #[cfg(test)] #[test] fn uses() { unsafe { generic(std::hint::black_box(vec![1])) } }"#;
    let sandbox = package(source, "");
    let run = build(&sandbox, "");
    run.expect(0, "the build has no code for 4 functions with SIMD");
    run.expect(0, "1 warning, 0 unresolved; 4 calls unchecked");
    let unchecked =
        |names: &[&str]| Vec::from_iter(names.iter().map(|it| format!("unchecked_call {it}")));
    assert_eq!(
        subjects(&sandbox, "-W unchecked_call")[1..],
        unchecked(&["helper", "generic", "method", "always"])
    );
    assert_eq!(
        subjects(&sandbox, "-W unchecked_call -A undetected_feature --all-targets")[1..],
        unchecked(&["method", "always"])
    );
    assert!(!build(&package(super::SLOW, ""), "").stderr.contains("Note"));
}

#[test]
fn every_name_is_given_when_asked() {
    let calls = "_pdep_u32(x, 3) + _pext_u32(x, 5) + _bzhi_u32(x, 7) + _mm_crc32_u32(x, 1) + _mm_crc32_u16(x, 2)";
    let sandbox = package(
        &format!("use std::arch::x86_64::*; pub unsafe fn f(x: u32) -> u32 {{ {calls} }}"),
        "",
    );
    let plain = build(&sandbox, "");
    plain.expect(0, "`_pdep_u32` and 1 more");
    assert!(!plain.stderr.contains("`_pext_u32`"));
    build(&sandbox, "-v").expect(0, "`_pdep_u32` and `_pext_u32`");
    assert!(
        build(&sandbox, "--message-format json").stdout.contains("`_pdep_u32` and `_pext_u32`")
    );
}
