//! The last lines of a run: what could not be read, and how much was checked.

use std::collections::HashMap;

use anyhow::Result;
use intrinsics_core::Lint;
use intrinsics_core::internal::listed;

use super::Status;
use crate::diagnostic;
use crate::report::shell::{self, counted};
use crate::report::{self, Format};
use crate::scan::Scan;

/// What became of a declaration. Where crates share one, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    NotCompiled,
    Judged,
    Unresolved,
}

/// `counts` are the command's own, such as `2 errors`.
pub(super) fn conclude(scan: &Scan, counts: &[String]) -> Status {
    for failure in &scan.failures {
        shell::error(failure);
    }
    if !scan.crates.is_empty() || !scan.modules.is_empty() {
        shell::status("Checked", &totals(scan, counts));
    }
    if scan.failures.is_empty() { Status::Passed } else { Status::CouldNotRun }
}

/// The same for a command that prints no diagnostics, and so has not said what was left unread.
pub(super) fn conclude_listing(scan: &Scan, counts: &[String]) -> Result<Status> {
    report::print(&diagnostic::notices(scan), Format::Short, scan)?;
    Ok(conclude(scan, counts))
}

fn totals(scan: &Scan, counts: &[String]) -> String {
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
    format!(
        "{} on {} against LLVM {}: {}",
        counted(fates.len() - left_out + in_ir(|it| it.declarations), "declaration"),
        counted(scan.targets().len(), "target"),
        listed(scan.llvms.iter().map(|llvm| llvm.major().to_string()), "and"),
        counts.join(", ")
    )
}
