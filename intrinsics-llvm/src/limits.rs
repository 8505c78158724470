//! What a process that runs LLVM may spend.

use std::process::ExitStatus;
use std::time::Duration;

/// How long one request may take.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// What each whole megabyte of a request adds to that.
const TIME_PER_MEGABYTE: Duration = Duration::from_secs(2);

/// Some back ends loop on what they can't select. This is processor time, so that a busy machine
/// doesn't look like a loop, and it is hundreds of times what a small function takes.
pub(crate) const PATIENCE: Duration = Duration::from_millis(1500);

/// What each kilobyte of IR adds to that.
const PATIENCE_PER_KILOBYTE: Duration = Duration::from_millis(20);

/// How long to wait for the answer to a request of this size.
pub(crate) fn time_limit(bytes: usize) -> Duration {
    TIME_LIMIT + TIME_PER_MEGABYTE * (bytes >> 20) as u32
}

/// The processor time after which a trial of this size counts as a loop.
pub(crate) fn patience(bytes: usize) -> Duration {
    PATIENCE + PATIENCE_PER_KILOBYTE * (bytes >> 10) as u32
}

/// Crashes are routine here: they must leave no core file, nor take all memory on the way.
#[cfg(unix)]
pub(crate) fn limit_resources() {
    let limit = |resource, bytes| {
        // SAFETY: the limit is a valid local. If it is refused, a stricter one is in force.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }) };
    };
    limit(libc::RLIMIT_CORE, 0);
    // macOS counts every mapping against this limit, and the system's libraries alone take more.
    if !cfg!(target_vendor = "apple") {
        limit(libc::RLIMIT_DATA, 2_000_000_000);
    }
}

/// Whether the process was ended from outside, which says nothing about its request.
#[cfg(unix)]
pub(crate) fn was_stopped(status: ExitStatus) -> bool {
    use std::os::unix::process::ExitStatusExt;
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
}

#[cfg(not(unix))]
pub(crate) fn was_stopped(_: ExitStatus) -> bool {
    false
}
