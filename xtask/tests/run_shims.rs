//! A seeded sample of `cargo xtask run-shims`, and the shims that are hardest to get right.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "../../tests/support/cross.rs"]
mod cross;
#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

use std::process::Command;

fn run_shims(xtask: &mut Command, arguments: &str) {
    let output = xtask.arg("run-shims").args(arguments.split_whitespace()).output().unwrap();
    let summary = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{summary}{}", String::from_utf8_lossy(&output.stderr));
    assert!(summary.trim_end().ends_with("; 0 differences"), "{summary}");
}

#[test]
fn x86_64_shims_keep_their_promises() {
    if library::find().is_some() {
        // They load every register; need more registers than there are;
        // write registers that they don't name; fill the x87 stack; and read more of a register
        // than they are given.
        let hardest = "llvm.x86.fxrstor64 llvm.x86.xrstor64 llvm.clmul.v2i64:avx2 llvm.clmul.v4i32:avx2 \
                       llvm.x86.sse42.pcmpestrm128 llvm.x86.avx.vzeroupper llvm.x86.mmx.padd.b \
                       llvm.x86.mwaitx";
        // About one function in 80 has a `mul` whose `rdx` is easily left undeclared.
        run_shims(
            &mut Command::new(env!("CARGO_BIN_EXE_xtask")),
            &format!("--arch=x86_64 --one-in=20 --bodies=260 {hardest}"),
        );
    }
}

#[test]
fn aarch64_shims_keep_their_promises() {
    if library::find().is_some() && cross::can_emulate() {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        let hardest =
            "llvm.aarch64.neon.frecpe.f16 llvm.aarch64.neon.tbl2.v16i8 llvm.aarch64.neon.sqadd.i32";
        // With this seed, three functions have a lane of 16 bits among their last vector operands.
        run_shims(
            xtask.env("RUSTC", cross::program("rustc")),
            &format!("--arch=aarch64 --one-in=40 --seed=2 --bodies=120 {hardest}"),
        );
    }
}
