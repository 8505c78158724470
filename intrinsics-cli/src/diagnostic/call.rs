//! Placing findings on a call's source.

use intrinsics_core::{Finding, Level, Place};
use intrinsics_source::Call;

use super::declaration::add_context;
use super::{Content, Label};

pub(super) fn content(call: &Call, finding: &Finding, level: Level) -> Content {
    let Finding { lint, message, labels, notes, helps, .. } = finding.clone();
    let label = |(place, text)| {
        let span =
            if let Place::Param(index) = place { &call.arguments[index].span } else { &call.span };
        Label { span: span.clone(), text, is_primary: true }
    };
    let mut labels = labels.into_iter().map(label).collect();
    add_context(&mut labels, call.call_site.as_ref(), "in this macro call");
    Content { lint: Some((lint, level)), message, labels, notes, helps }
}
