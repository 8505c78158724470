//! Builds and runs shims.

#[path = "../support/mod.rs"]
mod support;

mod architectures;
mod detect;
mod fallback;
mod front_ends;
mod gpu;
mod hosts;
mod ir;
mod kernels;
mod modules;
mod named_targets;
mod package;
mod prepared;
mod real_target;
mod registers;
mod releases;
mod rules;
mod soundness;
mod sources;
mod speed;
mod stored;

use std::process::Command;

use support::builder::Builder;
use support::cross::{self, AARCH64};
use support::{GATES, PRODUCTS, Source, has_library, succeed};

fn run_in_every_profile(builder: Builder, flags: &[&str]) {
    for (level, lto) in [("0", "off"), ("3", "off"), ("3", "thin"), ("3", "fat")] {
        // One profile, so that the macros are built once.
        let mut cargo = builder.cargo("tests/shims/fixture");
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", level).env("CARGO_PROFILE_DEV_LTO", lto);
        let output = succeed(cargo.args(["run", "-q"]).args(flags));
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            let reason = line.strip_prefix("skipped: ");
            support::skip::for_processor(
                reason.unwrap_or_else(|| panic!("the build warns: {line}")),
            );
        }
        assert_eq!(output.stdout, b"all agree\n");
    }
}

fn run_program(source: &Source, mut rustc: Command) -> String {
    succeed(rustc.args(["--crate-type=bin", "-o", "program"]));
    String::from_utf8(succeed(&mut Command::new(source.path("program"))).stdout).unwrap()
}

#[test]
fn shims_agree_with_plain_rust() {
    if has_library() {
        run_in_every_profile(Builder::Stable, &[]);
    }
}

#[test]
fn cross_built_shims_agree_under_an_emulator() {
    if cross::can_emulate() && has_library() {
        run_in_every_profile(Builder::CrossStable, &["--target", AARCH64]);
    }
}

#[test]
fn a_block_has_its_uncast_bypasses_replaced() {
    if !has_library() {
        return;
    }
    let source = Source::new(&format!(
        r#"{GATES} #![deny(warnings)] use llvm_intrinsics::*;
        #[derive(LlvmType)] #[repr(simd)] struct Pair([u64; 2]);
        #[derive(LlvmType)] #[repr(C, packed)] struct Sums(Pair, u8);
        #[llvm_intrinsic]
        unsafe extern "unadjusted" {{
            /// Its documentation stays.
            #[cfg_attr(true, link_name = "llvm.sqrt.bf16")] safe fn root(_: u16) -> u16;
            #[link_name = "llvm.uadd.with.overflow.v2i64"] fn add(a: Pair, b: Pair) -> Sums;
            #[link_name = "llvm.ctpop.i8"] safe fn ones(x: u8) -> u8;
        }}
        fn main() {{
            let Sums(sums, carries) = unsafe {{ add(Pair([1, u64::MAX]), Pair([2, 5])) }};
            let sums = unsafe {{ core::mem::transmute::<Pair, [u64; 2]>(sums) }};
            print!("{{:x}} {{sums:?}} {{carries}} {{}}", root(0x4110), ones(7));
        }}"#
    ));
    let mut rustc = source.stable_rustc();
    rustc.env("RUSTC_BOOTSTRAP", "1");
    assert_eq!(run_program(&source, rustc), "4040 [3, 4] 2 3");
    assert!(source.command_findings(&[]).is_empty());
}

#[test]
fn an_immediate_out_of_range_does_not_compile() {
    if !has_library() {
        return;
    }
    let source = Source::new(
        r#"#[llvm_intrinsics::llvm_intrinsic("llvm.is.fpclass.f32", range(CLASSES = 1..=3))]
        fn is<const CLASSES: i32>(x: f32) -> bool;
        fn main() { is::<4>(0.0); }"#,
    );
    let errors = String::from_utf8(source.stable_rustc().output().unwrap().stderr).unwrap();
    assert!(errors.contains("`CLASSES` of `llvm.is.fpclass.f32` must be 1..=3"), "{errors}");
}

#[test]
fn emitted_rust_needs_no_macro() {
    if !has_library() {
        return;
    }
    let names = ["llvm.sqrt.bf16", "llvm.abs.v4i32", "llvm.sadd.with.overflow.i8"];
    let shims =
        succeed(Command::new(&PRODUCTS.command).args(["shim", "--emit=rust"]).args(names)).stdout;
    let source = Source::new(&format!(
        r#"#![deny(warnings)] {}
        fn main() {{ unsafe {{
            let lanes = llvm_abs_v4i32::<false>([-1, 2, -3, 0]);
            print!("{{:x}} {{lanes:?}} {{:?}}", llvm_sqrt_bf16(0x4110), llvm_sadd_with_overflow_i8(100, 100));
        }} }}"#,
        String::from_utf8(shims).unwrap()
    ));
    let mut rustc = Command::new("rustc");
    rustc.current_dir(source.path("")).args(["lib.rs", "--edition=2021"]);
    assert_eq!(run_program(&source, rustc), "4040 [1, 2, 3, 0] (-56, true)");
}

#[test]
fn the_command_reads_functions_without_a_body_as_the_attribute_does() {
    if !cfg!(target_arch = "x86_64") {
        return support::skip::for_processor("the declarations are for x86_64");
    } else if !has_library() {
        return;
    }
    let source = Source::new(
        r#"#![allow(dead_code)] use llvm_intrinsics::*; use core::arch::x86_64::*;
        #[llvm_intrinsic("llvm.x86.sse2.pmadd.wd")] fn a(a: __m128i, b: [u16; 8]) -> __m128i;
        #[llvm_intrinsic("llvm.x86.sse2.pmadd.wd")] fn b(a: [i64; 2], b: __m128i) -> __m128i;
        #[llvm_intrinsic("llvm.sqrt.v4f32")] fn c(a: __m128i) -> [f32; 4];
        #[llvm_intrinsic("llvm.uadd.with.overflow.v4i32")] fn d(a: __m128i, b: __m128i) -> (__m128i, u8);
        #[llvm_intrinsic("llvm.uadd.with.overflow.i32")] fn e(a: u32, b: u32) -> (bool, u32);
        #[llvm_intrinsic("llvm.ctlz.i32")] fn f<const POISON: bool>(a: u32) -> u32;
        #[llvm_intrinsic("llvm.ctlz.i32")] fn g<const POISON: u8>(a: u32) -> u32;
        #[llvm_intrinsic("llvm.x86.sse.sqrt.ps")] fn h(a: __m128) -> [f32; 4];
        #[llvm_intrinsic("llvm.sqtr.f32")] fn i(a: f32) -> f32;"#,
    );
    let mismatch = "signature_mismatch";
    let expected = [
        (3, mismatch),
        (4, mismatch),
        (6, mismatch),
        (8, mismatch),
        (9, "deprecated_intrinsic"),
        (10, "unknown_intrinsic"),
    ];
    for findings in [source.compiler_findings(), source.command_findings(&[])] {
        let found: Vec<_> = findings.iter().map(|it| (it.line, it.lint.as_str())).collect();
        assert_eq!(found, expected, "{findings:#?}");
    }
}

#[test]
fn the_matrix_example_runs() {
    if has_library() {
        succeed(Builder::Stable.cargo("examples/bf16-matmul").arg("run"));
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_build_shows_a_shim_that_stays_a_call_and_is_not_guarded() {
    if !support::has_library() {
        return;
    }
    let source = support::Source::new(
        r#"#[llvm_intrinsics::llvm_intrinsic("llvm.x86.bmi.pext.32", features = "bmi2")]
        unsafe fn extract(value: u32, mask: u32) -> u32;
        pub fn slow(all: &[u32]) -> u32 { all.iter().fold(0, |a, b| unsafe { extract(a, *b) }) }"#,
    );
    let said = source.build_messages();
    assert!(said.contains("`slow` makes") && said.contains("it calls `extract`"), "{said}");
    assert!(said.contains("`extract` needs `bmi2`, which is not tested for"), "{said}");
}
