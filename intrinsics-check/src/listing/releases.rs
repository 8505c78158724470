//! The intrinsics that differ between two tables.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use intrinsics_core::arch::is_available;
use intrinsics_core::instances;
use intrinsics_core::overload::{instantiate, slots_of};
use intrinsics_core::prose::replacement;
use intrinsics_core::{Table, Target};
use intrinsics_db::{Definition, NEWEST, OLDEST_DECLARING, Pattern, Upgrade};
use serde::Serialize;

use super::impact::Impact;

/// An intrinsic that differs between two LLVMs.
#[derive(Serialize)]
pub struct IntrinsicChange {
    /// What happened to it.
    pub change: ChangeKind,
    /// Its name, without a suffix.
    pub name: &'static str,
    /// Its signature in the old LLVM, if that has it.
    pub from: Option<String>,
    /// Its signature in the new LLVM, if that has it.
    pub to: Option<String>,
    /// What the new LLVM makes of the old signature, if it still takes that.
    pub upgrade: Option<String>,
    /// How much the change matters.
    pub impact: Impact,
}

/// What happened to an intrinsic.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Only the new LLVM has it.
    Added,
    /// Only the old LLVM has it.
    Removed,
    /// It has another signature.
    Retyped,
}

impl ChangeKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Retyped => "retyped",
        }
    }
}

/// The changes that concern any of the `targets`, or all if there is none. The worst come first.
pub(super) fn changes(from: u32, to: u32, targets: &[Target]) -> Result<Vec<IntrinsicChange>> {
    let (old, new) = (table(from)?, table(to)?);
    let mut names: BTreeSet<_> =
        old.intrinsics().chain(new.intrinsics()).map(Definition::name).collect();
    names.retain(|name| {
        targets.is_empty() || targets.iter().any(|it| is_available(name, it.arch()))
    });
    let mut changes =
        Vec::from_iter(names.into_iter().filter_map(|it| IntrinsicChange::between(it, old, new)));
    changes.sort_by_key(|it| (it.impact, it.to.is_some()));
    Ok(changes)
}

fn table(major: u32) -> Result<Table> {
    let table = Table::declaring(major);
    ensure!(
        table.major() == major,
        "LLVM {major} has no table: they cover {OLDEST_DECLARING} to {NEWEST}"
    );
    Ok(table)
}

impl IntrinsicChange {
    /// `None` if both tables give the intrinsic the same types.
    fn between(name: &'static str, old: Table, new: Table) -> Option<Self> {
        let [from, to] = [old, new].map(|table| table.get(name).map(Definition::pattern));
        let change = match (&from, &to) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            // The verifier's conditions are no part of a type.
            (Some(a), Some(b))
                if (&a.terms, a.results, a.variadic) == (&b.terms, b.results, b.variadic) =>
            {
                return None;
            }
            _ => ChangeKind::Retyped,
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

/// The impact of a new signature. Its pattern may take all that the old one did, under a longer suffix or the same.
fn of_retyping(old: Definition, new: &Pattern) -> Impact {
    let pattern = old.pattern();
    let target = Target::all().find(|it| is_available(old.name(), it.arch()));
    let likely = target.iter().flat_map(|it| instances::likely(old, it)).map(|(_, it)| it);
    let instances = Vec::from_iter(instantiate(&pattern, &[]).into_iter().chain(likely));
    if instances.is_empty() || instances.iter().any(|it| slots_of(new, it).is_none()) {
        Impact::Breaks
    } else if pattern.slots() == new.slots() {
        Impact::Other
    } else {
        Impact::Rewritten
    }
}
