//! `check --fix`: which edits are made, and what the user is told of them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use intrinsics_core::prose::Visible;

use super::human::Human;
use super::judged::Judged;
use crate::diagnostic::{Diagnostic, Replacement};
use crate::fix::refusals;
use crate::levels::Levels;
use crate::options::{FixOptions, Kinds, Options};
use crate::paths;
use crate::session::Session;

/// Gives whether it changed a file.
pub(super) fn fix(
    judged: &Judged,
    options: &Options,
    levels: &Levels,
    fixing: &FixOptions,
    session: &Arc<Session>,
) -> Result<bool> {
    let mut edits = Vec::from_iter(edits_of(&judged.diagnostics));
    // A crate that is not selected may share the file, and give it other types.
    if !judged.scan.is_whole && !edits.is_empty() {
        let mut whole = options.clone();
        whole.selection.kinds = Kinds::default();
        let of_whole = Judged::new(&whole, levels, session)?.diagnostics;
        let key = |(_, it): &(_, &Replacement)| (it.span.clone(), it.text.clone());
        let safe: HashSet<_> = edits_of(&of_whole).map(|it| key(&it)).collect();
        edits.retain(|it| safe.contains(&key(it)));
    }
    let replacements = Vec::from_iter(edits.iter().map(|(_, edit)| *edit));
    fixing.apply(&replacements, &session.events)?;
    let refusals = refusals(&replacements, &judged.scan, session);
    overwritten(&edits).iter().chain(&refusals).for_each(|it| session.events.warning(it));
    Ok(!edits.is_empty())
}

fn edits_of(diagnostics: &[Diagnostic]) -> impl Iterator<Item = (&Diagnostic, &Replacement)> {
    diagnostics
        .iter()
        .flat_map(|it| it.fix.iter().flat_map(|fix| &fix.edits).map(move |edit| (it, edit)))
}

/// A warning for each generated file that was edited. A fixed finding is not shown, so this is where
/// the user learns which lines of the generator's input to change.
fn overwritten(edits: &[(&Diagnostic, &Replacement)]) -> Vec<String> {
    let (mut files, human) = (BTreeMap::<_, Vec<_>>::new(), Human::for_terminal(false));
    for (diagnostic, edit) in edits {
        files.entry(edit.span.file().path()).or_default().push((*diagnostic, *edit));
    }
    files.retain(|_, edits| edits[0].1.is_in_generated_file());
    let warning = |(path, edits): (_, Vec<(&Diagnostic, &Replacement)>)| {
        let mut text = format!(
            "`{}` is generated, so its generator will undo these edits; \
             `--skip-generated` leaves such files alone",
            paths::shown(path).visible()
        );
        let mut seen = HashSet::new();
        for (diagnostic, Replacement { span, text: new }) in edits {
            if let Some(sources) = human.sources(diagnostic).filter(|it| seen.insert(it.clone())) {
                text += &format!("\nchange {sources}, as in {} -> {new}", span.text().visible());
            }
        }
        text
    };
    files.into_iter().map(warning).collect()
}
