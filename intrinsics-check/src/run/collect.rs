//! From all that a scan found to what is shown: levels, fixes, and merging what says the same.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use intrinsics_core::Level;

use super::twins::without_twins;
use crate::diagnostic::Diagnostic;
use crate::fix::Renames;
use crate::generated::GeneratedFiles;
use crate::levels::Levels;
use crate::scan::Scan;

/// Everything that there is to say of a scan, by file and position.
pub(super) fn all(scan: &Scan, flags: &Levels) -> Vec<Diagnostic> {
    let mut shown = Vec::from_iter(scan.diagnostics().filter_map(|it| at_its_level(it, flags)));
    let mut renames = Renames::of(scan);
    for diagnostic in &mut shown {
        if let Some(literal) = &diagnostic.link_literal {
            diagnostic.fix = renames.take(literal);
        }
    }
    let mut diagnostics = merged(without_twins(shown));
    mark_generated(&mut diagnostics);
    diagnostics
}

/// Only what there is to say of source that was not read. The configuration's levels are for
/// `check`, so they don't count here.
pub(super) fn unread(scan: &Scan) -> Vec<Diagnostic> {
    let mut shown = Vec::new();
    for mut diagnostic in scan.crates.iter().flat_map(|scanned| scanned.unread.clone()) {
        diagnostic.level_scope.configured = Levels::default();
        shown.extend(at_its_level(&diagnostic, &Levels::default()));
    }
    merged(shown)
}

/// A copy with the level that the user gives it, unless that is `allow`.
fn at_its_level(diagnostic: &Diagnostic, flags: &Levels) -> Option<Diagnostic> {
    let Some((lint, default)) = diagnostic.content.lint else { return Some(diagnostic.clone()) };
    let level = diagnostic.level_scope.level(lint, default, flags);
    if level == Level::Allow {
        return None;
    }
    let mut shown = diagnostic.clone();
    shown.content.set_level(level);
    Some(shown)
}

/// Makes one of the diagnostics that have the same content, and sorts them by file and position.
fn merged(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut merged, mut positions) = (Vec::<Diagnostic>::new(), HashMap::<_, usize>::new());
    for mut diagnostic in diagnostics {
        match positions.entry(diagnostic.content.clone()) {
            Entry::Occupied(position) => merged[*position.get()].absorb(diagnostic),
            Entry::Vacant(position) => {
                position.insert(merged.len());
                diagnostic.content.make_visible();
                merged.push(diagnostic);
            }
        }
    }
    merged.sort_by(|a, b| {
        let (a, b) = (a.content.span(), b.content.span());
        (a.file().path(), a.range().start).cmp(&(b.file().path(), b.range().start))
    });
    merged
}

fn mark_generated(diagnostics: &mut [Diagnostic]) {
    let mut files = GeneratedFiles::default();
    for Diagnostic { krate, content, generated, .. } in diagnostics {
        let root = krate.as_ref().map(|krate| &*krate.src_path);
        let workspace = krate.as_ref().and_then(|krate| krate.workspace_root.as_deref());
        let link_name = content.cause.link_name.as_deref();
        *generated = files.of(content.span().file(), root, workspace, link_name);
    }
}
