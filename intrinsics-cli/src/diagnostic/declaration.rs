//! Placing core's findings on a declaration's source.

use intrinsics_core::{Finding, Level, Lint, Place};
use intrinsics_source::{Declaration, Span};

use super::{Content, fitting};
use crate::scan::{Outcome, bodiless};

pub(super) fn contents(
    declaration: &Declaration,
    outcome: &Outcome,
    level: impl Fn(Lint) -> Level,
) -> Vec<Content> {
    let place = |finding: &Finding| {
        let Outcome { variant, report, .. } = outcome;
        let obstacle =
            outcome.obstacle.as_ref().filter(|_| finding.lint == Lint::UnresolvedDeclaration);
        let span = |&(place, _): &_| {
            obstacle.cloned().unwrap_or_else(|| span(place, declaration, outcome))
        };
        let mut content =
            Content::placed(finding, level(finding.lint), finding.labels.iter().map(span));
        content.add_context(Some(&variant.link_name.span), "");
        content.add_context(declaration.call_site(), "in this macro call");
        content
            .notes
            .extend(variant.assumed.iter().map(|assumed| format!("when `{assumed}` holds")));
        content
            .helps
            .extend(report.iter().filter_map(|it| fitting::help(declaration, variant, it)));
        content
    };
    outcome.findings(declaration).iter().map(place).collect()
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
