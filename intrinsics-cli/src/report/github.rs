//! Diagnostics as the workflow commands of GitHub Actions.

use intrinsics_check::internal::{Diagnostic, Human, Visible, with_slashes};

use super::repository::in_repository;

pub(super) fn annotation(diagnostic: &Diagnostic, human: &Human) -> String {
    let (content, span) = (&diagnostic.content, diagnostic.content.span());
    let (start, end) = (span.line_column(), span.end_line_column());
    let file = property(&with_slashes(in_repository(span.file().path()).display()));
    let mut properties = format!("file={file},line={},endLine={}", start.0, end.0);
    // GitHub takes columns only within one line.
    if start.0 == end.0 {
        properties += &format!(",col={},endColumn={}", start.1, end.1);
    }
    properties
        .extend(content.lint.map(|(lint, _)| format!(",title={}", property(&lint.to_string()))));
    let command = if content.lint.is_some() { content.severity() } else { "notice" };
    // The log shows only the message, and it is all that there is after ten annotations.
    let message = format!("{}: {}", place(diagnostic), human.without_source(diagnostic));
    format!("::{command} {properties}::{}", data(&message))
}

/// `file:line`
pub(super) fn place(diagnostic: &Diagnostic) -> String {
    let span = diagnostic.content.span();
    let file = with_slashes(in_repository(span.file().path()).display());
    format!("{}:{}", file.visible(), span.line_column().0)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").visible()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
