//! The routes and the refusals on the architectures beyond x86_64 and aarch64.
//! `.ci/run architectures` runs their shims.

use intrinsics_core::Target;
use intrinsics_core::toolchain::Toolchain;
use intrinsics_shim::assembly_since;

use crate::soundness::emit;
use crate::support::has_library;

const I686: &str = "i686-unknown-linux-gnu";
const ARM: &str = "armv7-unknown-linux-gnueabihf";
const RISCV: &str = "riscv64gc-unknown-linux-gnu";
const LOONGARCH: &str = "loongarch64-unknown-linux-gnu";
const S390X: &str = "s390x-unknown-linux-gnu";

/// PowerPC has none on an older Rust.
fn has_shims(triple: &str) -> bool {
    let rustc = Toolchain::from_environment().unwrap().version;
    assembly_since(Target::builtin(triple).unwrap().arch()) <= Some(rustc)
}

#[test]
fn each_shim_takes_the_cheapest_route_that_is_sound() {
    if !has_library() {
        return;
    }
    for (name, target, is_inline, shown) in [
        ("llvm.x86.sse2.pmadd.wd", I686, true, "inout(xmm_reg)"),
        ("llvm.x86.avx512.vpshufbitqmb.512", I686, false, "kmov"),
        ("llvm.x86.avx.vzeroall", I686, true, "out(\"xmm7\") _,\n            options"),
        ("llvm.arm.qadd", ARM, true, "qadd {r"),
        ("llvm.sqrt.f32", ARM, true, "(sreg)"),
        // The assembler lacks the feature, so the registers are built into a number.
        ("llvm.arm.crc32w --target-feature=+v8,+crc", ARM, true, "in(\"r1\")"),
        ("llvm.arm.neon.vqrdmulh.v4i32 --target-feature=+neon", ARM, false, ".inst 0x"),
        ("llvm.arm.neon.vqrdmulh.v4i32", "thumbv7neon-linux-androideabi", false, ".inst.w 0x"),
        ("llvm.riscv.aes64im --target-feature=+zknd", RISCV, true, ".option arch, +zknd"),
        ("llvm.sqrt.f64", RISCV, true, "(freg)"),
        ("llvm.loongarch.lsx.vadda.b", LOONGARCH, false, "vadda.b"),
        ("llvm.ppc.vsx.xxblendvb", "powerpc64le-unknown-linux-gnu", false, ".p2align 6, , 4"),
        ("llvm.s390.vaccb", S390X, false, ".byte 0xe7"),
    ] {
        if !has_shims(target) {
            continue;
        }
        let shim = emit(&format!("{name} --target={target}")).unwrap();
        assert!(shim.contains("naked_asm!") != is_inline && shim.contains(shown), "{shim}");
        assert_eq!(shim.matches(".option push").count(), shim.matches(".option pop").count());
    }
}

#[test]
fn what_is_not_certain_is_refused() {
    if !has_library() {
        return;
    }
    for (name, target, reason) in [
        ("llvm.ctpop.i32", "i586-unknown-linux-gnu", "there are none for"),
        ("llvm.ctpop.i32", "armv5te-unknown-linux-gnueabi", "there are none for"),
        ("llvm.ctpop.i32", "powerpc64-unknown-linux-gnu", "there are none for"),
        ("llvm.ctpop.i32", "loongarch64-unknown-none-softfloat", "there are none for"),
        ("llvm.sin.f64", "i686-pc-windows-msvc", "`sin`"),
        ("llvm.fmuladd.f128", I686, "tf3`"),
        ("llvm.sqrt.f16", ARM, "can't reach"),
        ("llvm.x86.rdrand.64", I686, "with a result of `i64`"),
        (
            "llvm.riscv.aes32esi --target-feature=+zkne --immediate=0",
            RISCV,
            "with a result of `i32`",
        ),
        ("llvm.arm.neon.vld1.v4i32.p0 --target-feature=+neon", ARM, "ignores its parameter 2"),
        ("llvm.ctpop.v8i8 --target-feature=+neon", "thumbv7em-none-eabihf", "no processor"),
        ("llvm.arm.gnu.eabi.mcount", ARM, "about the function that calls it"),
        ("llvm.sin.f32 --target-feature=+f", "riscv64imac-unknown-none-elf", "`sinf`"),
        ("llvm.uadd.with.overflow.v4i32", S390X, "big-endian"),
    ] {
        let made = emit(&format!("{name} --target={target}"));
        assert!(made.as_ref().is_err_and(|error| error.contains(reason)), "{name}: {made:?}");
    }
}
