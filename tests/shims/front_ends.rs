//! The attribute, `check`, `prepare` and `shim` give one answer to one request.

use std::fs;
use std::process::Command;

use crate::package::{assert_says, code_for};
use crate::support::{GATES, PRODUCTS, Source, has_library};

const LINUX: &str = "x86_64-unknown-linux-gnu";

/// Whether the command passes for `LINUX` in the source's folder, and its messages.
fn command(source: &Source, arguments: &[&str]) -> (bool, String) {
    let mut command = Command::new(&PRODUCTS.command);
    command.current_dir(source.path("")).args(arguments).args(["--target", LINUX]);
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

fn with_attribute(rest: &str) -> String {
    format!("#[llvm_intrinsics::llvm_intrinsic({rest}")
}

/// A function of IR that prefetches, with `write` as the second argument.
fn prefetch_in_ir(write: &str) -> String {
    format!(
        "define void @f(ptr %at) {{\n\
         call void @llvm.prefetch.p0(ptr %at, i32 {write}, i32 0, i32 1)\nret void\n}}\n"
    )
}

/// What each front end makes of each way to pass `write` to `llvm.prefetch`: where it was asked,
/// whether it passes, and its messages.
fn answers_to_prefetch(write: i64) -> Vec<(String, bool, String)> {
    let (literal, named) = (prefetch_in_ir(&write.to_string()), prefetch_in_ir("${W}"));
    let ranged = format!(
        r#""llvm.prefetch.p0", range(W = 0 | {write}, L = 0, D = 1))]
        pub unsafe fn f<const W: i32, const L: i32, const D: i32>(_at: *const u8)"#
    );
    let functions = [
        format!("{ranged};"),
        format!("{ranged} {{}}"),
        format!("ir = {literal:?})] pub unsafe fn f(at: *const u8);"),
        format!(
            "ir = {named:?}, range(W = 0 | {write}))] pub unsafe fn f<const W: i32>(at: *const u8);"
        ),
    ];
    let mut answers = Vec::new();
    let mut add =
        |asked: &str, (passes, messages)| answers.push((asked.to_owned(), passes, messages));
    for function in functions.map(|it| with_attribute(&it)) {
        let source = Source::new(&function);
        let errors = Vec::from_iter(source.compiler_findings().into_iter().map(|it| it.text));
        add(&format!("the attribute in {function}"), (errors.is_empty(), errors.concat()));
        add(&format!("check of {function}"), command(&source, &["check", "lib.rs"]));
        let tables = command(&source, &["check", "lib.rs", "--oracle=tables"]);
        add(&format!("check without LLVM of {function}"), tables);
        let prepared = code_for(&function, LINUX);
        add(
            &format!("prepare of {function}"),
            (prepared.is_ok(), prepared.err().unwrap_or_default()),
        );
    }
    let source = Source::new(&format!(
        r#"{GATES} unsafe extern "unadjusted" {{
            #[link_name = "llvm.prefetch.p0"] fn prefetch(at: *const u8, w: i32, l: i32, d: i32);
        }}
        pub unsafe fn f(at: *const u8) {{ unsafe {{ prefetch(at, {write}, 0, 1) }} }}"#
    ));
    add("check of a call", command(&source, &["check", "lib.rs"]));
    let declaration = "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)\n";
    fs::write(source.path("f.ll"), literal + declaration).unwrap();
    add("check of a file of IR", command(&source, &["check", "f.ll"]));
    let first = format!("--immediate={write}");
    for emit in ["--emit=rust", "--emit=llvm-ir", "--emit=asm"] {
        let arguments =
            ["shim", "llvm.prefetch.p0", &first, "--immediate=0", "--immediate=1", emit];
        add(&format!("shim {emit}"), command(&source, &arguments));
    }
    answers
}

#[test]
fn an_immediate_is_held_to_its_range_however_it_is_written() {
    if !has_library() {
        return;
    }
    for (asked, passes, messages) in answers_to_prefetch(7) {
        let is_bad_immediate = messages.contains("[intrinsics::bad_immediate]")
            && messages.contains("argument 2 of `llvm.prefetch.p0` is out of range");
        assert!(!passes && is_bad_immediate, "{asked}:\n{messages}");
    }
    for (asked, passes, messages) in answers_to_prefetch(1) {
        assert!(passes, "{asked}:\n{messages}");
    }
}

#[test]
fn a_whole_byte_may_be_written_as_signed() {
    if !has_library() {
        return;
    }
    let (name, vector) = ("llvm.x86.sse41.mpsadbw", "<16 x i8>");
    let ir = format!(
        "define <8 x i16> @f({vector} %a) {{ %r = call <8 x i16> @{name}({vector} %a, {vector} %a, i8 -1) \
         ret <8 x i16> %r }}"
    );
    for function in [
        format!(
            "{name:?}, range(N = -1))] unsafe fn f<const N: i8>(a: [u8; 16], b: [u8; 16]) -> [u16; 8];"
        ),
        format!("ir = {ir:?})] unsafe fn f(a: [u8; 16]) -> [u16; 8];"),
    ] {
        assert_says(&code_for(&with_attribute(&function), LINUX).unwrap(), &["mpsadbw "]);
    }
}

#[test]
fn a_fallback_covers_what_a_target_lacks_but_no_fault() {
    if !has_library() {
        return;
    }
    let refused = with_attribute(
        r#"ir = "define ptr @f() { %r = call ptr @llvm.frameaddress.p0(i32 0) ret ptr %r }")]
        pub fn f() -> *mut u8 { core::ptr::null_mut() }"#,
    );
    let source = Source::new(&refused);
    let [found] = &source.compiler_findings()[..] else { panic!() };
    assert!(found.level == "warning" && found.text.contains("body runs"), "{found:?}");
    assert!(source.command_findings(&[]).is_empty());

    let source = Source::new(&with_attribute(
        r#"ir = "define i32 @f() { ret i32 ${N} }", range(N = 0..=9999))]
        pub fn f<const N: i32>() -> i32 { N }"#,
    ));
    for findings in [source.compiler_findings(), source.command_findings(&[])] {
        let [found] = &findings[..] else { panic!("{findings:?}") };
        assert!(found.level == "error" && found.text.contains("4096 combinations"), "{found:?}");
    }
}

#[test]
fn check_makes_a_function_of_ir_without_the_features_that_the_build_turns_off() {
    if !has_library() {
        return;
    }
    let source = Source::new(&with_attribute(
        r#"ir = "define double @f(double %a) { ret double %a }")] pub fn f(a: f64) -> f64;"#,
    ));
    assert!(command(&source, &["check", "lib.rs", "--target-feature=-crt-static"]).0);
    let (passes, messages) = command(&source, &["check", "lib.rs", "--target-feature=-sse2"]);
    assert!(!passes && messages.contains("the build changes `sse2`"), "{messages}");
}

#[test]
fn shim_gives_the_remedy_that_the_attribute_would() {
    if !has_library() {
        return;
    }
    let arguments = ["shim", "llvm.x86.atomic.bts.rm.i128", "--emit=rust"];
    let (passes, messages) = command(&Source::new(""), &arguments);
    assert!(!passes);
    assert_says(&messages, &["the instance `llvm.x86.atomic.bts.rm.i32` compiles"]);
}

#[test]
fn check_fails_on_a_function_if_and_only_if_the_attribute_does() {
    if !has_library() || !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return;
    }
    let vector = "core::arch::x86_64::__m128i";
    for (rest, passes) in [
        (
            format!(r#""llvm.x86.sse2.padds.b")] pub fn f(a: {vector}, b: {vector}) -> {vector};"#),
            true,
        ),
        (
            format!(r#""llvm.x86.sse2.pmaxs.w")] pub fn f(a: {vector}, b: {vector}) -> {vector};"#),
            false,
        ),
        (r#""llvm.ctpop.i32")] pub fn f(x: u64) -> u64;"#.to_owned(), false),
        (r#""llvm.ctpop")] pub fn f(x: u64) -> u64;"#.to_owned(), false),
        (r#""llvm.x86.rdpid")] pub fn f() -> u32;"#.to_owned(), false),
        (r#""llvm.x86.rdpid")] pub fn f() -> u32 { 0 }"#.to_owned(), false),
        (r#""llvm.x86.rdpid", detect)] pub fn f() -> u32 { 0 }"#.to_owned(), false),
        (r#""llvm.x86.rdpid")] pub(crate) unsafe extern "C" fn f() -> u32;"#.to_owned(), true),
        (r#""llvm.x86.bmi.pext.32")] pub fn f(a: u32, b: u32) -> u32;"#.to_owned(), true),
        (r#""llvm.vscale.i32")] pub fn f() -> u32 { 1 }"#.to_owned(), true),
    ] {
        let source = Source::new(&with_attribute(&rest));
        let built = source.stable_rustc().args(["--crate-type=lib", "--emit=metadata"]).output();
        assert_eq!(built.unwrap().status.success(), passes, "{rest}");
        let (is_clean, said) = command(&source, &["check", "lib.rs"]);
        assert_eq!(is_clean, passes, "{rest}\n{said}");
        // The lanes of `__m128i` are not those of the instruction, so this would give wrong results.
        assert!(!said.contains("llvm.smax.v2i64"), "{said}");
    }
}
