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
    /// The start that their link names share, as in `x86.avx512.*`. It may be empty.
    pub intrinsics: String,
    /// A few words, or none.
    pub reason: String,
}

pub(super) fn rows(diagnostics: &[Diagnostic]) -> Vec<CauseRow> {
    let mut groups = BTreeMap::<_, Vec<&Diagnostic>>::new();
    for diagnostic in diagnostics {
        let (content, Some((lint, level))) = (&diagnostic.content, diagnostic.content.lint) else {
            continue;
        };
        let key =
            (Reverse(level), lint, architectures(&content.cause.link_name), &content.cause.reason);
        groups.entry(key).or_default().push(diagnostic);
    }
    let mut rows =
        Vec::from_iter(groups.into_iter().map(|((Reverse(level), lint, _, reason), all)| {
            CauseRow {
                count: all.len(),
                generated: all.iter().filter(|it| it.generated.is_some()).count(),
                lint,
                level,
                intrinsics: shared(&Vec::from_iter(
                    all.iter().map(|it| &*it.content.cause.link_name),
                )),
                reason: reason.clone(),
            }
        }));
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}

fn shared(names: &[&str]) -> String {
    let is_shared = |stem: &&str| names.iter().all(|name| stems(name).any(|it| it == *stem));
    let stem = stems(names[0]).find(is_shared).unwrap_or_default();
    let rest = if names.iter().all(|it| *it == stem) { "" } else { ".*" };
    stem.strip_prefix("llvm.").map_or_else(String::new, |it| it.visible() + rest)
}
