//! What other releases made of a name.

use intrinsics_db::{Definition, Pattern, Releases, Signature, Table, Upgrade, stems};

use crate::mangling::demangle_loosely;
use crate::overload::{instantiate, likely_slots, slots_of};

/// The definitions that `link_name` resolves to in any release, the longest name first.
fn definitions(link_name: &str) -> impl Iterator<Item = Definition> {
    let all = stems(link_name).flat_map(Definition::history);
    all.filter(move |definition| definition.name() == link_name || definition.is_overloaded())
}

/// The upgrades that any release has for `link_name`, the longest name first.
fn upgrades(link_name: &str) -> impl Iterator<Item = Upgrade> {
    let all = stems(link_name).flat_map(Upgrade::of);
    all.filter(move |upgrade| upgrade.name == link_name || upgrade.old.slots() > 0)
}

/// The longest name that any release has, and that takes the rest of `link_name` as a suffix.
pub fn stem_on_record(link_name: &str) -> Option<&'static str> {
    let defined = definitions(link_name).map(Definition::name);
    defined.chain(upgrades(link_name).map(|it| it.name)).max_by_key(|name| name.len())
}

/// The intrinsic of other releases that `link_name` means, and those releases, if `llvm` lacks it and
/// takes the name for a shorter one with a suffix.
pub(crate) fn overshadowed(link_name: &str, llvm: u32) -> Option<(&'static str, Vec<Releases>)> {
    let (meant, taken) =
        (definitions(link_name).next()?.name(), Table::declaring(llvm).lookup(link_name)?);
    (meant.len() > taken.name().len()).then(|| (meant, merged(Definition::history(meant))))
}

/// The releases that have the name, merged into runs.
pub(crate) fn releases_having(link_name: &str) -> Vec<Releases> {
    merged(definitions(link_name))
}

/// The releases in which the name takes this signature, merged into runs.
pub(crate) fn releases_taking(link_name: &str, signature: &Signature) -> Vec<Releases> {
    merged(definitions(link_name).filter(|it| slots_of(&it.pattern(), signature).is_some()))
}

fn merged(definitions: impl Iterator<Item = Definition>) -> Vec<Releases> {
    let mut runs: Vec<_> = definitions.map(Definition::releases).collect();
    runs.sort();
    runs.dedup_by(|next, run| {
        let joins = run.last.is_none_or(|last| next.first <= last + 1);
        if joins {
            run.last = run.last.zip(next.last).map(|(a, b)| a.max(b));
        }
        joins
    });
    runs
}

/// A name and its signatures as they were before some release.
pub(crate) struct Outdated {
    pub(crate) name: &'static str,
    pub(crate) pattern: Pattern,
}

impl Outdated {
    /// All that `link_name` was in releases before one: the longest name first, and of one name the latest.
    pub(crate) fn all(link_name: &str, before: u32) -> Vec<Self> {
        // An upgrade may still apply to some instances of a current overload.
        let defined = definitions(link_name).filter(|it| it.releases().first < before);
        let defined = defined.filter(|it| it.is_overloaded() || !it.releases().contains(before));
        let mut all: Vec<_> =
            defined.map(|it| Self { name: it.name(), pattern: it.pattern() }).collect();
        all.reverse();
        // Some signatures are older than every release on record, and known only by their upgrade.
        all.extend(upgrades(link_name).map(|it| Self { name: it.name, pattern: it.old }));
        all.sort_by_key(|old| std::cmp::Reverse(old.name.len()));
        all
    }

    /// The instance of it that a declaration most likely means.
    pub(crate) fn likely(&self, link_name: &str, declared: &Signature) -> Option<Signature> {
        let spelled = demangle_loosely(&link_name[self.name.len()..]);
        instantiate(&self.pattern, &likely_slots(&self.pattern, &spelled, declared)?)
    }
}
