//! The table of causes that ends a long run.

use intrinsics_check::Level;
use intrinsics_check::prose::counted;
use intrinsics_check::run::CauseRow;

/// With fewer findings, they are their own overview.
const FEWEST_FINDINGS: usize = 10;

/// With the lines that follow it, the table then fits a terminal of 24 lines.
const MOST_ROWS: usize = 14;

/// A longer cell, such as the type of a struct, is cut.
const WIDEST_CELL: usize = 32;

pub(super) const HEADINGS: [&str; 6] =
    ["count", "generated", "level", "lint", "intrinsics", "cause"];

pub(super) fn cells(row: &CauseRow) -> [String; 6] {
    [
        row.count.to_string(),
        if row.generated > 0 { row.generated.to_string() } else { String::new() },
        if row.level == Level::Deny { "error" } else { "warning" }.to_owned(),
        row.lint.name().to_owned(),
        row.intrinsics.clone().unwrap_or_default(),
        row.reason.as_deref().unwrap_or_default().replace('`', ""),
    ]
}

/// The lines of the table. A short run has none. Unless it `shows_all`, rows and cells are cut.
pub(super) fn table(rows: &[CauseRow], shows_all: bool) -> Vec<String> {
    let total = |rows: &[CauseRow]| rows.iter().map(|it| it.count).sum::<usize>();
    if total(rows) < FEWEST_FINDINGS {
        return Vec::new();
    }
    let (shown, rest) =
        rows.split_at(if shows_all { rows.len() } else { rows.len().min(MOST_ROWS) });
    let cut = |cell: String| match cell.char_indices().nth(WIDEST_CELL) {
        Some((end, _)) if !shows_all => format!("{}...", &cell[..end]),
        _ => cell,
    };
    let body = Vec::from_iter(shown.iter().map(|row| cells(row).map(cut)));
    let width = |column: usize| body.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    // A column whose cells are all empty is left out.
    let columns = Vec::from_iter((0..HEADINGS.len()).filter(|it| width(*it) > 0));
    let line = |cells: &[String; 6]| {
        let padded = columns.iter().map(|&column| {
            let (cell, width) = (&cells[column], width(column).max(HEADINGS[column].len()));
            // The first two are numbers.
            if column < 2 { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        Vec::from_iter(padded).join("  ").trim_end().to_owned()
    };
    let mut lines = vec![line(&HEADINGS.map(str::to_owned))];
    lines.extend(body.iter().map(line));
    if !rest.is_empty() {
        let causes = counted(rest.len(), "more cause");
        lines.push(format!("{:>5}  of {causes}, which `-v` shows", total(rest)));
    }
    lines.push(String::new());
    lines
}
