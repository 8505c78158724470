//! `cargo intrinsics show`

use anyhow::{Context, Result};
use intrinsics_check::Check;
use intrinsics_check::catalog::{Catalog, Entry};
use intrinsics_check::prose::{listed, some_of};

use crate::args::LookupArgs;
use crate::report::ListingArgs;
use crate::status::Status;

const HEADING_WIDTH: usize = 12;

/// Print an intrinsic's signature, needs and history, and a Rust declaration
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics show llvm.x86.avx512.fpclass.ps.512
  cargo intrinsics show vdotq_s32 __builtin_ia32_pdep_si
  cargo intrinsics show ctlz.v4i32 --llvm 21 --message-format json")]
pub(crate) struct ShowArgs {
    /// A current or retired intrinsic, with or without its suffix; a function of core::arch; a builtin
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    lookup: LookupArgs,
    #[command(flatten)]
    listing: ListingArgs,
}

impl ShowArgs {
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
    for (heading, lines) in sections(entry, signature) {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("{:>HEADING_WIDTH$}  {line}\n", if index == 0 { heading } else { "" });
        }
    }
    if let Some(rust) = &entry.rust {
        text += &format!("\n{rust}\n");
    }
    text
}

/// Each heading with its lines. A section without lines prints nothing.
fn sections(entry: &Entry, signature: &str) -> Vec<(&'static str, Vec<String>)> {
    let heading = if entry.overloaded { "overloads" } else { "signature" };
    let mut sections = vec![(heading, vec![signature.to_owned()])];
    if entry.overloaded
        && let Some(instance) = &entry.instance
    {
        sections
            .push(("instance", vec![format!("{}: {}", instance.link_name, instance.signature)]));
    }
    if let Some(names) = some_of(entry.known_as.iter().copied()) {
        sections.push(("known as", vec![names]));
    }
    let targets = match entry.architectures {
        None => "all".to_owned(),
        Some([]) => "none that rustc has".to_owned(),
        Some(architectures) => listed(architectures.iter().copied(), "and"),
    };
    sections.push(("targets", vec![targets]));
    let immediates = entry.immediates.iter().map(|immediate| {
        let values = immediate.values.as_deref().unwrap_or("values not on record");
        format!("argument {}: {values}", immediate.argument)
    });
    sections.push(("immediates", immediates.collect()));
    if entry.architectures.is_some() && entry.signature.is_some() {
        let features = match entry.features.as_deref() {
            None => "not on record".to_owned(),
            Some([]) => "none".to_owned(),
            Some(features) => features.join(", ").replace('|', " or "),
        };
        sections.push(("features", vec![features]));
    }
    let bypasses =
        entry.bypasses.iter().map(|it| format!("{} stands in for {}", it.stand_in, it.expected));
    sections.push(("bypasses", bypasses.collect()));
    if !entry.attributes.is_empty() {
        sections.push(("attributes", vec![entry.attributes.join(", ")]));
    }
    let history = entry.history.iter().map(|it| format!("LLVM {}: {}", it.releases, it.signature));
    sections.push(("history", history.collect()));
    let upgrades =
        entry.upgrades.iter().map(|it| format!("for {}, {}", it.signature, it.replacement));
    sections.push(("upgrades", upgrades.collect()));
    sections
}
