//! The command on Rust's own `core_arch`, which is not part of this repository.

use std::path::PathBuf;

use crate::sandbox::{Run, command_in};

fn core_arch() -> Option<PathBuf> {
    let library = std::env::var_os("RUST_SRC");
    if library.is_none() {
        eprintln!("skipped: set RUST_SRC to the `library` folder of rust-src 1.95");
    }
    Some(PathBuf::from(library?).join("stdarch/crates/core_arch"))
}

#[test]
fn findings_in_core_arch() {
    let Some(core_arch) = core_arch() else { return };
    let run = Run::of(&mut command_in(&core_arch, "check --message-format short"));
    run.expect(1, " 0 unresolved");
    insta::assert_snapshot!(run.stderr);
}
