//! The page that GitHub shows for a job. It has room for what its ten annotations leave out.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use intrinsics_check::Lint;
use intrinsics_check::diagnostic::Diagnostic;
use intrinsics_check::prose::Visible;
use intrinsics_check::run::{HumanFormat, RunResults};

use super::{causes, github, shell};

/// GitHub drops a step's whole summary if it passes 1 MiB.
const MOST_BYTES: u64 = 1_000_000;

/// Appends the page to the job's summary, and does nothing outside GitHub Actions. The findings are in
/// the log anyway, so a failure is a warning.
pub(super) fn append(run: &RunResults, human: &HumanFormat) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return;
    };
    let write = || -> io::Result<()> {
        let mut file = File::options().append(true).create(true).open(&path)?;
        // Earlier commands of the step share the file.
        let room = MOST_BYTES.saturating_sub(file.metadata()?.len());
        file.write_all(page(run, human, room as usize).as_bytes())
    };
    if let Err(error) = write() {
        let path = Path::new(&path).visible();
        shell::warning(&format!("could not write the job summary `{path}`: {error}"));
    }
}

/// The page as Markdown: remarks, causes, and then findings with the errors first. It ends early if
/// it would pass `room` bytes.
fn page(run: &RunResults, human: &HumanFormat, room: usize) -> String {
    let summary = text(run.summary.as_deref().unwrap_or("nothing"));
    let mut page = format!("\n## cargo intrinsics check\n\nChecked {summary}\n");
    let remarks = run.support.iter().chain(&run.failures).chain(&run.stale).chain(&run.hints);
    let mut lines = Vec::from_iter(remarks.map(|it| format!("\n- {}\n", text(it))));
    let rows = run.causes();
    if !rows.is_empty() {
        lines.push(head(&causes::HEADINGS));
    }
    lines.extend(rows.iter().map(|it| row(&causes::cells(it))));
    let mut all = Vec::from_iter(&run.diagnostics);
    all.sort_by_key(|it| it.content.severity() != "error");
    if !all.is_empty() {
        lines.push(head(&["level", "place", "lint", "finding"]));
    }
    let finding = |it: &&Diagnostic| {
        let lint = it.content.lint().map_or("", Lint::name);
        row(&[it.content.severity(), &github::place(it), lint, &human.without_source(it)])
    };
    lines.extend(all.iter().map(finding));
    for (index, line) in lines.iter().enumerate() {
        if page.len() + line.len() > room {
            return page + &format!("\nThe log has the last {} lines.\n", lines.len() - index);
        }
        page += line;
    }
    page
}

fn head(headings: &[&str]) -> String {
    format!("\n{}|{}\n", row(headings), "---|".repeat(headings.len()))
}

fn row(cells: &[impl AsRef<str>]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|it| text(it.as_ref()))).join(" | "))
}

/// Markdown that reads as this text, on one line.
fn text(plain: &str) -> String {
    let mut text = String::new();
    let mut letters = plain.chars().peekable();
    while let Some(letter) = letters.next() {
        // An underscore inside a word is no markup, and every lint's name has one.
        let is_inside = text.ends_with(char::is_alphanumeric)
            && letters.peek().is_some_and(|it| it.is_alphanumeric());
        match letter {
            '\n' => text += "<br>",
            '_' if is_inside => text.push(letter),
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '|' | '$' | '#' => {
                text.extend(['\\', letter])
            }
            _ => text.push(letter),
        }
        // GitHub links names, issues and addresses wherever they stand, but not across a comment.
        let next = letters.peek().copied();
        if matches!((letter, next), ('@', _) | (':', Some('/')) | ('#', Some('0'..='9')))
            || next == Some('.')
                && text
                    .get(text.len().saturating_sub(3)..)
                    .is_some_and(|it| it.eq_ignore_ascii_case("www"))
        {
            text += "<!-- -->";
        }
    }
    text.visible()
}
