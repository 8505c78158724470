//! The terminal: results on standard output, and everything for people on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{LazyLock, OnceLock};

use annotate_snippets::renderer::DEFAULT_NOTE_STYLE;
use annotate_snippets::{Group, Level, Renderer};
use indicatif::ProgressBar;
use intrinsics_check::prose::Visible;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ShellArgs {
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: clap::ColorChoice,
    /// Print only results and errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Print more details, such as what is read and which LLVM is asked
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

const VERB_WIDTH: usize = 12;

static VERBOSITY: OnceLock<Verbosity> = OnceLock::new();

/// The progress line, which is cleared while a message is printed.
pub(super) static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

pub(crate) fn configure(args: &ShellArgs) {
    let color = match args.color {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    };
    color.write_global();
    VERBOSITY.get_or_init(|| match (args.quiet, args.verbose) {
        (true, _) => Verbosity::Quiet,
        (false, 0) => Verbosity::Normal,
        (false, _) => Verbosity::Verbose,
    });
}

/// Prints results, one a line.
pub(crate) fn output(lines: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
    write_lines(BufWriter::new(io::stdout().lock()), lines)
}

/// Prints text for people, without its colours unless they are wanted.
pub(crate) fn messages(lines: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
    PROGRESS.suspend(|| write_lines(BufWriter::new(anstream::stderr()), lines))
}

pub(crate) fn is_verbose() -> bool {
    VERBOSITY.get() == Some(&Verbosity::Verbose)
}

pub(super) fn is_quiet() -> bool {
    VERBOSITY.get() == Some(&Verbosity::Quiet)
}

/// Whether someone is watching, and wants to see progress.
pub(super) fn is_interactive() -> bool {
    io::stderr().is_terminal() && !is_quiet()
}

/// The start of the progress line. The bar draws it past anstream, so the colour is chosen here.
pub(super) fn progress_verb() -> String {
    let styled = status_line("Checking", "");
    match anstream::AutoStream::choice(&io::stderr()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(&styled).to_string(),
        _ => styled,
    }
}

fn write_lines(
    mut stream: impl Write,
    lines: impl IntoIterator<Item = impl Display>,
) -> io::Result<()> {
    let written = lines.into_iter().try_for_each(|line| writeln!(stream, "{line}"));
    unless_closed(written.and_then(|()| stream.flush()))
}

/// A reader that has left, as `head` does, is no error.
pub(crate) fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub(crate) fn error(message: &str) {
    titled(Level::ERROR, message);
}

pub(crate) fn warning(message: &str) {
    titled(Level::WARNING, message);
}

/// A line in the style of cargo's, unless `--quiet`.
pub(crate) fn status(verb: &str, message: &str) {
    status_from(Verbosity::Normal, verb, message);
}

/// A line in the style of cargo's, with `--verbose` only.
pub(crate) fn detail(verb: &str, message: &str) {
    status_from(Verbosity::Verbose, verb, message);
}

// If standard error is gone, there is nowhere left to say so.
fn titled(level: Level<'_>, message: &str) {
    _ = messages([Renderer::styled().render(&[Group::with_title(level.primary_title(message))])]);
}

fn status_from(least: Verbosity, verb: &str, message: &str) {
    if VERBOSITY.get().is_some_and(|verbosity| *verbosity >= least) {
        _ = messages([status_line(verb, message)]);
    }
}

fn status_line(verb: &str, message: &str) -> String {
    format!("{DEFAULT_NOTE_STYLE}{verb:>VERB_WIDTH$}{DEFAULT_NOTE_STYLE:#} {}", message.visible())
}
