//! Toolchains that are newer than the tables, and other libLLVMs.

use std::process::Command;

use crate::sandbox::{Run, Sandbox, X86_64, block};

/// The active rustc, but for a later version and a feature that it has gained.
#[cfg(unix)]
const NEWER_RUSTC: &str = r#"
case "$*" in
-vV) rustc -vV | sed 's/^release: .*/release: 1.999.0/' ;;
*=+avx9*) rustc --print=cfg --target x86_64-unknown-none -Ctarget-feature=+avx2; echo 'target_feature="avx9"' ;;
*) exec rustc "$@" ;;
esac"#;

#[test]
#[cfg(unix)]
fn a_feature_that_the_tables_lack_is_asked_of_rustc() {
    let declarations = block(
        "#[link_name = \"llvm.x86.sse42.crc32.32.32\"] fn implied(a: u32, b: u32) -> u32;
         #[link_name = \"llvm.x86.bmi.pdep.32\"] fn lacking(a: u32, b: u32) -> u32;",
    );
    let caller =
        "#[target_feature(enable = \"avx9\")] unsafe fn f() { lacking(implied(1, 2), 3); }";
    let sandbox = Sandbox::new(&[
        ("lib.rs", &(declarations + caller)),
        ("text", &format!("#!/bin/sh{NEWER_RUSTC}")),
    ]);
    // A file that this process has had open for writing may not be run yet.
    assert!(
        Command::new("install")
            .args(["text", "newer"])
            .current_dir(sandbox.path())
            .status()
            .unwrap()
            .success()
    );
    let mut command = sandbox.command(&format!("check lib.rs {X86_64}"));
    let run = Run::of(command.env("RUSTC", sandbox.path().join("newer")));
    run.expect(0, "`llvm.x86.bmi.pdep.32` needs the target feature `bmi2`");
    run.expect(0, " 1 warning,");
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_toolchain() {
    let sandbox = Sandbox::declaring("#[link_name = \"llvm.trap\"] fn trap();");
    let major = |command: &mut Command| Run::of(command).json()[0]["llvm"].clone();
    let list = "list lib.rs --oracle live --message-format json";
    let mut majors = Vec::new();
    for library in crate::library::several() {
        let by_variable = major(sandbox.unpinned(list).env("INTRINSICS_LLVM_LIB", &library));
        let by_flag = major(
            sandbox
                .unpinned(list)
                .env("INTRINSICS_LLVM_LIB", "absent")
                .arg("--llvm-lib")
                .arg(library),
        );
        assert_eq!(by_variable, by_flag);
        assert!(!majors.contains(&by_flag));
        majors.push(by_flag);
    }
    let absent = Run::of(sandbox.unpinned(list).env("INTRINSICS_LLVM_LIB", "absent"));
    absent.expect(2, "can't load `absent` (from INTRINSICS_LLVM_LIB)");
}

#[test]
fn a_naked_shim_says_why() {
    if crate::oracles::live_major().is_some() {
        let arguments =
            format!("shim -v llvm.sin.f64 llvm.sqrt.v8f32 llvm.sqrt.f32 --emit rust {X86_64}");
        let run = Run::of(&mut Sandbox::new(&[]).unpinned(&arguments));
        run.expect(0, "`llvm.sin.f64` is a naked function, because its code calls `sin`");
        run.expect(0, "because with these features, no register holds `<8 x float>`");
        run.expect(0, "`llvm.sqrt.f32` is inline assembly");
    }
}

#[test]
fn generated_source_is_found_wherever_cargo_puts_it() {
    let script = r#"fn main() {
        let text = "extern \"C\" { #[link_name = \"llvm.trap\"] fn trap(); }";
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", text).unwrap();
    }"#;
    let configurations = [
        "",
        "build.build-dir = 'elsewhere/{workspace-path-hash}'",
        "unstable.build-dir-new-layout = true",
    ];
    for configuration in configurations {
        let sandbox = Sandbox::new(&[
            ("Cargo.toml", "package = { name = 'made', edition = '2021' }"),
            (".cargo/config.toml", configuration),
            ("build.rs", script),
            (
                "src/lib.rs",
                "#![feature(link_llvm_intrinsics)] include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));",
            ),
        ]);
        for mut command in [Command::new(env!("CARGO")), sandbox.command("check")] {
            let is_cargo = command.get_args().len() == 0;
            command
                .args(is_cargo.then_some("check"))
                .current_dir(sandbox.path())
                .env("RUSTC_BOOTSTRAP", "1");
            let run = Run::of(command.env_remove("CARGO_TARGET_DIR").env_remove("OUT_DIR"));
            run.expect(0, if is_cargo { "Finished" } else { "Checked 1 declaration" });
        }
    }
}
