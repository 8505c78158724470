//! `-A`, `-W` and `-D`, in the order in which they are given.

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use intrinsics_check::Check;
use intrinsics_check::flag_values::LintSelector;

type Setter = fn(Check, String) -> Check;

const FLAGS: [(&str, char, Setter, &str); 3] = [
    ("allow", 'A', Check::allow, "Don't report this lint"),
    ("warn", 'W', Check::warn, "Report this lint as a warning"),
    ("deny", 'D', Check::deny, "Report this lint as an error; `-D warnings` covers every warning"),
];

pub(crate) struct LevelArgs(Vec<(String, Setter)>);

impl LevelArgs {
    pub(crate) fn add_to(&self, check: Check) -> Check {
        self.0.iter().fold(check, |check, (name, set)| set(check, name.clone()))
    }
}

// Written by hand because the derive loses the order between different flags.
impl Args for LevelArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(FLAGS.map(|(long, short, _, help)| {
            let flag = Arg::new(long).long(long).short(short).help(help).help_heading("Lints");
            flag.value_name("LINT")
                .action(ArgAction::Append)
                .value_parser(|name: &str| name.parse::<LintSelector>().map(|_| name.to_owned()))
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LevelArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = Vec::new();
        for (long, _, set, _) in FLAGS {
            let subjects = matches.get_many::<String>(long).into_iter().flatten();
            let positions = matches.indices_of(long).into_iter().flatten();
            settings.extend(positions.zip(subjects.map(|subject| (subject.clone(), set))));
        }
        settings.sort_by_key(|(position, _)| *position);
        Ok(Self(settings.into_iter().map(|(_, setting)| setting).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|later| self.0.extend(later.0))
    }
}
