//! `cargo intrinsics search`

use anyhow::Result;
use intrinsics_check::Check;
use intrinsics_check::catalog::{Catalog, Hit};
use intrinsics_check::prose::{counted, listed, some_of};

use crate::args::LookupArgs;
use crate::report::{ListingArgs, shell};
use crate::status::Status;

/// Find intrinsics by parts of their names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics search dpbf16
  cargo intrinsics search sqrt --target aarch64-unknown-linux-gnu
  cargo intrinsics search avx512 fpclass --message-format json")]
pub(crate) struct SearchArgs {
    /// Parts of the name of an intrinsic, a function of core::arch or a builtin, in any order and case
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    lookup: LookupArgs,
    #[command(flatten)]
    listing: ListingArgs,
}

impl SearchArgs {
    pub(super) fn run(&self, check: Check) -> Result<Status> {
        let catalog = Catalog::new(&self.lookup.add_to(check))?;
        let table = catalog.table();
        let hits = catalog.search(table, &self.words.join(" "));
        self.listing.print(&hits, |hit, is_short| text(hit, is_short))?;
        let current = hits.iter().filter(|it| it.signature.is_some()).count();
        let (found, others) = (counted(current, "intrinsic"), hits.len() - current);
        shell::status(
            "Found",
            &format!("{found} in LLVM {}, and {others} in other releases", table.major()),
        );
        Ok(Status::Passed)
    }
}

fn text(hit: &Hit, is_short: bool) -> String {
    let (name, releases) = (hit.name, listed(hit.history.iter().map(|it| &it.releases), "and"));
    let known =
        some_of(hit.known_as.iter().copied()).map_or_else(String::new, |it| format!("; for {it}"));
    match &hit.signature {
        _ if is_short => name.to_owned(),
        Some(signature) => format!("{name}: {signature}{known}"),
        None => format!("{name}: only in LLVM {releases}{known}"),
    }
}
