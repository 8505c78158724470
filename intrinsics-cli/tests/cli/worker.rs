//! The process that runs LLVM, started as the command starts it.

use std::io::Read;
use std::process::{Child, Command, Stdio};

/// A worker that waits for its first request. The shell applies `redirections` before it starts.
fn start(redirections: &str) -> Child {
    let line = format!("exec \"$0\" --llvm-intrinsics-worker /no/libLLVM {redirections}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_cargo-intrinsics")]);
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn ends_without_a_crash_when_its_parent_is_gone() {
    let mut worker = start("");
    drop(worker.stdin.take());
    assert_eq!(worker.wait().unwrap().code(), Some(0));
}

#[test]
fn keeps_no_pipe_open_that_it_has_inherited() {
    let mut worker = start("7>&1 >/dev/null");
    let mut pipe = worker.stdout.take().unwrap();
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.read_to_end(&mut Vec::new()).unwrap()));
    let outcome = ended.recv_timeout(std::time::Duration::from_secs(60));
    let is_running = worker.try_wait().unwrap().is_none();
    worker.wait().unwrap();
    assert_eq!((outcome, is_running), (Ok(0), true));
}
