//! How the worker's process starts and ends.

/// Closes every file that the parent has passed on, but for the three standard streams.
///
/// macOS can't open a pipe and keep it from children in one step. So a worker may inherit a pipe that
/// another thread of its parent has just opened, whose reader would then wait until the worker ends.
///
/// # Safety
/// Nothing in this process owns such a file.
#[cfg(unix)]
pub(super) unsafe fn close_inherited_files() {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<libc::c_int> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&it| it > libc::STDERR_FILENO) {
        // SAFETY: as the caller promises. Closing the listing's own descriptor again only fails.
        unsafe { libc::close(descriptor) };
    }
}

/// Ends the process at once. `abort` would have macOS and Windows write a crash report for each worker.
#[cfg(unix)]
pub(super) fn end_now() -> ! {
    // SAFETY: it may be called at any time. Unlike `exit`, it runs none of LLVM's destructors, beside
    // which a thread may still be inside LLVM.
    unsafe { libc::_exit(0) }
}

/// Ends the process at once. Windows stops the other threads before it runs any destructor.
#[cfg(not(unix))]
pub(super) fn end_now() -> ! {
    std::process::exit(0)
}
