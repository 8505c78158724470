//! Files of IR and bitcode, and the merging of kernels.

use std::process::Command;

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Run, Sandbox};

const NVPTX: &str = "--target=nvptx64-nvidia-cuda";

/// It needs no `core`, so any rustc builds it.
const TWINS: &str = r#"#![feature(no_core, lang_items, abi_ptx)]
#![no_core]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
impl Copy for u32 {}
#[unsafe(no_mangle)] pub unsafe extern "ptx-kernel" fn first(out: *mut u32) { *out = 7 }
#[unsafe(no_mangle)] pub unsafe extern "ptx-kernel" fn second(out: *mut u32) { *out = 7 }
"#;

/// Runs with the active toolchain's LLVM. It is `None` if that can't be loaded.
fn with_llvm(sandbox: &Sandbox, arguments: &str) -> Option<Run> {
    let run = Run::of(&mut sandbox.unpinned(arguments));
    if run.stderr.contains("has no shared libLLVM") {
        crate::skip::say("this toolchain has no shared libLLVM");
        return None;
    }
    Some(run)
}

#[test]
fn identical_kernels_are_reported_only_where_they_may_merge() {
    let sandbox = Sandbox::new(&[("lib.rs", TWINS)]);
    for (flag, status, words) in
        [("-Zmerge-functions=aliases", 1, "kernel_merging"), ("", 0, "0 errors")]
    {
        let mut check = sandbox.command(&format!("check lib.rs {NVPTX}"));
        Run::of(check.env("RUSTFLAGS", flag)).expect(status, words);
        sandbox.run(&format!("check lib.rs {flag}")).expect(status, words);

        let mut rustc = Command::new("rustc");
        rustc.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1").args(flag.split_whitespace());
        rustc.args(["lib.rs", "--crate-type=lib", "--emit=llvm-ir,llvm-bc", "-O", NVPTX]);
        Run::of(&mut rustc).expect(0, "");
        sandbox.run("check lib.ll").expect(status, words);
        with_llvm(&sandbox, "check lib.bc").inspect(|run| run.expect(status, words));
    }
}

#[test]
fn each_fault_of_a_module() {
    let module = r#"target triple = "nvptx64-nvidia-cuda"
declare float @llvm.sqrt.f32(i32)
declare i64 @llvm.x86.rdtsc()
declare void @llvm.nvvm.cp.async.wait.group(i32 immarg)
declare { i32, i1 } @llvm.nvvm.elect.sync(i32)
define ptx_kernel void @inner(i32 %pending, ptr %p) #0 {
  call void @llvm.nvvm.cp.async.wait.group(i32 %pending)
  %leader = call { i32, i1 } @llvm.nvvm.elect.sync(i32 -1)
  %shared = bitcast ptr %p to ptr addrspace(3)
  ret void
}
define ptx_kernel void @outer(ptr %p) {
  tail call ptx_kernel void @inner(i32 0, ptr %p)
  ret void
}
attributes #0 = { "target-cpu"="sm_80" }
"#;
    let sandbox = Sandbox::new(&[("kernel.ll", module)]);
    if with_llvm(&sandbox, "check kernel.ll").is_some_and(|run| run.stderr.contains("LLVM 22")) {
        assert_cmd_snapshot!(sandbox.command("check kernel.ll --message-format short"));
    }
}

#[test]
fn broken_modules_get_a_diagnostic() {
    let sandbox = Sandbox::new(&[
        ("cut.ll", "define void @f() {\n  %x = add i32\n"),
        ("invalid.ll", "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}\n"),
        ("noise.bc", "BC\u{c0}\u{de} and nothing more"),
    ]);
    for (file, status, words) in
        [("cut.ll", 1, "invalid_ir"), ("invalid.ll", 1, "invalid_ir"), ("noise.bc", 2, "noise.bc")]
    {
        with_llvm(&sandbox, &format!("check {file}")).inspect(|run| run.expect(status, words));
    }
}

#[test]
fn a_shim_gets_the_requested_ptx_version() {
    let (sandbox, shim) = (Sandbox::new(&[]), format!("shim {NVPTX} --emit asm"));
    let elect = |flags| with_llvm(&sandbox, &format!("{shim} llvm.nvvm.elect.sync {flags}"));
    let Some(run) = elect("--target-cpu sm_90 --target-feature +ptx85") else { return };
    assert!(run.stdout.contains(".version 8.5"), "{}", run.stderr);
    elect("--target-cpu sm_90").unwrap().expect(2, "needs PTX 8.0");
    elect("--target-cpu sm_70").unwrap().expect(2, "`sm_90`");
}

#[test]
fn ir_that_rustc_would_not_write_raises_no_alarm() {
    let module = r#"target triple = "x86_64-unknown-linux-gnu"
declare float @llvm.fma.f32(float,
    float, float
)
declare void @llvm.prefetch.p1(i8 addrspace(1)*, i32, i32, i32)
declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
define i32 @inlined() #0 {
  %sum = call i32 @llvm.x86.sse42.crc32.32.32(i32 1, i32 2)
  ret i32 %sum
}
attributes #0 = { alwaysinline "target-cpu"="x86-64" }
"#;
    let sandbox = Sandbox::new(&[("a.ll", module), ("b.ll", &module.replace("alwaysinline", ""))]);
    sandbox.run("check a.ll -A invalid_ir").expect(0, "0 errors, 1 warning, 1 unresolved");
    sandbox.run("check b.ll -A invalid_ir").expect(0, "missing_feature");
    sandbox.run("check b.ll -A invalid_ir --target-feature +sse4.2").expect(0, " 1 warning");
}

#[test]
fn a_generation_that_is_too_old_is_found_by_trial() {
    let sandbox = Sandbox::new(&[]);
    let shim = "shim llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16 --target amdgcn-amd-amdhsa --emit llvm-bc -o a.bc";
    let Some(new) = with_llvm(&sandbox, &format!("{shim} --target-cpu gfx1100")) else { return };
    new.expect(0, "");
    with_llvm(&sandbox, &format!("{shim} --target-cpu gfx900")).unwrap().expect(2, "`gfx1100`");
}

#[test]
fn a_file_of_ir_replaces_no_package_that_is_named() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "[package]\nname = \"kit\""),
        ("src/lib.rs", r#"extern "C" { #[link_name = "llvm.sqrt.f32"] fn sqrt(x: i32) -> f32; }"#),
        ("empty.ll", ""),
    ]);
    sandbox.run("check empty.ll").expect(0, "0 errors");
    sandbox.run("check empty.ll --workspace").expect(1, "signature_mismatch");
    let both = format!("check empty.ll {NVPTX} --target=x86_64-unknown-linux-gnu");
    sandbox.run(&both).expect(2, "empty.ll is for one target");
}

#[test]
fn a_word_before_a_type_is_no_crash() {
    let sandbox = Sandbox::new(&[("odd.ll", "%x = a\u{e9}\u{e9}tail type { i8 }\n")]);
    with_llvm(&sandbox, "check odd.ll").inspect(|run| run.expect(1, "invalid_ir"));
}

#[test]
fn line_endings_and_a_bom_change_nothing() {
    let module = "; a comment\ndeclare i32 @llvm.trap()\ndeclare void @llvm.donothing()\n";
    let printed = |text: String| {
        Sandbox::new(&[("a.ll", &text)]).run("check a.ll --message-format short").stderr
    };
    let expected = printed(module.to_owned());
    assert!(expected.contains("a.ll:2:") && expected.contains("2 declarations"), "{expected}");
    for text in
        [module.replace('\n', "\r"), module.replace('\n', "\r\n"), format!("\u{feff}{module}")]
    {
        assert_eq!(printed(text), expected);
    }
}

#[test]
fn bitcode_with_debug_information_may_be_wrong() {
    let source = r#"#![feature(link_llvm_intrinsics)]
        extern "C" { #[link_name = "llvm.sqrt.f32"] fn root(x: i32) -> f32; }
        pub fn f(x: i32) -> f32 { unsafe { root(x) } }"#;
    let sandbox = Sandbox::new(&[("lib.rs", source)]);
    let mut rustc = Command::new("rustc");
    rustc.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1");
    rustc.args(["lib.rs", "--crate-type=lib", "--emit=llvm-bc", "-g", "-Cno-prepopulate-passes"]);
    Run::of(&mut rustc).expect(0, "");
    with_llvm(&sandbox, "check lib.bc").inspect(|run| run.expect(1, "signature_mismatch"));
}

#[test]
fn syntax_that_is_not_known_is_counted_as_unchecked() {
    let module = r#"target triple = "x86_64-unknown-linux-gnu"
declare void @llvm.trap()
define void @novel() {
  someday call void @llvm.trap()
  ret void
}
"#;
    let sandbox = Sandbox::new(&[("a.ll", module)]);
    sandbox.run("check a.ll -A invalid_ir").expect(0, "1 call unchecked");
    let listed = sandbox.run("check a.ll -A invalid_ir -W unchecked_call");
    for words in ["`novel` is not checked", "a.ll:4:3", "expected an instruction, found `someday`"]
    {
        listed.expect(0, words);
    }
}
