//! A grid as a spreadsheet saves it, in which a blank cell is an empty field.

use std::sync::Arc;

use super::board::{Board, range_in};
use crate::source::{Diagnostic, Text, offset_in};

pub const DELIMITERS: [char; 3] = ['\t', ';', ','];
/// The lines that are looked at to tell a spreadsheet.
const SAMPLE: usize = 200;

#[derive(Clone, Copy)]
pub struct Spreadsheet {
    delimiter: char,
    /// The fields in a row.
    pub width: usize,
    /// Whether a delimiter follows the last of them.
    has_margin: bool,
}

/// The fields of a line, without their quotes. They stay slices of it, so that errors have a place.
pub fn fields(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = line.split(move |character| {
        is_quoted ^= character == '"';
        character == delimiter && !is_quoted
    });
    parts.map(|field| field.trim().trim_matches('"'))
}

/// A program may write a column of integers as `5.0` if some of them are missing.
pub fn whole(field: &str) -> &str {
    field.strip_suffix(".0").filter(|it| it.parse::<i64>().is_ok()).unwrap_or(field)
}

impl Spreadsheet {
    /// `None` unless empty fields stand among cells, and are no mere margin or spacing. `widths` are
    /// those that a row may have, if they are known. A board that `has_outside` may have a margin of any shape.
    pub fn with_empty_cells(
        text: &str,
        widths: Option<[usize; 2]>,
        has_outside: bool,
        is_sign: impl Fn(char) -> bool,
    ) -> Option<Spreadsheet> {
        let is_cell =
            |field: &str| field.chars().count() <= 1 || whole(field).parse::<i64>().is_ok();
        DELIMITERS.into_iter().filter(|&it| !is_sign(it)).find_map(|delimiter| {
            let filled = |line: &str| {
                let cells = fields(line, delimiter).map(|it| is_cell(it).then_some(!it.is_empty()));
                cells.collect::<Option<Vec<_>>>().filter(|it| it.contains(&true))
            };
            let rows = Vec::from_iter(text.lines().take(SAMPLE).filter_map(filled));
            let has_hole = |row: &&Vec<bool>| {
                let inner = row.iter().skip_while(|&&it| !it && widths.is_none());
                inner.skip_while(|&&it| it).any(|&it| it)
            };
            let first = rows.iter().find(has_hole).or(rows.first().filter(|_| widths.is_none()))?;
            let is_unused = |at: usize| rows.iter().all(|row| row.get(at) != Some(&true));
            let has_margin = widths.is_some_and(|it| it.contains(&(first.len() - 1)))
                && is_unused(first.len() - 1)
                && !is_unused(0);
            let width = first.len() - usize::from(has_margin);
            let fits = match widths {
                Some(widths) => widths.contains(&width),
                None if rows.iter().any(|it| it.len() != first.len()) => false,
                None if has_outside => rows.iter().any(|it| has_hole(&it) && it != first),
                // A margin, or spacing, is the same in every row.
                None => {
                    let is_empty_row =
                        |it: &str| it.len() + 1 == width && it.chars().all(|it| it == delimiter);
                    rows.iter().any(|it| it != first)
                        || first[0]
                            && first.contains(&false)
                            && text.lines().take(SAMPLE).any(is_empty_row)
                }
            };
            fits.then_some(Spreadsheet { delimiter, width, has_margin })
        })
    }

    pub fn is_row(self, line: &str) -> bool {
        line.contains(self.delimiter)
    }

    pub fn is_empty(self, row: &str) -> bool {
        fields(row, self.delimiter).all(str::is_empty)
    }

    pub fn first_with_hole<'a>(self, mut rows: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        rows.find(|row| !self.is_empty(row) && fields(row, self.delimiter).any(str::is_empty))
    }

    /// The `rows` are lines of the text, in their order.
    pub fn cut(self, text: &Text, rows: &[&str]) -> Result<Board, Diagnostic> {
        let [first, last] =
            [rows.first(), rows.last()].map(|it| it.copied().unwrap_or(&text.value));
        let start = offset_in(&text.value, first);
        let mut part = text.part(&text.value[start..offset_in(&text.value, last) + last.len()]);
        // An empty cell is spelled by the delimiter beside it, over which a blank is written.
        let cut = |row: &&str| {
            let cell = |field: &str| {
                let (before, after) = row.split_at(offset_in(row, field));
                let beside =
                    after.matches(self.delimiter).next().or(before.rmatches(self.delimiter).next());
                let (from, to) =
                    range_in(text, beside.filter(|_| field.is_empty()).unwrap_or(whole(field)));
                (from - start as u32, to - start as u32)
            };
            let bare = row.strip_suffix(self.delimiter).filter(|_| self.has_margin).unwrap_or(row);
            (text.span_of(row), fields(bare, self.delimiter).map(cell).collect())
        };
        let rows = Vec::from_iter(rows.iter().map(cut));
        part.value = part.value.replace(self.delimiter, "_").into();
        Board::stacked(&Arc::new(part), &rows, false)
    }
}
