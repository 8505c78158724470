//! The embedded table against the libLLVM at hand.

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

use std::process::Command;

use intrinsics_core::live::Live;
use intrinsics_core::{Oracle, Table};

#[test]
fn the_table_agrees_with_the_toolchain() {
    let (Some(library), xtask) = (library::find(), env!("CARGO_BIN_EXE_xtask")) else { return };
    let major = Live::start(&library, xtask).unwrap().llvm();
    if Table::of(major).is_none() {
        return skip::say(&format!("there is no table for LLVM {major}"));
    }
    let output = Command::new(xtask).args(["compare", "--samples", "1"]).output().unwrap();
    let summary = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{summary}{}", String::from_utf8_lossy(&output.stderr));
    assert!(summary.starts_with(&format!("LLVM {major}: ")), "{summary}");
    assert!(summary.trim_end().ends_with("; 0 differences"), "{summary}");
}
