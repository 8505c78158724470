//! `cargo intrinsics list`

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::listing::{DeclarationRow, OnTargets};
use intrinsics_check::prose::Visible;

use crate::args::ScanArgs;
use crate::report::{ListingArgs, with_progress};
use crate::status::Status;

/// Print every declaration of an intrinsic in a package, and whether it is right
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics list
  cargo intrinsics list --target x86_64-unknown-linux-gnu --message-format json")]
pub(crate) struct ListArgs {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    listing: ListingArgs,
}

impl ListArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let (rows, run) = with_progress(|| self.scan.add_to(check).list())?;
        self.listing.print(rows, |row, is_short| text(row, is_short, run.several_llvms))?;
        Status::after_listing(&run)
    }
}

fn text(row: &OnTargets<DeclarationRow>, is_short: bool, several_llvms: bool) -> String {
    let DeclarationRow { file, line, link_name, llvm, verdict, declared, .. } = &row.row;
    let file = file.visible();
    let mut text =
        format!("{file}:{line}: {verdict} {}", link_name.as_deref().unwrap_or("?").escape_debug());
    if !is_short {
        if let Some(declared) = declared {
            text += &format!(" as `{declared}`");
        }
        match &row.targets[..] {
            [only] => text += &format!(" on {only}"),
            targets => text += &format!(" on {} targets", targets.len()),
        }
    }
    if several_llvms {
        text += &format!(" (LLVM {llvm})");
    }
    text
}
