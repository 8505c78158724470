//! Findings with their places in source and their levels, ready for any format.

mod declaration;
mod fitting;

use std::collections::{BTreeSet, HashMap};

use intrinsics_core::{Finding, Level, Lint, Place, Target};
use intrinsics_source::{Notice, NoticeKind, Span};

use crate::ir::Located;
use crate::levels::Levels;
use crate::project::Crate;
use crate::scan::{CallFinding, Scan, Scanned};

pub(crate) struct Diagnostic<'a> {
    /// `None` for a file of IR.
    pub(crate) krate: Option<&'a Crate>,
    pub(crate) content: Content,
    /// Where it applies. Both are empty if it is not about one declaration.
    pub(crate) targets: BTreeSet<&'a str>,
    pub(crate) llvms: BTreeSet<u32>,
}

/// What a diagnostic says. Those that say the same are merged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Content {
    /// `None` for a mere note.
    pub(crate) lint: Option<(Lint, Level)>,
    pub(crate) message: String,
    /// The first is primary.
    pub(crate) labels: Vec<Label>,
    pub(crate) notes: Vec<String>,
    pub(crate) helps: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub(crate) span: Span,
    pub(crate) text: String,
    /// Whether it marks a fault rather than its context.
    pub(crate) is_primary: bool,
}

impl Content {
    fn new(lint: Option<(Lint, Level)>, message: String, span: &Span) -> Self {
        let labels = vec![Label { span: span.clone(), text: String::new(), is_primary: true }];
        Self { lint, message, labels, notes: Vec::new(), helps: Vec::new() }
    }

    /// A finding with a span for each of its labels.
    fn placed(finding: &Finding, level: Level, spans: impl IntoIterator<Item = Span>) -> Self {
        let Finding { lint, message, labels, notes, helps, .. } = finding.clone();
        let label = |((_, text), span)| Label { span, text, is_primary: true };
        let mut labels: Vec<_> = labels.into_iter().zip(spans).map(label).collect();
        // One argument of a macro may be the type of several parameters.
        labels.dedup();
        Self { lint: Some((lint, level)), message, labels, notes, helps }
    }

    /// Points at `span` too, unless a label is in it already.
    fn add_context(&mut self, span: Option<&Span>, text: &str) {
        if let Some(span) =
            span.filter(|span| !self.labels.iter().any(|it| span.contains(&it.span)))
        {
            self.labels.push(Label {
                span: span.clone(),
                text: text.to_owned(),
                is_primary: false,
            });
        }
    }

    pub(crate) fn level(&self) -> Option<Level> {
        self.lint.map(|(_, level)| level)
    }

    pub(crate) fn span(&self) -> &Span {
        &self.labels[0].span
    }
}

/// Everything that there is to say of a scan, by file and position.
pub(crate) fn all<'a>(scan: &'a Scan, levels: &Levels) -> Vec<Diagnostic<'a>> {
    let mut merged = Merged::default();
    for (krate, declaration, outcome) in scan.outcomes() {
        let is_lenient = scan.llvms.iter().any(|it| it.is_substitute && it.major() == outcome.llvm);
        let level = |lint: Lint| {
            let is_doubtful = is_lenient && lint == Lint::UnknownIntrinsic;
            let allowed = declaration.attribute().map_or(&[][..], |attribute| &attribute.allow);
            levels.of(
                lint,
                if is_doubtful { Level::Warn } else { lint.level() },
                declaration.lint_levels(),
                allowed,
            )
        };
        for content in declaration::contents(declaration, outcome, level) {
            merged.add(krate, content, &outcome.targets, Some(outcome.llvm));
        }
    }
    for Scanned { krate, source, call_findings, kernel_findings, .. } in &scan.crates {
        for (kernel, finding, target) in kernel_findings {
            let kernel = &source.functions()[*kernel];
            let level = levels.of(finding.lint, finding.lint.level(), &kernel.lint_levels, &[]);
            merged.add(
                krate,
                Content::placed(finding, level, [kernel.name.clone()]),
                std::slice::from_ref(target),
                None,
            );
        }
        for CallFinding { call, finding, target, llvm } in call_findings {
            let call = &source.calls()[*call];
            let level = levels.of(finding.lint, finding.lint.level(), &call.lint_levels, &[]);
            let spans = finding.labels.iter().map(|(place, _)| match place {
                Place::Param(index) => call.arguments[*index].span.clone(),
                _ => call.span.clone(),
            });
            let mut content = Content::placed(finding, level, spans);
            content.add_context(call.call_site.as_ref(), "in this macro call");
            merged.add(krate, content, std::slice::from_ref(target), Some(*llvm));
        }
    }
    for Located { finding, spans, target, llvm } in scan.modules.iter().flat_map(|it| &it.findings)
    {
        let level = levels.of(finding.lint, finding.lint.level(), &[], &[]);
        merged.add(
            None,
            Content::placed(finding, level, spans.clone()),
            target.as_slice(),
            Some(*llvm),
        );
    }
    merged.add_notices(scan, levels);
    merged.sorted()
}

/// Only what there is to say of source that was not read.
pub(crate) fn notices(scan: &Scan) -> Vec<Diagnostic<'_>> {
    let mut merged = Merged::default();
    merged.add_notices(scan, &Levels::default());
    merged.sorted()
}

#[derive(Default)]
struct Merged<'a> {
    diagnostics: Vec<Diagnostic<'a>>,
    positions: HashMap<Content, usize>,
}

impl<'a> Merged<'a> {
    fn add(
        &mut self,
        krate: impl Into<Option<&'a Crate>>,
        content: Content,
        targets: &'a [Target],
        llvm: Option<u32>,
    ) {
        if content.level() == Some(Level::Allow) {
            return;
        }
        let position = *self.positions.entry(content).or_insert_with_key(|content| {
            let (targets, llvms) = Default::default();
            self.diagnostics.push(Diagnostic {
                krate: krate.into(),
                content: content.clone(),
                targets,
                llvms,
            });
            self.diagnostics.len() - 1
        });
        self.diagnostics[position].targets.extend(targets.iter().map(Target::triple));
        self.diagnostics[position].llvms.extend(llvm);
    }

    fn add_notices(&mut self, scan: &'a Scan, levels: &Levels) {
        for scanned in &scan.crates {
            for notice in &scanned.notices {
                self.add(&scanned.krate, unread(notice, levels), &[], None);
            }
        }
    }

    fn sorted(mut self) -> Vec<Diagnostic<'a>> {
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
        // rustc doesn't compile it either, so it is no fault.
        NoticeKind::UnreachedFile(_) => {
            let message = "no module reaches this file, so its declarations are not checked";
            Content::new(None, message.to_owned(), &notice.span)
        }
        _ => {
            let level = levels.of(lint, lint.level(), &[], &[]);
            Content::new(Some((lint, level)), notice.to_string(), &notice.span)
        }
    }
}
