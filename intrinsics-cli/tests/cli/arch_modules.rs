//! `wrong_arch` on the modules of `core::arch`.

use crate::sandbox::Sandbox;

const BOTH: &str = r#"#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]"#;
const ONLY_64: &str = r#"#[cfg(target_arch = "x86_64")]"#;

fn errors(source: &str, flags: &str) -> usize {
    let source = source.replace("BOTH", BOTH).replace("ONLY_64", ONLY_64);
    let run = Sandbox::new(&[("lib.rs", &source)]).run(&format!("check lib.rs {flags}"));
    run.stderr.matches("error[intrinsics::wrong_arch]").count()
}

#[test]
fn a_module_is_missing_on_an_architecture_that_a_cfg_names() {
    for source in [
        "BOTH use core::arch::x86_64::*;",
        "BOTH mod simd { use std::arch::{x86_64::__m128}; }",
        "use core::arch; BOTH fn f() { arch::x86_64::_mm_pause() }",
        "BOTH fn f(v: ::core::arch::x86::__m128) {}",
        "BOTH struct S(core::arch::x86_64::__m128);",
        "BOTH fn f() { if cfg!(target_arch = \"x86_64\") { core::arch::x86_64::_mm_pause() } }",
        "macro_rules! m { () => { core::arch::x86_64::_mm_pause() } } BOTH fn f() { m!() }",
        "#[cfg(all(feature = \"simd\", not(miri)))] BOTH use core::arch::x86_64::*;",
        "#[cfg(any(target_arch = \"arm\", target_arch = \"aarch64\"))] use core::arch::aarch64::*;",
    ] {
        assert_eq!(errors(source, ""), 1, "{source}");
    }
}

#[test]
fn a_module_under_a_narrower_cfg_is_left_alone() {
    for source in [
        "use core::arch::x86_64::*;",
        "#[cfg(not(target_arch = \"x86\"))] use core::arch::x86_64::*;",
        "BOTH fn f() { ONLY_64 let v: core::arch::x86_64::__m128; }",
        "BOTH fn f() { match 1 { ONLY_64 1 => core::arch::x86_64::_mm_pause(), _ => {} } }",
        "BOTH fn f() { S { ONLY_64 a: core::arch::x86_64::_mm_pause() }; }",
        "BOTH fn f() { let _ = |ONLY_64 v: core::arch::x86_64::__m128| 1; }",
        "BOTH fn f() { let g: fn(ONLY_64 core::arch::x86_64::__m128); }",
        "BOTH struct S { ONLY_64 v: core::arch::x86_64::__m128 }",
        "BOTH #[cfg(target_pointer_width = \"64\")] use core::arch::x86_64::*;",
        "BOTH #[tool::only_64] fn f() { use core::arch::x86_64::*; }",
        "mod arch { pub mod x86_64 {} } BOTH use arch::x86_64::*;",
        "#[cfg(target_arch = \"x86\")] compile_error!(\"no\"); BOTH use core::arch::x86_64::*;",
        "#[cfg(any(target_arch = \"x86_64\", target_arch = \"aarch64\"))] mod simd {
            #[cfg(target_feature = \"avx2\")] use core::arch::x86_64::*;
            #[cfg(feature = \"neon\")] use core::arch::aarch64::*;
        }",
    ] {
        assert_eq!(errors(source, ""), 0, "{source}");
    }
}

#[test]
fn a_named_target_needs_no_cfg() {
    let source = "use core::arch::x86_64::*;";
    assert_eq!(errors(source, "--target aarch64-unknown-linux-gnu"), 1);
    assert_eq!(errors(source, "--target x86_64-unknown-linux-gnu"), 0);
}
