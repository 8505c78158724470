//! LLVM 7 to 18, and back ends with intrinsics of their own.

use insta_cmd::assert_cmd_snapshot;

use crate::sandbox::{Sandbox, X86_64, block};

const NVPTX: &str = "--target=nvptx64-nvidia-cuda";

fn verdict(llvm: u32, link_name: &str, rest: &str) -> String {
    let sandbox = Sandbox::declaring(&format!("#[link_name = {link_name:?}] fn f{rest};"));
    let rows = sandbox.verdicts(&format!("lib.rs --llvm {llvm}"));
    rows[0].split_once(": ").unwrap().1.to_owned()
}

#[test]
fn each_release_has_its_own_verdicts() {
    let (copy, saturate) = (
        "(a: *mut u8, b: *const u8, n: u64, v: bool)",
        "(a: core::simd::i8x16, b: core::simd::i8x16) -> core::simd::i8x16",
    );
    for (llvm, link_name, rest, expected) in [
        (7, "llvm.nvvm.barrier0.popc", "(x: u32) -> u32", "ok"),
        (7, "llvm.nvvm.barrier0.popc", "(x: u64) -> u32", "signature_mismatch"),
        (7, "llvm.nvvm.barrier.cta.sync.aligned.all", "(x: u32)", "unknown_intrinsic"),
        (7, "llvm.x86.sse2.padds.b", saturate, "ok"),
        (8, "llvm.x86.sse2.padds.b", saturate, "deprecated_intrinsic"),
        (11, "llvm.abs.i32", "(x: i32, b: bool) -> i32", "unknown_intrinsic"),
        (12, "llvm.abs.i32", "(x: i32, b: bool) -> i32", "ok"),
        (14, "llvm.memcpy.p0i8.p0i8.i64", copy, "ok"),
        (14, "llvm.memcpy.p0.p0.i64", copy, "noncanonical_name"),
        (14, "llvm.memcpy.p0zzz.p0p0i8.i64", copy, "noncanonical_name"),
        (14, "llvm.memcpy.p0s_names.p0p0i8.i64", copy, "ok"),
        (15, "llvm.memcpy.p0i8.p0i8.i64", copy, "noncanonical_name"),
        (18, "llvm.memcpy.p0.p0.i64", copy, "ok"),
    ] {
        assert_eq!(verdict(llvm, link_name, rest), expected, "{link_name} in LLVM {llvm}");
    }
    Sandbox::declaring("").run("check lib.rs --llvm 6").expect(2, "the tables cover 7 to");
}

#[test]
fn advice_keeps_to_the_release() {
    let source = block(
        r#"#[link_name = "llvm.memcpy.p0i8.p0i8.i32"] fn copy(a: *mut u8, b: *const u8, n: u64, v: bool);
        #[link_name = "llvm.memset.p0.i64"] fn set(a: *mut u8, b: u8, n: u64, v: bool);
        #[link_name = "llvm.sadd.sat.i32"] fn add(a: i32, b: i32) -> i32;
        #[link_name = "llvm.ctlz.i32"] fn zeros(a: u32, poison: bool) -> u32;"#,
    ) + "unsafe fn f(b: bool) { zeros(1, b); }";
    let sandbox = Sandbox::new(&[("lib.rs", &source)]);
    assert_cmd_snapshot!(
        sandbox.command(&format!("check lib.rs --llvm 7 -W unchecked_call {X86_64}"))
    );
    sandbox.run(&format!("check lib.rs --llvm 7 --fix {X86_64}")).expect(1, "1 error");
    assert_eq!(sandbox.read("lib.rs"), source);
    sandbox.run("decl memcpy --llvm 7").expect(2, "as `p0i8` does");
    sandbox.run("decl memcpy.p0i8.p0i8.i64 --llvm 7").expect(0, "must point to the right type");
}

#[test]
fn a_name_from_before_the_records_is_put_to_the_toolchain() {
    if crate::library::find().is_some() {
        let sandbox =
            Sandbox::declaring(r#"#[link_name = "llvm.nvvm.brev32"] fn f(x: u32) -> u32;"#);
        sandbox.run("check lib.rs --llvm 7 --oracle auto").expect(0, "and LLVM 7 may or may not");
    }
}

fn package(settings: &str) -> Sandbox {
    let source = block(
        r#"#[link_name = "llvm.nvvm.match.any.sync.i64"] fn any(mask: u32, x: u64) -> u32;
        #[link_name = "llvm.nvvm.membar"] fn fence(flags: u32);
        #[link_name = "llvm.mine.spin"] fn spin(rounds: u32);"#,
    ) + "unsafe fn f() { spin(1) }";
    let manifest = format!("package.name = 'a'\n[package.metadata.intrinsics]\n{settings}");
    Sandbox::new(&[("Cargo.toml", &manifest), ("src/lib.rs", &source)])
}

#[test]
fn a_back_end_adds_its_intrinsics() {
    let check = |settings: &str| package(settings).run(&format!("check --llvm 7 {NVPTX}"));
    let plain = check("");
    plain.expect(1, "3 errors");
    assert_eq!(plain.stderr.matches("`backend = \"libnvvm\"`").count(), 2);
    check("backend = 'libnvvm'").expect(1, "1 error");
    let both = "backend = 'libnvvm'\nextra.'llvm.mine.spin' = 'void (i32)'";
    check(both).expect(0, "0 errors, 0 warnings, 0 unresolved; 1 call unchecked");
    check(&both.replace("i32", "i64")).expect(1, "expected `i64`, found `i32`");
    check(&both.replace("i32", "int")).expect(2, "the intrinsic `llvm.mine.spin` in `extra`");
    check("extra.spin = 'void ()'").expect(2, "must start with `llvm.`");
    check("backend = 'gcc'").expect(2, "expected `libnvvm`");
}

#[test]
fn one_package_does_not_get_the_intrinsics_of_another() {
    let sandbox = package("backend = 'libnvvm'\n[workspace]\nmembers = ['b']");
    sandbox.write("b/Cargo.toml", "package.name = 'b'");
    sandbox.write("b/src/lib.rs", sandbox.read("src/lib.rs"));
    sandbox.run(&format!("check --workspace --llvm 7 {NVPTX}")).expect(1, "4 errors");
}
