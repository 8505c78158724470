//! Placing core's findings on a declaration's source.

use intrinsics_core::{Finding, Level, Lint, Place, Report};
use intrinsics_source::{Declaration, Span};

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
    findings.retain(|it| it.lint != Lint::UnsupportedBypass || !outcome.has_shim(declaration));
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
pub(super) fn add_context(labels: &mut Vec<Label>, span: Option<&Span>, text: &str) {
    if let Some(span) = span.filter(|span| !labels.iter().any(|label| span.contains(&label.span))) {
        labels.push(Label { span: span.clone(), text: text.to_owned(), is_primary: false });
    }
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
