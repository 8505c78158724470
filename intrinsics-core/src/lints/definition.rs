//! What a lint consists of.

use std::fmt;

use super::Finding;
use crate::diagnosis::Diagnosis;
use crate::{Call, Report};

/// What a finding does to a run. It prints as `allow`, `warn` or `deny`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// It is not shown.
    Allow,
    /// It is shown.
    Warn,
    /// It is shown, and the run fails.
    Deny,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allow => "allow",
            Self::Warn => "warn",
            Self::Deny => "deny",
        })
    }
}

type DeclarationRule = fn(&Report) -> Option<Finding>;
type CallRule = fn(&Report, &Call<'_>) -> Vec<Finding>;
type DiagnosisRule = fn(&Report, &Call<'_>, &Diagnosis) -> Option<Finding>;

/// A lint's level, texts and rules. Its name is that of its file.
pub(super) struct Definition {
    pub(super) level: Level,
    pub(super) summary: &'static str,
    pub(super) explanation: &'static str,
    pub(super) on_declaration: DeclarationRule,
    pub(super) on_call: CallRule,
    pub(super) on_diagnosis: DiagnosisRule,
}

impl Definition {
    /// A lint that has no rule yet.
    pub(super) const fn new(
        level: Level,
        summary: &'static str,
        explanation: &'static str,
    ) -> Self {
        Self {
            level,
            summary,
            explanation,
            on_declaration: |_| None,
            on_call: |_, _| Vec::new(),
            on_diagnosis: |_, _, _| None,
        }
    }

    /// Adds a rule that sees the report on every declaration.
    pub(super) const fn on_declaration(self, rule: DeclarationRule) -> Self {
        Self { on_declaration: rule, ..self }
    }

    /// Adds a rule that sees every call, with the report on the declaration that it calls.
    pub(super) const fn on_call(self, rule: CallRule) -> Self {
        Self { on_call: rule, ..self }
    }

    /// Adds a rule that sees what the tables of features and a trial found in a call's way.
    pub(super) const fn on_diagnosis(self, rule: DiagnosisRule) -> Self {
        Self { on_diagnosis: rule, ..self }
    }
}
