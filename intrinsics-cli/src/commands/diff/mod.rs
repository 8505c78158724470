//! `cargo intrinsics diff`

mod effects;
mod releases;

use anyhow::{Result, ensure};

use super::Status;
use crate::args::{OracleArgs, ScanArgs};
use crate::report::Listing;
use crate::toolchain;

/// Print what changes between two LLVM majors, or what that does to a crate
#[derive(clap::Args)]
#[command(mut_arg("llvm", |flag| flag.hide(true)))]
#[command(mut_arg("paths", |paths| paths.help("A package or workspace folder, a Cargo.toml or a crate root [default: compare all of LLVM]")))]
#[command(after_help = "\
Examples:
  cargo intrinsics diff 22 23 --target x86_64-unknown-linux-gnu
  cargo intrinsics diff 22 23 .
  cargo intrinsics diff 21 23 --workspace --message-format json")]
pub(crate) struct Diff {
    /// The major to start from
    from: u32,
    /// The major to move to
    to: u32,
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    listing: Listing,
}

impl Diff {
    pub(super) fn run(&self) -> Result<Status> {
        let Self { from, to, scan, listing } = self;
        ensure!(
            scan.oracle.llvm.is_empty(),
            "`diff` takes its majors as FROM and TO, not as `--llvm`"
        );
        if !scan.selection.names_something() {
            return releases::print(*from, *to, &toolchain::targets(&scan.build.targets)?, listing);
        }
        let oracle = OracleArgs { llvm: vec![*from, *to], ..scan.oracle.clone() };
        effects::print(*from, *to, &ScanArgs { oracle, ..scan.clone() }, listing)
    }
}
