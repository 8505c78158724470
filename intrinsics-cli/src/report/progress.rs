//! A line that shows on a terminal while a run is slow.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::shell;

/// A run that is over sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// A crate's name, and how many crates there are.
type Step = (String, usize);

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
    if let Some(sender) = &*sender() {
        _ = sender.send((name.to_owned(), total));
    }
}

fn sender() -> MutexGuard<'static, Option<Sender<Step>>> {
    static SENDER: Mutex<Option<Sender<Step>>> = Mutex::new(None);
    SENDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn draw(steps: &Receiver<Step>) {
    let (start, mut reached, mut text) = (Instant::now(), 0, String::new());
    loop {
        match steps.recv_timeout(PATIENCE) {
            Ok((name, total)) => {
                reached += 1;
                text = format!("{reached}/{total}: {:.40} ", name.escape_debug().to_string());
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return shell::transient(None),
        }
        if start.elapsed() >= PATIENCE {
            shell::transient(Some(&format!("{text}({:.1?})", start.elapsed())));
        }
    }
}
