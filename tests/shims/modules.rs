//! Whole modules of IR, the processor that they are for, and the code that they become.
//! `.ci/run from-c` tries clang's own.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::fs;
use std::process::Command;

use crate::package::{Package, assert_says, code_for};
use crate::run_program;
use crate::support::cross::AARCH64;
use crate::support::{PRODUCTS, Source, has_library, succeed};

const LINUX: &str = "x86_64-unknown-linux-gnu";

const MODULE: &str = r#"
@seen = global i32 0
@SQUARES = internal constant [4 x i32] [i32 0, i32 1, i32 4, i32 9]
define void @counting() { store i32 1, ptr @seen ret void }
define internal fastcc zeroext i8 @fibonacci(i8 zeroext %n) {
  %is_small = icmp ult i8 %n, 2
  br i1 %is_small, label %small, label %large
small:
  ret i8 %n
large:
  %one = sub i8 %n, 1
  %two = sub i8 %n, 2
  %a = call fastcc zeroext i8 @fibonacci(i8 zeroext %one)
  %b = call fastcc zeroext i8 @fibonacci(i8 zeroext %two)
  %sum = add i8 %a, %b
  ret i8 %sum
}
define float @kernel(${usize} %index, i8 %n) {
  %place = getelementptr i32, ptr @SQUARES, ${usize} %index
  %square = load i32, ptr %place
  %number = call fastcc zeroext i8 @fibonacci(i8 zeroext %n)
  %base = uitofp i8 %number to float
  %scaled = call float @scalbnf(float %base, i32 %square)
  ret float %scaled
}
declare float @scalbnf(float, i32)"#;

fn source(text: &str) -> Source {
    Source::new(&format!("use llvm_intrinsics::llvm_intrinsic;\n{text}"))
}

/// What `inspect --code` prints for a function with this IR, these options and this signature.
fn inspected(ir: &str, options: &str, signature: &str, triple: &str) -> String {
    let package =
        Package::new(&format!("#[llvm_intrinsic(ir = {ir:?}, {options})] unsafe fn f{signature};"));
    let mut command = Command::new(&PRODUCTS.command);
    command.current_dir(package.path("")).args([
        "inspect",
        "--code",
        "--offline",
        "--target",
        triple,
    ]);
    String::from_utf8(succeed(&mut command).stdout).unwrap()
}

#[test]
fn helpers_tables_and_the_library_come_along_without_a_clash() {
    if !has_library() {
        return;
    }
    let program = r#"
        #[llvm_intrinsic(ir = include_str!("m.ll"), function = "kernel")] unsafe fn kernel(index: usize, n: u8) -> f32;
        #[llvm_intrinsic(ir = include_str!("m.ll"), function = "fibonacci")] fn small(n: u8) -> u8;
        #[unsafe(no_mangle)] static SQUARES: u8 = 0;
        #[unsafe(no_mangle)] extern "C" fn fibonacci() {}
        fn main() { unsafe { print!("{} {} {}", kernel(2, 10), kernel(3, 1), small(12)) } }"#;
    let source = source(program);
    fs::write(source.path("m.ll"), MODULE).unwrap();
    assert_eq!(run_program(&source, source.stable_rustc()), "880 512 144");
    assert!(source.command_findings(&[]).is_empty(), "{:?}", source.command_findings(&[]));

    // These are the usual targets, of which some have pointers of 32 bits.
    let package = Package::new(&program.replace(
        "unsafe fn kernel(index: usize, n: u8) -> f32;",
        "unsafe fn kernel(_: usize, _: u8) -> f32 { 0.0 }",
    ));
    package.write("src/m.ll", MODULE);
    let package = package.prepared(&[]);
    assert_eq!(package.run(), "880 512 144");
    assert_says(
        &package.lock(),
        &[
            "function kernel",
            "signature float (i32, i8)",
            "callq _scalbnf",
            "callq scalbnf\"",
            "bl _scalbnf",
        ],
    );
}

const GATHER: &str = r#"target triple = "x86_64-unknown-linux-gnu"
define <8 x i32> @f(ptr %table, <8 x i32> %at) "target-cpu"="skylake" {
  %places = getelementptr i32, ptr %table, <8 x i32> %at
  %lanes = call <8 x i32> @llvm.masked.gather.v8i32.v8p0(<8 x ptr> %places, i32 4, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %lanes
}"#;

#[test]
fn the_processor_is_that_of_the_ir_unless_an_option_names_one() {
    if !has_library() {
        return;
    }
    let code = |options, triple| {
        inspected(GATHER, options, "(_: *const u32, _: [u32; 8]) -> [u32; 8]", triple)
    };
    assert_says(&code("", LINUX), &["avx2", "bmi2", "vpgatherdd"]);
    assert_says(&code(r#"features = "avx2""#, LINUX), &["needs avx2", "vpgatherdd"]);
    let lesser = code(r#"cpu = "nehalem""#, LINUX);
    assert!(
        lesser.contains("sse4.2") && !lesser.contains("avx") && !lesser.contains("gather"),
        "{lesser}"
    );
    assert_says(&code("", AARCH64), &["no shim", "is for x86_64"]);
}

#[test]
fn a_feature_that_rust_cannot_state_comes_along_only_where_it_is_needed() {
    if has_library() {
        let ir = |body| {
            format!(r#"define void @f(ptr %p) "target-cpu"="icelake-client" {{ {body} ret void }}"#)
        };
        let needs = |body| inspected(&ir(body), "", "(_: *mut u8)", LINUX).contains("clflushopt");
        assert!(needs("call void @llvm.x86.clflushopt(ptr %p)") && !needs("store i8 0, ptr %p"));
    }
}

#[test]
fn a_module_for_another_architecture_leaves_the_body() {
    if has_library() {
        let source = source(
            r#"#[llvm_intrinsic(ir = include_str!("m.ll"))]
            #[deny(warnings)] fn f(ignored: u32) -> u32 { #![allow(unused_variables)] 2 }
            fn main() { print!("{}", f(0)) }"#,
        );
        let module = "target triple = \"arm64-apple-macosx\" define i32 @f(i32) { ret i32 1 }";
        fs::write(source.path("m.ll"), module).unwrap();
        assert_eq!(run_program(&source, source.stable_rustc()), "2");
    }
}

#[test]
fn a_missing_feature_is_shown_at_its_instruction() {
    if has_library() {
        let ir = "define void @f(ptr %p) {\n%q = getelementptr i8, ptr %p, i64 1\n\
                  %x = load <vscale x 4 x i32>, ptr %q\nstore <vscale x 4 x i32> %x, ptr %p\nret void\n}";
        let messages =
            code_for(&format!("#[llvm_intrinsic(ir = {ir:?})] unsafe fn f(_: *mut u8);"), AARCH64)
                .unwrap_err();
        assert_says(&messages, &["at line 3 of its IR", "add \"sve\" to its `features`"]);
    }
}

#[test]
fn prepare_fails_if_a_named_target_is_left_with_nothing() {
    if has_library() {
        let declaration =
            r#"#[llvm_intrinsic("llvm.x86.bmi.pext.32")] unsafe fn f(a: u32, _: u32) -> u32"#;
        let prepare = |end| {
            Package::new(&format!("{declaration}{end}"))
                .prepare(&["--target", LINUX, "--target", AARCH64])
        };
        let (status, messages) = prepare(";");
        assert!(status != 0 && messages.contains("can't have a shim on aarch64"), "{messages}");
        assert_eq!(prepare("{ a }").0, 0);
    }
}

#[test]
fn an_accumulator_can_stay_in_its_register() {
    if !has_library() {
        return;
    }
    let expanded = |body: &str| {
        let source = source(&format!(
            r#"#[llvm_intrinsic(features = "avx2,fma", ir = "define <8 x float> @f(<8 x float> %sum, <8 x float> %a, <8 x float> %b) {{
                {body} ret <8 x float> %r }}")] pub fn f(_: [f32; 8], _: [f32; 8], _: [f32; 8]) -> [f32; 8];"#
        ));
        let text =
            String::from_utf8(succeed(source.rustc().arg("-Zunpretty=expanded")).stdout).unwrap();
        Vec::from_iter(text.split_whitespace()).join(" ")
    };
    let squared =
        "%d = fsub <8 x float> %a, %b %s = fmul <8 x float> %d, %d %r = fadd <8 x float> %sum, %s";
    assert_says(&expanded(squared), &["lateout(ymm_reg)"]);
    // LLVM commutes the last of these, or not, by the numbers of the registers.
    let of_integers = "%i = bitcast <8 x float> %a to <8 x i32> %s = mul <8 x i32> %i, %i \
        %j = bitcast <8 x float> %sum to <8 x i32> %k = add <8 x i32> %j, %s %r = bitcast <8 x i32> %k to <8 x float>";
    assert_says(&expanded(of_integers), &["lateout(ymm_reg)"]);
    let fused = "%s = fadd <8 x float> %sum, %a %r = call <8 x float> @llvm.fma.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %s)";
    assert_says(&expanded(fused), &["inout(ymm_reg) in0 => out0"]);
}

#[test]
fn a_shim_that_works_lane_by_lane_names_the_feature_that_it_lacks() {
    if has_library() {
        let findings = |options: &str| {
            let ir = "define <4 x i64> @f(<4 x double> %x) { %y = fptosi <4 x double> %x to <4 x i64> ret <4 x i64> %y }";
            let text = format!(
                "#[llvm_intrinsic(ir = {ir:?}, features = {options:?})] pub unsafe fn f(_: [f64; 4]) -> [i64; 4];"
            );
            source(&text).compiler_findings()
        };
        assert_says(&findings("avx2")[0].text, &["slow without `avx512dq`", "one lane at a time"]);
        assert!(findings("avx512dq,avx512vl").is_empty());
        // This takes many instructions, but each works on all lanes.
        let by_table = r#"#[llvm_intrinsic("llvm.ctpop.v4i32", features = "ssse3")] pub fn f(_: [u32; 4]) -> [u32; 4];"#;
        assert!(source(by_table).compiler_findings().is_empty());
    }
}

#[test]
fn a_build_warns_of_sse_code_in_a_caller_with_avx() {
    if has_library() {
        let messages = |options, caller| {
            let text = format!(
                r#"#[llvm_intrinsic("llvm.fmuladd.v4f32", {options})] fn mad(a: [f32; 4], b: [f32; 4], c: [f32; 4]) -> [f32; 4];
                #[target_feature(enable = "{caller}")]
                pub unsafe fn squares(all: &[[f32; 4]]) -> [f32; 4] {{ all.iter().fold([0.0; 4], |sum, x| mad(*x, *x, sum)) }}"#
            );
            source(&text).build_messages()
        };
        assert_says(
            &messages("", "fma"),
            &["`mad` puts SSE instructions into `squares`", "lib.rs:4", "1 warning"],
        );
        assert_says(&messages(r#"features = "fma""#, "fma"), &["0 warnings"]);
        assert_says(&messages("", "sse4.1"), &["0 warnings"]);
    }
}
