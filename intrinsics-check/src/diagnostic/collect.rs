//! Gathering a scan's findings, and merging those that say the same.

use std::collections::{BTreeSet, HashMap};
use std::slice;
use std::sync::Arc;

use intrinsics_core::{Level, Lint, Place, Target};
use intrinsics_source::{Notice, NoticeKind};

use super::content::{Content, Diagnostic, Unit};
use super::expansion::Expansion;
use super::origin::Origin;
use super::{built, declaration};
use crate::fix::{Renames, Suggestion};
use crate::generated::GeneratedFiles;
use crate::ir::Located;
use crate::levels::Levels;
use crate::scan::{AbiFinding, CallFinding, Scan, Scanned};

/// Everything that there is to say of a scan, by file and position.
pub(crate) fn all(scan: &Scan, flags: &Levels) -> Vec<Diagnostic> {
    let mut merged = Merged { edits: Renames::of(scan), ..Merged::default() };
    for scanned in &scan.crates {
        merged.unit = Some(Arc::new(Unit::of(&scanned.krate)));
        let levels = scanned.settings.levels.then(flags);
        merged.add_declarations(scan, scanned, &levels);
        merged.add_abi(scanned, &levels);
        merged.add_kernels(scanned, &levels);
        merged.add_calls(scanned, &levels);
        merged.add_notices(scanned, &levels);
    }
    for placed in scan.built.iter().flat_map(|it| &it.findings) {
        let (content, origin, unit) = built::describe(placed, scan, flags);
        merged.unit = Some(Arc::new(unit));
        merged.add(
            content,
            Some(origin),
            slice::from_ref(&placed.target),
            scan.checkers.first().map(|it| it.llvm()),
        );
    }
    merged.unit = None;
    for Located { finding, spans, target, llvm } in scan.modules.iter().flat_map(|it| &it.findings)
    {
        let level = flags.of(finding.lint, scan.default_level(finding.lint, *llvm), &[], &[]);
        let content = Content::placed(finding, level, spans.clone());
        let span = content.span();
        let origin = Origin::new(None, finding.lint, "", span.text(), span, None);
        merged.add(content, Some(origin), target.as_slice(), Some(*llvm));
    }
    let (mut diagnostics, mut generators) = (merged.sorted(), GeneratedFiles::default());
    for Diagnostic { unit, content, generated, .. } in &mut diagnostics {
        let workspace = unit.as_ref().and_then(|it| it.workspace_root.as_deref());
        let (file, root) = (content.span().file(), unit.as_ref().map(|it| &*it.src_path));
        let link_name = Some(&*content.cause.link_name).filter(|name| !name.is_empty());
        *generated = generators.of(file, root, workspace, link_name);
    }
    diagnostics
}

/// Only what there is to say of source that was not read.
pub(crate) fn notices(scan: &Scan) -> Vec<Diagnostic> {
    let mut merged = Merged::default();
    scan.crates.iter().for_each(|scanned| merged.add_notices(scanned, &Levels::default()));
    merged.sorted()
}

#[derive(Default)]
struct Merged {
    diagnostics: Vec<Diagnostic>,
    /// The crate whose findings are being added.
    unit: Option<Arc<Unit>>,
    positions: HashMap<Content, usize>,
    /// Those that no diagnostic has yet.
    edits: Renames,
}

impl Merged {
    fn add_declarations(&mut self, scan: &Scan, scanned: &Scanned, levels: &Levels) {
        let krate = &scanned.krate;
        for (declaration, outcome) in scanned.outcomes() {
            let level = |lint: Lint| {
                let default = scan.default_level(lint, outcome.llvm);
                let allowed = declaration.attribute().map_or(&[][..], |attribute| &attribute.allow);
                levels.of(lint, default, declaration.lint_levels(), allowed)
            };
            for content in declaration::contents(declaration, outcome, level) {
                let origin = content
                    .lint
                    .map(|(lint, _)| Origin::of_declaration(krate, lint, declaration, outcome));
                if let Some(index) = self.add(content, origin, &outcome.targets, Some(outcome.llvm))
                {
                    let Diagnostic { fix, expansion, .. } = &mut self.diagnostics[index];
                    let link_name = &outcome.variant.link_name;
                    *fix = fix.take().or_else(|| self.edits.take(link_name));
                    *expansion =
                        Expansion::of_declaration(declaration.whole_call(), &link_name.span);
                }
            }
        }
    }

    fn add_abi(&mut self, scanned: &Scanned, levels: &Levels) {
        let Some(AbiFinding { finding, span, declaration, targets, replacements }) =
            &scanned.abi_finding
        else {
            return;
        };
        let (krate, declarations) = (Some(&scanned.krate), scanned.source.declarations());
        let around =
            declarations.get(declaration.unwrap_or(0)).map_or(&[][..], |it| it.lint_levels());
        let level = levels.of(finding.lint, finding.lint.level(), around, &[]);
        let content = Content::placed(finding, level, [span.clone()]);
        let origin = Origin::new(krate, finding.lint, "", span.text(), span, None);
        if let Some(index) = self.add(content, Some(origin), targets, None) {
            let fix = Suggestion::of_abi(scanned, replacements);
            match &mut self.diagnostics[index].fix {
                // Crates that share the block each have a gate of their own.
                Some(earlier) => earlier.edits.extend(fix.into_iter().flat_map(|it| it.edits)),
                none => *none = fix,
            }
        }
    }

    fn add_kernels(&mut self, scanned: &Scanned, levels: &Levels) {
        let krate = Some(&scanned.krate);
        for (kernel, finding, target) in &scanned.kernel_findings {
            let kernel = &scanned.source.functions()[*kernel];
            let level = levels.of(finding.lint, finding.lint.level(), &kernel.lint_levels, &[]);
            let content = Content::placed(finding, level, [kernel.name.clone()]);
            let origin =
                Origin::new(krate, finding.lint, kernel.name.text(), "", &kernel.name, None);
            self.add(content, Some(origin), slice::from_ref(target), None);
        }
    }

    fn add_calls(&mut self, scanned: &Scanned, levels: &Levels) {
        let (krate, source) = (Some(&scanned.krate), &scanned.source);
        let each =
            scanned.calls.iter().flat_map(|it| it.findings.iter().map(|found| (&it.call, found)));
        for (call, CallFinding { finding, target, llvm }) in each {
            let level = levels.of(finding.lint, finding.lint.level(), &call.lint_levels, &[]);
            if level == Level::Allow {
                continue;
            }
            let spans = finding.labels.iter().map(|(place, _)| match place {
                Place::Param(index) => call.arguments[*index].span.clone(),
                _ => call.span.clone(),
            });
            let mut content = Content::placed(finding, level, spans);
            content.add_context(call.call_site.as_ref(), "in this macro call");
            let (caller, span) = (source.functions()[call.caller].name.text(), content.span());
            let argument = match finding.labels[0].0 {
                Place::Param(index) => format!("{}:{}", index + 1, span.text()),
                _ => String::new(),
            };
            let written = format!("{}({argument})", call.span.text());
            let origin =
                Origin::new(krate, finding.lint, caller, &written, span, call.call_site.as_ref());
            let expansion = Expansion::of_call(call.whole_call.as_ref(), &call.span, span);
            if let Some(index) =
                self.add(content, Some(origin), slice::from_ref(target), Some(*llvm))
            {
                self.diagnostics[index].expansion = expansion;
            }
        }
    }

    fn add_notices(&mut self, scanned: &Scanned, levels: &Levels) {
        let krate = Some(&scanned.krate);
        for notice in &scanned.notices {
            let (content, span) = (unread(notice, levels), &notice.span);
            let origin =
                content.lint.map(|(lint, _)| Origin::new(krate, lint, "", span.text(), span, None));
            self.add(content, origin, &[], None);
        }
    }

    /// Gives the diagnostic's index, unless its lint is allowed.
    fn add(
        &mut self,
        content: Content,
        origin: Option<Origin>,
        targets: &[Target],
        llvm: Option<u32>,
    ) -> Option<usize> {
        if content.level() == Some(Level::Allow) {
            return None;
        }
        let index = *self.positions.entry(content).or_insert_with_key(|content| {
            self.diagnostics.push(Diagnostic {
                unit: self.unit.clone(),
                content: content.clone().made_visible(),
                targets: BTreeSet::new(),
                llvms: BTreeSet::new(),
                origins: BTreeSet::new(),
                fix: None,
                generated: None,
                expansion: None,
            });
            self.diagnostics.len() - 1
        });
        let diagnostic = &mut self.diagnostics[index];
        diagnostic.targets.extend(targets.iter().cloned());
        diagnostic.llvms.extend(llvm);
        diagnostic.origins.extend(origin);
        Some(index)
    }

    fn sorted(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by(|a, b| {
            let (a, b) = (a.content.span(), b.content.span());
            (a.file().path(), a.range().start).cmp(&(b.file().path(), b.range().start))
        });
        self.diagnostics
    }
}

fn unread(notice: &Notice, levels: &Levels) -> Content {
    let lint = Lint::UnresolvedDeclaration;
    match notice.kind {
        // rustc doesn't compile such a file either, so this is a note and not a finding.
        NoticeKind::UnreachedFile(_) => {
            let message = "no module reaches this file, so its declarations are not checked";
            Content::new(None, message.to_owned(), &notice.span)
        }
        _ => {
            let level = levels.of(lint, lint.level(), &notice.lint_levels, &[]);
            Content::new(Some((lint, level)), notice.to_string(), &notice.span)
        }
    }
}
