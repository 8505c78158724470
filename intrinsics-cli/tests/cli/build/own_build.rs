//! The build that is checked is the one that cargo makes.

use super::{SLOW, build, command, findings, manifest, package, with_dependency};
use crate::sandbox::{Run, Sandbox};

fn under(condition: &str) -> String {
    format!("#[cfg({condition})] pub mod fast {{ {SLOW} }}")
}

#[test]
fn rustflags_count_however_cargo_comes_by_them() {
    let sandbox = package(&under("fast"), "");
    assert_eq!(findings(&sandbox, ""), [""; 0]);
    assert_eq!(findings(&sandbox, "-- --config build.rustflags=['--cfg','fast']").len(), 1);
    sandbox.write("flags.toml", "target.'cfg(all())'.rustflags = ['--cfg', 'fast']");
    assert_eq!(findings(&sandbox, "-- --config flags.toml").len(), 1);
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn a_build_script_and_its_probe_see_the_users_flags_alone() {
    let sandbox = package(&under("probed"), "");
    sandbox.write(".cargo/config.toml", "build.rustflags = ['--cfg', 'mine']");
    sandbox.write(
        "build.rs",
        r#"use std::{env::var, process::*};
        fn main() {
            assert!(cfg!(mine));
            assert_eq!(var("CARGO_ENCODED_RUSTFLAGS").unwrap(), "--cfg\x1fmine");
            let mut probe = Command::new(var("RUSTC_WRAPPER").unwrap());
            probe.args([&var("RUSTC").unwrap(), "-", "--crate-type=lib", "--emit=metadata", "-o", "-"]);
            assert!(probe.stdin(Stdio::null()).output().unwrap().status.success());
            println!("cargo::rustc-cfg=probed");
        }"#,
    );
    assert_eq!(findings(&sandbox, "").len(), 1);
}

#[test]
#[cfg(unix)]
fn the_users_own_wrapper_still_runs() {
    let sandbox = package(SLOW, "");
    sandbox.write("script", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n");
    // A file that this process has had open for writing may not be run yet.
    let mut install = std::process::Command::new("install");
    assert!(
        install.current_dir(sandbox.path()).args(["script", "cache"]).status().unwrap().success()
    );
    sandbox.write(".cargo/config.toml", "build.rustc-wrapper = './cache'");
    assert_eq!(findings(&sandbox, "").len(), 1);
    assert!(sandbox.read("cache.log").contains("--crate-name=user"));
}

#[test]
fn small_modules_share_a_unit_as_they_do_in_cargo_build() {
    let rounds = "x = _pdep_u32(x, x >> 3) + 1;".repeat(40);
    let source = format!(
        "mod kernel {{ use std::arch::x86_64::*; pub unsafe fn mix(mut x: u32) -> u32 {{ {rounds} x }} }}
         #[no_mangle] #[target_feature(enable = \"bmi2\")] pub unsafe fn run(x: u32) -> u32 {{ kernel::mix(x) }}"
    );
    assert_eq!(findings(&package(&source, ""), ""), [""; 0]);
    assert_eq!(findings(&package(&source, "[profile.release]\ncodegen-units = 16"), "").len(), 1);
}

#[test]
fn a_copy_that_the_linker_drops_is_no_finding() {
    // `step` is inlined from another codegen unit, and stays in its own though nothing calls it.
    let source = r#"mod steps { pub unsafe fn step(x: u32) -> u32 { let mut y = x; while y > 9 { y = std::arch::x86_64::_pext_u32(y, x) } y } }
        #[inline(never)] #[target_feature(enable = "bmi2")] pub unsafe fn run(x: u32) -> u32 { steps::step(x) }"#;
    assert_eq!(findings(&package(source, "[profile.release]\ncodegen-units = 16"), ""), [""; 0]);
}

#[test]
fn lto_and_a_folder_with_spaces_keep_the_places() {
    let sandbox = Sandbox::new(&[
        ("a b/Cargo.toml", &manifest("user", "[profile.release]\nlto = 'fat'")),
        ("a b/src/lib.rs", SLOW),
        (
            "a b/src/main.rs",
            "fn main() { println!(\"{}\", unsafe { user::spread(std::hint::black_box(&[1, 2])) }) }",
        ),
    ]);
    let run = Run::of(command(&sandbox, "").current_dir(sandbox.path().join("a b")));
    run.expect(0, "lib.rs:5:17");
    assert!(!run.stderr.contains("doesn't dump"), "{}", run.stderr);
}

#[test]
fn a_library_whose_two_builds_share_their_files_keeps_its_finding() {
    let sandbox = with_dependency("", SLOW);
    let twice = "[dependencies]\ninner.path = 'inner'\n[build-dependencies]\ninner.path = 'inner'";
    sandbox.write("Cargo.toml", manifest("user", twice));
    sandbox.write("inner/Cargo.toml", manifest("inner", "[lib]\ncrate-type = ['rlib', 'cdylib']"));
    sandbox.write("build.rs", "fn main() {}");
    for _ in 0..2 {
        assert_eq!(findings(&sandbox, "").len(), 1);
    }
}

#[test]
fn a_file_that_two_programs_reach_by_different_paths_has_one_finding() {
    let main = "mod slow; fn main() { println!(\"{}\", unsafe { slow::spread(std::hint::black_box(&[1])) }) }";
    let sandbox = package("", "");
    sandbox.write("src/slow.rs", SLOW.replace("pub unsafe", "#[inline(never)] pub unsafe"));
    sandbox.write("src/main.rs", main);
    sandbox.write("src/bin/other.rs", format!("#[path = \"../slow.rs\"] {main}"));
    let found = findings(&sandbox, "");
    for lint in ["[inline_blocked]", "[undetected_feature]"] {
        assert_eq!(found.iter().filter(|it| it.contains(lint)).count(), 1, "{found:?}");
    }
}

#[test]
fn the_configured_targets_are_built() {
    let sandbox =
        package("", "[package.metadata.intrinsics]\ntargets = ['riscv32i-unknown-none-elf']");
    build(&sandbox, "").expect(2, "the build for riscv32i-unknown-none-elf failed");
}

#[test]
fn a_lone_file_takes_an_edition() {
    let sandbox = Sandbox::new(&[("lib.rs", &format!("pub fn gen() {{}}\n{SLOW}"))]);
    build(&sandbox, "lib.rs").expect(2, "reserved keyword `gen`");
    assert_eq!(findings(&sandbox, "lib.rs --edition 2021").len(), 1);
}

#[test]
fn the_native_processor_leaves_no_call_unchecked() {
    let source = "use std::arch::x86_64::*;
        #[no_mangle] pub unsafe fn sum(a: &[__m128i; 2]) -> i32 { _mm_movemask_epi8(_mm_sad_epu8(a[0], a[1])) }
        #[inline] pub unsafe fn pack(a: __m128i) -> __m128i { _mm_packus_epi16(a, a) }";
    build(&package(source, ""), "--target-cpu native").expect(0, "; 0 calls unchecked");
}

#[test]
fn a_call_that_kills_the_back_end_is_an_error_at_its_line() {
    let source = r#"#![feature(link_llvm_intrinsics)]
extern "C" { #[link_name = "llvm.x86.bmi.pdep.32"] fn deposit(x: u32, mask: u32) -> u32; }
#[no_mangle] pub unsafe fn spread(x: u32) -> u32 { deposit(x, x) }"#;
    let sandbox = with_dependency("", source);
    build(&sandbox, "").expect(1, "error[intrinsics::missing_feature]");
    sandbox.write("inner/src/lib.rs", "");
    sandbox.write("src/lib.rs", source);
    // The source shows it too.
    let [finding] = &findings(&sandbox, "")[..] else { panic!() };
    assert!(finding.starts_with("src/lib.rs:3:52: error[missing_feature]"), "{finding}");
    sandbox.run("check --write-baseline known.json").expect(0, "Wrote");
    build(&sandbox, "--baseline known.json").expect(0, "1 in the baseline");
}

#[test]
fn assembly_is_assembled_with_the_features_of_its_function() {
    let Some(toolchain) = std::env::var_os("CROSS_TOOLCHAIN") else {
        return crate::skip::say(
            "set CROSS_TOOLCHAIN to a Rust with the standard library for aarch64",
        );
    };
    let source = r#"#[inline] ATTRIBUTE unsafe fn double() { std::arch::asm!("nop"); std::arch::asm!("fadd v0.8h, v0.8h, v0.8h", out("v0") _) }
#[no_mangle] #[target_feature(enable = "fp16")] pub unsafe fn run() { double() }"#;
    let run = |attribute: &str, profile: &str| {
        let sandbox = Sandbox::new(&[("lib.rs", &source.replace("ATTRIBUTE", attribute))]);
        let flags =
            format!("lib.rs --edition 2021 --target aarch64-unknown-linux-gnu --profile {profile}");
        Run::of(
            command(&sandbox, &flags)
                .env("RUSTC", std::path::Path::new(&toolchain).join("bin/rustc")),
        )
    };
    let failed = run("", "dev");
    failed.expect(1, "an `asm!` in `double` needs the target feature `fp16`");
    failed.expect(1, "lib.rs:1:57");
    run("", "release").expect(0, "0 errors, 0 warnings");
    run("#[target_feature(enable = \"fp16\")]", "dev").expect(0, "0 errors, 0 warnings");
}

#[test]
fn the_source_is_checked_too_with_what_the_build_script_made() {
    let sandbox = package("#![feature(link_llvm_intrinsics)]\ninclude!(env!(\"MADE\"));", "");
    let declarations = r#"extern "C" {
        #[link_name = "llvm.x86.rdtsx"] pub fn unused() -> u64;
        #[link_name = "llvm.ctpop.i32"] fn count(x: u64) -> u32;
    }
    #[no_mangle] pub unsafe fn bits(x: u64) -> u32 { count(x) }"#;
    sandbox.write(
        "build.rs",
        format!(
            "fn main() {{ let file = std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\";
            std::fs::write(&file, {declarations:?}).unwrap(); println!(\"cargo::rustc-env=MADE={{file}}\") }}"
        ),
    );
    let [unknown, mismatch] = &findings(&sandbox, "")[..] else { panic!() };
    assert!(unknown.contains("made.rs:2:") && unknown.contains("unknown_intrinsic"), "{unknown}");
    assert!(
        mismatch.contains("made.rs:3:") && mismatch.contains("signature_mismatch"),
        "{mismatch}"
    );
}

#[test]
fn a_plain_check_of_a_crate_with_a_simd_library_points_to_the_build() {
    let sandbox = package("", "[dependencies]\npulp.path = 'pulp'");
    sandbox.write("pulp/Cargo.toml", manifest("pulp", ""));
    sandbox.write("pulp/src/lib.rs", "");
    sandbox.run("check").expect(0, "this code uses `pulp`, whose SIMD only `--build` checks");
}

#[test]
fn a_finding_outside_the_workspace_stands_on_the_manifest_for_ci() {
    let sandbox = Sandbox::new(&[
        ("user/Cargo.toml", &manifest("user", "[dependencies]\nmiddle.path = '../middle'")),
        ("user/src/lib.rs", ""),
        ("middle/Cargo.toml", &manifest("middle", "[dependencies]\ninner.path = '../inner'")),
        ("middle/src/lib.rs", ""),
        ("inner/Cargo.toml", &manifest("inner", "")),
        ("inner/src/lib.rs", SLOW),
    ]);
    let run = |flags| Run::of(command(&sandbox, flags).current_dir(sandbox.path().join("user")));
    let annotation = run("--message-format github").stdout;
    assert!(annotation.starts_with("::warning file=Cargo.toml,line=6,"), "{annotation}");
    assert!(annotation.contains("lib.rs:5"), "{annotation}");
    let log: serde_json::Value =
        serde_json::from_str(&run("--message-format sarif").stdout).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "Cargo.toml");
    run("-D warnings").expect(0, "0 errors, 1 warning");
    run("-D inline_blocked").expect(1, "1 error, 0 warnings");
}

#[test]
fn whole_templates_are_reached_in_each_kind_of_assembly() {
    let source = r#"use std::arch::*;
#[no_mangle] pub unsafe fn idle() { asm!("pause", "lfence") }
global_asm!("entry:", "rdtsc", "ret");
#[no_mangle] #[unsafe(naked)] pub extern "C" fn bare() { naked_asm!("cpuid", "ud2") }"#;
    let lines = build(&package(source, ""), "--reach --message-format json").json();
    let pieces = lines[0]["assembly"].as_array().unwrap();
    let [inline, global, naked] = &pieces[..] else { panic!("{pieces:?}") };
    assert_eq!((&inline["line"], &inline["text"]), (&2.into(), &"pause\nlfence".into()));
    assert_eq!((&global["line"], &global["text"]), (&3.into(), &"entry:\nrdtsc\nret".into()));
    assert!(
        naked["line"] == 4 && naked["text"].as_str().unwrap().contains("cpuid\nud2"),
        "{naked}"
    );
}
