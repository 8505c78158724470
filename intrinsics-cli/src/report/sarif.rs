//! Diagnostics as a SARIF 2.1.0 log.

use std::collections::BTreeMap;

use intrinsics_check::diagnostic::{Diagnostic, Replacement, Span, Suggestion};
use intrinsics_check::paths::url;
use intrinsics_check::run::HumanFormat;
use intrinsics_check::{Level, Lint};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use serde_json::{Value, json};

use super::repository::in_repository;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn log(diagnostics: &[Diagnostic], human: &HumanFormat, failures: &[String]) -> Value {
    let notes = diagnostics.iter().filter(|it| it.content.lint.is_none()).map(|note| {
        let content = &note.content;
        json!({"level": "note", "message": message(&content.message), "locations": [location(content.span())]})
    });
    let errors =
        failures.iter().map(|failure| json!({"level": "error", "message": message(failure)}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Lint::ALL.iter().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": diagnostics.iter().filter_map(|it| result(it, human)).collect::<Value>(),
            "invocations": [{
                "executionSuccessful": failures.is_empty(),
                "toolExecutionNotifications": errors.chain(notes).collect::<Value>(),
            }],
        }],
    })
}

fn rule(lint: &Lint) -> Value {
    json!({
        "id": lint.to_string(),
        "shortDescription": message(lint.summary()),
        "fullDescription": message(lint.explanation()),
        "help": message(lint.explanation()),
        "defaultConfiguration": {"level": if lint.level() == Level::Deny { "error" } else { "warning" }},
    })
}

/// `None` for a mere note, which is a notification and no result.
fn result(diagnostic: &Diagnostic, human: &HumanFormat) -> Option<Value> {
    let (content, lint) = (&diagnostic.content, diagnostic.content.lint()?);
    // A result must stand on a file of the repository. If it has an anchor, all its labels are related.
    let (span, own_labels) = diagnostic.anchor.as_ref().map_or((content.span(), 1), |it| (it, 0));
    let related = content.labels.iter().enumerate().skip(own_labels).map(|(id, label)| {
        let mut related = location(&label.place);
        related["id"] = id.into();
        if let Some(text) = &label.text {
            related["message"] = message(text);
        }
        related
    });
    Some(json!({
        "ruleId": lint.to_string(),
        "ruleIndex": Lint::ALL.iter().position(|it| *it == lint),
        "level": content.severity(),
        "message": message(&human.without_source(diagnostic)),
        "locations": [location(span)],
        "relatedLocations": related.collect::<Value>(),
        "fixes": diagnostic.fix.iter().map(fix).collect::<Value>(),
        "properties": {"targets": diagnostic.triples(), "llvm": diagnostic.llvms, "generated": diagnostic.generated.is_some()},
    }))
}

fn fix(Suggestion { description, edits }: &Suggestion) -> Value {
    // A file may have only one entry.
    let mut files = BTreeMap::<_, Vec<_>>::new();
    edits.iter().for_each(|edit| files.entry(edit.span.file().path()).or_default().push(edit));
    let replacement = |Replacement { span, text }: &&Replacement| json!({"deletedRegion": region(span), "insertedContent": {"text": text}});
    let changes = files.values().map(|edits| {
        json!({
            "artifactLocation": artifact(&edits[0].span),
            "replacements": edits.iter().map(replacement).collect::<Value>(),
        })
    });
    json!({"description": message(description), "artifactChanges": changes.collect::<Value>()})
}

/// A message object with this plain text. In SARIF a brace opens a placeholder, and `[..](..)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn location(span: &Span) -> Value {
    json!({"physicalLocation": {"artifactLocation": artifact(span), "region": region(span)}})
}

fn artifact(span: &Span) -> Value {
    json!({"uri": url(&in_repository(span.file().path()), ESCAPED)})
}

fn region(span: &Span) -> Value {
    let (start, end) = (span.line_column(), span.end_line_column());
    json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1})
}
