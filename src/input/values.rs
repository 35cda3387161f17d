//! Cuts a stretch of data into the boards and numbers of one instance.

use std::collections::HashMap;
use std::sync::Arc;

use super::Found;
use super::layout::{Entry, Layout, evaluate};
use crate::model::build::{Drawing, Replacement};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span, Text, offset_in};
use crate::spec::Split;
use crate::spec::board::{self, Board, Cells, PADDING, Shape, range_in};

/// The values in a stretch of data.
#[derive(Clone)]
pub struct Values<'a> {
    pub rest: &'a str,
    /// Spreadsheets put `;` and `"` around numbers, but among symbols those may be values.
    pub are_numbers: bool,
    pub ignored: &'a str,
}

impl<'a> Values<'a> {
    pub fn is_separator(&self, character: char) -> bool {
        board::is_separator(character)
            || (self.are_numbers && matches!(character, ';' | '"'))
            || self.ignored.contains(character)
    }

    pub fn is_empty(&self) -> bool {
        self.rest.chars().all(|character| self.is_separator(character))
    }

    pub fn on_this_line(&self) -> Values<'a> {
        Values { rest: self.rest.lines().next().unwrap_or(self.rest), ..*self }
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let start = self.rest.trim_start_matches(|c| self.is_separator(c));
        let value;
        (value, self.rest) =
            start.split_at(start.find(|c| self.is_separator(c)).unwrap_or(start.len()));
        Some(value).filter(|value| !value.is_empty())
    }
}

pub struct Cutter<'a> {
    pub layout: &'a Layout,
    pub text: &'a Arc<Text>,
}

impl Cutter<'_> {
    pub fn instance(&self, entries: &[Entry], values: &mut Values) -> Result<Found, Diagnostic> {
        let (mut found, mut scalars) = (Vec::new(), HashMap::new());
        for entry in entries {
            let name = &entry.read.name;
            values.are_numbers = !entry.target.is_some_and(|it| it.has_letters);
            let board = self.board(entry, self.shape(entry, &scalars)?, values)?;
            if board.shape == Shape::Scalar {
                let value = board.cell(0).parse::<i64>().ok();
                if value.is_none() && entry.target.is_none() && name.text != "_" {
                    return Err(Diagnostic::new(
                        Code::Input,
                        format!("`{}` must be an integer", name.text),
                    )
                    .at(&board.span, "this is not one")
                    .at(&name.span, "read for this"));
                }
                scalars.insert(name.text.as_str(), (value, board.span.clone()));
            }
            if entry.target.is_some() {
                found.push((name.clone(), Replacement::Cut(Arc::new(board))));
            }
        }
        Ok(found)
    }

    fn shape(
        &self,
        entry: &Entry,
        scalars: &HashMap<&str, (Option<i64>, Span)>,
    ) -> Result<Shape, Diagnostic> {
        let integer =
            |name: &str| scalars.get(name).map_or(self.layout.params.get(name).copied(), |it| it.0);
        let least = i64::from(entry.read.sizes.len() > 1);
        let sizes = entry.read.sizes.iter().map(|size| {
            let value = evaluate(size, &integer).filter(|&value| value >= least);
            value.map(|value| value as usize).ok_or_else(|| {
                let message = format!(
                    "a size of `{}` must be an integer from {least} up",
                    entry.read.name.text
                );
                let given = scalars.get(size.span.text()).map(|(_, span)| span);
                let error = Diagnostic::new(Code::Input, message).at_if_known(given, "this is not");
                error.at(&size.span, "the size")
            })
        });
        let (shape, cells) = match sizes.collect::<Result<Vec<_>, _>>()?[..] {
            [len] => (Shape::List(len), len),
            [rows, cols] => (Shape::Grid(rows, cols), rows.saturating_mul(cols)),
            _ => (entry.target.and_then(|it| it.shape).unwrap_or(Shape::Scalar), 1),
        };
        let given = entry.read.sizes.iter().find_map(|size| scalars.get(size.span.text()));
        board::check_size(cells, given.map_or(&entry.read.span, |(_, span)| span))?;
        Ok(shape)
    }

    fn board(&self, entry: &Entry, shape: Shape, values: &mut Values) -> Result<Board, Diagnostic> {
        let (drawing, wanted) = (entry.target.unwrap_or_default(), shape.cell_count());
        let cols = if let Shape::Grid(_, cols) = shape { cols } else { wanted };
        let keeps_spaces = drawing.keeps_spaces() && shape != Shape::Scalar;
        let start = offset_in(&self.text.value, values.rest);
        let mut cells = Vec::new();
        if drawing.has_one_character_cells && !keeps_spaces && !values.ignored.is_empty() {
            // Lines ruled across a board leave its rows in pieces of any length.
            while cells.len() < wanted
                && let Some(piece) = values.next()
            {
                cells.extend(piece.matches(|_| true).map(|cell| range_in(self.text, cell)));
            }
            if cells.len() > wanted {
                let found = self.text.span(cells[0].0 as usize..cells[cells.len() - 1].1 as usize);
                return Err(Diagnostic::new(
                    Code::Input,
                    format!("`{}` has too many cells", entry.read.name.text),
                )
                .at(&found, format!("this has {}", cells.len()))
                .at(&entry.read.span, format!("this needs {wanted}")));
            }
        } else if keeps_spaces
            || (cols > 1 && has_joined_rows(values.clone(), drawing, wanted / cols, cols))
        {
            while cells.len() < wanted {
                let row = if keeps_spaces { next_line(values) } else { values.next() };
                let Some(row) = row else { break };
                let before = cells.len();
                cells.extend(row.matches(|_| true).map(|cell| range_in(self.text, cell)));
                if keeps_spaces && cells.len() < before + cols {
                    cells.resize(before + cols, PADDING);
                }
                if cells.len() != before + cols && (before, cells.len()) != (0, wanted) {
                    return Err(Diagnostic::new(
                        Code::Input,
                        format!("a row of `{}` has the wrong length", entry.read.name.text),
                    )
                    .at(
                        &self.text.span_of(row),
                        format!("this has {}", count(cells.len() - before, "cell")),
                    )
                    .at(
                        &entry.read.span,
                        format!("this needs rows of {cols}, or {wanted} cells in one"),
                    ));
                }
            }
        } else {
            cells.extend(values.by_ref().take(wanted).map(|cell| range_in(self.text, cell)));
        }
        if cells.len() < wanted {
            return Err(self.ends_early(entry, wanted, cells.len(), values));
        }
        let first =
            cells.iter().find(|&&cell| cell != PADDING).map_or(start, |cell| cell.0 as usize);
        let span = self.text.span(first..offset_in(&self.text.value, values.rest));
        Ok(Board { shape, span, cells: Cells::Drawn(Arc::clone(self.text), cells) })
    }

    fn ends_early(
        &self,
        entry: &Entry,
        wanted: usize,
        found: usize,
        values: &Values,
    ) -> Diagnostic {
        let end = offset_in(&self.text.value, values.rest) + values.rest.len();
        let (name, data) = (&entry.read.name.text, self.text.value[..end].trim_end());
        let what =
            if self.text.value[end..].trim().is_empty() { "the data" } else { "an instance" };
        let error = match data.rsplit(board::is_separator).next() {
            Some(last) if !data.is_empty() => {
                Diagnostic::new(Code::Input, format!("{what} ends before all of `{name}` is read"))
                    .at(&self.text.span_of(last), "it ends after this")
            }
            _ => Diagnostic::new(
                Code::Input,
                format!("there is no data in `{}`", self.text.whole.source.name),
            ),
        };
        error
            .at(&entry.read.span, format!("this needs {}, and got {found}", count(wanted, "value")))
    }
}

/// The next line that is not empty, with its spaces.
fn next_line<'a>(values: &mut Values<'a>) -> Option<&'a str> {
    let rest = match values.rest.split_once('\n') {
        Some((end_of_line, rest)) if end_of_line.trim().is_empty() => rest,
        _ => values.rest,
    };
    let rest = rest.trim_start_matches('\n');
    let line = rest.lines().next()?;
    values.rest = &rest[line.len()..];
    Some(line)
}

/// Whether a board comes as rows of single characters, like `0110`, or as separate values.
fn has_joined_rows(values: Values, drawing: Drawing, rows: usize, cols: usize) -> bool {
    let mut after_first = values.clone();
    let Some(first) = after_first.next().filter(|_| drawing.split != Some(Split::Words)) else {
        return false;
    };
    let length = |value: &str| value.chars().count();
    if length(first) == 1 {
        return false;
    }
    let is_number =
        |value: &str| value.parse::<i64>().is_ok_and(|number| number.to_string() == value);
    let fills_line = after_first.on_this_line().nth(cols - 2).is_some();
    let all_fit = values.clone().take(rows).filter(|row| length(row) == cols).count() == rows;
    let is_cell =
        |value: &str| is_number(value) || value.contains('.') && value.parse::<f64>().is_ok();
    match drawing.has_one_character_cells {
        true if all_fit || length(first) == rows * cols => {
            !fills_line || !values.take(rows).all(is_number)
        }
        // One row is too long or too short, and the error should say so.
        true => rows > 1 && !fills_line && (!is_number(first) || length(first).abs_diff(cols) <= 1),
        false => rows > 1 && all_fit && (!fills_line || !(drawing.has_letters || is_cell(first))),
    }
}
