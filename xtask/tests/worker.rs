//! A worker that is killed, hangs or can't start costs one answer, and leaves no process.

#![cfg(unix)]

#[path = "../../tests/support/library.rs"]
mod library;
#[path = "../../tests/support/skip.rs"]
mod skip;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use intrinsics_core::live::Live;
use intrinsics_core::{Checker, RustcVersion, Target, Verdict};

/// Whether the process was there to get the signal.
fn signal(name: &str, process: &str) -> bool {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"kill -s "$0" "$1""#, name, process]).stderr(Stdio::null());
    shell.status().unwrap().success()
}

#[test]
fn each_failure_costs_at_most_one_answer() {
    let Some(library) = library::find() else { return };
    let folder = tempfile::tempdir().unwrap();
    let (program, log) = (folder.path().join("worker"), folder.path().join("worker.log"));
    let script =
        format!("#!/bin/sh\necho $$ >> \"$0.log\"\nexec '{}' \"$@\"", env!("CARGO_BIN_EXE_xtask"));
    fs::write(&program, script).unwrap();
    let set_mode = |mode| fs::set_permissions(&program, PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o755);
    let workers = || Vec::from_iter(fs::read_to_string(&log).unwrap().lines().map(str::to_owned));
    let signal_the_worker = |name| assert!(signal(name, workers().last().unwrap()));

    let checker = Checker::new(Live::start(&library, &program).unwrap(), RustcVersion::new(1, 95));
    let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    let verdict = |name: &str| match checker
        .check_lowered(name, &"void ()".parse().unwrap(), &target)
        .verdict
    {
        Verdict::Unresolved { reason, .. } => reason,
        verdict => verdict.name().to_owned(),
    };

    signal_the_worker("KILL");
    assert_eq!(verdict("llvm.trap"), "ok");

    // The request is longer than a pipe holds.
    signal_the_worker("STOP");
    assert!(verdict(&format!("llvm.{}", "a".repeat(1 << 20))).contains("gave no answer"));
    assert_eq!(verdict("llvm.debugtrap"), "ok");

    signal_the_worker("KILL");
    set_mode(0o644);
    assert!(verdict("llvm.donothing").contains("can't start the worker"));
    set_mode(0o755);
    assert_eq!(verdict("llvm.donothing"), "ok");

    drop(checker);
    assert!(!workers().iter().any(|process| signal("0", process)));
}

#[test]
fn a_worker_that_is_killed_as_it_starts_is_started_again() {
    let Some(library) = library::find() else { return };
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("worker");
    let script = format!(
        "#!/bin/sh\necho >> \"$0.log\"\n[ $(wc -l < \"$0.log\") -gt 2 ] || kill -9 $$\nexec '{}' \"$@\"",
        env!("CARGO_BIN_EXE_xtask")
    );
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    assert!(Live::start(&library, &program).is_ok());
}
