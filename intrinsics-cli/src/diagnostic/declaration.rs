//! Placing core's findings on a declaration's source.

use intrinsics_core::{Finding, Level, Lint, Place, Report};
use intrinsics_shim::Plan;
use intrinsics_source::{Declaration, Form, Span};

use super::{Content, Label, fitting};
use crate::scan::{Outcome, bodiless};

pub(super) fn contents(
    declaration: &Declaration,
    outcome: &Outcome,
    level: impl Fn(Lint) -> Level,
) -> Vec<Content> {
    let mut findings = outcome.report.as_ref().map(Report::findings).unwrap_or_else(|reason| {
        let message = format!("a declaration is not checked: {reason}");
        vec![Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, "")]
    });
    findings.retain(|it| it.lint != Lint::UnsupportedBypass || !has_shim(declaration, outcome));
    let place = |finding: Finding| {
        let Finding { lint, message, labels, mut notes, mut helps, .. } = finding;
        let Outcome { variant, report, .. } = outcome;
        let obstacle = outcome.obstacle.as_ref().filter(|_| lint == Lint::UnresolvedDeclaration);
        let label = |(place, text)| {
            let span = obstacle.cloned().unwrap_or_else(|| span(place, declaration, outcome));
            Label { span, text, is_primary: true }
        };
        let mut labels: Vec<_> = labels.into_iter().map(label).collect();
        // One argument of a macro may be the type of several parameters.
        labels.dedup();
        add_context(&mut labels, Some(&variant.link_name.span), "");
        add_context(&mut labels, declaration.call_site(), "in this macro call");
        notes.extend(variant.assumed.iter().map(|assumed| format!("when `{assumed}` holds")));
        helps.extend(report.iter().filter_map(|it| fitting::help(declaration, variant, it)));
        Content { lint: Some((lint, level(lint))), message, labels, notes, helps }
    };
    findings.into_iter().map(place).collect()
}

/// Points at `span` too, unless a label is in it already.
fn add_context(labels: &mut Vec<Label>, span: Option<&Span>, text: &str) {
    if let Some(span) = span.filter(|span| !labels.iter().any(|label| span.contains(&label.span))) {
        labels.push(Label { span: span.clone(), text: text.to_owned(), is_primary: false });
    }
}

/// Whether `#[llvm_intrinsic]` makes the casts. In a block, it has no way to take an immediate.
fn has_shim(declaration: &Declaration, outcome: &Outcome) -> bool {
    let plan = |report: &Report| Plan::new(report, report.expected.as_ref()?).ok();
    let Some(plan) = outcome.report.as_ref().ok().and_then(plan) else { return false };
    let is_covered = declaration.form() == Form::Bodiless
        || declaration.attribute().is_some() && plan.immediates.is_empty();
    // On a target that has no shims, the attribute itself stops the build.
    is_covered && outcome.targets.iter().any(|target| plan.is_deliverable(target))
}

fn span(
    place: Place,
    declaration: &Declaration,
    Outcome { variant, report, .. }: &Outcome,
) -> Span {
    match (place, &variant.signature, report) {
        (Place::Param(index), Ok(signature), Ok(report)) => {
            &bodiless::parameters(signature, report)[index].span
        }
        (Place::Result, Ok(signature), _) => &signature.output.span,
        (Place::Params, ..) => declaration.span(),
        _ => &variant.link_name.span,
    }
    .clone()
}
