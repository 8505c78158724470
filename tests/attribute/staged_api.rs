//! Crates with `#![feature(staged_api)]`, as the standard library is.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::builder::Builder;
use crate::support::{GATES, PRODUCTS, REPOSITORY, Source, findings, json_lines, skip, succeed};

#[test]
fn stable_and_unstable_items_get_their_warnings() {
    let items = r#"
        use llvm_intrinsics::{LlvmType, llvm_intrinsic};
        #[cfg_attr(staged, stable(feature = "a", since = "1.0.0"))]
        #[derive(LlvmType)] #[repr(transparent)] pub struct Stable(f32);
        #[derive(LlvmType)] #[cfg_attr(staged, unstable(feature = "b", issue = "none"))]
        #[repr(transparent)] pub struct Unstable(f32);
        #[llvm_intrinsic] unsafe extern "unadjusted" {
            #[link_name = "llvm.sqrt"] fn root(x: Stable) -> Unstable;
        }"#;
    let gates =
        r#"#![cfg_attr(staged, feature(staged_api), stable(feature = "a", since = "1.0.0"))]"#;
    let source = Source::new(&format!("\u{feff}{GATES} {gates} #![allow(dead_code)] {items}"));
    for flag in ["--cfg=staged", "--cfg=other"] {
        let output = succeed(source.rustc().args(["--emit=metadata", "--error-format=json", flag]));
        let found = findings(json_lines(&output.stderr).iter());
        assert!(found.iter().map(|it| &*it.lint).eq(["noncanonical_name"]), "{flag}: {found:#?}");
    }
}

/// Copies core_arch, with the attribute on each extern block of x86 and aarch64, and the derive on
/// the types in those. No line moves. Gives the number of blocks.
fn adopt(from: &Path, to: &Path) -> usize {
    const DERIVE: &str = "#[derive(llvm_intrinsics::LlvmType)]";
    if let Ok(entries) = from.read_dir() {
        fs::create_dir_all(to).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name());
        return names.map(|name| adopt(&from.join(&name), &to.join(&name))).sum();
    }
    let mut text = fs::read_to_string(from).unwrap();
    let mut put_before = |added: &str, start: &str| {
        let count = text.matches(start).count();
        text = text.replace(start, &format!("{added} {start}"));
        count
    };
    let mut blocks = 0;
    put_before(DERIVE, "#[repr(simd)]");
    if to.iter().any(|part| ["x86", "x86_64", "aarch64", "arm_shared"].iter().any(|it| part == *it))
    {
        put_before(DERIVE, "#[repr(C");
        put_before(DERIVE, "#[repr(transparent)]");
        for abi in ["C", "unadjusted"] {
            blocks += put_before(
                "#[llvm_intrinsics::llvm_intrinsic]",
                &format!("unsafe extern {abi:?} {{"),
            );
        }
    }
    fs::write(to, text).unwrap();
    blocks
}

#[test]
fn core_arch_compiles_with_the_findings_of_the_command() {
    let Some(library) = std::env::var_os("RUST_SRC") else {
        return skip::say("set RUST_SRC to the `library` folder of this rustc's source");
    };
    let copy = Source::new("");
    let blocks =
        adopt(&Path::new(&library).join("stdarch/crates/core_arch/src"), &copy.path("src"));
    assert!(blocks > 1000, "{blocks}");
    let manifest = format!(
        "package = {{ name = 'core_arch', edition = '2024' }}\n[dependencies]\n\
         llvm-intrinsics = {{ path = {REPOSITORY:?}, default-features = false, features = ['nightly'] }}\n"
    );
    fs::write(copy.path("Cargo.toml"), manifest).unwrap();

    let host = intrinsics_core::toolchain::Toolchain::from_environment().unwrap().host;
    for triple in ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"] {
        let places = |command: &mut Command| {
            let output =
                command.current_dir(copy.path("")).arg("--message-format=json").output().unwrap();
            let lines = json_lines(&output.stdout);
            let own = lines.iter().filter(|it| it["target"]["name"] == "core_arch");
            let found = findings(own.map(|it| &it["message"])).into_iter();
            (output, BTreeSet::from_iter(found.map(|it| (it.file, it.line, it.level, it.lint))))
        };
        let mut cargo = Builder::Nightly.cargo(copy.path(""));
        cargo.arg("check").env("__CARGO_TESTS_ONLY_SRC_ROOT", &library);
        cargo.args(["-Zbuild-std=core", "--target", triple].iter().filter(|_| triple != host));
        let (output, by_attribute) = places(&mut cargo);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        // The attribute sees no call.
        let mut command = Command::new(&PRODUCTS.command);
        command.args([
            "check",
            "--oracle=tables",
            "--offline",
            "-Ainline_blocked",
            "-Abad_immediate",
            "--target",
            triple,
        ]);
        assert_eq!(by_attribute, places(&mut command).1, "{triple}");
        assert!(by_attribute.len() > 10);
    }
}
