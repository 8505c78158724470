//! The level of each lint. Each of these beats the one before: its default, the configuration, the
//! flags, and the attributes around a declaration.

use std::str::FromStr;

use intrinsics_core::lints::UnknownLint;
use intrinsics_core::{Level, Lint};
use intrinsics_source::WrittenLevel;

/// What a level can be set for. It is parsed from a lint's name, or from `warnings`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LintSelector {
    /// One lint.
    Lint(Lint),
    /// Whatever would otherwise be a warning.
    Warnings,
}

impl FromStr for LintSelector {
    type Err = UnknownLint;

    fn from_str(name: &str) -> Result<Self, UnknownLint> {
        if name == "warnings" { Ok(Self::Warnings) } else { name.parse().map(Self::Lint) }
    }
}

/// The levels that the configuration or the flags set. A later setting wins.
#[derive(Clone, Default)]
pub(crate) struct Levels(Vec<(LintSelector, Level)>);

impl Levels {
    pub(crate) fn set(&mut self, selector: LintSelector, level: Level) {
        self.0.push((selector, level));
    }

    fn get(&self, selector: LintSelector) -> Option<Level> {
        self.0.iter().rfind(|(it, _)| *it == selector).map(|(_, level)| *level)
    }
}

/// What the place of a finding says about its level.
#[derive(Clone, Default)]
pub(crate) struct LevelScope {
    /// The configuration of its package.
    pub(crate) configured: Levels,
    /// The level that the attributes around it give to its lint.
    pub(crate) written: Option<Level>,
    /// Whether it is in code that the user can't mend, and stops no build. It is then an error only if
    /// a flag denies its lint by name.
    pub(crate) is_in_dependency: bool,
}

impl LevelScope {
    /// The scope of a finding in a package, outside any attribute.
    pub(crate) fn in_package(configured: &Levels) -> Self {
        Self { configured: configured.clone(), ..Self::default() }
    }

    /// Adds the attributes of a finding of `lint`. `around` holds the lint attributes that enclose
    /// it, the outermost first, and `allowed` the lints in `#[llvm_intrinsic(allow(..))]`.
    pub(crate) fn under_attributes(
        self,
        lint: Lint,
        around: &[(String, WrittenLevel)],
        allowed: &[Lint],
    ) -> Self {
        Self { written: written_level(lint, around, allowed), ..self }
    }

    pub(crate) fn level(&self, lint: Lint, default: Level, flags: &Levels) -> Level {
        let set_for = |selector| flags.get(selector).or_else(|| self.configured.get(selector));
        let mut level =
            self.written.or_else(|| set_for(LintSelector::Lint(lint))).unwrap_or(default);
        if level == Level::Warn {
            level = set_for(LintSelector::Warnings).unwrap_or(Level::Warn);
        }
        let is_denied_by_name = flags.get(LintSelector::Lint(lint)) == Some(Level::Deny);
        if self.is_in_dependency && !is_denied_by_name { level.min(Level::Warn) } else { level }
    }
}

fn written_level(lint: Lint, around: &[(String, WrittenLevel)], allowed: &[Lint]) -> Option<Level> {
    let mut innermost = None;
    for (_, written) in around.iter().filter(|(name, _)| Lint::named(name) == Some(lint)) {
        innermost = Some(match written {
            WrittenLevel::Allow | WrittenLevel::Expect => Level::Allow,
            WrittenLevel::Warn => Level::Warn,
            WrittenLevel::Deny => Level::Deny,
            WrittenLevel::Forbid => return Some(Level::Deny),
        });
    }
    if allowed.contains(&lint) { Some(Level::Allow) } else { innermost }
}
