//! Diagnostics as the workflow commands of GitHub Actions.

use intrinsics_check::diagnostic::Diagnostic;
use intrinsics_check::paths::with_slashes;
use intrinsics_check::prose::Visible;
use intrinsics_check::run::HumanFormat;

use super::repository::in_repository;

pub(super) fn annotation(diagnostic: &Diagnostic, human: &HumanFormat) -> String {
    let content = &diagnostic.content;
    // GitHub drops an annotation on a file that the repository lacks.
    let span = diagnostic.anchor.as_ref().unwrap_or(content.span());
    let (start, end) = (span.line_column(), span.end_line_column());
    let file = property(&with_slashes(in_repository(span.file().path()).display()));
    let mut properties = format!("file={file},line={},endLine={}", start.0, end.0);
    // GitHub takes columns only within one line.
    if start.0 == end.0 {
        properties += &format!(",col={},endColumn={}", start.1, end.1);
    }
    if let Some(lint) = content.lint() {
        properties += &format!(",title={}", property(&lint.to_string()));
    }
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

/// Escapes the message of a workflow command.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").visible()
}

/// Escapes the value of a workflow command's property.
fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
