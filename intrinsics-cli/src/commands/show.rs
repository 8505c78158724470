//! `cargo intrinsics show`

use anyhow::{Context, Result};
use intrinsics_check::Check;
use intrinsics_check::internal::{Catalog, Entry, listed, some_of};

use crate::args::LookupArgs;
use crate::report::Listing;
use crate::status::Status;

const HEADING_WIDTH: usize = 12;

/// Print an intrinsic's signature, needs and history, and a Rust declaration
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics show llvm.x86.avx512.fpclass.ps.512
  cargo intrinsics show vdotq_s32 __builtin_ia32_pdep_si
  cargo intrinsics show ctlz.v4i32 --llvm 21 --message-format json")]
pub(crate) struct Show {
    /// A current or retired intrinsic, with or without its suffix; a function of core::arch; a builtin
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    lookup: LookupArgs,
    #[command(flatten)]
    listing: Listing,
}

impl Show {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let catalog = Catalog::new(&self.lookup.add_to(check))?;
        let table = catalog.table();
        let (mut entries, mut status) = (Vec::new(), Status::Passed);
        for name in &self.names {
            let entry = |link_name: &String| Entry::new(&catalog, table, link_name);
            let found: Result<Vec<_>> =
                catalog.link_names(name).and_then(|it| it.iter().map(entry).collect());
            match found.with_context(|| format!("can't show `{}`", name.escape_debug())) {
                Ok(found) => entries.extend(found),
                Err(error) => status = Status::after_error(&error),
            }
        }
        self.listing.print(entries, text)?;
        Ok(status)
    }
}

fn text(entry: &Entry, is_short: bool) -> String {
    let absent = if entry.upgrades.is_empty() { "none" } else { "none: it is retired" };
    let signature = entry.signature.as_deref().unwrap_or(absent);
    if is_short {
        return format!("{}: {signature}", entry.name);
    }
    let mut text = format!("{} in LLVM {}\n", entry.name, entry.llvm);
    let mut row = |heading: &str, lines: Vec<String>| {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("{:>HEADING_WIDTH$}  {line}\n", if index == 0 { heading } else { "" });
        }
    };
    row(if entry.overloaded { "overloads" } else { "signature" }, vec![signature.to_owned()]);
    let instance = entry.instance.iter().filter(|_| entry.overloaded);
    row("instance", instance.map(|it| format!("{}: {}", it.link_name, it.signature)).collect());
    row("known as", Vec::from_iter(some_of(entry.known_as.iter().copied())));
    row(
        "targets",
        vec![match entry.architectures {
            None => "all".to_owned(),
            Some([]) => "none that rustc has".to_owned(),
            Some(architectures) => listed(architectures.iter().copied(), "and"),
        }],
    );
    row(
        "immediates",
        Vec::from_iter(entry.immediates.iter().map(|it| {
            format!(
                "argument {}: {}",
                it.argument,
                it.values.as_deref().unwrap_or("values not on record")
            )
        })),
    );
    if entry.architectures.is_some() && entry.signature.is_some() {
        row(
            "features",
            vec![match entry.features.as_deref() {
                None => "not on record".to_owned(),
                Some([]) => "none".to_owned(),
                Some(features) => features.join(", ").replace('|', " or "),
            }],
        );
    }
    row(
        "bypasses",
        entry
            .bypasses
            .iter()
            .map(|it| format!("{} stands in for {}", it.stand_in, it.expected))
            .collect(),
    );
    row(
        "attributes",
        Vec::from_iter(Some(entry.attributes.join(", ")).filter(|it| !it.is_empty())),
    );
    row(
        "history",
        entry.history.iter().map(|it| format!("LLVM {}: {}", it.releases, it.signature)).collect(),
    );
    row(
        "upgrades",
        entry
            .upgrades
            .iter()
            .map(|it| format!("for {}, {}", it.signature, it.replacement))
            .collect(),
    );
    text.extend(entry.rust.iter().map(|rust| format!("\n{rust}\n")));
    text
}
