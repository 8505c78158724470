//! Diagnostics as rustc prints them.

use std::path::{Path, PathBuf};

use annotate_snippets::{
    Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title,
};
use intrinsics_core::prose::{Visible, listed, some_of};

use super::folding::Folded;
use crate::diagnostic::{Content, Diagnostic, Label};
use crate::paths;

/// With more targets than this, the rest are only counted.
const TARGETS_NAMED: usize = 3;

/// Writes diagnostics for people.
pub struct HumanFormat {
    /// Paths start here.
    folder: PathBuf,
    /// Whether to say which LLVM a finding is about.
    several_llvms: bool,
    renderer: Renderer,
    /// Whether paths have `/` on every system.
    is_portable: bool,
    /// Whether the notes include the details.
    is_detailed: bool,
}

impl HumanFormat {
    /// Writes with colours, and with paths from the current folder.
    pub fn for_terminal(several_llvms: bool) -> Self {
        Self {
            folder: paths::here(),
            several_llvms,
            renderer: Renderer::styled(),
            is_portable: false,
            is_detailed: false,
        }
    }

    /// Writes the same text on every machine: no colours, and paths from `folder` with `/`.
    pub(crate) fn for_snapshot(folder: PathBuf, several_llvms: bool) -> Self {
        Self {
            folder,
            several_llvms,
            renderer: Renderer::plain(),
            is_portable: true,
            is_detailed: false,
        }
    }

    /// Also writes the facts that are too long to show unasked.
    #[must_use]
    pub fn detailed(self, is_detailed: bool) -> Self {
        Self { is_detailed, ..self }
    }

    pub(crate) fn path(&self, path: &Path) -> String {
        let shown = paths::relative(&self.folder, path).display().to_string();
        if self.is_portable { paths::with_slashes(shown) } else { shown }
    }

    fn place(&self, path: &Path, line: usize) -> String {
        format!("{}:{line}", self.path(path).visible())
    }

    /// The diagnostic with its source, as rustc prints one.
    pub fn long(&self, diagnostic: &Diagnostic) -> String {
        self.with_notes(diagnostic, &self.notes(diagnostic))
    }

    /// Like [`long`](Self::long), with notes on the other expansions that the diagnostic stands for.
    pub fn folded(&self, folded: &Folded<'_>) -> String {
        let Folded { diagnostic, expansions, other_calls, other_names } = folded;
        let mut notes = self.notes(diagnostic);
        if *expansions > 1 {
            notes.push(format!(
                "{expansions} expansions of the macro have this fault; `-v` shows each"
            ));
        }
        let calls = other_calls.iter().map(|it| self.place(it.file().path(), it.line_column().0));
        if let Some(calls) = some_of(calls) {
            notes.push(format!("the others are from the calls at {calls}"));
        }
        if let Some(names) = some_of(other_names.iter().map(|it| format!("`{}`", it.visible()))) {
            notes.push(format!("they are about {names} too"));
        }
        self.with_notes(diagnostic, &notes)
    }

    fn with_notes(&self, diagnostic: &Diagnostic, notes: &[String]) -> String {
        let content = &diagnostic.content;
        let mut group = Group::with_title(title(content, &content.message));
        if content.labels.iter().all(Label::is_quotable) {
            group = group.elements(self.snippets(&content.labels));
        } else {
            let (line, column) = content.span().line_column();
            let path = self.path(content.span().file().path()).visible();
            let texts = content.labels.iter().filter_map(|label| label.text.as_ref());
            group = group
                .element(Origin::path(path).line(line).char_column(column))
                .elements(texts.map(|text| Level::NOTE.message(text)));
        }
        let group = group
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(content.helps.iter().map(|help| Level::HELP.message(help)));
        self.renderer.render(&[group])
    }

    /// The diagnostic on one line.
    pub fn short(&self, diagnostic: &Diagnostic) -> String {
        let content = &diagnostic.content;
        let mut message = content.message.clone();
        if let Some(text) = &content.labels[0].text {
            message += &format!(": {text}");
        }
        if self.several_llvms && !diagnostic.llvms.is_empty() {
            message += &format!(" ({})", llvms(diagnostic));
        }
        if diagnostic.generated.is_some() {
            message += " (in a generated file)";
        }
        let (path, (line, column)) = (content.span().file().path(), content.span().line_column());
        let title = self.renderer.render(&[Group::with_title(title(content, &message))]);
        format!("{}:{column}: {title}", self.place(path, line))
    }

    /// The lines of a generator's input that give the diagnostic's link name, if any were found.
    pub(super) fn sources(&self, diagnostic: &Diagnostic) -> Option<String> {
        let sources = &diagnostic.generated.as_ref()?.sources;
        if sources.is_empty() {
            return None;
        }
        Some(listed(sources.iter().map(|(path, line)| self.place(path, *line)), "or"))
    }

    /// The finding's notes, and one on its generator.
    pub(crate) fn own_notes(&self, diagnostic: &Diagnostic) -> Vec<String> {
        let mut notes = diagnostic.content.notes.clone();
        if self.is_detailed {
            notes.extend_from_slice(&diagnostic.content.details);
        }
        if diagnostic.generated.is_some() {
            notes.push(match self.sources(diagnostic) {
                Some(sources) => {
                    format!("this file is generated; the link name comes from {sources}")
                }
                None => "this file is generated, so mend its generator".to_owned(),
            });
        }
        notes
    }

    /// All the diagnostic's notes, of which the last says where it applies.
    pub fn notes(&self, diagnostic: &Diagnostic) -> Vec<String> {
        let mut notes = self.own_notes(diagnostic);
        if !diagnostic.targets.is_empty() {
            let mut note = format!("on {}", targets(diagnostic));
            if self.several_llvms {
                note += &format!(", with {}", llvms(diagnostic));
            }
            notes.push(note);
        }
        notes
    }

    /// The message and all that follows it, for a reader who sees the source elsewhere.
    pub fn without_source(&self, diagnostic: &Diagnostic) -> String {
        let content = &diagnostic.content;
        let mut lines = vec![content.message.clone()];
        lines.extend(content.primary_texts().cloned());
        lines.extend(self.notes(diagnostic).iter().map(|note| format!("note: {note}")));
        lines.extend(content.helps.iter().map(|help| format!("help: {help}")));
        lines.join("\n")
    }

    /// One snippet for each file, in the order in which the labels first name them.
    fn snippets<'a>(&self, labels: &'a [Label]) -> Vec<Snippet<'a, Annotation<'a>>> {
        let mut snippets = Vec::new();
        let mut rest = Vec::from_iter(labels);
        while let Some(&first) = rest.first() {
            let path = first.place.file().path();
            let in_file = Vec::from_iter(rest.extract_if(.., |it| it.place.file().path() == path));
            snippets.push(self.snippet(first, &in_file));
        }
        snippets
    }

    /// The snippet for the `labels` in the file of the `first`. It is cut to the labelled lines,
    /// because rendering reads all of its text.
    fn snippet<'a>(&self, first: &'a Label, labels: &[&'a Label]) -> Snippet<'a, Annotation<'a>> {
        let (file, mut lines) = (first.place.file(), first.place.whole_lines());
        for own in labels.iter().map(|label| label.place.whole_lines()) {
            lines = lines.start.min(own.start)..lines.end.max(own.end);
        }
        let annotations = labels.iter().map(|label| {
            let kind =
                if label.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            let range = label.place.range();
            kind.span(range.start - lines.start..range.end - lines.start)
                .label(label.text.as_deref())
        });
        Snippet::source(&file.text()[lines.clone()])
            .path(self.path(file.path()).visible())
            .line_start(file.line_column(lines.start).0)
            .annotations(annotations)
    }
}

/// The triples of a few targets, or the first ones and a count of the rest.
fn targets(diagnostic: &Diagnostic) -> String {
    let triples = diagnostic.triples();
    if triples.len() <= TARGETS_NAMED {
        return listed(triples, "and");
    }
    let (named, rest) = triples.split_at(TARGETS_NAMED - 1);
    format!("{} and {} other targets", named.join(", "), rest.len())
}

fn llvms(diagnostic: &Diagnostic) -> String {
    format!("LLVM {}", listed(diagnostic.llvms.iter().map(u32::to_string), "and"))
}

fn title<'a>(content: &Content, message: &'a str) -> Title<'a> {
    match content.lint {
        None => Level::NOTE.primary_title(message),
        Some((lint, level)) => {
            let is_denied = level == intrinsics_core::Level::Deny;
            let level = if is_denied { Level::ERROR } else { Level::WARNING };
            level.primary_title(message).id(lint.to_string())
        }
    }
}
