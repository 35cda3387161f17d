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

/// One record. Text that a spreadsheet would run as a formula gets an apostrophe in front.
pub fn csv_line(cells: impl IntoIterator<Item = String>) -> String {
    let is_formula = |cell: &str| {
        cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err()
    };
    let cells =
        cells.into_iter().map(|cell| if is_formula(&cell) { format!("'{cell}") } else { cell });
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("memory takes any bytes");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
