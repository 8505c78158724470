//! One diagnostic.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use intrinsics_core::lints::Cause;
use intrinsics_core::prose::Visible;
use intrinsics_core::{Finding, Level, Lint, Target};
use intrinsics_source::Span;

use super::expansion::Expansion;
use super::origin::Origin;
use crate::build::Artifact;
use crate::fix::Suggestion;
use crate::generated::Generated;
use crate::project::Crate;

/// A finding or a note, with its place in source.
pub struct Diagnostic {
    /// The crate that it is in. A file of IR has none.
    pub unit: Option<Arc<Unit>>,
    /// What it says.
    pub content: Content,
    /// The LLVM majors that it applies to, if it is about one declaration or call.
    pub llvms: BTreeSet<u32>,
    /// What `--fix` does about it. Of the diagnostics that one edit mends, only the first has it.
    pub fix: Option<Suggestion>,
    /// Set if its file is generated.
    pub generated: Option<Generated>,
    /// Set if the fault may be a macro's.
    pub(crate) expansion: Option<Expansion>,
    pub(crate) targets: BTreeSet<Target>,
    /// What it is about: several things if packages share the file. A mere note has none.
    pub(crate) origins: BTreeSet<Origin>,
}

impl Diagnostic {
    /// The targets that it applies to, sorted.
    pub fn triples(&self) -> Vec<&str> {
        self.targets.iter().map(Target::triple).collect()
    }
}

/// A crate, in the words of cargo's JSON.
#[expect(missing_docs, reason = "the names are cargo's")]
pub struct Unit {
    pub package_id: Option<String>,
    pub manifest_path: Option<PathBuf>,
    pub workspace_root: Option<PathBuf>,
    pub name: String,
    pub kind: &'static str,
    pub crate_type: &'static str,
    pub src_path: PathBuf,
    pub edition: u16,
}

impl Unit {
    pub(super) fn of_dependency(artifact: &Artifact) -> Self {
        Self {
            package_id: artifact.package_id().map(str::to_owned),
            manifest_path: artifact.package.as_ref().map(|it| it.manifest_path.clone()),
            workspace_root: None,
            name: artifact.name.clone(),
            kind: artifact.kind.name(),
            crate_type: artifact.kind.crate_type(),
            src_path: artifact.root.clone(),
            edition: artifact.edition.year(),
        }
    }

    pub(super) fn of(krate: &Crate) -> Self {
        let package = krate.package.as_ref();
        Self {
            package_id: package.map(|it| it.id.clone()),
            manifest_path: package.map(|it| it.manifest_path.clone()),
            workspace_root: package.map(|_| krate.workspace().root.clone()),
            name: krate.name.clone(),
            kind: krate.kind.name(),
            crate_type: krate.kind.crate_type(),
            src_path: krate.root.clone(),
            edition: krate.edition.year(),
        }
    }
}

/// What a diagnostic says. Those that say the same are merged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Content {
    /// `None` for a mere note.
    pub lint: Option<(Lint, Level)>,
    /// One line.
    pub message: String,
    /// The first is primary.
    pub labels: Vec<Label>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// What to do.
    pub helps: Vec<String>,
    pub(crate) cause: Cause,
}

/// A few words about a piece of source.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label {
    /// The source.
    pub span: Span,
    /// The words, if there are any.
    pub text: String,
    /// Whether it marks a fault rather than its context.
    pub is_primary: bool,
}

impl Label {
    /// Whether its lines are short enough to quote. Generated code may be a single line.
    pub fn is_quotable(&self) -> bool {
        const LONGEST: usize = 4096;
        self.span.whole_lines().len() <= LONGEST
    }
}

impl Content {
    pub(super) fn new(lint: Option<(Lint, Level)>, message: String, span: &Span) -> Self {
        let labels = vec![Label { span: span.clone(), text: String::new(), is_primary: true }];
        let (notes, helps, cause) = Default::default();
        Self { lint, message, labels, notes, helps, cause }
    }

    /// A finding with a span for each of its labels.
    pub(super) fn placed(
        finding: &Finding,
        level: Level,
        spans: impl IntoIterator<Item = Span>,
    ) -> Self {
        let Finding { lint, message, labels, notes, helps, .. } = finding.clone();
        let label = |((_, text), span)| Label { span, text, is_primary: true };
        let mut labels: Vec<_> = labels.into_iter().zip(spans).map(label).collect();
        // One argument of a macro may be the type of several parameters.
        labels.dedup();
        Self {
            lint: Some((lint, level)),
            message,
            labels,
            notes,
            helps,
            cause: finding.cause().clone(),
        }
    }

    /// The same, with escapes for the control characters that the user's names and types brought in.
    pub(super) fn made_visible(mut self) -> Self {
        let lines = self.labels.iter_mut().map(|it| &mut it.text).chain([&mut self.message]);
        lines.for_each(|line| *line = line.visible());
        for text in self.notes.iter_mut().chain(&mut self.helps) {
            *text = Vec::from_iter(text.lines().map(str::visible)).join("\n");
        }
        self
    }

    /// Points at `span` too, unless a label is in it already.
    pub(super) fn add_context(&mut self, span: Option<&Span>, text: &str) {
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

    /// rustc's word for its level.
    pub fn severity(&self) -> &'static str {
        match self.level() {
            Some(Level::Deny) => "error",
            Some(_) => "warning",
            None => "note",
        }
    }

    /// Where it is reported.
    pub fn span(&self) -> &Span {
        &self.labels[0].span
    }
}
