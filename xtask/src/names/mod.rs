//! The table of the names by which people know intrinsics.

mod arm;
mod clang;
mod core_arch;
mod words;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};
use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_source::{CrateSource, Edition, Isolated};

use self::words::LinkNamesByName;
use crate::install::Install;
use crate::tablegen;
use crate::timeline::repository;

#[derive(clap::Args)]
pub(crate) struct NamesOptions {
    /// The `library` folder of rust-src
    library: PathBuf,
    /// The program `clang`
    clang: PathBuf,
    #[command(flatten)]
    install: Install,
    /// Fail if the table is stale, and write nothing
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &NamesOptions) -> Result<()> {
    let root = options.library.join("stdarch/crates/core_arch/src/lib.rs");
    let source = CrateSource::read(&root, Edition::E2024, LINK_PREFIX, Arc::new(Isolated))?;
    let (mut names, mut builtins) = (core_arch::functions(&source), LinkNamesByName::new());
    for (builtin, intrinsic) in tablegen::builtins(&options.install.records()?) {
        builtins.entry(builtin).or_default().insert(intrinsic);
    }
    let resources = Command::new(&options.clang).arg("-print-resource-dir").output()?.stdout;
    let headers = Path::new(str::from_utf8(&resources)?.trim_end()).join("include");
    let of_c = [
        clang::functions(&headers, &builtins)?,
        arm::functions(&options.clang, &headers)?,
        builtins,
    ];
    // Where `core::arch` makes do with plain operations, C may still know the intrinsic.
    for (name, link_names) in of_c.into_iter().flatten() {
        let known = names.entry(name).or_default();
        if known.is_empty() {
            *known = link_names;
        }
    }
    let mut text = "name\tlink names\n".to_owned();
    for (name, link_names) in &names {
        text += &format!(
            "{name}\t{}\n",
            Vec::from_iter(link_names.iter().map(String::as_str)).join(" ")
        );
    }
    let path = repository().join("intrinsics-check/tables/names.tsv");
    if options.check {
        ensure!(fs::read_to_string(path)?.lines().eq(text.lines()), "names.tsv is stale");
    } else {
        fs::write(path, text)?;
    }
    println!("{} names", names.len());
    Ok(())
}
