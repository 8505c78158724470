//! What a shim must not do to the code around it. `cargo xtask run-shims` watches the registers.

use std::process::Command;

use crate::run_program;
use crate::support::cross::{self, AARCH64};
use crate::support::{PRODUCTS, Source, has_library, succeed};

fn errors(text: &str) -> String {
    let output = Source::new(text).stable_rustc().arg("--crate-type=lib").output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

/// The Rust that the command writes, or its error.
pub(crate) fn emit(arguments: &str) -> Result<String, String> {
    let mut command = Command::new(&PRODUCTS.command);
    let output = command.args(["shim", "--emit=rust"]).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn only_a_safe_shim_is_unsafe_code() {
    if !has_library() {
        return;
    }
    let shim = r#"#[llvm_intrinsics::llvm_intrinsic("llvm.sqrt.f32")] pub fn root(x: f32) -> f32;"#;
    let refused = errors(&format!("#![forbid(unsafe_code)] {shim}"));
    assert!(refused.contains("unsafe_code") && refused.contains("1 previous error"), "{refused}");
    assert_eq!(errors(&format!("#![deny(unsafe_code)] #[allow(unsafe_code)] {shim}")), "");
    assert_eq!(errors(&format!("#![forbid(unused)] {shim} pub fn f() {{ root(1.0); }}")), "");
    let derived =
        "#![forbid(unsafe_code)] #[derive(llvm_intrinsics::LlvmType)] pub struct A(pub u8);";
    assert_eq!(errors(derived), "");
}

#[test]
fn a_runtime_call_does_not_clash_with_the_users_declaration() {
    if !has_library() {
        return;
    }
    let source = Source::new(
        r#"#![forbid(warnings, clashing_extern_declarations)]
        #[llvm_intrinsics::llvm_intrinsic("llvm.sin.f64")] fn sine(x: f64) -> f64;
        fn main() {
            unsafe extern "C" { safe fn sin(x: f64) -> f64; }
            print!("{}", sine(1.0) == sin(1.0));
        }"#,
    );
    assert_eq!(run_program(&source, source.stable_rustc()), "true");
}

#[test]
fn what_would_be_wrong_in_a_shim_is_refused() {
    if !has_library() {
        return;
    }
    for (name, target, reason) in [
        ("llvm.get.fpenv.i64", "x86_64-unknown-linux-gnu", "one valid width"),
        ("llvm.set.fpmode.i32", "x86_64-unknown-linux-gnu", "one valid width"),
        ("llvm.frexp.f64.i16", "x86_64-unknown-linux-gnu", "exponent is an `i32`"),
        ("llvm.swift.async.context.addr", AARCH64, "about the function that calls it"),
        ("llvm.aarch64.irg.sp", AARCH64, "about the function that calls it"),
        ("llvm.sqrt.f16", "x86_64-apple-darwin", "can't reach on x86_64-apple-darwin"),
        ("llvm.sin.f128", "aarch64-apple-darwin", "`sinl`"),
        ("llvm.reset.fpenv", "aarch64-apple-darwin", "`fesetenv`"),
        ("llvm.powi.f64.i32", "x86_64-pc-windows-msvc", "`__powidf2`"),
        ("llvm.powi.f64.i32", "x86_64-pc-cygwin", "`__powidf2`"),
    ] {
        let error = emit(&format!("{name} --target={target}")).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn code_that_may_trap_is_not_pure() {
    if has_library() {
        let emit = |name| {
            emit(&format!("{name} --immediate=3 --target=x86_64-unknown-linux-gnu")).unwrap()
        };
        assert!(
            emit("llvm.smul.fix.i32").contains("pure")
                && !emit("llvm.sdiv.fix.i32").contains("pure")
        );
    }
}

/// What the other toolchain's rustc says of a library for a target, and its assembly.
fn cross_compile(text: &str, triple: &str) -> (String, String) {
    let source = Source::new(&format!("#![no_std] {text}"));
    let mut rustc = Command::new(cross::program("rustc"));
    rustc.current_dir(source.path("")).args(["lib.rs", "--edition=2024", "--crate-type=lib"]);
    let output = rustc.args(["--emit=obj,asm=-", "--target", triple]).output().unwrap();
    (String::from_utf8(output.stderr).unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn emitted_rust_builds_only_where_it_is_right() {
    let (linux, windows, macos) =
        ("x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "aarch64-apple-darwin");
    if !has_library() || ![windows, macos].into_iter().all(cross::has_target) {
        return;
    }
    for (name, made_for, built_for, is_right) in [
        ("llvm.powi.f64.i32", linux, windows, false),
        ("llvm.sqrt.f64", linux, windows, true),
        ("llvm.fabs.f64", windows, windows, true),
        ("llvm.sin.f64", AARCH64, macos, false),
        ("llvm.sin.f64", macos, macos, true),
        ("llvm.get.active.lane.mask.v4i1.i32", macos, macos, true),
    ] {
        let (shim, symbol) =
            (emit(&format!("{name} --target={made_for}")).unwrap(), name.replace('.', "_"));
        let user =
            format!("{shim} #[unsafe(no_mangle)] pub fn f() -> *const () {{ {symbol} as _ }}");
        let (errors, _) = cross_compile(&user, built_for);
        assert!(
            if is_right { errors.is_empty() } else { errors.contains("E0425") },
            "{name}: {errors}"
        );
    }
}

#[test]
fn the_assembler_is_left_as_it_was_found() {
    if !has_library() || !cross::has_target(AARCH64) {
        return;
    }
    // Inline with an inferred feature, inline with an unstable one, and naked with a feature.
    for (name, flags) in [
        ("llvm.aarch64.neon.frecpe.f16", ""),
        ("llvm.aarch64.ld64b", ""),
        ("llvm.sqrt.v16f16", " --target-feature=+fp16"),
    ] {
        let (shim, symbol) =
            (emit(&format!("{name} --target={AARCH64}{flags}")).unwrap(), name.replace('.', "_"));
        let user =
            format!("{shim} #[unsafe(no_mangle)] pub fn f() -> *const () {{ {symbol} as _ }}");
        let (errors, assembly) = cross_compile(&user, AARCH64);
        assert_eq!(errors, "");
        let directives: Vec<_> =
            assembly.lines().filter_map(|it| it.trim().strip_prefix(".arch")).collect();
        let undone = directives.iter().filter(|it| it.contains("no")).count();
        assert_eq!(directives.len(), 2 * undone, "{assembly}");
    }
}

#[test]
fn wide_vectors_work_where_the_target_names_a_processor() {
    for library in crate::support::library::several() {
        let mut command = Command::new(&PRODUCTS.command);
        command.args([
            "shim",
            "llvm.x86.avx512.max.ps.512",
            "--emit=asm",
            "--target=x86_64-apple-darwin",
        ]);
        let assembly = succeed(command.env("INTRINSICS_LLVM_LIB", library)).stdout;
        assert!(String::from_utf8(assembly).unwrap().contains("%zmm"));
    }
}
