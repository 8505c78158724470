//! Placing core's findings on a declaration's source.

use intrinsics_core::{Finding, Level, Lint, Place};
use intrinsics_source::{Declaration, Parameter, Span};

use super::content::Content;
use super::fitting;
use crate::scan::Outcome;
use crate::settings::backends;

pub(super) fn contents(
    declaration: &Declaration,
    outcome: &Outcome,
    level: impl Fn(Lint) -> Level,
) -> Vec<Content> {
    let place = |finding: &Finding| {
        let variant = &outcome.variant;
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
        content.helps.extend(fitting::help(declaration, outcome));
        content.helps.extend(outcome.report.as_ref().ok().and_then(backends::hint));
        content
    };
    outcome.findings(declaration).iter().map(place).collect()
}

fn span(place: Place, declaration: &Declaration, outcome: &Outcome) -> Span {
    let parameter = |index| outcome.parameters()?.get(index).map(|it: &&Parameter| &it.span);
    let found = match (place, &outcome.variant.signature) {
        _ if outcome.is_inner => None,
        (Place::Param(index), _) => parameter(index),
        (Place::Result, Ok(signature)) => Some(&signature.output.span),
        (Place::Params, _) => Some(declaration.span()),
        _ => None,
    };
    found.unwrap_or(&outcome.variant.link_name.span).clone()
}
