//! What the analysis of guards says of a program, as findings and as a line of the summary.

use std::collections::BTreeSet;
use std::sync::Arc;

use intrinsics_core::lints::{BuildFact, UndetectedUse};
use intrinsics_core::prose::listed;

use super::artifact::Artifact;
use super::modules::BuiltProgram;
use super::packages::Packages;
use super::sources::Sources;
use super::summary::BuildFinding;
use crate::diagnostic::{Content, Label};
use crate::guards::{FeatureUse, PassedTest, ProgramUses, UseVerdict};
use crate::ir::SourceFrame;

impl BuiltProgram {
    /// The findings, each with the crate whose module has the code. The uses in one function that lack
    /// the same test are one fault.
    pub(super) fn findings<'a>(
        &'a self,
        packages: &Packages<'a>,
        sources: &mut Sources,
    ) -> Vec<(&'a Arc<Artifact>, BuildFinding)> {
        let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
        for found in
            self.uses.iter().flat_map(|it| &it.uses).filter(|it| it.verdict != UseVerdict::Guarded)
        {
            let artifact = &self.owners[found.module];
            let frame = at_fault(&found.frames, sources);
            let is_new = match &found.verdict {
                UseVerdict::Undetected(crash) => {
                    seen.insert((frame.map(|it| &it.function), &crash.missing))
                }
                _ => true,
            };
            if is_new {
                let owner =
                    frame.map_or(artifact, |it| packages.owner(&it.function.file, artifact));
                let root = sources.outline(&owner.root);
                let may_lack_std = root.is_some_and(|it| it.has_word("no_std"));
                let contents = contents(found, Vec::from_iter(frame.cloned()), may_lack_std);
                findings.extend(contents.into_iter().map(|it| (artifact, BuildFinding::new(it))));
            }
        }
        findings
    }

    /// The line of the summary. It names the program if there are others.
    pub(super) fn summary(&self, llvm: u32, has_others: bool) -> Option<String> {
        let (line, first) = (self.support(llvm)?, &self.selected[0]);
        let name = first.package_name().unwrap_or(&first.name);
        Some(if has_others {
            format!("{line} (`{name}` for {})", first.target.triple())
        } else {
            line
        })
    }

    /// Says what the program needs, and how sure that is.
    fn support(&self, llvm: u32) -> Option<String> {
        let ProgramUses { uses, obstacle } = self.uses.as_ref()?;
        if !self.floor.is_known() {
            return Some(format!("Not known, since the tables lack `{}`", self.floor.built_for));
        }
        let count =
            |counts: fn(&UseVerdict) -> bool| uses.iter().filter(|it| counts(&it.verdict)).count();
        let guarded = count(|it| *it == UseVerdict::Guarded);
        let unguarded = count(|it| matches!(it, UseVerdict::Undetected(_)));
        let (processors, unproved) =
            (self.floor.describe(&self.selected[0].target, llvm), uses.len() - guarded - unguarded);

        let lead = if unguarded == 0 { "Runs on any" } else { "May crash on some" };
        let mut counts = vec![match uses.len() {
            0 => "no further features are used".to_owned(),
            1 => format!("{guarded} of 1 use of further features is guarded"),
            all => format!("{guarded} of {all} uses of further features are guarded"),
        }];
        counts.extend((unguarded > 0).then(|| format!("{unguarded} not")));
        counts.extend((unproved > 0).then(|| format!("{unproved} unproved")));
        Some(match obstacle {
            Some(obstacle) if !uses.is_empty() => {
                format!("May run on any {processors}: {}, since {obstacle}", counts.join(", "))
            }
            _ => format!("{lead} {processors}: {}", counts.join(", ")),
        })
    }
}

/// The innermost frame, unless `unsafe` functions have left the test to another crate that calls them.
fn at_fault<'f>(frames: &'f [SourceFrame], sources: &mut Sources) -> Option<&'f SourceFrame> {
    let mut at_fault = frames.first();
    for (inner, outer) in frames.iter().zip(frames.iter().skip(1)) {
        if !sources.outlined(&inner.function).is_some_and(|it| it.is_unsafe) {
            break;
        }
        if inner.function.path.first() != outer.function.path.first() {
            at_fault = Some(outer);
        }
    }
    at_fault
}

fn contents(
    found: &FeatureUse,
    frames: Vec<SourceFrame>,
    may_lack_std: bool,
) -> Vec<Content<Vec<SourceFrame>>> {
    let FeatureUse { name, needs, verdict, .. } = found;
    let (findings, tests) = match verdict {
        UseVerdict::Guarded => return Vec::new(),
        UseVerdict::Unproved { reason } => {
            (BuildFact::Unproved { name, needs, reason }.findings(), &[][..])
        }
        UseVerdict::Undetected(crash) => {
            let undetected = UndetectedUse {
                name,
                needs,
                missing: &crash.missing,
                tested: &Vec::from_iter(
                    crash.tests.iter().rev().flat_map(|it| it.features.clone()),
                ),
                tests_to_add: &crash.tests_to_add,
                may_lack_std,
                processor: crash.processor.as_ref().map(|(name, lacking)| (&**name, &**lacking)),
                is_only_virtual: crash.is_only_virtual,
                emulator: crash.emulator.as_deref(),
            };
            (BuildFact::Undetected(undetected).findings(), &crash.tests[..])
        }
    };
    let only = if tests.len() == 1 { "only " } else { "" };
    let label = |test: &PassedTest| {
        let features = listed(test.features.iter().map(|it| format!("`{it}`")), "and");
        let innermost = Vec::from_iter(test.frames.first().cloned());
        Label::context(innermost, Some(&format!("this tests {only}{features}")))
    };
    let mut contents =
        Vec::from_iter(findings.into_iter().map(|it| Content::at(it, frames.clone())));
    contents.iter_mut().for_each(|content| content.labels.extend(tests.iter().map(label)));
    contents
}
