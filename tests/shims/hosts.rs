//! Toolchains that have their LLVM in another form, or not at all, and projects that move.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use intrinsics_core::live::{LIBRARY_VARIABLE, SEARCH_VARIABLE};
use intrinsics_core::toolchain::Toolchain;

use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{GATES, PRODUCTS, REPOSITORY, Source, has_library, json_lines, skip, succeed};

const X86_64: &str = "x86_64-unknown-linux-gnu";

const SHIM: &str =
    r#"#[llvm_intrinsics::llvm_intrinsic("llvm.sqrt.bf16")] pub fn root(bits: u16) -> u16;"#;

/// Only a trial can judge these calls. The first is right.
const CALLS: &str = r#"
    #[repr(simd)] pub struct Words([i32; 4]);
    #[repr(simd)] pub struct Bytes([i8; 16]);
    unsafe extern "unadjusted" {
        #[link_name = "llvm.aarch64.dmb"] fn barrier(kind: i32);
        #[link_name = "llvm.aarch64.neon.sdot.v4i32.v16i8"] fn dot(a: Words, b: Bytes, c: Bytes) -> Words;
        #[link_name = "llvm.aarch64.neon.sdot.v4i32.v4i32"] fn odd(a: Words, b: Words, c: Words) -> Words;
    }
    unsafe fn right() { barrier(15); }
    unsafe fn too_far() { barrier(40); }
    unsafe fn lacks(a: Words, b: Bytes) { dot(a, b, b); }
    unsafe fn hopeless(a: Words) { odd(a, a, a); }"#;

/// Whether the cross toolchain has both forms of LLVM. If not, it says that a test is skipped.
fn has_both() -> bool {
    let toolchain = Toolchain::of(cross::program("rustc")).unwrap();
    let has_both = toolchain.llvm_search().library(None).is_ok()
        && toolchain.llvm_search().llc_path().unwrap().is_file();
    if !has_both {
        skip::say("the toolchain lacks a shared libLLVM or the component llvm-tools");
    }
    has_both
}

/// The command, beside `source` and with a cache of its own.
fn command(source: &Source, arguments: &str) -> Command {
    let mut command = Command::new(&PRODUCTS.command);
    command.current_dir(source.path("")).args(arguments.split_whitespace());
    command.env("INTRINSICS_CACHE", source.path("cache")).env_remove(LIBRARY_VARIABLE);
    command
}

fn printed(Output { stdout, stderr, .. }: Output) -> String {
    String::from_utf8([stdout, stderr].concat()).unwrap()
}

/// What the command prints, which must be the same with `llc` as with the library.
#[track_caller]
fn same_with_llc(source: &Source, arguments: &str) -> String {
    let [library, llc] = ["", "llc"].map(|visible| {
        let mut command = command(source, arguments);
        command.env("RUSTC", cross::program("rustc")).env(SEARCH_VARIABLE, visible);
        printed(command.output().unwrap())
    });
    assert_eq!(library, llc, "{arguments}");
    llc
}

#[test]
fn llc_makes_the_same_shims_as_the_library() {
    if !has_both() {
        return;
    }
    let source = Source::new("");
    let portable =
        "llvm.sqrt.bf16 llvm.sqrt.v8f32 llvm.umul.with.overflow.i64 llvm.bitreverse.v4i32";
    for (arguments, target, expected) in [
        (portable, "x86_64-pc-windows-msvc", "naked_asm!"),
        (portable, "aarch64-apple-darwin", "naked_asm!"),
        ("llvm.is.fpclass.f32 --immediate 1..=20", X86_64, "ucomiss"),
        ("llvm.x86.aesni.aeskeygenassist --immediate 0..=255", X86_64, "aeskeygenassist"),
        ("llvm.aarch64.crc32b", AARCH64, "crc32b {"),
        ("llvm.aarch64.neon.sdot.v4i32.v4i32", AARCH64, "Cannot select"),
    ] {
        let text =
            same_with_llc(&source, &format!("shim {arguments} --target {target} --emit rust"));
        assert!(text.contains(expected), "no `{expected}` in {text}");
    }
}

#[test]
fn llc_writes_the_bitcode_of_a_gpu_shim() {
    if !has_both() {
        return;
    }
    let source = Source::new("");
    let arguments =
        "shim llvm.nvvm.read.ptx.sreg.tid.x --target nvptx64-nvidia-cuda --emit llvm-bc";
    let mut shim = command(&source, &format!("{arguments} -o shim.bc"));
    succeed(shim.env("RUSTC", cross::program("rustc")).env(SEARCH_VARIABLE, "llc"));
    let text = same_with_llc(&source, "check shim.bc");
    assert!(text.contains("Checked 1 declaration") && text.contains(" 0 errors"), "{text}");
}

#[test]
fn llc_gives_the_same_findings_as_the_library() {
    if !has_both() {
        return;
    }
    let source = Source::new("");
    fs::write(source.path("calls.rs"), format!("{GATES} {CALLS}")).unwrap();
    let text = same_with_llc(&source, &format!("check calls.rs --target {AARCH64}"));
    for lint in ["bad_immediate", "missing_feature", "unsupported_call"] {
        assert_eq!(text.matches(&format!("[intrinsics::{lint}]")).count(), 1, "{text}");
    }
    assert!(text.contains("; 0 calls unchecked"), "{text}");

    let module = "define void @f() {\n  %x = add i32 %x, 1\n  ret void\n}\n";
    fs::write(source.path("invalid.ll"), module).unwrap();
    let text = same_with_llc(&source, &format!("check invalid.ll --target {X86_64}"));
    assert!(text.contains("Only PHI nodes may reference their own value"), "{text}");
}

#[test]
fn without_llvm_a_shim_names_the_component_and_calls_are_unchecked() {
    let source = Source::new(SHIM);
    let mut rustc = source.rustc();
    rustc.env_remove(LIBRARY_VARIABLE).env(SEARCH_VARIABLE, "none");
    let errors = printed(rustc.output().unwrap());
    assert!(errors.contains("`rustup component add llvm-tools`"), "{errors}");

    let source = Source::new(&format!("{GATES} {CALLS}"));
    let mut check = command(&source, &format!("check lib.rs --target {AARCH64} -W unchecked_call"));
    let text = printed(succeed(check.env(SEARCH_VARIABLE, "none")));
    assert!(text.contains("4 calls unchecked") && text.contains("add llvm-tools"), "{text}");

    let text = printed(check.env(SEARCH_VARIABLE, "lld").output().unwrap());
    assert!(text.contains("is `lld`, but must be `llc`, `none` or empty"), "{text}");
}

/// The command on a toolchain that has LLVM linked in, and this script as its `llc`.
#[cfg(unix)]
fn on_static_toolchain(source: &Source, llc: Option<&str>, arguments: &str) -> String {
    let install = |path: &str, script: &str| {
        fs::create_dir_all(source.path(path).parent().unwrap()).unwrap();
        fs::write(source.path("script"), format!("#!/bin/sh\n{script}\n")).unwrap();
        // A file that this process has had open for writing may not be run yet.
        succeed(Command::new("install").arg(source.path("script")).arg(source.path(path)));
    };
    let version = format!("host: {X86_64}\nrelease: 1.95.0\nLLVM version: 22.1.2");
    install("rustc", &format!("if [ $1 = -vV ]; then echo '{version}'; else dirname \"$0\"; fi"));
    if let Some(script) = llc {
        install(&format!("lib/rustlib/{X86_64}/bin/llc"), script);
    }
    printed(command(source, arguments).env("RUSTC", source.path("rustc")).output().unwrap())
}

#[test]
#[cfg(unix)]
fn an_llc_that_is_absent_or_broken_is_named() {
    let source = Source::new("");
    let shim = |llc| on_static_toolchain(&source, llc, "shim llvm.sqrt.f32 --emit rust");
    let text = shim(None);
    for words in ["has no shared libLLVM", "/bin/llc`", "`rustup component add llvm-tools`"] {
        assert!(text.contains(words), "no `{words}` in {text}");
    }
    let text = shim(Some("echo 'a library is missing' >&2; exit 127"));
    assert!(text.contains("/bin/llc`") && text.contains("a library is missing"), "{text}");
    let text = shim(Some("echo hello"));
    assert!(text.contains("/bin/llc`: it gave no version"), "{text}");
}

#[test]
#[cfg(unix)]
fn calls_that_compile_share_a_process_of_llc() {
    let calls = String::from_iter((0..16).map(|kind| format!("barrier({kind});")));
    let source = Source::new(&format!(
        r#"{GATES} unsafe extern "C" {{ #[link_name = "llvm.aarch64.dmb"] fn barrier(kind: i32); }}
        unsafe fn all() {{ {calls} }}"#
    ));
    let llc = Some("grep -c '^define' >>functions");
    let text = on_static_toolchain(&source, llc, &format!("check lib.rs --target {AARCH64}"));
    assert!(text.contains("16 calls") && text.contains("; 0 calls unchecked"), "{text}");
    // One process stands for a release build, and one for a debug build.
    assert_eq!(fs::read_to_string(source.path("functions")).unwrap(), "16\n16\n");
}

#[test]
#[ignore = "slow; `.ci/run slow-tests` runs it"]
fn a_built_project_still_expands_after_a_move() {
    if !has_library() {
        return;
    }
    let [old, new] = ["old", "new"].map(|it| Path::new(env!("CARGO_TARGET_TMPDIR")).join(it));
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
         [dependencies]\nllvm-intrinsics.path = '{REPOSITORY}'"
    );
    _ = fs::remove_dir_all(&new);
    fs::create_dir_all(&old).unwrap();
    fs::write(old.join("Cargo.toml"), manifest).unwrap();
    let rebuilt = |project: &Path| {
        fs::write(project.join("lib.rs"), SHIM).unwrap();
        let mut check = Builder::Stable.cargo(project);
        // The target folder must move with the project, so it can't be the shared one.
        check.args(["check", "--target-dir=target", "--message-format=json"]);
        let artifacts = json_lines(&succeed(check.env_remove(LIBRARY_VARIABLE)).stdout);
        let rebuilt = artifacts.iter().filter(|it| it["fresh"] == false);
        Vec::from_iter(rebuilt.map(|it| it["target"]["name"].clone()))
    };
    rebuilt(&old);
    fs::rename(&old, &new).unwrap();
    // Macros that were built again would know the new path anyway.
    assert_eq!(rebuilt(&new), ["user"]);
    // The next run finds the dependencies built.
    fs::rename(&new, &old).unwrap();
}
