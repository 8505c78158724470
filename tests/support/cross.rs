//! A toolchain for other targets. The tests of several crates share this file.

#![allow(dead_code, reason = "each test uses a part")]

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::skip;

pub(crate) const AARCH64: &str = "aarch64-unknown-linux-gnu";

/// A tool of the toolchain in `CROSS_TOOLCHAIN`, or else of the active one.
pub(crate) fn program(name: &str) -> PathBuf {
    env::var_os("CROSS_TOOLCHAIN").map_or(name.into(), |it| Path::new(&it).join("bin").join(name))
}

/// Where the standard library of a target would be.
pub(crate) fn library_folder(triple: Option<&str>) -> PathBuf {
    let mut rustc = Command::new(program("rustc"));
    rustc.arg("--print=target-libdir").args(triple.map(|it| format!("--target={it}")));
    let output = rustc.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    str::from_utf8(&output.stdout).unwrap().trim_end().into()
}

/// Whether the standard library of a target is installed. If not, it says that a test is skipped.
pub(crate) fn has_target(triple: &str) -> bool {
    let is_installed = library_folder(Some(triple)).exists();
    if !is_installed {
        skip::say(&format!("the standard library of {triple} is not installed"));
    }
    is_installed
}

/// Whether programs for aarch64 can be built and run. If not, it says that a test is skipped.
pub(crate) fn can_emulate() -> bool {
    let has_runner = env::var_os("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").is_some();
    if !has_runner {
        skip::say(&format!("cargo has no runner for {AARCH64}"));
    }
    has_runner && has_target(AARCH64)
}
