//! The command on Rust's own `core_arch`, which is not part of this repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::sandbox::{Run, Sandbox, command_in};

fn core_arch() -> Option<PathBuf> {
    let library = std::env::var_os("RUST_SRC");
    if library.is_none() {
        crate::skip::say("set RUST_SRC to the `library` folder of rust-src 1.95");
    }
    Some(PathBuf::from(library?).join("stdarch/crates/core_arch"))
}

fn copy_of_core_arch() -> Option<Sandbox> {
    let (core_arch, sandbox) = (core_arch()?, Sandbox::new(&[]));
    let mut pending = vec![core_arch.clone()];
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => sandbox.write(
                path.strip_prefix(&core_arch).unwrap().to_str().unwrap(),
                std::fs::read(&path).unwrap(),
            ),
        }
    }
    Some(sandbox)
}

/// The verdict at each file and line, on each target.
fn verdicts(folder: &Path, flags: &str) -> BTreeMap<(String, String), String> {
    let rows =
        Run::of(&mut command_in(folder, &format!("list --message-format json {flags}"))).json();
    let each = rows.iter().flat_map(|row| {
        let (place, verdict) =
            (format!("{}:{}", row["file"], row["line"]), row["verdict"].as_str().unwrap());
        row["targets"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |it| ((place.clone(), it.to_string()), verdict.to_owned()))
    });
    each.collect()
}

#[test]
fn findings_in_core_arch() {
    let Some(core_arch) = core_arch() else { return };
    let run = Run::of(&mut command_in(&core_arch, "check --message-format short"));
    run.expect(1, " 0 unresolved");
    insta::assert_snapshot!(run.stderr);
}

#[test]
fn fixing_leaves_only_what_depends_on_the_width_of_pointers() {
    let Some(sandbox) = copy_of_core_arch() else { return };
    let before = verdicts(sandbox.path(), "");
    sandbox.run("check --fix").expect(1, "Fixed");
    let after = verdicts(sandbox.path(), "");
    for (place, verdict) in &after {
        assert!(verdict == "ok" || before.get(place) == Some(verdict), "{place:?}: {verdict}");
    }
    let left = after.iter().filter(|(_, verdict)| *verdict == "noncanonical_name");
    let left: BTreeSet<_> = left.map(|((place, _), _)| place.replace('"', "")).collect();
    assert_eq!(Vec::from_iter(left), ["src/wasm32/memory.rs:5", "src/wasm32/memory.rs:7"]);
    assert!(!sandbox.run("check --fix").stderr.contains("Fix"));
}

#[test]
fn diff_agrees_with_checking_under_each_major() {
    let Some(core_arch) = core_arch() else { return };
    let [old, new] = ["--llvm 22", "--llvm 23"].map(|flag| verdicts(&core_arch, flag));
    let changed = old.iter().filter(|(key, verdict)| new[*key] != **verdict);
    let expected: BTreeSet<_> =
        changed.map(|(key, verdict)| format!("{} {verdict:?} {:?}", key.0, new[key])).collect();
    let rows = Run::of(&mut command_in(&core_arch, "diff 22 23 . --message-format json")).json();
    let rows = rows.iter().map(|it| {
        format!("{}:{} {} {}", it["file"], it["line"], it["from"]["verdict"], it["to"]["verdict"])
    });
    assert!(!expected.is_empty());
    assert_eq!(rows.collect::<BTreeSet<_>>(), expected);
}

#[cfg(unix)]
#[test]
fn a_maintainer_adopts_the_command() {
    let Some(sandbox) = copy_of_core_arch() else { return };
    let mut script = std::process::Command::new("sh");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/adoption.sh"));
    script.arg(env!("CARGO_BIN_EXE_cargo-intrinsics")).current_dir(sandbox.path());
    Run::of(crate::sandbox::isolated(&mut script)).expect(0, "");
    insta::assert_snapshot!(sandbox.read("log/table"));
}
