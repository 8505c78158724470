//! Finds out what each target intrinsic needs, and which values its immediates take.

mod amdgpu;
mod call;
pub(crate) mod compiles;
pub(crate) mod cpuid;
mod family;
mod features;
mod immediates;
mod nvptx;
mod rows;
mod subtargets;
mod x86;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use intrinsics_db::{Definition, Table};

use self::call::Bench;
use self::family::{FAMILIES, Family};
pub(crate) use self::features::instances;
use self::rows::{NewRows, store};
use self::subtargets::Lister;
use crate::install::Install;

#[derive(clap::Args)]
pub(crate) struct NeedsOptions {
    #[command(flatten)]
    install: Install,
    /// Regenerate only these back ends, such as `x86` or `nvvm`
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Regenerate only the lists of features and processors, and probe no intrinsic
    #[arg(long)]
    lists: bool,
}

pub(crate) fn run(NeedsOptions { install, only, lists }: &NeedsOptions) -> Result<()> {
    let (_, major) = install.version()?;
    let (table, lister) = (Table::nearest(major), Lister::build(install)?);
    let bench = Bench(install.live()?);
    for family in FAMILIES.iter().filter(|it| only.is_empty() || only.contains(&it.name.into())) {
        let (start, prefix) = (Instant::now(), format!("llvm.{}.", family.name));
        let intrinsics: Vec<_> =
            table.intrinsics().filter(|it| it.name().starts_with(&prefix)).collect();
        let mut subtargets = lister.list(family)?;
        if *lists || family.machines.is_empty() {
            if family.name == "nvvm" {
                nvptx::probe(&bench, family, &mut subtargets, table, &[])?;
            }
            store(major, [("subtargets", family.name, subtargets.facts(family))])?;
            continue;
        }
        let mut found = match family.name {
            "nvvm" => nvptx::probe(&bench, family, &mut subtargets, table, &intrinsics)?,
            "amdgcn" => amdgpu::probe(&bench, family, &subtargets, install, table, &intrinsics)?,
            _ => features::probe(&bench, family, &subtargets, table, &intrinsics),
        };
        if family.name == "x86" {
            x86::Raiser { bench: &bench, family, subtargets: &subtargets, table }
                .raise(install, &mut found)?;
        }
        println!("{}, in {:.0?}", coverage(family, &intrinsics, &found), start.elapsed());
        store(
            major,
            [
                ("needs", &prefix, found.needs),
                ("immediates", &prefix, found.immediates),
                ("subtargets", family.name, subtargets.facts(family)),
            ],
        )?;
    }
    store(major, [("immediates", "llvm.prefetch", immediates::of_prefetch(&bench, table))])
}

fn coverage(family: &Family, intrinsics: &[Definition], found: &NewRows) -> String {
    let known: BTreeSet<_> = found.needs.iter().map(|(name, _)| name.as_str()).collect();
    let [plain, overloaded] = [false, true].map(|is_overloaded| {
        let all = intrinsics.iter().filter(|it| it.is_overloaded() == is_overloaded);
        let count = all.clone().filter(|it| known.contains(it.name())).count();
        format!("{count} of {}", all.count())
    });
    let (name, immediates) = (family.name, found.immediates.len());
    format!("{name}: {plain} plain, {overloaded} overloaded, {immediates} immediates")
}
