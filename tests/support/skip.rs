//! Saying that a test could not run here. The tests of every crate share this file.

use std::io::{Write, stderr};

/// The harness hides what a passing test prints with `eprintln!`, but not this.
pub(crate) fn say(reason: &str) {
    _ = writeln!(stderr(), "skipped: {reason}");
}
