//! A line that shows on a terminal while a run is slow.

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressDrawTarget, ProgressState, ProgressStyle};

use super::shell::{self, PROGRESS};

/// A run that is over sooner shows nothing. After that, the line's clock is redrawn this often.
const PATIENCE: Duration = Duration::from_millis(500);

/// Shows the line during `work`, and clears it afterwards.
pub(crate) fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    if !shell::is_interactive() {
        return work();
    }
    PROGRESS.reset();
    let (working, finished) = mpsc::channel::<()>();
    let timer = thread::spawn(move || {
        if finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            show();
        }
    });
    let result = work();
    drop(working);
    _ = timer.join();
    PROGRESS.finish_and_clear();
    result
}

/// Says that work on one more of `total` crates begins.
pub(crate) fn begin_crate(name: &str, total: usize) {
    PROGRESS.inc(1);
    let name = name.escape_debug().to_string();
    PROGRESS.set_prefix(format!("{}/{total}: {name:.40} ", PROGRESS.position()));
    PROGRESS.set_message("");
}

/// Says how many of a crate's calls are checked.
pub(crate) fn count_calls(done: usize, total: usize) {
    PROGRESS.set_message(format!("{done}/{total} calls "));
}

fn show() {
    let template = shell::progress_verb() + "{prefix}{msg}({seconds})";
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    let seconds = |state: &ProgressState, line: &mut dyn Write| {
        _ = write!(line, "{:.1?}", state.elapsed());
    };
    PROGRESS.set_style(style.with_key("seconds", seconds));
    PROGRESS.set_draw_target(ProgressDrawTarget::stderr());
    PROGRESS.enable_steady_tick(PATIENCE);
}
