//! Counting findings by what would mend them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use intrinsics_core::prose::Visible;
use intrinsics_core::{Level, Lint, architectures};
use intrinsics_db::stems;

use crate::diagnostic::Diagnostic;

/// The findings that share a lint, a reason and a back end.
pub struct CauseRow {
    /// How many there are.
    pub count: usize,
    /// How many of them are in generated files.
    pub generated: usize,
    /// Their lint.
    pub lint: Lint,
    /// Their level.
    pub level: Level,
    /// The start that their link names share, as in `x86.avx512.*`.
    pub intrinsics: Option<String>,
    /// A few words that tell them from other findings of their lint.
    pub reason: Option<String>,
}

/// The rows, largest first. Of equally large ones, errors come first.
pub(super) fn rows(diagnostics: &[Diagnostic]) -> Vec<CauseRow> {
    let mut groups = BTreeMap::<_, Vec<&Diagnostic>>::new();
    for diagnostic in diagnostics {
        let Some((lint, level)) = diagnostic.content.lint else { continue };
        let cause = &diagnostic.content.cause;
        let back_end = cause.link_name.as_deref().and_then(architectures);
        groups.entry((Reverse(level), lint, back_end, &cause.reason)).or_default().push(diagnostic);
    }
    let mut rows = Vec::new();
    for ((Reverse(level), lint, _, reason), group) in groups {
        rows.push(CauseRow {
            count: group.len(),
            generated: group.iter().filter(|it| it.generated.is_some()).count(),
            lint,
            level,
            intrinsics: shared_start(&group),
            reason: reason.clone(),
        });
    }
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}

/// The parts after `llvm.` that all the link names start with, and `.*` if any has more.
fn shared_start(group: &[&Diagnostic]) -> Option<String> {
    let names = group.iter().map(|diagnostic| diagnostic.content.cause.link_name.as_deref());
    let names: Vec<&str> = names.collect::<Option<_>>()?;
    let is_shared = |stem: &&str| names.iter().all(|name| stems(name).any(|it| it == *stem));
    let stem = stems(names.first()?).find(is_shared)?;
    let rest = if names.iter().all(|name| *name == stem) { "" } else { ".*" };
    Some(stem.strip_prefix("llvm.")?.visible() + rest)
}
