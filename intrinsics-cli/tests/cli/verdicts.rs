//! The diagnostic of every verdict.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Sandbox, X86_64, block};

macro_rules! diagnostics {
    ($($name:ident: $flags:expr, $link_name:literal, $function:literal;)*) => {$(
        #[test]
        fn $name() {
            let items = format!("#[link_name = {:?}]\n{};", $link_name, $function);
            let source = block(&items) + "use core::arch::x86_64::*;\n";
            let sandbox = Sandbox::new(&[("lib.rs", &source)]);
            assert_cmd_snapshot!(sandbox.command(&format!("check lib.rs {}", $flags)));
        }
    )*};
}

diagnostics! {
    ok: "", "llvm.sqrt.f32", "fn sqrt(x: f32) -> f32";
    unresolved_type: X86_64, "llvm.sqrt.f32", "fn sqrt(x: elsewhere::Real) -> f32";
    unresolved_type_and_unknown_name: X86_64, "llvm.sqtr.f32", "fn sqrt(x: elsewhere::Real)";
    wrong_arch: X86_64, "llvm.aarch64.crc32b", "fn crc(crc: u32, byte: u32) -> u32";
    bypass_that_rustc_casts: "--rustc-version 1.97", "llvm.x86.avx512.fpclass.pd.128",
        "fn class(a: __m128d, classes: i32) -> u8";
    unsupported_bypass: X86_64, "llvm.sqrt.bf16", "fn sqrt(x: u16) -> u16";
    noncanonical_name: X86_64, "llvm.sqrt.f64", "fn sqrt(x: f32) -> f32";
    deprecated_name: X86_64, "llvm.x86.sse.sqrt.ps", "fn sqrt(x: __m128) -> __m128";
    deprecated_signature: "--rustc-version 1.97", "llvm.ctlz.i32", "fn clz(x: u32) -> u32";
    mismatched_parameter: "", "llvm.sqrt.f32", "fn sqrt(x: i32) -> f32";
    mismatched_arity: X86_64, "llvm.fma.f64", "fn fma(a: f64, b: f64) -> f64";
    mismatched_lanes: X86_64, "llvm.x86.sse2.pmadd.wd", "fn madd(a: __m128i, b: __m128i) -> __m128i";
    mismatched_by_padding: X86_64, "llvm.x86.aesenc128kl",
        "fn encrypt(block: __m128i, handle: *const u8) -> (u8, __m128i)";
    mismatched_retired_name: X86_64, "llvm.x86.sse.sqrt.ps", "fn sqrt(x: __m128d) -> __m128";
    mismatched_for_its_successor: X86_64, "llvm.experimental.vector.reduce.add.v2i64",
        "fn sum(a: __m128i) -> u8";
    unknown_with_near_names: "", "llvm.x86.sse42.crc23.32.8", "fn crc(crc: u32, byte: u8) -> u32";
    unknown_but_in_other_releases: "", "llvm.x86.3dnow.pfadd", "fn add()";
}

#[test]
fn a_macro_is_reported_at_its_call() {
    let source = r#"macro_rules! unary {
    ($name:ident, $ty:ty) => {
        unsafe extern "C" {
            #[link_name = concat!("llvm.", stringify!($name), ".f32")]
            fn $name(x: $ty) -> $ty;
        }
    };
}
unary!(floor, f32);
unary!(ceil, u32);
"#;
    assert_cmd_snapshot!(Sandbox::new(&[("lib.rs", source)]).command("check lib.rs"));
}

#[test]
fn an_unknown_link_name_is_unresolved() {
    let sandbox = Sandbox::declaring("#[link_name = concat!(\"llvm.\", made_up!())]\nfn f();");
    assert_cmd_snapshot!(sandbox.command("check lib.rs"));
}
