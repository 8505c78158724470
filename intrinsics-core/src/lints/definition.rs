//! What a lint consists of.

use super::{BuildFact, Finding, Level, ModuleFact, ShimFact, SourceFact};
use crate::diagnosis::Diagnosis;
use crate::{Call, Report};

type DeclarationRule = fn(&Report) -> Option<Finding>;
type CallRule = fn(&Report, &Call<'_>) -> Vec<Finding>;
type DiagnosisRule = fn(&Report, &Call<'_>, &Diagnosis) -> Option<Finding>;

/// A lint's level, texts and rules. Its name is that of its file.
pub(super) struct LintDefinition {
    pub(super) level: Level,
    pub(super) summary: &'static str,
    pub(super) explanation: &'static str,
    pub(super) on_declaration: DeclarationRule,
    pub(super) on_call: CallRule,
    pub(super) on_diagnosis: DiagnosisRule,
    pub(super) on_source: fn(&SourceFact<'_>) -> Option<Finding>,
    pub(super) on_module: fn(&ModuleFact<'_>) -> Option<Finding>,
    pub(super) on_build: fn(&BuildFact<'_>) -> Option<Finding>,
    pub(super) on_shim: fn(&ShimFact<'_>) -> Option<Finding>,
}

impl LintDefinition {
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
            on_source: |_| None,
            on_module: |_| None,
            on_build: |_| None,
            on_shim: |_| None,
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

    /// Adds a rule that sees every fact about a crate's source.
    pub(super) const fn on_source(self, rule: fn(&SourceFact<'_>) -> Option<Finding>) -> Self {
        Self { on_source: rule, ..self }
    }

    /// Adds a rule that sees every fact about a module of IR.
    pub(super) const fn on_module(self, rule: fn(&ModuleFact<'_>) -> Option<Finding>) -> Self {
        Self { on_module: rule, ..self }
    }

    /// Adds a rule that sees every fact about a function of a build.
    pub(super) const fn on_build(self, rule: fn(&BuildFact<'_>) -> Option<Finding>) -> Self {
        Self { on_build: rule, ..self }
    }

    /// Adds a rule that sees every fact about a shim.
    pub(super) const fn on_shim(self, rule: fn(&ShimFact<'_>) -> Option<Finding>) -> Self {
        Self { on_shim: rule, ..self }
    }
}
