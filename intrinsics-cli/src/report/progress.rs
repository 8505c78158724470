//! A line that shows on a terminal while a run is slow.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::shell;

/// A run that is over sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// A crate's name, and how many crates there are.
type Step = (String, usize);

/// Dropping it clears the line.
pub(crate) struct Progress(Option<(Sender<Step>, JoinHandle<()>)>);

impl Progress {
    pub(crate) fn start() -> Self {
        Self(shell::is_interactive().then(|| {
            let (sender, steps) = mpsc::channel::<Step>();
            let draw = move || {
                let (start, mut reached, mut text) = (Instant::now(), 0, String::new());
                loop {
                    match steps.recv_timeout(PATIENCE) {
                        Ok((name, total)) => {
                            reached += 1;
                            text = format!(
                                "{reached}/{total}: {:.40} ",
                                name.escape_debug().to_string()
                            );
                        }
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => return shell::transient(None),
                    }
                    if start.elapsed() >= PATIENCE {
                        shell::transient(Some(&format!("{text}({:.1?})", start.elapsed())));
                    }
                }
            };
            (sender, thread::spawn(draw))
        }))
    }

    /// Says that work on one more of `total` crates begins.
    pub(crate) fn reach(&self, name: &str, total: usize) {
        if let Some((sender, _)) = &self.0 {
            _ = sender.send((name.to_owned(), total));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
