//! `cargo intrinsics prepare`

use std::path::PathBuf;

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::prepare::{Staleness, prepare, stale_locks};

use crate::args::{CargoArgs, PackageArgs, with};
use crate::report::shell;
use crate::status::Status;

/// Write a package's shims to Intrinsics.lock, so that building it needs no LLVM
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics prepare
  cargo intrinsics prepare --target x86_64-unknown-linux-gnu --target aarch64-apple-darwin
  cargo intrinsics prepare --check")]
pub(crate) struct PrepareArgs {
    /// A package or workspace folder, or a Cargo.toml [default: the current package]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write nothing, and exit with 1 if the file is stale
    #[arg(long)]
    check: bool,
    /// For this triple or JSON specification (repeatable) [default: the configured ones, or each
    /// architecture that a shim is for, on Linux, macOS and Windows]
    #[arg(long = "target", value_name = "TRIPLE")]
    targets: Vec<String>,
    /// The libLLVM to compile with [default: $INTRINSICS_LLVM_LIB, or the active toolchain's LLVM]
    #[arg(long, value_name = "FILE")]
    llvm_lib: Option<PathBuf>,
    #[command(flatten)]
    packages: PackageArgs,
    #[command(flatten)]
    cargo: CargoArgs,
}

impl PrepareArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let check = with(with(check, &self.paths, Check::path), &self.targets, Check::target);
        let check = self.cargo.add_to(self.packages.add_to(check));
        let check = with(check, &self.llvm_lib, Check::llvm_lib);
        if !self.check {
            prepare(&check)?;
            return Ok(Status::Passed);
        }
        let stale = stale_locks(&check)?;
        for Staleness { headline, notes } in &stale {
            let notes: String = notes.iter().map(|note| format!("\n  note: {note}")).collect();
            shell::error(&format!("{headline}{notes}\n  help: run `cargo intrinsics prepare`"));
        }
        Ok(if stale.is_empty() { Status::Passed } else { Status::Denied })
    }
}
