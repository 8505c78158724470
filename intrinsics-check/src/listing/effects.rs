//! What a change of LLVM does to a crate.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::prose::counted;
use intrinsics_core::{Finding, Level, Lint, Signature, Verdict};
use intrinsics_source::{Declaration, Span};
use serde::Serialize;

use super::impact::Impact;
use super::rows::OnTargets;
use crate::paths;
use crate::report::Run;
use crate::scan::{CallFinding, Outcome, Scan, Scanned};

/// The fields are in the order in which effects are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Effect {
    pub impact: Impact,
    pub file: String,
    pub line: usize,
    /// For a call, the Rust name.
    pub link_name: String,
    pub from: State,
    pub to: State,
    /// What the new LLVM's findings say.
    pub messages: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct State {
    pub llvm: u32,
    /// The lint of the finding, or else `ok` or `bypass`.
    pub verdict: &'static str,
    pub expected: Option<String>,
}

pub(super) fn all(scan: Scan, from: u32, to: u32) -> (Vec<OnTargets<Effect>>, Run) {
    let mut effects = BTreeMap::<_, BTreeSet<_>>::new();
    for scanned in &scan.crates {
        let declarations = scanned
            .declarations()
            .flat_map(|(it, outcomes)| on_declaration(it, outcomes, from, to));
        for (effect, targets) in declarations.chain(on_calls(scanned, from, to)) {
            effects.entry(effect).or_default().extend(targets);
        }
    }
    let effects =
        Vec::from_iter(effects.into_iter().map(|(it, targets)| OnTargets::new(it, targets)));
    let impacts = Impact::counts(effects.iter().map(|it| it.row.impact));
    let run = Run::of_listing(scan, &[format!("{} ({impacts})", counted(effects.len(), "change"))]);
    (effects, run)
}

fn on_declaration<'a>(
    declaration: &Declaration,
    outcomes: &'a [Outcome],
    from: u32,
    to: u32,
) -> Vec<(Effect, Vec<&'a str>)> {
    let declared = |outcome: &'a Outcome| {
        (&outcome.variant.link_name, outcome.report.as_ref().ok().map(|it| &it.declared))
    };
    let mut effects = Vec::new();
    for old in outcomes.iter().filter(|it| it.llvm == from) {
        for new in outcomes.iter().filter(|it| it.llvm == to && declared(it) == declared(old)) {
            let [from, to] = [old, new].map(|outcome| State::of(declaration, outcome));
            let shared = new.targets.iter().filter(|target| old.targets.contains(target));
            let targets: Vec<_> = shared.map(|target| target.triple()).collect();
            if !targets.is_empty() && (from.verdict, &from.expected) != (to.verdict, &to.expected) {
                let link_name = &new.variant.link_name;
                let name = link_name.value.as_deref().unwrap_or("?");
                let findings = new.findings(declaration);
                let impact = match (is_refused(declaration, old), is_refused(declaration, new)) {
                    (false, true) => Impact::Breaks,
                    (false, false) if REWRITTEN.iter().any(|it| it.name() == to.verdict) => {
                        Impact::Rewritten
                    }
                    _ => Impact::Other,
                };
                effects.push((
                    Effect::new(impact, &link_name.span, name, [from, to], &findings),
                    targets,
                ));
            }
        }
    }
    effects
}

const REWRITTEN: [Lint; 2] = [Lint::DeprecatedIntrinsic, Lint::NoncanonicalName];

fn is_refused(declaration: &Declaration, outcome: &Outcome) -> bool {
    let verdict = outcome.report.as_ref().map(|it| &it.verdict);
    matches!(verdict, Ok(Verdict::Deprecated(it)) if it.rustc_refuses)
        || outcome.findings(declaration).iter().any(|it| it.lint.level() == Level::Deny)
}

/// Only new findings count. When one goes away its intrinsic has usually gone, which is an effect
/// on the declaration.
fn on_calls(scanned: &Scanned, from: u32, to: u32) -> impl Iterator<Item = (Effect, Vec<&str>)> {
    let each = scanned.calls.iter().flat_map(move |checked| {
        let is_new = move |found: &&CallFinding| {
            let is_same = |it: &CallFinding| {
                (it.finding.lint, &it.target) == (found.finding.lint, &found.target)
            };
            found.finding.lint != Lint::UncheckedCall
                && !checked.findings.iter().any(|it| it.llvm == from && is_same(it))
        };
        checked.findings.iter().filter(is_new).map(|found| (&checked.call.span, found))
    });
    each.map(move |(span, CallFinding { finding, target, .. })| {
        let states = [(from, "ok"), (to, finding.lint.name())].map(|(llvm, verdict)| State {
            llvm,
            verdict,
            expected: None,
        });
        // A missing feature is only a warning because the build's flags may not be known.
        let breaks = finding.lint.level() == Level::Deny || finding.lint == Lint::MissingFeature;
        let impact = if breaks { Impact::Breaks } else { Impact::Other };
        (
            Effect::new(impact, span, span.text(), states, std::slice::from_ref(finding)),
            vec![target.triple()],
        )
    })
}

impl State {
    fn of(declaration: &Declaration, outcome: &Outcome) -> Self {
        let expected = outcome.report.as_ref().ok().and_then(|report| report.expected.as_ref());
        Self {
            llvm: outcome.llvm,
            verdict: outcome
                .findings(declaration)
                .first()
                .map_or(outcome.verdict(), |it| it.lint.name()),
            expected: expected.map(Signature::to_string),
        }
    }
}

impl Effect {
    fn new(
        impact: Impact,
        span: &Span,
        link_name: &str,
        [from, to]: [State; 2],
        findings: &[Finding],
    ) -> Self {
        let parts = findings
            .iter()
            .flat_map(|it| [&it.message].into_iter().chain(&it.notes).chain(&it.helps));
        let (file, line) = (paths::shown(span.file().path()), span.line_column().0);
        Self {
            impact,
            file,
            line,
            link_name: link_name.to_owned(),
            from,
            to,
            messages: parts.cloned().collect(),
        }
    }
}
