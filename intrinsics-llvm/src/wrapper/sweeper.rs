//! Removes a temporary folder once its owner has ended, however that came about.

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// The first argument of a sweeper. The second is its folder.
pub(super) const SWEEPER_FLAG: &str = "--llvm-intrinsics-sweeper";

/// Starts the worker's `program` as a process that removes `folder` when its standard input closes.
pub fn start_sweeper(program: &Path, folder: &Path) -> io::Result<Child> {
    let mut command = Command::new(program);
    command.arg(SWEEPER_FLAG).arg(folder);
    // Ctrl-C must not reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            CREATE_NEW_PROCESS_GROUP,
        );
    }
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

#[cfg(feature = "wrapper")]
pub(super) fn sweep(folder: &Path) {
    const TRIES: usize = 50;
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    // A compiler may go on writing into the folder for a moment.
    for _ in 0..TRIES {
        if !folder.exists() {
            return;
        }
        _ = std::fs::remove_dir_all(folder);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
