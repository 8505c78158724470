//! A line that shows on a terminal while a run is slow.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::shell;

/// A run that is over sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

enum Step {
    /// A crate's name, and how many crates there are.
    Crate(String, usize),
    /// How many of how many calls are checked.
    Calls(usize, usize),
}

/// Shows the line during `work`, and clears it afterwards.
pub(crate) fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    let drawing = shell::is_interactive().then(|| {
        let (sending, steps) = mpsc::channel();
        *sender() = Some(sending);
        thread::spawn(move || draw(&steps))
    });
    let result = work();
    *sender() = None;
    _ = drawing.map(thread::JoinHandle::join);
    result
}

/// Says that work on one more of `total` crates begins.
pub(crate) fn reach(name: &str, total: usize) {
    send(Step::Crate(name.to_owned(), total));
}

/// Says how many of a crate's calls are checked.
pub(crate) fn count_calls(done: usize, total: usize) {
    send(Step::Calls(done, total));
}

fn send(step: Step) {
    if let Some(sender) = &*sender() {
        _ = sender.send(step);
    }
}

fn sender() -> MutexGuard<'static, Option<Sender<Step>>> {
    static SENDER: Mutex<Option<Sender<Step>>> = Mutex::new(None);
    SENDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn draw(steps: &Receiver<Step>) {
    let (start, mut reached, mut text) = (Instant::now(), 0, String::new());
    let mut calls = String::new();
    loop {
        match steps.recv_timeout(PATIENCE) {
            Ok(Step::Calls(done, total)) => calls = format!("{done}/{total} calls "),
            Ok(Step::Crate(name, total)) => {
                calls.clear();
                reached += 1;
                text = format!("{reached}/{total}: {:.40} ", name.escape_debug().to_string());
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return shell::transient(None),
        }
        if start.elapsed() >= PATIENCE {
            shell::transient(Some(&format!("{text}{calls}({:.1?})", start.elapsed())));
        }
    }
}
