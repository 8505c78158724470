//! `cargo intrinsics diff`

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::listing::{
    ChangeKind, CrateEffect, Difference, Impact, IntrinsicChange, OnTargets,
};
use intrinsics_check::prose::Visible;

use crate::args::ScanArgs;
use crate::report::{ListingArgs, shell, with_progress};
use crate::status::Status;

/// Print what changes between two major versions of LLVM, or what that does to a crate
#[derive(clap::Args)]
#[command(mut_arg("llvm", |flag| flag.hide(true)))]
#[command(mut_arg(
    "paths", |paths| paths.help(
        "A package or workspace folder, a Cargo.toml, or a crate's root file. Without it, -p, \
     --workspace or --manifest-path, all of LLVM is compared, and only --target narrows that"
    )
))]
#[command(after_help = "\
Examples:
  cargo intrinsics diff 22 23 --target x86_64-unknown-linux-gnu
  cargo intrinsics diff 22 23 .
  cargo intrinsics diff 21 23 --workspace --message-format json")]
pub(crate) struct DiffArgs {
    /// The major version to start from, such as 22
    from: u32,
    /// The major version to move to
    to: u32,
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    listing: ListingArgs,
}

impl DiffArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let Self { from, to, scan, listing } = self;
        match with_progress(|| scan.add_to(check).diff(*from, *to))? {
            Difference::OnCrate(effects, run) => {
                listing.print(effects, effect_text)?;
                Status::after_listing(&run)
            }
            Difference::OfLlvm(changes) => {
                listing.print(&changes, |change, is_short| change_text(change, is_short))?;
                let count = |kind: ChangeKind| {
                    format!(
                        "{} {}",
                        changes.iter().filter(|it| it.change == kind).count(),
                        kind.name()
                    )
                };
                let counts = [ChangeKind::Added, ChangeKind::Removed, ChangeKind::Retyped]
                    .map(count)
                    .join(", ");
                let impacts = Impact::counts(changes.iter().map(|it| it.impact));
                shell::status("Compared", &format!("LLVM {from} with {to}: {counts} ({impacts})"));
                Ok(Status::Passed)
            }
        }
    }
}

fn change_text(change: &IntrinsicChange, is_short: bool) -> String {
    let mut text = format!("{:7} {}", change.change.name(), change.name);
    if is_short {
        return text;
    }
    let signatures = Vec::from_iter(change.from.iter().chain(&change.to).map(String::as_str));
    text += &format!(": {}", signatures.join(" -> "));
    match (&change.upgrade, &change.to) {
        (Some(_), Some(_)) => text += "; LLVM rewrites calls of the old signature",
        (Some(upgrade), None) => text += &format!("; LLVM rewrites calls: {upgrade}"),
        (None, _) => {}
    }
    text
}

fn effect_text(effect: &OnTargets<CrateEffect>, is_short: bool) -> String {
    let CrateEffect { file, line, link_name, from, to, messages, .. } = &effect.row;
    let file = file.visible();
    let mut text =
        format!("{file}:{line}: {}: {} -> {}", link_name.escape_debug(), from.verdict, to.verdict);
    if !is_short {
        for detail in messages.iter().flat_map(|message| message.lines()) {
            text += &format!("\n    {}", detail.visible());
        }
    }
    text
}
