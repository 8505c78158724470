//! What `check` and `inspect` say of a shim on the targets that the user names.

use std::process::Command;

use crate::package::{Package, assert_says};
use crate::support::{PRODUCTS, has_library};

const X86_64: &str = "--target=x86_64-unknown-linux-gnu";
const AARCH64: &str = "--target=aarch64-unknown-linux-gnu";

fn said(package: &Package, arguments: &[&str]) -> String {
    let mut command = Command::new(&PRODUCTS.command);
    let output =
        command.current_dir(package.path("")).args(arguments).arg("--offline").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_shim_that_llvm_cannot_make_is_an_error_with_its_remedy() {
    if !has_library() {
        return;
    }
    let wrong =
        Package::new(r#"#[llvm_intrinsic("llvm.aarch64.dmb")] unsafe fn barrier(kind: i32);"#);
    let remedy = "make it a const parameter";
    assert_says(&said(&wrong, &["check", AARCH64]), &["unsupported_call", remedy, " 1 error,"]);
    assert_says(&said(&wrong, &["inspect", AARCH64]), &["no shim", remedy]);
    let right = Package::new(
        r#"#[llvm_intrinsic("llvm.aarch64.dmb", range(KIND = 0..=15))] unsafe fn barrier<const KIND: i32>();"#,
    );
    assert_says(&said(&right, &["check", AARCH64]), &[" 0 errors, 0 warnings"]);
}

#[test]
fn only_the_target_that_lacks_the_shim_is_named() {
    if !has_library() {
        return;
    }
    let root = r#"#[llvm_intrinsic("llvm.sqrt.f32")] fn root(x: f32) -> f32"#;
    let arguments = ["check", X86_64, "--target=wasm32-unknown-unknown"];
    let bodiless = Package::new(&format!("{root};"));
    assert_says(&said(&bodiless, &arguments), &["note: on wasm32-unknown-unknown\n", " 1 error,"]);
    assert_says(&said(&bodiless, &["check"]), &[" 0 errors,"]);
    let with_body = Package::new(&format!("{root} {{ x.sqrt() }}"));
    assert_says(&said(&with_body, &arguments), &[" 0 errors,"]);
}

#[test]
fn inspect_lists_each_declaration_once_at_its_own_line() {
    if !has_library() {
        return;
    }
    let package = Package::new(
        r#"#[cfg(target_arch = "x86_64")] #[llvm_intrinsic("llvm.sqrt.f32")] fn root(x: f32) -> f32;
        #[cfg(target_arch = "aarch64")] #[llvm_intrinsic("llvm.sqrt.f32")] fn root(x: f32) -> f32;
        #[cfg(target_arch = "x86_64")] #[llvm_intrinsic("llvm.vector.reduce.or.v4i1")] fn any(a: u8) -> bool;"#,
    );
    let listed = said(&package, &["inspect", X86_64, AARCH64]);
    let heads = Vec::from_iter(
        listed.lines().filter_map(|it| it.strip_prefix("src/main.rs:")?.split_once(": ")),
    );
    let first: usize = heads[0].0.parse().unwrap();
    let found = Vec::from_iter(
        heads.iter().map(|(line, what)| (line.parse::<usize>().unwrap() - first, *what)),
    );
    let expected = [
        (0, "llvm.sqrt.f32 on x86_64-unknown-linux-gnu"),
        (1, "llvm.sqrt.f32 on aarch64-unknown-linux-gnu"),
        (2, "llvm.vector.reduce.or.v4i1 on x86_64-unknown-linux-gnu"),
    ];
    assert_eq!(found, expected, "{listed}");
}
