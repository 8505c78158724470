//! The level of each lint. Each of these beats the one before: its default, the configuration, the
//! flags, and the attributes around a declaration.

use intrinsics_core::lints::no_such_lint;
use intrinsics_core::{Level, Lint};
use intrinsics_source as source;

/// What a level can be set for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// One lint.
    Lint(Lint),
    /// Whatever would otherwise be a warning.
    Warnings,
}

impl Subject {
    /// A lint's name, or `warnings`.
    pub fn named(name: &str) -> Result<Self, String> {
        if name == "warnings" {
            return Ok(Self::Warnings);
        }
        lint_named(name).map(Self::Lint)
    }
}

/// The lint of this name, or an error that lists the lints.
pub fn lint_named(name: &str) -> Result<Lint, String> {
    Lint::named(name).ok_or_else(no_such_lint)
}

/// Settings of which the later wins.
#[derive(Clone, Default)]
pub(crate) struct Levels(Vec<(Subject, Level)>);

impl Levels {
    pub(crate) fn set(&mut self, subject: Subject, level: Level) {
        self.0.push((subject, level));
    }

    /// These settings, and then `later`.
    pub(crate) fn then(&self, later: &Self) -> Self {
        Self([&self.0[..], &later.0].concat())
    }

    /// The level of a finding. `around` holds the lint attributes that enclose it, and `allowed`
    /// the lints in `#[llvm_intrinsic(allow(..))]`.
    pub(crate) fn of(
        &self,
        lint: Lint,
        default: Level,
        around: &[(String, source::WrittenLevel)],
        allowed: &[Lint],
    ) -> Level {
        let set = |subject| self.0.iter().rfind(|(it, _)| *it == subject).map(|(_, level)| *level);
        match written(lint, around, allowed).or(set(Subject::Lint(lint))).unwrap_or(default) {
            Level::Warn => set(Subject::Warnings).unwrap_or(Level::Warn),
            level => level,
        }
    }
}

fn written(
    lint: Lint,
    around: &[(String, source::WrittenLevel)],
    allowed: &[Lint],
) -> Option<Level> {
    let is_ours = |name: &String| Lint::named(name) == Some(lint);
    let levels = around.iter().filter(|(name, _)| is_ours(name));
    let levels: Vec<_> = levels.map(|(_, level)| *level).collect();
    if levels.contains(&source::WrittenLevel::Forbid) {
        return Some(Level::Deny);
    }
    if allowed.contains(&lint) {
        return Some(Level::Allow);
    }
    levels.last().map(|level| match level {
        source::WrittenLevel::Allow | source::WrittenLevel::Expect => Level::Allow,
        source::WrittenLevel::Warn => Level::Warn,
        source::WrittenLevel::Deny | source::WrittenLevel::Forbid => Level::Deny,
    })
}
