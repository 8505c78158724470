//! How an `Intrinsics.lock` differs from what its package asks for.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::prose::listed;
use intrinsics_core::{Checker, Report, Table, Target};
use intrinsics_shim::{Lock, Review, ShimRequest, oldest_rustc};

use super::entries::forms;
use super::stored::StoredLock;
use super::wanted::Wanted;
use crate::scan::Requested;

/// A file that `prepare` would change.
pub struct Staleness {
    /// A sentence that names the file.
    pub headline: String,
    /// One for each shim that differs.
    pub notes: Vec<String>,
}

impl Staleness {
    /// If any targets are `given`, entries for others may stay.
    pub(super) fn of(
        path: &str,
        lock: StoredLock,
        wanted: &Wanted,
        given: &[Target],
    ) -> Option<Self> {
        let whole =
            |clause: &str| Self { headline: format!("`{path}` {clause}"), notes: Vec::new() };
        let lock = match lock {
            StoredLock::Whole(lock) => lock,
            StoredLock::Absent => {
                return (!wanted.shims.is_empty()).then(|| whole("does not exist"));
            }
            StoredLock::Broken { clause } => return Some(whole(&clause)),
        };
        let is_asked =
            |triple: &String| given.is_empty() || given.iter().any(|it| it.triple() == triple);
        let mut present = BTreeMap::new();
        for request in lock.requests().filter(|it| !wanted.may_hide(it)) {
            let targets = lock.entries(&request).into_iter().flat_map(|it| it.targets);
            let triples: BTreeSet<_> = targets.map(|it| it.triple).filter(is_asked).collect();
            present.insert(request.to_string(), (request, triples));
        }
        let mut notes = Vec::from_iter(lock.requests().flat_map(|it| faults(&lock, &it)));
        for (text, shim) in &wanted.shims {
            let had = present.get_mut(text).map(|(_, triples)| triples);
            let place = shim.place.as_ref().map(|it| format!(" at {it}")).unwrap_or_default();
            let name = format!("{}{place}", named(&shim.request));
            let Some(had) = had else {
                let version = if shim.request.ir.is_some() { "today's IR of " } else { "" };
                notes.push(format!("it lacks {version}{name}"));
                continue;
            };
            let lacking: Vec<_> =
                shim.targets.iter().map(Target::triple).filter(|it| !had.remove(*it)).collect();
            if !lacking.is_empty() {
                notes.push(format!("it lacks {name} for {}", listed(lacking, "and")));
            } else if !has_every_form(&lock, shim) {
                notes.push(format!("it has {name} with other types for its masks"));
            }
        }
        for (text, (request, triples)) in present.iter().filter(|(_, it)| !it.1.is_empty()) {
            let targets =
                wanted.shims.contains_key(text).then(|| format!(" for {}", listed(triples, "and")));
            notes.push(format!(
                "it has {}{}, which nothing asks for",
                named(request),
                targets.unwrap_or_default()
            ));
        }
        (!notes.is_empty()).then(|| Self { notes, ..whole("is stale") })
    }
}

/// A note for each fault in the entries that an earlier release has made for a request.
fn faults(lock: &Lock, request: &ShimRequest) -> Vec<String> {
    let mut triples = BTreeMap::<_, BTreeSet<_>>::new();
    for (mut entry, review) in lock.reviewed_entries(request) {
        let fault = match review {
            Review::Sound => continue,
            Review::Mended(_) => "it is mended in each build".to_owned(),
            Review::Spoilt(reason) => reason,
        };
        triples.entry(fault).or_default().insert(entry.targets.swap_remove(0).triple);
    }
    let note = |(fault, triples)| {
        let (name, triples) = (named(request), listed(triples, "and"));
        format!("it has {name} from an earlier release for {triples}, but {fault}")
    };
    triples.into_iter().map(note).collect()
}

fn has_every_form(lock: &Lock, shim: &Requested) -> bool {
    let entries = lock.entries(&shim.request);
    let Some(table) = entries.first().and_then(|it| Table::of(it.prepared.llvm)) else {
        return true;
    };
    shim.targets.iter().all(|target| {
        let own =
            entries.iter().filter(|it| it.targets.iter().any(|it| it.triple == target.triple()));
        let present = BTreeSet::from_iter(own.flat_map(|it| &it.prepared.signature));
        let forms =
            forms(shim, target, &Checker::new(table, oldest_rustc(target))).unwrap_or_default();
        forms
            .iter()
            .filter_map(Report::written_signature)
            .all(|it| present.contains(&it.to_string()))
    })
}

/// With all that tells it from another request for the same intrinsic.
fn named(request: &ShimRequest) -> String {
    let ranges = request.constants.iter().map(|(name, values)| match values {
        Some(values) => format!("{name} = {values}"),
        None => name.clone(),
    });
    let details = Vec::from_iter(request.features.iter().cloned().chain(ranges)).join(", ");
    let name = request.link_name.escape_debug();
    if details.is_empty() { format!("`{name}`") } else { format!("`{name}` ({details})") }
}
