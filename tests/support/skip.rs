//! Saying that a test could not run here. The tests of every crate share this file.

#![allow(dead_code, reason = "each test uses a part")]

use std::io::{Write, stderr};

/// For want of a tool. `.ci/run` installs every tool, and sets this variable to make a skip fail.
#[track_caller]
pub(crate) fn say(reason: &str) {
    let is_forbidden = std::env::var_os("INTRINSICS_FORBID_SKIPS").is_some();
    assert!(!is_forbidden, "this test may not be skipped, but: {reason}");
    for_processor(reason);
}

/// For want of an instruction, which nothing can install.
pub(crate) fn for_processor(reason: &str) {
    // The harness hides what a passing test prints with `eprintln!`, but not this.
    _ = writeln!(stderr(), "skipped: {reason}");
}
