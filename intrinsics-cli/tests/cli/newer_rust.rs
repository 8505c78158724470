//! Releases of rustc and cargo that are newer than the tables.

use crate::sandbox::{Run, Sandbox, X86_64, block};

const PDEP: &str = "#[link_name = \"llvm.x86.bmi.pdep.32\"] fn pdep(a: u32, b: u32) -> u32;";
const CALLER: &str = "unsafe fn f(a: u32) -> u32 { pdep(a, a) }";
const MANIFEST: &str = "[package]\nname = 'user'\nedition = '2021'\n";

#[test]
fn a_release_brings_its_own_llvm() {
    let sandbox = Sandbox::declaring(PDEP);
    for (release, llvm) in [("1.87", 20), ("1.98", 22), ("1.99", 23)] {
        let arguments = format!("check lib.rs --oracle tables --rustc-version {release}");
        Run::of(&mut sandbox.unpinned(&arguments)).expect(0, &format!("against LLVM {llvm}:"));
    }
}

#[test]
fn nvptx_has_a_floor_from_1_97() {
    let sleep = block("#[link_name = \"llvm.nvvm.nanosleep\"] fn sleep(a: u32);");
    let sandbox = Sandbox::new(&[("lib.rs", &(sleep + "unsafe fn f(a: u32) { sleep(a) }"))]);
    let check = |release| {
        sandbox.run(&format!(
            "check lib.rs --target nvptx64-nvidia-cuda --target-cpu sm_70 --rustc-version {release}"
        ))
    };
    check("1.96").expect(0, "needs PTX 6.3");
    check("1.97").expect(0, "0 warnings");
}

#[cfg(unix)]
#[test]
fn a_newer_rustc_is_asked_about_its_targets_once() {
    use std::os::unix::fs::PermissionsExt;

    // In this release, x86_64 has BMI2 by default.
    let script = r#"#!/bin/sh
case "$*" in
-vV) rustc -vV | sed 's/^release: .*/release: 1.199.0/' ;;
*"--print cfg"*) echo asked >> "$0.log"; rustc "$@" -Ctarget-feature=+bmi2 ;;
*) rustc "$@" ;;
esac"#;
    let source = block(PDEP).replace("unadjusted", "llvm-intrinsic") + CALLER;
    let sandbox = Sandbox::new(&[("newer", script), ("lib.rs", &source)]);
    let rustc = sandbox.path().join("newer");
    std::fs::set_permissions(&rustc, PermissionsExt::from_mode(0o755)).unwrap();
    for _ in 0..2 {
        let mut check =
            sandbox.unpinned(&format!("check lib.rs --oracle tables --llvm 22 {X86_64}"));
        check.env("RUSTC", &rustc).env("INTRINSICS_CACHE", sandbox.path().join("cache"));
        Run::of(&mut check).expect(0, "0 errors, 0 warnings");
    }
    assert_eq!(sandbox.read("newer.log"), "asked\n");
}

#[test]
fn flags_come_from_an_included_file() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", &(block(PDEP) + CALLER)),
        (".cargo/config.toml", "include = ['flags.toml']\nunstable.config-include = true"),
    ]);
    for table in ["build", "target.'cfg(target_arch = \"x86_64\")'"] {
        for flag in ["-Ctarget-feature", "-Zllvm-target-feature"] {
            sandbox.write(".cargo/flags.toml", format!("[{table}]\nrustflags = ['{flag}=+bmi2']"));
            sandbox.run(&format!("check {X86_64}")).expect(0, "0 errors, 0 warnings");
        }
    }
}

#[test]
fn arithmetic_is_a_constant_where_no_profile_checks_overflow() {
    let source =
        block("#[link_name = \"llvm.prefetch.p0\"] fn p(a: *const u8, b: i32, c: i32, d: i32);")
            + "const L: i32 = 2; unsafe fn f(a: *const u8) { p(a, 0, L - 1, 1) }";
    let sandbox = Sandbox::new(&[("src/lib.rs", &source)]);
    for (profiles, status) in [
        ("", 1),
        ("[profile.dev]\nopt-level = 1", 0),
        ("[profile.dev]\noverflow-checks = false", 0),
        ("[profile.dev.package.user]\noverflow-checks = false", 0),
        ("[profile.dev]\noverflow-checks = false\n[profile.test]\noverflow-checks = true", 1),
    ] {
        sandbox.write("Cargo.toml", MANIFEST.to_owned() + profiles);
        sandbox.run(&format!("check {X86_64}")).expect(status, "Checked");
    }
}

#[test]
fn arithmetic_is_a_constant_in_code_that_a_debug_build_leaves_out() {
    let source =
        block("#[link_name = \"llvm.prefetch.p0\"] fn p(a: *const u8, b: i32, c: i32, d: i32);")
            + "#[cfg(not(debug_assertions))] unsafe fn f(a: *const u8) { p(a, 0, 1 + 2, 1) }";
    let sandbox = Sandbox::new(&[("src/lib.rs", &source)]);
    sandbox.run(&format!("check src/lib.rs {X86_64}")).expect(0, "0 errors");
    for (profiles, status) in
        [("", 0), ("[profile.dev]\ndebug-assertions = false\noverflow-checks = true", 1)]
    {
        sandbox.write("Cargo.toml", MANIFEST.to_owned() + profiles);
        sandbox.run(&format!("check {X86_64}")).expect(status, "Checked");
    }
}

#[test]
fn a_feature_that_a_profile_may_give_leaves_the_call_unchecked() {
    let manifest = format!(
        "cargo-features = ['profile-rustflags']\n{MANIFEST}\
         [profile.dev]\nrustflags = ['-Ctarget-feature=+bmi2']"
    );
    let sandbox =
        Sandbox::new(&[("Cargo.toml", &manifest), ("src/lib.rs", &(block(PDEP) + CALLER))]);
    Run::of(sandbox.command(&format!("check {X86_64}")).env("RUSTC_BOOTSTRAP", "1"))
        .expect(0, "0 warnings, 0 unresolved; 1 call unchecked");
}

#[test]
fn a_cfg_that_a_build_script_may_set_leaves_a_missing_feature_unchecked() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST), ("build.rs", "fn main() {}")]);
    for (option, expected) in [
        ("has_bmi2", "0 warnings, 0 unresolved; 1 call unchecked"),
        ("all(unix, not(miri), feature = \"fast\")", "1 warning, 0 unresolved; 0 calls unchecked"),
    ] {
        sandbox.write("src/lib.rs", format!("{} #[cfg({option})] {CALLER}", block(PDEP)));
        sandbox.run(&format!("check {X86_64}")).expect(0, expected);
    }
}

#[test]
fn the_c_abi_is_a_warning_from_1_100() {
    let vector = "#[link_name = \"llvm.fabs.v8f32\"] fn abs(a: V) -> V;";
    let source = format!(
        "#[repr(simd)] struct V([f32; 8]);\nextern \"C\" {{ {vector} }}\nextern {{ {PDEP} }}\n\
         extern \"C\" {{ {} fn strlen(); }}\nunsafe fn f(v: V) -> V {{ abs(v) }}",
        PDEP.replace("fn pdep", "fn other")
    );
    let sandbox = Sandbox::new(&[("lib.rs", &source)]);
    let check = |flags| sandbox.run(&format!("check lib.rs {X86_64} {flags}"));
    check("--rustc-version 1.99").expect(1, "1 error, 0 warnings");
    check("--rustc-version 1.100").expect(0, "0 errors, 3 warnings");
    check("--rustc-version 1.100 --fix --allow-dirty").expect(0, "a block of their own");
    assert_eq!(sandbox.read("lib.rs").matches("extern \"llvm-intrinsic\" {").count(), 2);
}

#[test]
fn an_abi_that_may_serve_something_else_is_not_edited() {
    let sqrt = "link_name = \"llvm.sqrt.f32\"";
    let function = "fn sqrtf(x: f32) -> f32;";
    let fix = format!("check lib.rs {X86_64} --rustc-version 1.100 --fix --allow-dirty");
    for source in [
        format!("extern \"C\" {{ #[cfg_attr(fast, {sqrt})] {function} }}"),
        format!(
            "macro_rules! m {{ ($abi:literal) => {{
                extern $abi {{ #[{sqrt}] {function} }} extern $abi fn callback() {{}}
            }} }} m!(\"C\");"
        ),
    ] {
        let sandbox = Sandbox::new(&[("lib.rs", &source)]);
        sandbox.run(&fix).expect(0, "0 errors, 1 warning");
        assert_eq!(sandbox.read("lib.rs"), source);
    }
    let run = Sandbox::new(&[("lib.rs", &format!("extern {{ #[{sqrt}] {function} }}"))]).run(&fix);
    run.expect(0, "Fixed");
    assert!(!run.stderr.contains("extern extern"), "{}", run.stderr);
}

#[test]
fn soft_float_gets_no_attribute_that_rustc_refuses() {
    let crc = "#[link_name = \"llvm.x86.sse42.crc32.32.32\"] fn pdep(a: u32, b: u32) -> u32;";
    let source = block(crc).replace("unadjusted", "llvm-intrinsic") + CALLER;
    let run = Sandbox::new(&[("lib.rs", &source)])
        .run("check lib.rs --target x86_64-unknown-none --rustc-version 1.100");
    run.expect(0, "help: call it through a shim");
    assert!(!run.stderr.contains("target_feature("), "{}", run.stderr);
}

#[test]
fn a_triple_that_is_not_known_is_reported() {
    let check = |triple: &str| {
        let module = format!("target triple = \"{triple}\"\ndeclare i32 @llvm.x86.rdpid()\n");
        Sandbox::new(&[("a.ll", &module)]).run("check a.ll")
    };
    check("amdgpu9.00-amd-amdhsa").expect(1, "wrong_arch");
    check("quantum-unknown-none").expect(0, "0 errors, 1 warning, 1 unresolved");
}
