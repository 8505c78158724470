//! `cargo intrinsics list`

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::internal::{OnTargets, Row, Visible, list};

use crate::args::ScanArgs;
use crate::report::{Listing, with_progress};
use crate::status::Status;

/// Print every declaration with its verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics list
  cargo intrinsics list --target x86_64-unknown-linux-gnu --message-format json")]
pub(crate) struct List {
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    listing: Listing,
}

impl List {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let (rows, run) = with_progress(|| list(&self.scan.add_to(check)))?;
        self.listing.print(rows, |row, is_short| text(row, is_short, run.several_llvms))?;
        Status::after_listing(&run)
    }
}

fn text(row: &OnTargets<Row>, is_short: bool, several_llvms: bool) -> String {
    let Row { file, line, link_name, llvm, verdict, declared, .. } = &row.row;
    let file = file.visible();
    let mut text =
        format!("{file}:{line}: {verdict} {}", link_name.as_deref().unwrap_or("?").escape_debug());
    if !is_short {
        text.extend(declared.iter().map(|declared| format!(" as `{declared}`")));
        text += &match row.targets.first() {
            Some(only) if row.targets.len() == 1 => format!(" on {only}"),
            _ => format!(" on {} targets", row.targets.len()),
        };
    }
    text.extend(several_llvms.then(|| format!(" (LLVM {llvm})")));
    text
}
