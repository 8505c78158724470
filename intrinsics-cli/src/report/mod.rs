//! Printing diagnostics, in each format.

mod human;
mod json;
pub(crate) mod shell;

use std::io;

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// As rustc prints them, with source
    #[default]
    Human,
    /// One line each
    Short,
    /// Cargo's JSON, one object a line on standard output
    Json,
}

/// Prints diagnostics. `several_llvms` makes each say which major it is for.
pub(crate) fn print(
    diagnostics: &[Diagnostic<'_>],
    format: Format,
    several_llvms: bool,
) -> io::Result<()> {
    let each = diagnostics.iter();
    match format {
        Format::Human => shell::messages(each.map(|it| human::long(it, several_llvms) + "\n")),
        Format::Short => shell::messages(each.map(|it| human::short(it, several_llvms))),
        Format::Json => shell::output(each.map(|it| json::message(it, several_llvms))),
    }
}
