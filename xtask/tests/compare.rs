//! The embedded table against the active toolchain's own libLLVM.

#[path = "../../tests/support/skip.rs"]
mod skip;

use std::env;
use std::path::Path;
use std::process::Command;

use intrinsics_core::Table;
use intrinsics_core::live::toolchain_library;

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

fn rustc(argument: &str) -> String {
    output_of(Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg(argument))
}

fn llvm_major() -> Option<u32> {
    rustc("-vV").split_once("LLVM version: ")?.1.split('.').next()?.parse().ok()
}

#[test]
fn the_table_agrees_with_the_toolchain() {
    let Some(library) = toolchain_library(Path::new(rustc("--print=sysroot").trim())) else {
        return skip::say("the toolchain has no shared libLLVM");
    };
    let major = llvm_major().expect("rustc names its LLVM");
    if Table::of(major).is_none() {
        return skip::say(&format!("there is no table for LLVM {major}"));
    }
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let summary = output_of(xtask.args(["compare", "--samples", "1"]).arg(library));
    assert!(summary.starts_with(&format!("LLVM {major}: ")), "{summary}");
    assert!(summary.trim_end().ends_with("; 0 differences"), "{summary}");
}
