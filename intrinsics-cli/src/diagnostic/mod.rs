//! Findings with their places in source and their levels, ready for any format.

mod collect;
mod declaration;
mod fitting;
mod origin;

use std::collections::BTreeSet;

use intrinsics_core::{Finding, Level, Lint};
use intrinsics_source::Span;

pub(crate) use self::collect::{all, notices};
pub(crate) use self::origin::{Identity, Origin};
use crate::fix::Fix;
use crate::project::Crate;

pub(crate) struct Diagnostic<'a> {
    /// `None` for a file of IR.
    pub(crate) krate: Option<&'a Crate>,
    pub(crate) content: Content,
    /// Where it applies. Both are empty if it is not about one declaration.
    pub(crate) targets: BTreeSet<&'a str>,
    pub(crate) llvms: BTreeSet<u32>,
    /// What it is about: several things if packages share the file. A mere note has none.
    pub(crate) origins: BTreeSet<Origin>,
    /// What `--fix` does about it. Of the diagnostics that one edit mends, only the first has it.
    pub(crate) fix: Option<Fix>,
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

impl Label {
    /// Whether its lines are short enough to quote. Generated code may be a single line.
    pub(crate) fn is_quotable(&self) -> bool {
        const LONGEST: usize = 4096;
        self.span.whole_lines().len() <= LONGEST
    }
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

    /// rustc's word for its level.
    pub(crate) fn severity(&self) -> &'static str {
        match self.level() {
            Some(Level::Deny) => "error",
            Some(_) => "warning",
            None => "note",
        }
    }

    pub(crate) fn span(&self) -> &Span {
        &self.labels[0].span
    }
}
