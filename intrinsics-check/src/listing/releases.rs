//! The intrinsics that differ between two tables.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use intrinsics_core::arch::is_available;
use intrinsics_core::overload::{instantiate, likely_instances, slots_of};
use intrinsics_core::prose::replacement;
use intrinsics_core::{Table, Target};
use intrinsics_db::{Definition, NEWEST, OLDEST_DECLARING, Pattern, Upgrade};
use serde::Serialize;

use super::impact::Impact;

#[derive(Serialize)]
pub struct Change {
    pub change: &'static str,
    pub name: &'static str,
    pub from: Option<String>,
    pub to: Option<String>,
    /// Set if the new LLVM still takes the old form.
    pub upgrade: Option<String>,
    pub impact: Impact,
}

pub(super) fn changes(from: u32, to: u32, targets: &[Target]) -> Result<Vec<Change>> {
    let table = |major| {
        Some(Table::declaring(major)).filter(|it| it.major() == major).with_context(|| {
            format!("LLVM {major} has no table: they cover {OLDEST_DECLARING} to {NEWEST}")
        })
    };
    let (old, new) = (table(from)?, table(to)?);
    let mut names: BTreeSet<_> =
        old.intrinsics().chain(new.intrinsics()).map(Definition::name).collect();
    names.retain(|name| {
        targets.is_empty() || targets.iter().any(|it| is_available(name, it.arch()))
    });
    let mut changes =
        Vec::from_iter(names.into_iter().filter_map(|it| Change::between(it, old, new)));
    changes.sort_by_key(|it| (it.impact, it.to.is_some()));
    Ok(changes)
}

impl Change {
    fn between(name: &'static str, old: Table, new: Table) -> Option<Self> {
        let [from, to] = [old, new].map(|table| table.get(name).map(Definition::pattern));
        let change = match (&from, &to) {
            (None, _) => "added",
            (_, None) => "removed",
            // The verifier's conditions are no part of a type.
            (Some(a), Some(b))
                if (&a.terms, a.results, a.variadic) == (&b.terms, b.results, b.variadic) =>
            {
                return None;
            }
            _ => "retyped",
        };
        let upgrade = Upgrade::of(name).find(|it| {
            it.releases.contains(new.major())
                && from.as_ref().is_some_and(|from| from.terms == it.old.terms)
        });
        let impact = match (old.get(name), &to) {
            (None, _) => Impact::Other,
            _ if upgrade.is_some() => Impact::Rewritten,
            (Some(old), Some(new)) => of_retyping(old, new),
            (Some(_), None) => Impact::Breaks,
        };
        let [from, to] = [from, to].map(|pattern| pattern.map(|it| it.to_string()));
        let upgrade = upgrade.map(|it| replacement(&it.rewrite));
        Some(Self { change, name, from, to, upgrade, impact })
    }
}

/// A new pattern may take all that the old one did, under a longer suffix or the same.
fn of_retyping(old: Definition, new: &Pattern) -> Impact {
    let pattern = old.pattern();
    let target = Target::all().find(|it| is_available(old.name(), it.arch()));
    let likely = target.iter().flat_map(|it| likely_instances(old, it)).map(|(_, it)| it);
    let instances = Vec::from_iter(instantiate(&pattern, &[]).into_iter().chain(likely));
    match !instances.is_empty() && instances.iter().all(|it| slots_of(new, it).is_some()) {
        true if pattern.slots() == new.slots() => Impact::Other,
        true => Impact::Rewritten,
        false => Impact::Breaks,
    }
}
