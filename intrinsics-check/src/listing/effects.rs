//! What a change of LLVM does to a crate.

use std::collections::{BTreeMap, BTreeSet};

use intrinsics_core::prose::counted;
use intrinsics_core::{Level, Lint, Signature, Target, Verdict};
use intrinsics_source::Declaration;
use serde::Serialize;

use super::impact::Impact;
use super::rows::OnTargets;
use crate::diagnostic::Diagnostic;
use crate::paths;
use crate::run::RunResults;
use crate::scan::{Outcome, Scan, Scanned};

/// What a change of LLVM does to one declaration or call.
///
/// The fields are in the order in which effects are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct CrateEffect {
    /// How much it matters.
    pub impact: Impact,
    /// The file of the declaration or the call.
    pub file: String,
    /// The line in that file, from 1.
    pub line: usize,
    /// The link name, or for a call the Rust name.
    pub link_name: String,
    /// What the old LLVM makes of it.
    pub from: EffectSide,
    /// What the new LLVM makes of it.
    pub to: EffectSide,
    /// What the new LLVM's findings say.
    pub messages: Vec<String>,
}

/// What one of the two LLVMs makes of a declaration or a call.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct EffectSide {
    /// The major.
    pub llvm: u32,
    /// The lint of the finding, or else `ok` or `bypass`.
    pub verdict: &'static str,
    /// The signature that this LLVM expects, if it is known.
    pub expected: Option<String>,
}

pub(super) fn all(scan: Scan, from: u32, to: u32) -> (Vec<OnTargets<CrateEffect>>, RunResults) {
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
    let run = RunResults::of_listing(
        scan,
        vec![format!("{} ({impacts})", counted(effects.len(), "change"))],
    );
    (effects, run)
}

/// The effects on a declaration, each with the triples where it holds.
fn on_declaration<'a>(
    declaration: &Declaration,
    outcomes: &'a [Outcome],
    from: u32,
    to: u32,
) -> Vec<(CrateEffect, Vec<&'a str>)> {
    let declared = |outcome: &'a Outcome| {
        (&outcome.variant.link_name, outcome.report.as_ref().ok().map(|it| &it.declared))
    };
    let mut effects = Vec::new();
    for old in outcomes.iter().filter(|it| it.llvm == from) {
        for new in outcomes.iter().filter(|it| it.llvm == to && declared(it) == declared(old)) {
            let shared = new.targets.iter().filter(|target| old.targets.contains(target));
            let triples = Vec::from_iter(shared.map(Target::triple));
            if !triples.is_empty()
                && let Some(effect) = CrateEffect::between(declaration, old, new)
            {
                effects.push((effect, triples));
            }
        }
    }
    effects
}

/// The lints that say that LLVM rewrites a declaration.
const REWRITTEN: [Lint; 2] = [Lint::DeprecatedIntrinsic, Lint::NoncanonicalName];

fn is_refused(declaration: &Declaration, outcome: &Outcome) -> bool {
    let verdict = outcome.report.as_ref().map(|it| &it.verdict);
    matches!(verdict, Ok(Verdict::Deprecated(it)) if it.rustc_refuses)
        || outcome.findings(declaration).iter().any(|it| it.lint.level() == Level::Deny)
}

/// The effects on calls. Only new findings count. When one goes away its intrinsic has usually gone, which is an effect
/// on the declaration.
fn on_calls(scanned: &Scanned, from: u32, to: u32) -> Vec<(CrateEffect, Vec<&str>)> {
    let mut effects = Vec::new();
    for checked in &scanned.calls {
        for found in &checked.diagnostics {
            let Some(lint) = found.content.lint() else { continue };
            let is_same_in_old_llvm = |other: &Diagnostic| {
                other.llvms.contains(&from)
                    && other.content.lint() == Some(lint)
                    && other.targets == found.targets
            };
            if lint == Lint::UncheckedCall || checked.diagnostics.iter().any(is_same_in_old_llvm) {
                continue;
            }
            // A missing feature is only a warning because the build's flags may not be known.
            let breaks = lint.level() == Level::Deny || lint == Lint::MissingFeature;
            let (span, content) = (&checked.call.span, &found.content);
            let effect = CrateEffect {
                impact: if breaks { Impact::Breaks } else { Impact::Other },
                file: paths::shown(span.file().path()),
                line: span.line_column().0,
                link_name: span.text().to_owned(),
                from: EffectSide { llvm: from, verdict: "ok", expected: None },
                to: EffectSide { llvm: to, verdict: lint.name(), expected: None },
                messages: messages(&content.message, &content.notes, &content.helps),
            };
            effects.push((effect, found.triples()));
        }
    }
    effects
}

impl EffectSide {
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

impl CrateEffect {
    /// `None` if the two LLVMs give the same verdict, and expect the same signature.
    fn between(declaration: &Declaration, old: &Outcome, new: &Outcome) -> Option<Self> {
        let (from, to) = (EffectSide::of(declaration, old), EffectSide::of(declaration, new));
        if from.verdict == to.verdict && from.expected == to.expected {
            return None;
        }
        let is_rewritten = REWRITTEN.iter().any(|lint| lint.name() == to.verdict);
        let impact = match (is_refused(declaration, old), is_refused(declaration, new)) {
            (false, true) => Impact::Breaks,
            (false, false) if is_rewritten => Impact::Rewritten,
            _ => Impact::Other,
        };
        let (link_name, findings) = (&new.variant.link_name, new.findings(declaration));
        Some(Self {
            impact,
            file: paths::shown(link_name.span.file().path()),
            line: link_name.span.line_column().0,
            link_name: link_name.value.as_deref().unwrap_or("?").to_owned(),
            from,
            to,
            messages: findings
                .iter()
                .flat_map(|it| messages(&it.message, &it.notes, &it.helps))
                .collect(),
        })
    }
}

fn messages(message: &str, notes: &[String], helps: &[String]) -> Vec<String> {
    [&[message.to_owned()], notes, helps].concat()
}
