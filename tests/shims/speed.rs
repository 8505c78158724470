//! What keeps a value out of the wrong register, and the messages that lead to a faster shim.

#![cfg(target_arch = "x86_64")]

use std::fs;

use crate::package::{Package, assert_says};
use crate::run_program;
use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{GATES, Source, has_library, succeed};

fn source(text: &str) -> Source {
    Source::new(&format!(
        "#[allow(unused)] use {{core::arch::x86_64::*, llvm_intrinsics::*}};\n{text}"
    ))
}

fn expanded(text: &str) -> String {
    String::from_utf8(succeed(source(text).rustc().arg("-Zunpretty=expanded")).stdout).unwrap()
}

/// All that rustc says of one declaration.
fn messages(declaration: &str) -> String {
    source(declaration).compiler_findings().into_iter().map(|it| it.text).collect()
}

const MASKS: &str = r#"
    type Wide = [i32; 4];
    type Narrow = u8;
    #[llvm_intrinsic("llvm.masked.store.v4i32.p0", allow(slow_shim))]
    unsafe fn store(lanes: [i32; 4], to: *mut i32, mask: core::arch::x86_64::__m128i);
    #[llvm_intrinsic("llvm.masked.store.v4i32.p0", allow(slow_shim))]
    unsafe fn store_by_bytes(lanes: [i32; 4], to: *mut i32, mask: [u8; 4]);
    #[llvm_intrinsic("llvm.uadd.with.overflow.v4i32")]
    fn add(a: [u32; 4], b: [u32; 4]) -> ([u32; 4], Wide);
    #[llvm_intrinsic("llvm.uadd.with.overflow.v4i32")]
    fn add_to_bits(a: [u32; 4], b: [u32; 4]) -> ([u32; 4], Narrow);
    #[llvm_intrinsic("llvm.fabs.v8f16")]
    fn magnitudes(x: [u16; 8]) -> [u16; 8];
    #[llvm_intrinsic("llvm.copysign.f16", allow(slow_shim))]
    fn with_sign(x: u16, sign: u16) -> u16;
    #[llvm_intrinsic("llvm.fshl.v4i32", range(BY = 1..=3))]
    fn funnel<const BY: u32>(high: [u32; 4], low: [u32; 4]) -> [u32; 4];
    fn main() {
        let (mut to, large) = ([[0; 4]; 2], [1, !0, 1, !0]);
        unsafe {
            store([1, 2, 3, 4], to[0].as_mut_ptr(), core::mem::transmute([i32::MIN, i32::MAX, 0, -1]));
            store_by_bytes([1, 2, 3, 4], to[1].as_mut_ptr(), [1, 0x80, 0xff, 0x7f]);
        }
        print!("{to:?} {:?} {} ", add(large, large).1, add_to_bits(large, large).1);
        print!("{:x} {:x} {}", magnitudes([0xbc00; 8])[7], with_sign(0x3c00, 0x8000), funnel::<3>([1; 4], [!0; 4])[2]);
    }"#;

#[test]
fn vectors_stand_for_masks_bits_for_halves_and_constants_for_operands() {
    if !has_library() {
        return;
    }
    let printed = "[[1, 0, 0, 4], [0, 2, 3, 0]] [0, -1, 0, -1] 10 3c00 bc00 15";
    let source = source(MASKS);
    assert_eq!(run_program(&source, source.stable_rustc()), printed);
    assert!(source.command_findings(&[]).is_empty(), "{:?}", source.command_findings(&[]));
    let package = Package::new(MASKS).prepared(&["--target=host-tuple"]);
    assert_eq!(package.run(), printed);
    package.set_main(&MASKS.replace("Wide = [i32; 4]", "Wide = [i16; 4]"));
    assert_says(&package.errors(), &["cargo intrinsics prepare"]);
    assert_says(
        &package.prepare(&["--check", "--target=host-tuple"]).1,
        &["other types for its masks"],
    );
}

#[test]
fn the_new_stand_ins_are_exact_and_not_for_blocks() {
    if !has_library() {
        return;
    }
    let wrong = [
        source(
            r#"#[llvm_intrinsic("llvm.vector.reduce.or.v4i1")] pub fn any(mask: [i16; 8]) -> bool;"#,
        ),
        source(
            r#"#[llvm_intrinsic("llvm.vector.reduce.or.v4i1")] pub fn any(mask: [f32; 4]) -> bool;"#,
        ),
        Source::new(&format!(
            r#"{GATES} #[llvm_intrinsics::llvm_intrinsic] unsafe extern "unadjusted" {{
                #[link_name = "llvm.sqrt.f16"] pub fn root(x: u16) -> u16; }}"#
        )),
    ];
    for source in wrong {
        let (ours, commands) = (source.compiler_findings(), source.command_findings(&[]));
        assert!(
            ours[0].level == "error" && commands[0].lint == "signature_mismatch",
            "{ours:?} {commands:?}"
        );
    }
}

#[test]
fn a_multiply_add_overwrites_its_sum() {
    if has_library() {
        for (suffix, ty) in [("v8f32", "__m256"), ("f64", "f64")] {
            let text = expanded(&format!(
                r#"#[llvm_intrinsic("llvm.fma.{suffix}", features = "fma")] pub fn f(a: {ty}, b: {ty}, c: {ty}) -> {ty};"#
            ));
            assert!(text.contains("vfmadd231") && text.matches("inout(").count() == 1, "{text}");
        }
    }
}

#[test]
fn a_slow_route_names_the_feature_that_it_lacks() {
    if !has_library() {
        return;
    }
    let cases = [
        (
            r#""llvm.fma.f32"ALLOW)] pub fn f(a: f32, b: f32, c: f32) -> f32;"#,
            "`fma`",
            "calls `fmaf`",
        ),
        (r#""llvm.floor.f64"ALLOW)] pub fn f(a: f64) -> f64;"#, "`sse4.1`", "calls `floor`"),
        (
            r#""llvm.sqrt.v8f32"ALLOW)] pub fn f(a: [f32; 8]) -> [f32; 8];"#,
            "`avx`",
            "naked function",
        ),
    ];
    for (declaration, feature, cause) in cases {
        let with = |allow| format!("#[llvm_intrinsic({}", declaration.replace("ALLOW", allow));
        assert_says(
            &messages(&with("")),
            &["warning", "intrinsics::slow_shim", &format!("without {feature}:"), cause],
        );
        assert_eq!(messages(&with(", allow(slow_shim)")), "");
    }
    assert_eq!(messages(r#"#[llvm_intrinsic("llvm.sin.f64")] pub fn f(a: f64) -> f64;"#), "");
    let prepared = Package::new(&format!(
        "#[llvm_intrinsic({} fn main() {{}}",
        cases[0].0.replace("ALLOW", "")
    ));
    let prepared = prepared.prepared(&["--target=host-tuple"]);
    let output = succeed(&mut prepared.cargo("check"));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["without `fma`"]);
}

#[test]
fn an_error_leads_to_what_works() {
    if !has_library() {
        return;
    }
    let cases = [
        (r#""llvm.sqrt")] pub fn f(a: [f64; 2]) -> [f64; 2];"#, "its name is `llvm.sqrt.v2f64`"),
        (r#""llvm.ctlz")] pub fn f<const P: bool>(a: u16) -> u16;"#, "its name is `llvm.ctlz.i16`"),
        (
            r#""llvm.x86.atomic.bts.rm.i128")] pub unsafe fn f(p: *mut u8, a: u128) -> u8;"#,
            "the instance `llvm.x86.atomic.bts.rm.i32` compiles",
        ),
        (
            r#""llvm.x86.aesni.aesenc", features = "sse4.1")] pub fn f(a: __m128i, b: __m128i) -> __m128i;"#,
            "`aes`",
        ),
        (
            r#""llvm.x86.tilezero")] pub unsafe fn f<const TILE: u8>(); pub fn g() { unsafe { f::<8>() } }"#,
            "must be 0..=7",
        ),
        (
            r#""llvm.x86.tilezero", range(TILE = 0..=8))] pub fn f<const TILE: u8>();"#,
            "expected 0..=7, found 8",
        ),
    ];
    for (declaration, help) in cases {
        let source = source(&format!("#[llvm_intrinsic({declaration}"));
        let output = source.rustc().arg("--emit=obj").output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stderr), &[help]);
    }
}

#[test]
fn an_operand_that_the_back_end_wants_constant_is_a_const_parameter() {
    if !(cross::can_emulate() && has_library()) {
        return;
    }
    let package = Package::new(
        r#"#[llvm_intrinsic("llvm.aarch64.dmb", range(KIND = 0..=15))] fn barrier<const KIND: i32>();
        #[llvm_intrinsic("llvm.aarch64.hint", range(KIND = 0..=1))] fn hint<const KIND: i32>();
        #[llvm_intrinsic("llvm.aarch64.neon.sqshrn.v4i16", range(BY = 1..=16))]
        fn narrow<const BY: i32>(x: [i32; 4]) -> [i16; 4];
        #[llvm_intrinsic("llvm.aarch64.neon.sqshlu.v8i8", range(BY = 0..=7))]
        fn shift<const BY: i8>(x: [i8; 8]) -> [u8; 8];
        fn main() {
            (barrier::<11>(), hint::<1>());
            print!("{:?} {:?}", narrow::<4>([16, -32, 1 << 30, 15]), &shift::<2>([-1, 3, 100, 0, 0, 0, 0, 0])[..3]);
        }"#,
    );
    let manifest = fs::read_to_string(package.path("Cargo.toml")).unwrap();
    package.write(
        "Cargo.toml",
        &manifest.replace("default-features = false", "default-features = true"),
    );
    let run = || {
        package.cargo_of(Builder::CrossStable, "run").args(["--target", AARCH64]).output().unwrap()
    };
    let output = run();
    assert_eq!(output.stdout, b"[1, -2, 32767, 0] [0, 12, 255]", "{output:?}");
    package
        .set_main(r#"#[llvm_intrinsic("llvm.aarch64.dmb")] fn barrier(kind: i32); fn main() {}"#);
    assert_says(&String::from_utf8_lossy(&run().stderr), &["parameter 1 must be a constant"]);
}

#[test]
fn a_predicate_that_needs_avx_is_refused_without_it() {
    if !has_library() {
        return;
    }
    let errors = |features: &str| {
        let source = source(&format!(
            r#"#[llvm_intrinsic("llvm.x86.sse.cmp.ps", features = {features:?}, range(N = 1 | 14))]
               unsafe fn compare<const N: i8>(a: __m128, b: __m128) -> __m128;
               #[unsafe(no_mangle)] pub unsafe fn above(a: __m128) -> __m128 {{ unsafe {{ compare::<14>(a, a) }} }}"#
        ));
        String::from_utf8(source.rustc().arg("--emit=obj").output().unwrap().stderr).unwrap()
    };
    assert_says(&errors("sse"), &["must be 1"]);
    assert_eq!(errors("avx"), "");
}
