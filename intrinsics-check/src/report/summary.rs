//! How much a run checked.

use std::collections::HashMap;

use intrinsics_core::Lint;
use intrinsics_core::prose::{counted, listed};

use crate::build::Built;
use crate::scan::Scan;

/// What became of a declaration. Where crates share one, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    NotCompiled,
    Judged,
    Unresolved,
}

/// What follows the word `Checked`, unless nothing could be read. `counts` are the command's own,
/// such as `2 errors`. Only `check` has a count of `calls`.
pub(crate) fn totals(scan: &Scan, counts: &[String], calls: Option<Calls>) -> Option<String> {
    if scan.crates.is_empty() && scan.modules.is_empty() && scan.built.is_none() {
        return None;
    }
    let mut fates = HashMap::new();
    for (declaration, outcomes) in scan.crates.iter().flat_map(|it| it.declarations()) {
        let fate = match outcomes {
            [] => Fate::NotCompiled,
            _ if outcomes.iter().any(|it| it.is_unresolved()) => Fate::Unresolved,
            _ => Fate::Judged,
        };
        let known = fates.entry((declaration.span(), declaration.call_site())).or_insert(fate);
        *known = fate.max(*known);
    }
    let count = |fate| fates.values().filter(|it| **it == fate).count();
    let in_ir =
        |count: fn(&crate::ir::Checked) -> usize| scan.modules.iter().map(count).sum::<usize>();
    let none = Built::default();
    let (mut counts, built) = (counts.to_vec(), scan.built.as_ref().unwrap_or(&none));
    counts.push(format!(
        "{} unresolved",
        count(Fate::Unresolved) + in_ir(|it| it.unresolved) + built.unresolved
    ));
    let left_out = count(Fate::NotCompiled);
    counts.extend((left_out > 0).then(|| format!("{left_out} more configured out")));
    let (counts, declarations) = (
        counts.join(", "),
        fates.len() - left_out + in_ir(|it| it.declarations) + built.declarations,
    );
    let [checked, unchecked] = match calls {
        Some(_) if scan.built.is_some() && built.functions == 0 => {
            return Some(format!("nothing, as the build has no code: {counts}"));
        }
        Some(_) if scan.built.is_none() && declarations == 0 => {
            let place = if left_out > 0 { " for the targets checked" } else { "" };
            return Some(format!(
                "nothing, as no declaration of an intrinsic was found{place}: {counts}"
            ));
        }
        Some(Calls { checked: 0, unchecked: 0 }) => [" and 0 calls".to_owned(), String::new()],
        Some(Calls { checked, unchecked }) => [
            format!(" and {}", counted(checked, "call")),
            format!("; {} unchecked", counted(unchecked, "call")),
        ],
        None => Default::default(),
    };
    let crates = scan
        .built
        .iter()
        .map(|it| format!(" in {}", counted(it.crates, "built crate")))
        .collect::<String>();
    Some(format!(
        "{}{checked}{crates} on {} against LLVM {}: {counts}{unchecked}",
        counted(declarations, "declaration"),
        counted(scan.targets().len(), "target"),
        listed(scan.checkers.iter().map(|it| it.llvm().to_string()), "and"),
    ))
}

/// How many calls of intrinsics were judged on every target, and how many were not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Calls {
    pub(crate) checked: usize,
    pub(crate) unchecked: usize,
}

impl Calls {
    pub(crate) fn of(scan: &Scan) -> Self {
        // Crates may share a file.
        let mut are_unchecked = HashMap::<_, bool>::new();
        for checked in scan.crates.iter().flat_map(|it| &it.calls).filter(|it| it.is_direct) {
            let call = &checked.call;
            *are_unchecked.entry((&call.span, &call.call_site)).or_default() |=
                checked.is_unchecked();
        }
        for (_, declaration, outcome) in scan.outcomes() {
            if outcome.faults.iter().any(|it| it.lint == Lint::UncheckedCall) {
                are_unchecked.insert((declaration.span(), &None), true);
            }
        }
        let in_ir = scan.modules.iter().flat_map(|it| &it.are_unchecked);
        let (unchecked, checked): (Vec<bool>, Vec<bool>) =
            are_unchecked.values().chain(in_ir).partition(|it| **it);
        let built = scan.built.as_ref().map_or((0, 0), |it| (it.checked_calls, it.unchecked_calls));
        let unread: usize = scan.modules.iter().map(|it| it.unread).sum();
        Self { checked: checked.len() + built.0, unchecked: unchecked.len() + built.1 + unread }
    }
}
