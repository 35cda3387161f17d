//! Grids from a spreadsheet, whose empty fields are blank cells.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::found::{Found, bad, take_line};
use super::layout::{Layout, evaluate};
use super::titles::reads_as_title;
use crate::model::build::Replacement;
use crate::source::wording::count;
use crate::source::{Diagnostic, Span, Text, offset_in};
use crate::spec::board::{Board, Shape};
use crate::spec::spreadsheet::Spreadsheet;

#[derive(Clone)]
pub struct Sheets {
    sheet: Spreadsheet,
    /// The rows and the columns of a grid, unless they are open.
    size: Option<(usize, usize)>,
    /// The offset of what has not been read, and the grids that have been found before it.
    at: usize,
    waiting: VecDeque<Vec<Range<usize>>>,
}

impl Sheets {
    /// `None` unless an instance is one grid that has a blank, and the data has empty cells.
    pub fn new(layout: &Layout, text: &Text) -> Option<Sheets> {
        let [entry] = &layout.ways[0][..] else { return None };
        let (drawing, known) = (entry.target?, |name: &str| layout.params.get(name).copied());
        let side = |size| usize::try_from(evaluate(size, &known)?).ok();
        let size = match (&entry.read.sizes[..], drawing.shape) {
            ([], Some(Shape::Grid(rows, cols))) => Some((rows, cols)),
            ([rows, cols], _) => side(rows).zip(side(cols)),
            _ => return None,
        };
        let widths = size.map(|(rows, cols)| [cols, rows.saturating_mul(cols)]);
        let sheet = drawing.spreadsheet(&text.value, widths)?;
        Some(Sheets { sheet, size, at: 0, waiting: VecDeque::new() })
    }

    /// The first line that is passed over is put in `skipped`.
    pub fn next(
        &mut self,
        layout: &Layout,
        text: &Text,
        skipped: &mut Option<Span>,
    ) -> Option<Result<Found, Diagnostic>> {
        while self.waiting.is_empty() {
            let mut rows = Vec::<&str>::new();
            while let Some(line) = take_line(&text.value, &mut self.at) {
                if reads_as_title(line, layout) {
                    skipped.get_or_insert_with(|| text.span_of(line));
                    break;
                } else if line.trim().is_empty() && !self.sheet.is_row(line) {
                    // A blank line may also stand between the bands of one grid.
                    let is_begun = rows.iter().any(|it| !self.sheet.is_empty(it));
                    if !is_begun || self.height().is_none_or(|height| rows.len() >= height) {
                        break;
                    }
                } else {
                    rows.push(line);
                }
            }
            if rows.iter().all(|it| self.sheet.is_empty(it)) {
                text.value.get(self.at..).filter(|rest| !rest.is_empty())?;
                continue;
            }
            let range =
                |row: &str| offset_in(&text.value, row)..offset_in(&text.value, row) + row.len();
            let grids = self.grids(&rows).into_iter();
            self.waiting = grids.map(|grid| grid.into_iter().map(range).collect()).collect();
        }
        let rows = Vec::from_iter(self.waiting.pop_front()?.into_iter().map(|it| &text.value[it]));
        let entry = &layout.ways[0][0];
        let board = self.sheet.cut(text, &rows).and_then(|board| match self.size {
            Some((rows, cols)) if ![Shape::Grid(rows, cols), Shape::Grid(1, rows * cols)].contains(&board.shape) => {
                let message = format!("`{}` needs {} of {cols}", entry.read.name.text, count(rows, "row"));
                Err(bad(message, &board.span, format!("this is {}", board.shape.describe()))
                    .help("a row of empty fields may be part of a grid, so put a wholly blank line around each grid"))
            }
            size => Ok(Board { shape: size.map_or(board.shape, |it| Shape::Grid(it.0, it.1)), ..board }),
        });
        Some(board.map(|it| vec![(entry.read.name.clone(), Replacement::Cut(Arc::new(it)))]))
    }

    /// The lines of one grid, if that is known.
    fn height(&self) -> Option<usize> {
        self.size.map(|(rows, cols)| if self.sheet.width == cols { rows.max(1) } else { 1 })
    }

    /// Divides lines that follow one another. An empty row is a gap only where it can be nothing else.
    fn grids<'a>(&self, rows: &[&'a str]) -> Vec<Vec<&'a str>> {
        let Some(height) = self.height() else { return vec![rows.to_vec()] };
        let is_empty = |row: &&str| self.sheet.is_empty(row);
        let divided = |rows: &[&'a str]| rows.chunks(height).map(<[_]>::to_vec).collect();
        let filled = Vec::from_iter(rows.iter().copied().filter(|it| !is_empty(it)));
        if rows.split(is_empty).all(|it| it.len() % height == 0)
            || (filled.len() == height && rows.len() < 2 * height)
        {
            return divided(&filled);
        }
        let spaced = || rows.chunks(height + 1);
        if rows.len() > 2 * height
            && spaced().all(|it| it.len() >= height && it[height..].iter().all(is_empty))
        {
            return spaced().map(|it| it[..height].to_vec()).collect();
        }
        let first = rows.iter().position(|it| !is_empty(it)).unwrap_or(0);
        let trimmed = &rows[first..=rows.iter().rposition(|it| !is_empty(it)).unwrap_or(first)];
        match (trimmed.len() == height, rows.len() % height) {
            (true, _) => divided(trimmed),
            (false, 0) => divided(rows),
            _ => vec![rows.to_vec()],
        }
    }
}
