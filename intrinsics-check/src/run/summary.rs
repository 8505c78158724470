//! How much a run checked.

use std::collections::{HashMap, HashSet};

use intrinsics_core::Lint;
use intrinsics_core::prose::{counted, listed};

use crate::scan::Scan;

/// What follows the word `Checked`, unless nothing could be read. `counts` are the command's own,
/// such as `2 errors`. Only `check` has a count of `calls`.
pub(super) fn summary_line(
    scan: &Scan,
    mut counts: Vec<String>,
    calls: Option<CallCounts>,
) -> Option<String> {
    if scan.crates.is_empty() && scan.modules.is_empty() && scan.built.is_none() {
        return None;
    }
    let declarations = DeclarationCounts::of(scan);
    counts.push(format!("{} unresolved", declarations.unresolved));
    if declarations.configured_out > 0 {
        counts.push(format!("{} more configured out", declarations.configured_out));
    }
    let mut counts = counts.join(", ");
    let mut checked = counted(declarations.compiled, "declaration");
    if let Some(calls) = calls {
        if let Some(reason) = why_nothing_was_checked(scan, &declarations) {
            return Some(format!("nothing, as {reason}: {counts}"));
        }
        checked += &format!(" and {}", counted(calls.checked, "call"));
        if calls != CallCounts::default() {
            counts += &format!("; {} unchecked", counted(calls.unchecked, "call"));
        }
    }
    if let Some(built) = &scan.built {
        checked += &format!(" in {}", counted(built.crates, "built crate"));
    }
    let targets = counted(scan.targets().len(), "target");
    let llvms = listed(scan.checkers.iter().map(|checker| checker.llvm().to_string()), "and");
    Some(format!("{checked} on {targets} against LLVM {llvms}: {counts}"))
}

fn why_nothing_was_checked(scan: &Scan, declarations: &DeclarationCounts) -> Option<&'static str> {
    match &scan.built {
        Some(built) if built.functions + built.uninstantiated + declarations.compiled == 0 => {
            Some("the build has no code")
        }
        Some(_) => None,
        None if declarations.compiled > 0 => None,
        None if scan
            .crates
            .iter()
            .any(|it| !it.on_items.is_empty() || !it.blind_spots.is_empty()) =>
        {
            None
        }
        None if declarations.configured_out > 0 => {
            Some("no declaration of an intrinsic was found for the targets checked")
        }
        None => Some("no declaration of an intrinsic was found"),
    }
}

struct DeclarationCounts {
    /// The declarations that some checked target compiles, the unresolved ones among them.
    compiled: usize,
    unresolved: usize,
    configured_out: usize,
}

/// What became of a declaration. Where crates share one, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DeclarationFate {
    ConfiguredOut,
    Judged,
    Unresolved,
}

impl DeclarationCounts {
    fn of(scan: &Scan) -> Self {
        let mut fates = HashMap::new();
        for (declaration, outcomes) in
            scan.crates.iter().flat_map(|it| it.declarations().chain(it.linked()))
        {
            let fate = if outcomes.is_empty() {
                DeclarationFate::ConfiguredOut
            } else if outcomes.iter().any(|outcome| outcome.is_unresolved()) {
                DeclarationFate::Unresolved
            } else {
                DeclarationFate::Judged
            };
            // A macro may make several declarations of one name, such as in a repetition.
            let names = Vec::from_iter(declaration.link_names().iter().map(|(_, name)| &name.span));
            let known =
                fates.entry((declaration.span(), declaration.call_site(), names)).or_insert(fate);
            *known = fate.max(*known);
        }
        let count = |fate| fates.values().filter(|it| **it == fate).count();
        let mut counts = Self {
            compiled: count(DeclarationFate::Judged) + count(DeclarationFate::Unresolved),
            unresolved: count(DeclarationFate::Unresolved),
            configured_out: count(DeclarationFate::ConfiguredOut),
        };
        // Source that was not read has a finding too, and may hold any number of declarations.
        let unread = scan.crates.iter().flat_map(|it| &it.unread).map(|it| &it.content);
        let unread = unread.filter(|content| content.lint().is_some());
        counts.unresolved += HashSet::<_>::from_iter(unread).len();
        for module in &scan.modules {
            counts.compiled += module.declarations;
            counts.unresolved += module.unresolved;
        }
        if let Some(built) = &scan.built {
            // The build has a declaration again if it is called, and those of `core::arch` too.
            let reports = scan.outcomes().filter_map(|(.., outcome)| outcome.report.as_ref().ok());
            let in_source = HashSet::<_>::from_iter(reports.map(|report| &report.link_name));
            counts.compiled +=
                built.declarations.iter().filter(|it| !in_source.contains(it)).count();
            counts.unresolved += built.unresolved;
        }
        counts
    }
}

/// How many calls of intrinsics were judged on every target, and how many were not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct CallCounts {
    checked: usize,
    pub(super) unchecked: usize,
}

impl CallCounts {
    pub(super) fn of(scan: &Scan) -> Self {
        if let Some(built) = &scan.built {
            return Self { checked: built.checked_calls, unchecked: built.unchecked_calls };
        }
        // Crates may share a file, so the calls in source are gathered by their places.
        let mut in_source = HashMap::<_, bool>::new();
        for checked in scan.crates.iter().flat_map(|it| &it.calls).filter(|it| it.is_direct) {
            let is_unchecked =
                in_source.entry((&checked.call.span, &checked.call.call_site)).or_default();
            *is_unchecked |= checked.is_unchecked();
        }
        // A function of IR that got no trial counts as one call.
        for (_, declaration, outcome) in scan.outcomes() {
            if outcome.faults.iter().any(|fault| fault.lint == Lint::UncheckedCall) {
                in_source.insert((declaration.span(), &None), true);
            }
        }
        for spot in scan.crates.iter().flat_map(|it| &it.blind_spots) {
            in_source.insert((spot.content.span(), &None), true);
        }
        let mut counts = Self::default();
        let in_ir = scan.modules.iter().flat_map(|module| &module.are_unchecked);
        for &is_unchecked in in_source.values().chain(in_ir) {
            if is_unchecked {
                counts.unchecked += 1;
            } else {
                counts.checked += 1;
            }
        }
        counts.unchecked += scan.modules.iter().map(|module| module.unread).sum::<usize>();
        counts
    }
}
