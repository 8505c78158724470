//! How much a run checked.

use std::collections::HashMap;

use intrinsics_core::Lint;
use intrinsics_core::internal::{counted, listed};

use crate::scan::Scan;

/// What became of a declaration. Where crates share one, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    NotCompiled,
    Judged,
    Unresolved,
}

/// What follows the word `Checked`, unless nothing could be read. `counts` are the command's own,
/// such as `2 errors`.
pub(crate) fn totals(scan: &Scan, counts: &[String]) -> Option<String> {
    if scan.crates.is_empty() && scan.modules.is_empty() {
        return None;
    }
    let mut fates = HashMap::new();
    for (declaration, outcomes) in scan.crates.iter().flat_map(|it| it.declarations()) {
        let is_unresolved = |verdict| verdict == Lint::UnresolvedDeclaration.name();
        let fate = match outcomes {
            [] => Fate::NotCompiled,
            _ if outcomes.iter().any(|it| is_unresolved(it.verdict())) => Fate::Unresolved,
            _ => Fate::Judged,
        };
        let known = fates.entry((declaration.span(), declaration.call_site())).or_insert(fate);
        *known = fate.max(*known);
    }
    let count = |fate| fates.values().filter(|it| **it == fate).count();
    let in_ir =
        |count: fn(&crate::ir::Checked) -> usize| scan.modules.iter().map(count).sum::<usize>();
    let mut counts = counts.to_vec();
    counts.push(format!("{} unresolved", count(Fate::Unresolved) + in_ir(|it| it.unresolved)));
    let left_out = count(Fate::NotCompiled);
    counts.extend((left_out > 0).then(|| format!("{left_out} more configured out")));
    Some(format!(
        "{} on {} against LLVM {}: {}",
        counted(fates.len() - left_out + in_ir(|it| it.declarations), "declaration"),
        counted(scan.targets().len(), "target"),
        listed(scan.checkers.iter().map(|it| it.llvm().to_string()), "and"),
        counts.join(", ")
    ))
}
