//! `check --fix`: which edits are made, and what the user is told of them.
//!
//! A link name changes only if one new name is right for every checked target, LLVM and crate that
//! shares the file. What is dropped from it must look like a suffix of types, and be no part of a
//! longer name in any release. The lint must not be allowed there, and every selected crate must have
//! been read.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::prose::Visible;

use super::human::HumanFormat;
use super::judged::Judged;
use crate::diagnostic::{Diagnostic, Replacement};
use crate::fix::refusals;
use crate::levels::Levels;
use crate::options::{FixOptions, Kinds, Options};
use crate::paths;
use crate::session::Session;

/// Makes the edits that the diagnostics suggest, and returns whether there were any.
pub(super) fn fix(
    judged: &Judged,
    options: &Options,
    levels: &Levels,
    fixing: &FixOptions,
    session: &Arc<Session>,
) -> Result<bool> {
    let mut edits = edits_of(&judged.diagnostics);
    // A crate that is not selected may share the file, and give it other types.
    if !judged.scan.is_whole && !edits.is_empty() {
        let mut whole = options.clone();
        whole.selection.kinds = Kinds::default();
        let of_whole = Judged::new(&whole, levels, session)?.diagnostics;
        let safe = HashSet::<_>::from_iter(edits_of(&of_whole).into_iter().map(|(_, edit)| edit));
        edits.retain(|(_, edit)| safe.contains(edit));
    }
    let replacements = Vec::from_iter(edits.iter().map(|(_, edit)| *edit));
    fixing.apply(&replacements, &session.events)?;
    let refusals = refusals(&replacements, &judged.scan, session);
    for warning in in_generated_files(&edits).iter().chain(&refusals) {
        session.events.warning(warning);
    }
    Ok(!edits.is_empty())
}

/// Each suggested edit, with the diagnostic that it mends.
fn edits_of(diagnostics: &[Diagnostic]) -> Vec<(&Diagnostic, &Replacement)> {
    let mut edits = Vec::new();
    for diagnostic in diagnostics {
        if let Some(fix) = &diagnostic.fix {
            edits.extend(fix.edits.iter().map(|edit| (diagnostic, edit)));
        }
    }
    edits
}

/// A warning for each generated file that was edited. A fixed finding is not shown, so this is where
/// the user learns which lines of the generator's input to change.
fn in_generated_files(edits: &[(&Diagnostic, &Replacement)]) -> Vec<String> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for &(diagnostic, edit) in edits {
        by_file.entry(edit.span.file().path()).or_default().push((diagnostic, edit));
    }
    let (mut warnings, human) = (Vec::new(), HumanFormat::for_terminal(false));
    for (path, edits) in by_file {
        if !edits.first().is_some_and(|(_, edit)| edit.is_in_generated_file()) {
            continue;
        }
        let mut warning = format!(
            "`{}` is generated, so its generator will undo these edits; \
             `--skip-generated` leaves such files alone",
            paths::shown(path).visible()
        );
        let mut seen = HashSet::new();
        for (diagnostic, Replacement { span, text }) in edits {
            if let Some(sources) = human.sources(diagnostic)
                && seen.insert(sources.clone())
            {
                warning +=
                    &format!("\nchange {sources}, as in {} -> {text}", span.text().visible());
            }
        }
        warnings.push(warning);
    }
    warnings
}
