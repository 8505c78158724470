//! What a lint says, in words that the command and the attribute share.

use std::fmt;

use super::Lint;
use crate::prose::{listed, quoted};
use crate::{Place, Report, Signature};

/// Something to tell the user about a declaration or a call. It prints as plain text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// One line, which names the intrinsic.
    pub message: String,
    /// The parts at fault, each with a few words. There is at least one.
    pub labels: Vec<(Place, String)>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// What to do.
    pub helps: Vec<String>,
    /// Facts that are too long to show unasked, such as the whole of a list that a note cuts short.
    pub details: Vec<String>,
    pub(super) cause: Cause,
}

/// What a finding has in common with those that the same kind of change would mend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cause {
    /// The link name, if the finding is about one.
    pub link_name: Option<String>,
    /// A few words that tell apart the findings of one lint, if any do.
    pub reason: Option<String>,
}

impl Finding {
    /// What it has in common with the findings that the same kind of change would mend.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// A finding with one label, and no notes yet.
    pub(super) fn new(lint: Lint, message: String, place: Place, label: impl Into<String>) -> Self {
        let labels = vec![(place, label.into())];
        Self {
            lint,
            message,
            labels,
            notes: Vec::new(),
            helps: Vec::new(),
            details: Vec::new(),
            cause: Cause::default(),
        }
    }

    /// The first names in backquotes, and a count of the rest. If there are more, all of them go into
    /// the details, after `lead`.
    pub(super) fn first_few(&mut self, lead: &str, names: &[&str]) -> String {
        const NAMED: usize = 4;
        let shown = Vec::from_iter(names.iter().take(NAMED).map(|name| format!("`{name}`")));
        if names.len() <= NAMED {
            return listed(shown, "and");
        }
        self.details.push(format!("{lead}: {}", quoted(names)));
        format!("{} and {} more", shown.join(", "), names.len() - NAMED)
    }

    pub(super) fn because(mut self, reason: impl Into<String>) -> Self {
        self.cause.reason = Some(reason.into());
        self
    }

    /// Makes the report's link name part of the cause.
    pub(super) fn about(mut self, report: &Report) -> Self {
        self.cause.link_name = Some(report.link_name.clone());
        self
    }

    pub(super) fn note(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(super) fn help(mut self, helps: impl IntoIterator<Item = String>) -> Self {
        self.helps.extend(helps);
        self
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.lint, self.message)?;
        for (place, label) in self.labels.iter().filter(|(_, label)| !label.is_empty()) {
            write!(f, "\n  {place}: {label}")?;
        }
        let notes = self.notes.iter().map(|note| ("note", note));
        for (kind, text) in notes.chain(self.helps.iter().map(|help| ("help", help))) {
            write!(f, "\n  {kind}: {}", text.replace('\n', "\n        "))?;
        }
        Ok(())
    }
}

impl Report {
    /// The link name with its control characters made visible.
    pub(super) fn shown_name(&self) -> impl fmt::Display {
        self.link_name.escape_debug()
    }

    /// A note that sets the declared signature against `expected`.
    pub(super) fn signatures(&self, expected: Option<&Signature>) -> Option<String> {
        let declared = format!("declared `{}`", self.declared.as_ref()?);
        match expected {
            Some(expected) => Some(format!("expected `{expected}`\n{declared}")),
            None => Some(declared),
        }
    }
}
