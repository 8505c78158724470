//! `cargo intrinsics shim`

use insta_cmd::assert_cmd_snapshot;

use crate::oracles::live_major;
use crate::sandbox::{Sandbox, X86_64};

#[test]
fn ir_for_each_value_of_an_immediate() {
    let arguments = format!("shim llvm.is.fpclass.bf16 {X86_64} --immediate 3..=4 --emit llvm-ir");
    assert_cmd_snapshot!(Sandbox::new(&[]).command(&arguments));
}

#[test]
fn compiled_forms() {
    let Some(major) = live_major() else { return };
    let sandbox = Sandbox::new(&[]);
    for (emit, start) in [("llvm-bc", &b"BC\xc0\xde"[..]), ("obj", b"\x7fELF"), ("asm", b"\t.")] {
        let run = sandbox
            .run(&format!("shim llvm.fabs.v8bf16 {X86_64} --llvm {major} --emit {emit} -o out"));
        run.expect(0, "");
        assert!(std::fs::read(sandbox.path().join("out")).unwrap().starts_with(start), "{emit}");
    }
    let other = "--target mips64-unknown-linux-gnuabi64 --emit rust";
    sandbox
        .run(&format!("shim llvm.fabs.f32 --llvm {major} {other}"))
        .expect(2, "the usual targets of x86_64, aarch64, ");
}

#[test]
fn a_feature_that_is_turned_off_stays_off() {
    let Some(major) = live_major() else { return };
    let run = |flags: &str| {
        let build = format!("{X86_64} --llvm {major} --target-cpu haswell");
        Sandbox::new(&[]).run(&format!("shim llvm.fmuladd.f32 {build} {flags}"))
    };
    assert!(run("--emit asm").stdout.contains("vfmadd"));
    assert!(run("--emit asm --target-feature=-fma").stdout.contains("vmulss"));
    assert!(run("--emit rust --target-feature=-fma").stdout.contains("vmulss"));
    run("--emit rust --target-feature=-sse2").expect(2, "the build changes `sse2`");
}

#[test]
fn an_older_rustc_gets_the_features_that_it_has_stable() {
    let Some(major) = live_major() else { return };
    let build = format!("{X86_64} --llvm {major} --rustc-version 1.89 --emit rust");
    let text = |name| Sandbox::new(&[]).run(&format!("shim {name} {build}")).stdout;
    assert!(text("llvm.x86.aesni.aesenc").contains(r#"enable = "aes""#));
    let unstable = text("llvm.x86.sse4a.insertq");
    assert!(unstable.contains("insertq") && !unstable.contains("enable ="), "{unstable}");
}

#[test]
fn each_refusal_names_the_intrinsic() {
    for (name, words) in [
        ("llvm.sqrt", "suffix must spell"),
        ("llvm.sqtr.f32", "did you mean `llvm.sqrt.f32`"),
        ("llvm.aarch64.crc32b", "choose one with `--target`"),
        ("llvm.umul.fix.i32", "give them with `--immediate`"),
        ("llvm.sqrt.f80", "no stable Rust type can carry `x86_fp80`"),
    ] {
        let run = Sandbox::new(&[]).run(&format!("shim {name} {X86_64}"));
        run.expect(2, words);
        run.expect(2, name);
    }
}
