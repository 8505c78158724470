//! Diagnostics as rustc prints them.

use std::path::{Path, PathBuf};

use annotate_snippets::{
    Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title,
};
use intrinsics_core::prose::{Visible, listed, some_of};

use crate::diagnostic::{Content, Diagnostic, Folded, Label};
use crate::paths;

/// With more targets than this, the rest are only counted.
const TARGETS_NAMED: usize = 3;

/// Writes diagnostics for people.
pub struct Human {
    /// Paths start here.
    folder: PathBuf,
    /// Whether to say which LLVM a finding is about.
    several_llvms: bool,
    renderer: Renderer,
    is_portable: bool,
}

impl Human {
    /// With colours, and paths from the current folder.
    pub fn for_terminal(several_llvms: bool) -> Self {
        Self {
            folder: paths::here(),
            several_llvms,
            renderer: Renderer::styled(),
            is_portable: false,
        }
    }

    /// The same text on every machine: no colours, and paths from `folder` with `/`.
    pub(crate) fn for_snapshot(folder: PathBuf, several_llvms: bool) -> Self {
        Self { folder, several_llvms, renderer: Renderer::plain(), is_portable: true }
    }

    pub(crate) fn path(&self, path: &Path) -> String {
        let shown = paths::relative(&self.folder, path).display().to_string();
        if self.is_portable { paths::with_slashes(shown) } else { shown }
    }

    fn place(&self, path: &Path, line: usize) -> String {
        format!("{}:{line}", self.path(path).visible())
    }

    /// With its source.
    pub fn long(&self, diagnostic: &Diagnostic) -> String {
        self.with_notes(diagnostic, &self.notes(diagnostic))
    }

    /// The same, and what it stands for.
    pub fn folded(&self, folded: &Folded<'_>) -> String {
        let Folded { diagnostic, expansions, other_calls, other_names } = folded;
        let count =
            format!("{expansions} expansions of the macro have this fault; `-v` shows each");
        let calls = other_calls.iter().map(|it| self.place(it.file().path(), it.line_column().0));
        let names = other_names.iter().map(|it| format!("`{}`", it.visible()));
        let mut notes = self.notes(diagnostic);
        notes.extend((*expansions > 1).then_some(count));
        notes.extend(some_of(calls).map(|it| format!("the others are from the calls at {it}")));
        notes.extend(some_of(names).map(|it| format!("they are about {it} too")));
        self.with_notes(diagnostic, &notes)
    }

    fn with_notes(&self, diagnostic: &Diagnostic, notes: &[String]) -> String {
        let content = &diagnostic.content;
        let mut group = Group::with_title(title(content, &content.message));
        if content.labels.iter().all(Label::is_quotable) {
            group = group.elements(self.snippets(&content.labels));
        } else {
            let (span, (line, column)) = (content.span(), content.span().line_column());
            let texts = content.labels.iter().filter(|label| !label.text.is_empty());
            group = group
                .element(
                    Origin::path(self.path(span.file().path()).visible())
                        .line(line)
                        .char_column(column),
                )
                .elements(texts.map(|label| Level::NOTE.message(&label.text)));
        }
        let group = group
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(content.helps.iter().map(|help| Level::HELP.message(help)));
        self.renderer.render(&[group])
    }

    /// On one line.
    pub fn short(&self, diagnostic: &Diagnostic) -> String {
        let content = &diagnostic.content;
        let mut message = content.message.clone();
        if let Some(label) = content.labels.first().filter(|label| !label.text.is_empty()) {
            message = format!("{message}: {}", label.text);
        }
        if self.several_llvms && !diagnostic.llvms.is_empty() {
            message = format!("{message} ({})", llvms(diagnostic));
        }
        if diagnostic.generated.is_some() {
            message += " (in a generated file)";
        }
        let (path, (line, column)) = (content.span().file().path(), content.span().line_column());
        let title = self.renderer.render(&[Group::with_title(title(content, &message))]);
        format!("{}:{column}: {title}", self.place(path, line))
    }

    /// The lines of a generator's input that give its link name, if any were found.
    pub(super) fn sources(&self, diagnostic: &Diagnostic) -> Option<String> {
        let sources = Some(&diagnostic.generated.as_ref()?.sources).filter(|it| !it.is_empty())?;
        Some(listed(sources.iter().map(|(path, line)| self.place(path, *line)), "or"))
    }

    /// The finding's notes, and one on its generator.
    pub(super) fn own_notes(&self, diagnostic: &Diagnostic) -> Vec<String> {
        let generated = diagnostic.generated.as_ref().map(|_| match self.sources(diagnostic) {
            Some(sources) => format!("this file is generated; the link name comes from {sources}"),
            None => "this file is generated, so mend its generator".to_owned(),
        });
        diagnostic.content.notes.iter().cloned().chain(generated).collect()
    }

    /// Those, and then one on where it applies.
    pub fn notes(&self, diagnostic: &Diagnostic) -> Vec<String> {
        let mut notes = self.own_notes(diagnostic);
        let count = diagnostic.targets.len();
        let named = if count > TARGETS_NAMED { TARGETS_NAMED - 1 } else { count };
        let rest = (count > named).then(|| format!("{} other targets", count - named));
        let targets =
            diagnostic.targets.iter().take(named).map(|it| it.triple().to_owned()).chain(rest);
        if count > 0 {
            let llvms = if self.several_llvms {
                format!(", with {}", llvms(diagnostic))
            } else {
                String::new()
            };
            notes.push(format!("on {}{llvms}", listed(targets, "and")));
        }
        notes
    }

    /// The message and all that follows it, for a reader who sees the source elsewhere.
    pub fn without_source(&self, diagnostic: &Diagnostic) -> String {
        let content = &diagnostic.content;
        let labels = content.labels.iter().filter(|it| it.is_primary && !it.text.is_empty());
        let notes = self.notes(diagnostic).into_iter().map(|note| format!("note: {note}"));
        let lines = [content.message.clone()]
            .into_iter()
            .chain(labels.map(|it| it.text.clone()))
            .chain(notes);
        Vec::from_iter(lines.chain(content.helps.iter().map(|help| format!("help: {help}"))))
            .join("\n")
    }

    /// One snippet for each file, cut to the labelled lines because rendering reads all of its text.
    fn snippets<'a>(&self, labels: &'a [Label]) -> Vec<Snippet<'a, Annotation<'a>>> {
        let mut snippets = Vec::new();
        let mut rest: Vec<_> = labels.iter().collect();
        while let Some(file) = rest.first().map(|label| label.span.file()) {
            let labels: Vec<_> =
                rest.extract_if(.., |it| it.span.file().path() == file.path()).collect();
            let lines = labels.iter().map(|label| label.span.whole_lines());
            let Some(lines) = lines.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
                break;
            };
            let annotations = labels.iter().map(|label| {
                let kind = if label.is_primary {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                let range = label.span.range();
                let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
                kind.span(range.start - lines.start..range.end - lines.start).label(text)
            });
            let snippet =
                Snippet::source(&file.text()[lines.clone()]).path(self.path(file.path()).visible());
            snippets
                .push(snippet.line_start(file.line_column(lines.start).0).annotations(annotations));
        }
        snippets
    }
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
