//! What a diagnostic says, and where.

use intrinsics_core::lints::Cause;
use intrinsics_core::prose::Visible;
use intrinsics_core::{Finding, Level, Lint, Place};
use intrinsics_source::Span;
use serde::{Deserialize, Serialize};

/// What a diagnostic says. Diagnostics that say the same are merged.
///
/// Each label is at a `P`. In the end that is a span of source. Before, it may be a piece of a
/// module's text, or a place in the debug information of a build.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Content<P = Span> {
    /// `None` for a mere note. The level is the lint's default until the user's levels are applied.
    #[serde(with = "stored_lint")]
    pub lint: Option<(Lint, Level)>,
    /// One line.
    pub message: String,
    /// The diagnostic is reported at the first. The others may be in any file.
    pub labels: Vec<Label<P>>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// What to do.
    pub helps: Vec<String>,
    /// Facts that are too long to show unasked.
    pub details: Vec<String>,
    #[serde(with = "StoredCause")]
    pub(crate) cause: Cause,
}

/// A mark on a piece of source.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label<P = Span> {
    /// The source.
    pub place: P,
    /// A few words about it.
    pub text: Option<String>,
    /// Whether it marks a fault rather than its context.
    pub is_primary: bool,
}

impl<P> Label<P> {
    /// A label that marks a fault.
    pub fn primary(place: P, text: Option<String>) -> Self {
        Self { place, text, is_primary: true }
    }

    /// A label that marks what helps to understand a fault.
    pub(crate) fn context(place: P, text: Option<&str>) -> Self {
        Self { place, text: text.map(str::to_owned), is_primary: false }
    }

    pub(crate) fn moved_to<Q>(&self, place: Q) -> Label<Q> {
        Label { place, text: self.text.clone(), is_primary: self.is_primary }
    }
}

impl Label {
    /// Whether its lines are short enough to quote. Generated code may be a single line.
    pub fn is_quotable(&self) -> bool {
        const LONGEST: usize = 4096;
        self.place.whole_lines().len() <= LONGEST
    }
}

impl<P> Content<P> {
    /// A finding with each of its labels where `locate` puts it.
    pub(crate) fn new(finding: Finding, mut locate: impl FnMut(Place) -> P) -> Self {
        let cause = finding.cause().clone();
        let Finding { lint, message, labels: written, notes, helps, details, .. } = finding;
        let mut labels = Vec::new();
        for (place, text) in written {
            labels.push(Label::primary(locate(place), Some(text).filter(|it| !it.is_empty())));
        }

        Self { lint: Some((lint, lint.level())), message, labels, notes, helps, details, cause }
    }

    /// A finding at one place.
    pub(crate) fn at(finding: Finding, place: P) -> Self {
        Content::new(finding, |_| ()).gathered_at(place)
    }

    /// A remark that belongs to no lint.
    pub(crate) fn note(message: &str, place: P) -> Self {
        Self {
            lint: None,
            message: message.to_owned(),
            labels: vec![Label::primary(place, None)],
            notes: Vec::new(),
            helps: Vec::new(),
            details: Vec::new(),
            cause: Cause::default(),
        }
    }

    /// Moves each label to where `locate` puts it.
    pub(crate) fn moved<Q>(self, mut locate: impl FnMut(&P) -> Q) -> Content<Q> {
        let labels = self.labels.iter().map(|label| label.moved_to(locate(&label.place))).collect();
        self.with_labels(labels)
    }

    /// Replaces the labels by one at `place`, which has the first words that any of them has.
    pub(crate) fn gathered_at<Q>(self, place: Q) -> Content<Q> {
        let text = self.labels.iter().find_map(|label| label.text.clone());
        self.with_labels(vec![Label::primary(place, text)])
    }

    /// Replaces the labels, of which there must be at least one.
    pub(crate) fn with_labels<Q>(self, labels: Vec<Label<Q>>) -> Content<Q> {
        let Self { lint, message, notes, helps, details, cause, .. } = self;
        Content { lint, message, labels, notes, helps, details, cause }
    }

    /// Its lint, unless it is a mere note.
    pub fn lint(&self) -> Option<Lint> {
        self.lint.map(|(lint, _)| lint)
    }

    pub(crate) fn level(&self) -> Option<Level> {
        self.lint.map(|(_, level)| level)
    }

    /// Gives its lint another level. A note stays a note.
    pub(crate) fn set_level(&mut self, level: Level) {
        self.lint = self.lint.map(|(lint, _)| (lint, level));
    }
}

impl Content {
    /// Escapes the control characters that the user's names and types brought in.
    pub(crate) fn make_visible(&mut self) {
        self.message = self.message.visible();
        for text in self.labels.iter_mut().filter_map(|label| label.text.as_mut()) {
            *text = text.visible();
        }
        for text in self.notes.iter_mut().chain(&mut self.helps).chain(&mut self.details) {
            *text = Vec::from_iter(text.lines().map(str::visible)).join("\n");
        }
    }

    /// Points at `span` too, unless a label is in it already.
    pub(crate) fn add_context(&mut self, span: &Span, text: Option<&str>) {
        if !self.labels.iter().any(|label| span.contains(&label.place)) {
            self.labels.push(Label::context(span.clone(), text));
        }
    }

    /// The words of the labels that mark a fault.
    pub(crate) fn primary_texts(&self) -> impl Iterator<Item = &String> {
        self.labels.iter().filter(|label| label.is_primary).filter_map(|label| label.text.as_ref())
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
        &self.labels[0].place
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cause")]
struct StoredCause {
    link_name: Option<String>,
    reason: Option<String>,
}

/// A lint is stored by its name, and comes back with its default level.
mod stored_lint {
    use intrinsics_core::{Level, Lint};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(
        lint: &Option<(Lint, Level)>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        lint.map(|(lint, _)| lint.name()).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<(Lint, Level)>, D::Error> {
        let Some(name) = Option::<String>::deserialize(deserializer)? else { return Ok(None) };
        let lint: Lint = name.parse().map_err(Error::custom)?;
        Ok(Some((lint, lint.level())))
    }
}
