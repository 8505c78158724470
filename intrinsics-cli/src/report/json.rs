//! Diagnostics as cargo prints them with `--message-format json`.

use std::path::Path;

use intrinsics_check::diagnostic::{CrateInfo, Diagnostic, Label, Replacement, Suggestion};
use intrinsics_check::paths::{here, relative};
use intrinsics_check::run::HumanFormat;
use serde_json::{Value, json};

pub(super) fn message(diagnostic: &Diagnostic, human: &HumanFormat) -> Value {
    let Diagnostic { krate, content, llvms, fix, .. } = diagnostic;
    let notes = human.notes(diagnostic);
    let notes = notes.iter().map(|note| child("note", note));
    let helps = content.helps.iter().map(|help| child("help", help));
    let rendered = human.long(diagnostic) + "\n\n";
    let (krate, here) = (krate.as_deref(), here());
    // As in cargo, paths start at the root of the workspace, if the command is run inside it.
    let root = krate.and_then(|it| it.workspace_root.as_deref()).filter(|it| here.starts_with(it));
    let (root, target) = (root.unwrap_or(&here), cargo_target(krate, content.span().file().path()));
    // Readers of cargo's messages expect an id, so a lone file has its name.
    let package_id = match krate.and_then(|it| it.package_id.as_deref()) {
        Some(id) => id.into(),
        None => target["name"].clone(),
    };
    json!({
        "reason": "compiler-message",
        "package_id": package_id,
        "manifest_path": krate.and_then(|it| Some(it.manifest_path.as_ref()?.to_string_lossy())),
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
        "targets": diagnostic.triples(),
        "llvm": llvms,
        "generated": diagnostic.generated.is_some(),
    })
}

/// A file of IR passes for a library, since readers of cargo's messages expect a target.
fn cargo_target(krate: Option<&CrateInfo>, file: &Path) -> Value {
    let stem = || file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    json!({
        "kind": [krate.map_or("lib", |it| it.kind)],
        "crate_types": [krate.map_or("lib", |it| it.crate_type)],
        "name": krate.map_or_else(stem, |it| it.name.clone()),
        "src_path": krate.map_or(file, |it| &it.src_path).to_string_lossy(),
        "edition": krate.map_or(2024, |it| it.edition).to_string(),
    })
}

fn child(level: &str, message: &str) -> Value {
    json!({
        "message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null,
    })
}

fn suggestion(fix: &Suggestion, root: &Path) -> Value {
    let replacement = |edit: &Replacement| {
        let mut span = span(&Label::primary(edit.span.clone(), None), root);
        span["suggested_replacement"] = edit.text.as_str().into();
        span["suggestion_applicability"] = "MachineApplicable".into();
        span
    };
    let mut help = child("help", fix.description);
    help["spans"] = fix.edits.iter().map(replacement).collect();
    help
}

fn span(label @ Label { place: span, text, is_primary }: &Label, root: &Path) -> Value {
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
        "file_name": relative(root, file.path()).display().to_string(),
        "byte_start": range.start,
        "byte_end": range.end,
        "line_start": start.0,
        "line_end": end.0,
        "column_start": start.1,
        "column_end": end.1,
        "is_primary": is_primary,
        "text": lines.collect::<Value>(),
        "label": text,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
