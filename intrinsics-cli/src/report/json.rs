//! Diagnostics as cargo prints them with `--message-format json`.

use std::path::Path;

use serde_json::{Value, json};

use super::{human, paths};
use crate::diagnostic::{Diagnostic, Label};
use crate::fix::{Edit, Fix};
use crate::project::{Crate, Edition};

pub(super) fn message(diagnostic: &Diagnostic<'_>, several_llvms: bool) -> Value {
    let Diagnostic { krate, content, targets, llvms, fix, .. } = diagnostic;
    let notes = human::notes(diagnostic, several_llvms);
    let notes = notes.iter().map(|note| child("note", note));
    let helps = content.helps.iter().map(|help| child("help", help));
    let rendered = human::long(diagnostic, several_llvms) + "\n\n";
    let package = krate.and_then(|krate| krate.package.as_deref());
    let root =
        package.map(|package| &*package.workspace_root).filter(|root| paths::is_inside(root));
    let target = cargo_target(*krate, content.span().file().path());
    json!({
        "reason": "compiler-message",
        "package_id": package.map_or_else(|| target["name"].clone(), |package| package.id().into()),
        "manifest_path": package.map(|package| package.manifest_path.to_string_lossy()),
        "target": target,
        "message": {
            "$message_type": "diagnostic",
            "message": content.message,
            "code": content.lint.map(|(lint, _)| json!({"code": lint.to_string(), "explanation": null})),
            "level": content.severity(),
            "spans": content.labels.iter().map(|it| span(it, root)).collect::<Value>(),
            "children": notes.chain(helps).chain(fix.iter().map(|it| suggestion(it, root))).collect::<Value>(),
            "rendered": anstream::adapter::strip_str(&rendered).to_string(),
        },
        "targets": targets,
        "llvm": llvms,
    })
}

/// A file of IR passes for a library, since readers of cargo's messages expect a target.
fn cargo_target(krate: Option<&Crate>, file: &Path) -> Value {
    let stem = || file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    json!({
        "kind": [krate.map_or("lib", |it| it.kind.name())],
        "crate_types": [krate.map_or("lib", |it| it.kind.crate_type())],
        "name": krate.map_or_else(stem, |it| it.name.clone()),
        "src_path": krate.map_or(file, |it| &it.root).to_string_lossy(),
        "edition": krate.map_or(Edition::E2024, |it| it.edition).year(),
    })
}

fn child(level: &str, message: &str) -> Value {
    json!({
        "message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null,
    })
}

fn suggestion(fix: &Fix, root: Option<&Path>) -> Value {
    let replacement = |edit: &Edit| {
        let mut span =
            span(&Label { span: edit.span.clone(), text: String::new(), is_primary: true }, root);
        span["suggested_replacement"] = edit.text.as_str().into();
        span["suggestion_applicability"] = "MachineApplicable".into();
        span
    };
    let mut help = child("help", fix.description);
    help["spans"] = fix.edits.iter().map(replacement).collect();
    help
}

/// As in cargo, paths start at the `root` of the workspace, if the command is run inside it.
fn span(label @ Label { span, text, is_primary }: &Label, root: Option<&Path>) -> Value {
    let (file, range) = (span.file(), span.range());
    let (start, end) = (span.line_column(), span.end_line_column());
    let quoted = if label.is_quotable() { &file.text()[span.whole_lines()] } else { "" };
    let lines = quoted.lines().zip(start.0..).map(|(text, line)| {
        json!({
            "text": text,
            "highlight_start": if line == start.0 { start.1 } else { 1 },
            "highlight_end": if line == end.0 { end.1 } else { text.chars().count() + 1 },
        })
    });
    json!({
        "file_name": root.map_or_else(|| paths::shown(file.path()), |root| paths::shown_from(root, file.path())),
        "byte_start": range.start,
        "byte_end": range.end,
        "line_start": start.0,
        "line_end": end.0,
        "column_start": start.1,
        "column_end": end.1,
        "is_primary": is_primary,
        "text": lines.collect::<Value>(),
        "label": Some(text).filter(|text| !text.is_empty()),
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
