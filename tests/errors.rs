//! Pins the text of each error.

#[path = "support/skip.rs"]
mod skip;

use std::process::Command;

/// The wording around ours, and the LLVM in it, change with the compiler.
const PINNED_RUSTC: &str = "rustc 1.95.";

#[test]
fn errors_read_as_pinned() {
    let version = Command::new("rustc").arg("--version").output().unwrap().stdout;
    if !version.starts_with(PINNED_RUSTC.as_bytes()) || !cfg!(target_arch = "x86_64") {
        return skip::say(&format!("the errors are pinned for {PINNED_RUSTC}x on x86_64"));
    }
    #[expect(unsafe_code, reason = "trybuild has no other way to pass a variable on")]
    // SAFETY: this is the only test of its process, so no other thread reads the environment.
    unsafe {
        std::env::set_var("RUSTC_BOOTSTRAP", "1");
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
