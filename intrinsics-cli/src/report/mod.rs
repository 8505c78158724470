//! Printing diagnostics, in each format.

mod causes;
mod github;
mod job_summary;
mod json;
pub(crate) mod progress;
mod repository;
mod sarif;
pub(crate) mod shell;

use std::io;

use anyhow::Result;
use intrinsics_check::run::{HumanFormat, RunResults};
use serde::Serialize;

pub(crate) use self::progress::with_progress;

/// How diagnostics are printed.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// As rustc prints them, with source
    #[default]
    Human,
    /// One line each
    Short,
    /// Cargo's JSON, one object a line on standard output
    Json,
    /// A SARIF 2.1.0 log on standard output
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(crate) fn print(run: &RunResults, format: Format) -> io::Result<()> {
    let is_detailed = shell::is_verbose() || matches!(format, Format::Json | Format::Sarif);
    let human = HumanFormat::for_terminal(run.several_llvms).detailed(is_detailed);
    let each = run.diagnostics.iter();
    match format {
        Format::Human if shell::is_verbose() => {
            shell::messages(each.map(|it| human.long(it) + "\n"))
        }
        Format::Human => shell::messages(run.folded().iter().map(|it| human.folded(it) + "\n")),
        Format::Short => shell::messages(each.map(|it| human.short(it))),
        Format::Json => shell::output(each.map(|it| json::message(it, &human))),
        Format::Sarif => {
            shell::output([format!("{:#}", sarif::log(&run.diagnostics, &human, &run.failures))])
        }
        Format::Github => shell::output(each.map(|it| github::annotation(it, &human))),
    }
}

/// Prints what closes a run of `check`, for a reader who won't go through every finding.
pub(crate) fn print_overview(run: &RunResults, format: Format) -> io::Result<()> {
    match format {
        Format::Human if !shell::is_quiet() => {
            shell::messages(causes::table(&run.causes(), shell::is_verbose()))
        }
        Format::Github => {
            job_summary::append(run, &HumanFormat::for_terminal(run.several_llvms));
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Prints the lists of `--reach`. SARIF and GitHub have no place for them on standard output.
pub(crate) fn print_reach(run: &RunResults, format: Format) -> Result<()> {
    let as_json = |reach| {
        let mut line = serde_json::to_value(reach)?;
        line["reason"] = "reach".into();
        anyhow::Ok(line)
    };
    Ok(match format {
        Format::Human | Format::Short => shell::output(&run.reach),
        Format::Json => shell::output(run.reach.iter().map(as_json).collect::<Result<Vec<_>>>()?),
        Format::Sarif | Format::Github => shell::messages(&run.reach),
    }?)
}

/// How results other than diagnostics are printed.
#[derive(clap::Args)]
pub(crate) struct ListingArgs {
    /// How to print the results
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, help_heading = "Output")]
    message_format: ListingFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum ListingFormat {
    /// For people
    #[default]
    Human,
    /// With less detail
    Short,
    /// One object a line
    Json,
}

impl ListingArgs {
    /// Prints each row as JSON or as its `text`, which is told whether to be short.
    pub(crate) fn print<R: Serialize>(
        &self,
        rows: impl IntoIterator<Item = R>,
        text: impl Fn(&R, bool) -> String,
    ) -> Result<()> {
        let lines = rows.into_iter().map(|row| match self.message_format {
            ListingFormat::Json => serde_json::to_string(&row),
            style => Ok(text(&row, style == ListingFormat::Short)),
        });
        Ok(shell::output(lines.collect::<Result<Vec<_>, _>>()?)?)
    }
}
