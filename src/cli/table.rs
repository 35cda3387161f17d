//! Tables for the terminal.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// The `numeric` columns are aligned to the right.
pub fn aligned(
    header: &[&str],
    numeric: Range<usize>,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let rows: Vec<Vec<String>> =
        [header.iter().map(|&title| title.to_owned()).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..header.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if numeric.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
