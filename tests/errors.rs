//! Pins the text of each error. `tests/ui` holds the sources, and a snapshot of what rustc says of each.

mod support;

use std::path::Path;
use std::process::Command;

use support::{REPOSITORY, rustc_with_facade, skip, succeed};

/// The wording around ours, and the LLVM in it, change with the compiler.
const PINNED_RUSTC: &str = "rustc 1.95.";

/// What rustc says of `tests/ui/NAME.rs`, which must not compile.
fn errors(name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut rustc = rustc_with_facade();
    rustc.current_dir(REPOSITORY).env("RUSTC_BOOTSTRAP", "1");
    rustc.arg(format!("tests/ui/{name}.rs")).args(["-Adead_code", "--emit=metadata"]);
    let output = rustc.arg("--out-dir").arg(folder.path()).output().unwrap();
    assert!(!output.status.success(), "{name} compiles");
    let said = String::from_utf8(output.stderr).unwrap();
    let (errors, _closing_lines) = said.split_once("\nerror: aborting due to").unwrap();
    errors.to_owned()
}

#[test]
fn errors_read_as_pinned() {
    let version = succeed(Command::new("rustc").arg("--version")).stdout;
    if !version.starts_with(PINNED_RUSTC.as_bytes()) || !cfg!(target_arch = "x86_64") {
        return skip::say(&format!("the errors are pinned for {PINNED_RUSTC}x on x86_64"));
    }
    let mut pinned = 0;
    for entry in Path::new(REPOSITORY).join("tests/ui").read_dir().unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".rs") else { continue };
        insta::with_settings!({ snapshot_path => "ui", prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name, errors(name));
        });
        pinned += 1;
    }
    assert!(pinned > 0);
}
