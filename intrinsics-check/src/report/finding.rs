//! A finding as the library's users get it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use intrinsics_core::{Level, Lint};

use crate::diagnostic::{Diagnostic, Replacement};
use crate::run::HumanFormat;

/// One thing that a lint found. It prints as rustc would print it, with its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Finding {
    lint: Lint,
    level: Level,
    message: String,
    file: PathBuf,
    line: usize,
    column: usize,
    labels: Vec<String>,
    notes: Vec<String>,
    helps: Vec<String>,
    targets: Vec<String>,
    llvm: Vec<u32>,
    fix: Option<Fix>,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "std::ops::Not::not"))]
    generated: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    rendered: String,
}

/// What [`Check::fix`](crate::Check::fix) would do about a finding. It prints as a piece of advice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Fix {
    description: &'static str,
    edits: Vec<Edit>,
}

/// New text for a part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Edit {
    file: PathBuf,
    range: Range<usize>,
    replacement: String,
}

impl Finding {
    /// `None` for a diagnostic that is a mere note.
    pub(super) fn new(
        diagnostic: &Diagnostic,
        rendered: &str,
        human: &HumanFormat,
    ) -> Option<Self> {
        let (content, (lint, level)) = (&diagnostic.content, diagnostic.content.lint?);
        let (line, column) = content.span().line_column();

        let edit = |Replacement { span, text }: &Replacement| Edit {
            file: human.path(span.file().path()).into(),
            range: span.range(),
            replacement: text.clone(),
        };
        Some(Self {
            lint,
            level,
            message: content.message.clone(),
            file: human.path(content.span().file().path()).into(),
            line,
            column,
            labels: content.primary_texts().cloned().collect(),
            notes: human.own_notes(diagnostic),
            generated: diagnostic.generated.is_some(),
            helps: content.helps.clone(),
            targets: diagnostic.triples().into_iter().map(str::to_owned).collect(),
            llvm: diagnostic.llvms.iter().copied().collect(),
            fix: diagnostic.fix.as_ref().map(|it| Fix {
                description: it.description,
                edits: it.edits.iter().map(edit).collect(),
            }),
            rendered: rendered.to_owned(),
        })
    }

    /// Its kind.
    pub fn lint(&self) -> Lint {
        self.lint
    }

    /// `Warn` or `Deny`, after the configuration, the flags and the attributes have had their say.
    pub fn level(&self) -> Level {
        self.level
    }

    /// One line on what is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Its file, relative to the path that was checked if it is inside that.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Whether a program writes that file, so that an edit of it would not last.
    pub fn is_generated(&self) -> bool {
        self.generated
    }

    /// Its line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Its column in characters, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The words beside the underlined source, such as which type was expected.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Facts that explain it.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What to do about it.
    pub fn helps(&self) -> &[String] {
        &self.helps
    }

    /// The triples of the targets that have it, sorted.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// The LLVM majors that have it. It is empty if LLVM plays no part.
    pub fn llvm(&self) -> &[u32] {
        &self.llvm
    }

    /// A change that is certain to mend it, if there is one.
    pub fn fix(&self) -> Option<&Fix> {
        self.fix.as_ref()
    }
}

impl Fix {
    /// The edits, which are to be made together.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }
}

impl Edit {
    /// The file to edit, named as in [`Finding::file`].
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The bytes to replace.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// What to put there.
    pub fn replacement(&self) -> &str {
        &self.replacement
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description)
    }
}
