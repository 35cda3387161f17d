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

/// A spreadsheet begins a cell after any of these, if that is its separator, and heeds no quote
/// that stands in the middle of one.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];

/// Puts an apostrophe in front of whatever a spreadsheet would run as a formula.
pub fn without_formulas(cell: &str) -> String {
    if cell.parse::<f64>().is_ok() {
        return cell.to_owned();
    }
    let parts = cell.split_inclusive(OTHER_SEPARATORS).flat_map(|part| {
        let text = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        [if text.starts_with(['=', '+', '-', '@']) { "'" } else { "" }, part]
    });
    parts.collect()
}

/// One record.
pub fn csv_line(cells: impl IntoIterator<Item = String>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let cells = cells.into_iter().map(|cell| without_formulas(&cell));
    writer.write_record(cells).expect("memory takes any bytes");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
