//! The level of each lint. Each of these beats the one before: its default, the configuration, the
//! flags, and the attributes around a declaration.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use intrinsics_core::internal::no_such_lint;
use intrinsics_core::{Level, Lint};
use intrinsics_source as source;

const FLAGS: [(&str, char, Level, &str); 3] = [
    ("allow", 'A', Level::Allow, "Don't report this lint"),
    ("warn", 'W', Level::Warn, "Report this lint as a warning"),
    ("deny", 'D', Level::Deny, "Report this lint as an error; `-D warnings` covers every warning"),
];

/// What a level can be set for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Lint(Lint),
    /// Whatever would otherwise be a warning.
    Warnings,
}

impl Subject {
    pub(crate) fn named(name: &str) -> Result<Self, String> {
        if name == "warnings" {
            return Ok(Self::Warnings);
        }
        lint_named(name).map(Self::Lint)
    }
}

pub(crate) fn lint_named(name: &str) -> Result<Lint, String> {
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

    /// The level of a finding, given the one that it has if nothing is set, the levels of the
    /// attributes `around` it, and the lints that `#[llvm_intrinsic]` has `allowed`.
    pub(crate) fn of(
        &self,
        lint: Lint,
        default: Level,
        around: &[(String, source::Level)],
        allowed: &[String],
    ) -> Level {
        let set = |subject| self.0.iter().rfind(|(it, _)| *it == subject).map(|(_, level)| *level);
        match written(lint, around, allowed).or(set(Subject::Lint(lint))).unwrap_or(default) {
            Level::Warn => set(Subject::Warnings).unwrap_or(Level::Warn),
            level => level,
        }
    }
}

fn written(lint: Lint, around: &[(String, source::Level)], allowed: &[String]) -> Option<Level> {
    let is_ours = |name: &String| Lint::named(name) == Some(lint);
    let levels = around.iter().filter(|(name, _)| is_ours(name));
    let levels: Vec<_> = levels.map(|(_, level)| *level).collect();
    if levels.contains(&source::Level::Forbid) {
        return Some(Level::Deny);
    }
    if allowed.iter().any(is_ours) {
        return Some(Level::Allow);
    }
    levels.last().map(|level| match level {
        source::Level::Allow | source::Level::Expect => Level::Allow,
        source::Level::Warn => Level::Warn,
        source::Level::Deny | source::Level::Forbid => Level::Deny,
    })
}

// Written by hand because the derive loses the order between different flags.
impl Args for Levels {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(FLAGS.map(|(long, short, _, help)| {
            let flag = Arg::new(long).long(long).short(short).help(help).help_heading("Lints");
            flag.value_name("LINT").action(ArgAction::Append).value_parser(Subject::named)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Levels {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = Vec::new();
        for (long, _, level, _) in FLAGS {
            let subjects = matches.get_many::<Subject>(long).into_iter().flatten();
            let positions = matches.indices_of(long).into_iter().flatten();
            settings.extend(positions.zip(subjects.map(|subject| (*subject, level))));
        }
        settings.sort_by_key(|(position, _)| *position);
        Ok(Self(settings.into_iter().map(|(_, setting)| setting).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|later| self.0.extend(later.0))
    }
}
