//! One release's share of every table.

use std::collections::BTreeSet;

use anyhow::Result;
use intrinsics_db::OLDEST;

use crate::install::Install;
use crate::tablegen::{self, Intrinsic};
use crate::timeline::{Fact, Timeline};
use crate::upgrades;

/// The name of each table, with the facts that `install` gives for it.
pub(crate) fn facts(
    install: &Install,
    timeline: &Timeline,
) -> Result<Vec<(&'static str, BTreeSet<Fact>)>> {
    let (_, major) = install.version()?;
    let intrinsics = tablegen::intrinsics(&install.records()?, major)?;
    let column = |value: fn(&Intrinsic) -> String| {
        intrinsics.iter().map(|intrinsic| (intrinsic.name.clone(), value(intrinsic))).collect()
    };
    let mut sheets = vec![("signatures", column(|it| it.pattern.to_string()))];
    if major >= OLDEST {
        let live = install.live()?;
        let earlier = timeline.facts("signatures", |other| other < major);
        sheets.push(("properties", column(|it| it.properties.to_string())));
        sheets.push(("upgrades", upgrades::probe(&live, &intrinsics, earlier)?));
    }
    Ok(sheets)
}
