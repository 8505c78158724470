//! The cargo with which a test builds a package that depends on this project.
//!
//! Building the macros takes far longer than any test. So all packages share a few target folders
//! and the workspace's versions of every dependency, and each folder builds the macros once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use super::{REPOSITORY, cross};

/// A toolchain and its channel. Each has its own target folder, because cargo builds proc-macro2,
/// and so the macros, again when either changes.
#[derive(Clone, Copy)]
pub(crate) enum Builder {
    /// The active toolchain, with no feature gate open.
    Stable,
    /// The active toolchain, with the feature gates open.
    Nightly,
    /// The toolchain for other targets, with no feature gate open.
    CrossStable,
    /// The toolchain for other targets, with the feature gates open.
    CrossNightly,
}

impl Builder {
    /// Cargo in the folder `package`, which is absolute or relative to the repository.
    pub(crate) fn cargo(self, package: impl AsRef<Path>) -> Command {
        let mut cargo = match self {
            Self::Stable | Self::Nightly => Command::new(env!("CARGO")),
            Self::CrossStable | Self::CrossNightly => {
                let mut cargo = Command::new(cross::program("cargo"));
                cargo.env("RUSTC", cross::program("rustc"));
                cargo
            }
        };
        let package = Path::new(REPOSITORY).join(package);
        give_lock_file(&package);
        self.configure(cargo.current_dir(package));
        cargo
    }

    /// Sets the variables that cargo reads, also for a command that runs cargo itself.
    pub(crate) fn configure(self, command: &mut Command) {
        match self {
            Self::Stable | Self::CrossStable => command.env_remove("RUSTC_BOOTSTRAP"),
            Self::Nightly | Self::CrossNightly => command.env("RUSTC_BOOTSTRAP", "1"),
        };
        command.env("CARGO_TARGET_DIR", self.target_folder());
        command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    }

    pub(crate) fn target_folder(self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(match self {
            Self::Stable => "stable",
            Self::Nightly => "nightly",
            Self::CrossStable => "cross-stable",
            Self::CrossNightly => "cross-nightly",
        })
    }
}

/// Copies the workspace's `Cargo.lock` into a package that has none.
pub(crate) fn give_lock_file(package: &Path) {
    // Two tests may build the same example, and neither may read half a copy.
    static COPYING: Mutex<()> = Mutex::new(());
    let _turn = COPYING.lock().unwrap();
    let own = package.join("Cargo.lock");
    if !own.exists() {
        fs::copy(Path::new(REPOSITORY).join("Cargo.lock"), own).unwrap();
    }
}
