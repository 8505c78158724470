//! `cargo intrinsics search`

use anyhow::Result;
use intrinsics_core::internal::listed;
use intrinsics_db::Definition;
use serde::Serialize;

use super::Status;
use crate::args::LookupArgs;
use crate::catalog::{Catalog, Form};
use crate::report::{Listing, shell};

/// Find intrinsics by parts of their names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo intrinsics search dpbf16
  cargo intrinsics search sqrt --target aarch64-unknown-linux-gnu
  cargo intrinsics search avx512 fpclass --message-format json")]
pub(crate) struct Search {
    /// Words that the name must all have, in any order and case
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    lookup: LookupArgs,
    #[command(flatten)]
    listing: Listing,
}

#[derive(Serialize)]
struct Hit {
    name: &'static str,
    llvm: u32,
    /// `None` if this LLVM does not define the name.
    signature: Option<String>,
    history: Vec<Form>,
}

impl Search {
    pub(super) fn run(&self) -> Result<Status> {
        let catalog = Catalog::new(&self.lookup)?;
        let (table, words) = (catalog.table(), self.words.join(" ").to_lowercase());
        let mut names: Vec<_> = Definition::all().map(Definition::name).collect();
        names.dedup();
        names.retain(|name| {
            let lower = name.to_lowercase();
            words.split_whitespace().all(|word| lower.contains(word)) && catalog.covers(name)
        });
        let (current, others): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|it| table.get(it).is_some());
        let hits = current.iter().chain(&others).map(|&name| Hit {
            name,
            llvm: table.major(),
            signature: table.get(name).map(|it| it.pattern().to_string()),
            history: Definition::history(name).map(Form::from).collect(),
        });
        self.listing.print(hits, Hit::text)?;
        let found = shell::counted(current.len(), "intrinsic");
        shell::status(
            "Found",
            &format!("{found} in LLVM {}, and {} in other releases", table.major(), others.len()),
        );
        Ok(Status::Passed)
    }
}

impl Hit {
    fn text(&self, is_short: bool) -> String {
        let (name, releases) =
            (self.name, listed(self.history.iter().map(|it| &it.releases), "and"));
        match &self.signature {
            _ if is_short => name.to_owned(),
            Some(signature) => format!("{name}: {signature}"),
            None => format!("{name}: only in LLVM {releases}"),
        }
    }
}
