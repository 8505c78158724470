//! One release's share of every table.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_db::{OLDEST, OLDEST_DECLARING};

use crate::install::Install;
use crate::tablegen::{self, Intrinsic};
use crate::timeline::{Fact, Timeline};
use crate::{conditions, requirement, upgrades};

/// The name of each table, with the facts that `install` gives for it.
pub(crate) fn facts(
    install: &Install,
    timeline: &Timeline,
) -> Result<Vec<(&'static str, BTreeSet<Fact>)>> {
    let (_, major) = install.version()?;
    let mut intrinsics = tablegen::intrinsics(&install.records()?, major)?;
    let mut sheets = Vec::new();
    let earlier = timeline.facts("signatures", |other| other < major);
    if major >= OLDEST {
        let live = install.live()?;
        for intrinsic in &mut intrinsics {
            intrinsic.pattern.conditions = conditions::learn(&live, intrinsic)?;
        }
        sheets.push(("upgrades", upgrades::probe(&live, &intrinsics, earlier)?));
        sheets.push(("properties", column(&intrinsics, |it| it.properties.to_string())));
        let mut features =
            column(&intrinsics, |it| Vec::from_iter(requirement::words(&it.features)).join(" "));
        features.retain(|(_, clauses)| !clauses.is_empty());
        sheets.push(("target_features", features));
    } else if major >= OLDEST_DECLARING {
        let (opt, later) = (install.opt()?, timeline.facts("upgrades", |other| other == OLDEST));
        sheets.push(("upgrades", upgrades::probe_old(&opt, &intrinsics, earlier, &later)?));
    }
    sheets.push(("signatures", column(&intrinsics, |it| it.pattern.to_string())));
    Ok(sheets)
}

fn column(intrinsics: &[Intrinsic], value: fn(&Intrinsic) -> String) -> BTreeSet<Fact> {
    intrinsics.iter().map(|intrinsic| (intrinsic.name.clone(), value(intrinsic))).collect()
}
