//! The findings about calls.

use std::sync::atomic::{AtomicUsize, Ordering};

use intrinsics_core::lints::SourceFact;
use intrinsics_core::{Checker, Finding, Lint};
use intrinsics_source::{CrateSource, WrittenCall};
use rayon::prelude::*;

use super::call_sites::{ArgumentList, CallKind, CallSites, TargetedCall};
use super::callees::Callees;
use super::placer::CratePlacer;
use super::platforms::Platforms;
use super::{doubt, rounds};
use crate::diagnostic::Diagnostic;
use crate::events::Event;

/// Calls that are checked together share their trials' modules.
const BATCH: usize = 500;

/// A call that some checked target compiles.
pub(crate) struct CheckedCall {
    pub(crate) call: WrittenCall,
    /// Whether it calls an intrinsic itself, and not a wrapper or a shim.
    pub(crate) is_direct: bool,
    /// Each is about one target and one LLVM.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl CheckedCall {
    pub(crate) fn is_unchecked(&self) -> bool {
        self.diagnostics.iter().any(|it| it.content.lint() == Some(Lint::UncheckedCall))
    }
}

/// Checks the calls of one crate.
pub(super) struct CallChecker<'a> {
    source: &'a CrateSource,
    sites: CallSites<'a>,
    platforms: &'a Platforms<'a>,
    checkers: &'a [Checker],
    placer: &'a CratePlacer<'a>,
}

/// A written call. If it may be no call that is compiled, the text says why.
type CallAndDoubt<'a> = (&'a WrittenCall, Option<String>);

impl<'a> CallChecker<'a> {
    pub(super) fn new(
        source: &'a CrateSource,
        callees: &'a Callees,
        platforms: &'a Platforms<'a>,
        checkers: &'a [Checker],
        placer: &'a CratePlacer<'a>,
    ) -> Self {
        let sites = CallSites::new(source, callees, platforms, placer.krate);
        Self { source, sites, platforms, checkers, placer }
    }

    pub(super) fn check_all(&self) -> Vec<CheckedCall> {
        let mut calls = Vec::from_iter(self.source.calls().iter().map(|call| (call, None)));
        for (call, doubt) in self.source.doubtful_calls() {
            calls.push((call, Some(doubt.to_string())));
        }
        let done = AtomicUsize::new(0);
        let check_and_count = |batch: &[CallAndDoubt<'a>]| {
            let checked = self.check_batch(batch);
            let done = done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len();
            self.platforms.session.events.send(Event::Calls(done, calls.len()));
            checked
        };
        calls.par_chunks(BATCH).flat_map_iter(check_and_count).collect()
    }

    fn check_batch(&self, batch: &[CallAndDoubt<'a>]) -> Vec<CheckedCall> {
        let mut compiled = Vec::new();
        for (call, doubt) in batch {
            let sites = self.sites.of(call, doubt.as_deref());
            if !sites.is_empty() {
                compiled.push((*call, sites));
            }
        }
        let judged = rounds::judge(compiled, self.platforms, |sites| judge(sites, self.checkers));
        judged
            .into_iter()
            .map(|(call, sites, findings)| self.place(call, &sites, findings))
            .collect()
    }

    /// Makes diagnostics of the `findings` at each of a call's sites.
    fn place(
        &self,
        call: &WrittenCall,
        sites: &[TargetedCall<'_>],
        mut findings: Vec<Vec<Finding>>,
    ) -> CheckedCall {
        let caller = self.sites.caller(call);
        doubt::soften(call, caller, sites, &mut findings, self.platforms, self.placer.krate);
        let mut diagnostics = Vec::new();
        for (site, at_site) in sites.iter().zip(findings) {
            for finding in at_site {
                diagnostics.push(self.placer.call(finding, call, caller, site.target, site.llvm));
            }
        }
        let is_direct = sites.iter().any(|site| !matches!(site.kind, CallKind::Indirect(_)));
        CheckedCall { call: call.clone(), is_direct, diagnostics }
    }
}

/// The findings at each site. Each checker gets the questions of all its sites at once.
fn judge(sites: &[&TargetedCall<'_>], checkers: &[Checker]) -> Vec<Vec<Finding>> {
    let mut findings = vec![Vec::new(); sites.len()];
    for checker in checkers {
        let own = || sites.iter().enumerate().filter(|(_, site)| site.llvm == checker.llvm());
        let questions = Vec::from_iter(own().flat_map(|(_, site)| site.questions()));
        let mut answers = checker.check_calls(&questions).into_iter();
        for (index, site) in own() {
            findings[index] = take_answers(site, &mut answers);
        }
    }
    findings
}

/// Takes the answers to a site's [questions](TargetedCall::questions), and makes its findings of them.
fn take_answers(
    site: &TargetedCall<'_>,
    answers: &mut impl Iterator<Item = Vec<Finding>>,
) -> Vec<Finding> {
    match &site.kind {
        CallKind::Doubtful { name, reason } => SourceFact::DoubtfulCall { name, reason }.findings(),
        CallKind::Indirect(_) => answers.next().unwrap_or_default(),
        CallKind::Direct(direct) => {
            let found = take_merged(&direct.argument_lists, answers);
            let Some(assumed) = &direct.assumed else { return found };
            let without = take_merged(&direct.argument_lists, answers);
            if found.is_empty() { doubt::without_assumed(site, assumed, without) } else { found }
        }
    }
}

/// Takes the answer for each list of arguments, and keeps each finding once. A finding that only some
/// values of the const parameters have names the first such values.
fn take_merged(
    lists: &[ArgumentList],
    answers: &mut impl Iterator<Item = Vec<Finding>>,
) -> Vec<Finding> {
    if let [only] = lists
        && only.parameters.is_empty()
    {
        return answers.next().unwrap_or_default();
    }
    let answers = Vec::from_iter(answers.take(lists.len()));
    let mut merged: Vec<Finding> = Vec::new();
    for (ArgumentList { parameters, .. }, findings) in lists.iter().zip(&answers) {
        for finding in findings {
            if merged.iter().any(|it| it.lint == finding.lint && it.message == finding.message) {
                continue;
            }
            let mut finding = finding.clone();
            let is_everywhere = answers.iter().all(|others| others.contains(&finding));
            if !parameters.is_empty() && !is_everywhere {
                let values = parameters.iter().map(|(name, value)| format!("{name} = {value}"));
                let values = Vec::from_iter(values).join(", ");
                finding.notes.push(format!("the function's assertions allow `{values}`"));
            }
            merged.push(finding);
        }
    }
    // A call that is known to be wrong is not unchecked.
    if merged.iter().any(doubt::is_fault) {
        merged.retain(doubt::is_fault);
    }
    merged
}
