//! Cuts a stretch of data into the boards and numbers of one instance.

use std::collections::HashMap;
use std::sync::Arc;

use super::found::{Found, bad, take_line};
use super::layout::{Entry, Layout, evaluate, is_open};
use super::lists::{is_nested, lists_on};
use crate::model::build::Replacement;
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span, Text, offset_in};
use crate::spec::board::{self, Board, Cells, PADDING, Shape, range_in};
use crate::spec::{Drawing, Node, Split, read_array};

/// The values in a stretch of data.
#[derive(Clone)]
pub struct Values<'a> {
    pub rest: &'a str,
    /// Spreadsheets put `;` and `"` around numbers, but among symbols those may be values.
    pub are_numbers: bool,
    /// How the file draws what is being read.
    pub drawing: Drawing,
    pub ignored: &'a str,
}

impl<'a> Values<'a> {
    pub fn new(rest: &'a str, layout: &'a Layout) -> Values<'a> {
        let drawing = layout.first_board();
        Values { rest, are_numbers: !drawing.has_letters, drawing, ignored: &layout.ignored }
    }

    pub fn is_separator(&self, character: char) -> bool {
        match character {
            ';' | '"' if self.are_numbers => true,
            '[' | ']' | '(' | ')' | '{' | '}' | '\''
                if self.drawing.is_numeric && !self.drawing.has_sign(character) =>
            {
                true
            }
            _ => board::is_separator(character) || self.ignored.contains(character),
        }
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
    /// Whether it takes two blank lines to end a board of open size.
    pub is_double_spaced: bool,
}

impl Cutter<'_> {
    pub fn instance(&self, entries: &[Entry], values: &mut Values) -> Result<Found, Diagnostic> {
        let (part, found) = (values.clone(), self.cut(entries, values)?);
        if self.layout.has_whole_rows {
            self.check_rows(&found, part, values)?;
        }
        if self.layout.has_rivals {
            self.check_lines(&found)?;
        }
        Ok(found)
    }

    /// An instance, however it is spread over lines.
    pub fn cut(&self, entries: &[Entry], values: &mut Values) -> Result<Found, Diagnostic> {
        let (mut found, mut scalars) = (Vec::new(), HashMap::new());
        for entry in entries {
            let name = &entry.read.name;
            values.are_numbers = !entry.target.is_some_and(|it| it.has_letters);
            values.drawing = entry.target.unwrap_or(values.drawing);
            let sizes = self.sizes(entry, &scalars)?;
            if entry.target.is_some_and(|it| it.is_ragged) {
                let lists = self.lists(entry, sizes[0], values)?;
                found.push((name.clone(), Replacement::Tree(Arc::new(lists))));
                continue;
            }
            let board = match entry.is_open() {
                true if entry.takes_rest() => {
                    let length = values.clone().count().max(1);
                    board::check_size(length, &self.text.span_of(values.rest))?;
                    self.board(entry, Shape::List(length), values)?
                }
                true => self.open_board(entry, &sizes, values)?,
                false => self.board(entry, self.shape(entry, &sizes, &scalars)?, values)?,
            };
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

    /// `whole_rows`. The instance lies between the start of `part` and that of `after`.
    fn check_rows(&self, found: &Found, part: Values, after: &Values) -> Result<(), Diagnostic> {
        let text = &*self.text.value;
        let [start, end] = [part.rest, after.rest].map(|it| offset_in(text, it));
        let is_one_line = |text: &str| !text.trim().contains('\n');
        let is_bare =
            |stretch: Option<&str>| Values { rest: stretch.unwrap_or(""), ..part }.is_empty();
        for (name, value) in found {
            let Replacement::Cut(board) = value else { continue };
            let cols = match board.shape {
                // All on one line leaves no doubt, unless other lines could be the rows of a grid.
                Shape::List(_) if is_one_line(&text[start..end]) => continue,
                Shape::Grid(..) if is_one_line(text) => continue,
                Shape::List(cols @ 1..) | Shape::Grid(_, cols) => cols,
                _ => continue,
            };
            let row = |first: usize| board.cell_span(first).to(&board.cell_span(first + cols - 1));
            let broken =
                (0..board.len()).step_by(cols).map(row).find(|row| row.text().contains('\n'));
            let range = board.span.range();
            let has_own_lines =
                is_bare(text[start.min(range.start)..range.start].rsplit('\n').next())
                    && is_bare(
                        text[range.end..(end + after.rest.len()).max(range.end)].lines().next(),
                    );
            if broken.is_some() || !has_own_lines {
                let what = if board.len() > cols { "each row of " } else { "" };
                let message = format!("{what}`{}` needs a line of its own", name.text);
                return Err(bad(
                    message,
                    broken.as_ref().unwrap_or(&board.span),
                    "this is not one whole line",
                )
                .at(&name.span, format!("this takes {} from one line", count(cols, "value"))));
            }
        }
        Ok(())
    }

    /// A grid whose rows are set apart, by lines or brackets, is no grid of another width.
    fn check_lines(&self, found: &Found) -> Result<(), Diagnostic> {
        for (name, value) in found {
            let Replacement::Cut(board) = value else { continue };
            let (Shape::Grid(_, cols), Cells::Drawn(text, cells)) = (board.shape, &board.cells)
            else {
                continue;
            };
            if cells.contains(&PADDING) {
                continue;
            }
            let begins_row = |&at: &usize| {
                let between = text.value.get(cells[at - 1].1 as usize..cells[at].0 as usize);
                between.is_some_and(|it| it.contains(['\n', ']', ')']))
            };
            let starts = Vec::from_iter((1..cells.len()).filter(begins_row));
            let is_regular =
                |step: usize| starts.iter().copied().eq((step..cells.len()).step_by(step));
            let shares_first_line = || {
                let before = text.value[..cells[0].0 as usize].rsplit('\n').next().unwrap_or("");
                board.span.text().contains('\n') && before.contains(char::is_alphanumeric)
            };
            if !(starts.is_empty() || is_regular(1) || is_regular(cols) && !shares_first_line()) {
                let wrong = (0..).zip(&starts).find(|(row, start)| **start != (row + 1) * cols);
                let (row, end) =
                    wrong.map_or((starts.len(), cells.len()), |(row, end)| (row, *end));
                let place = board.cell_span(row * cols).to(&board.cell_span(end - 1));
                let message = format!("the rows of `{}` are not as expected", name.text);
                return Err(bad(message, &place, format!("each needs {}", count(cols, "cell"))));
            }
        }
        Ok(())
    }

    /// A list from each line: as many as its `length`, or else up to a blank line.
    fn lists(
        &self,
        entry: &Entry,
        length: Option<usize>,
        values: &mut Values,
    ) -> Result<Node, Diagnostic> {
        let (name, rest) = (&entry.read.name.text, values.rest);
        let Some(first) = rest.lines().find(|line| !line.trim().is_empty()) else {
            return Err(self.ends_early(entry, length.unwrap_or(1), 0, values));
        };
        let before = &self.text.value[..offset_in(&self.text.value, first)];
        if !(before.is_empty() || before.ends_with('\n')) {
            let message = format!("each list of `{name}` needs a line of its own");
            return Err(bad(message, &self.text.span_of(first), "this shares one"));
        }
        let (mut at, mut lines, mut blanks) = (offset_in(rest, first), Vec::new(), 0);
        if is_nested(first) && length.is_none() {
            values.rest = &rest[at + first.len()..];
            return read_array(&self.text.span_of(first.trim()));
        }
        while Some(lines.len()) != length
            && let Some(line) = take_line(rest, &mut at)
        {
            blanks = if line.trim().is_empty() { blanks + 1 } else { 0 };
            if blanks == 1 && self.is_double_spaced {
                continue;
            } else if blanks > 0 && length.is_none() {
                break;
            }
            lines.push(line);
        }
        values.rest = &rest[at..];
        let lists = lists_on(&lines, self.text, name, entry.target.unwrap_or_default())?;
        match length {
            Some(length) if lines.len() < length => {
                Err(self.ends_early(entry, length, lines.len(), values))
            }
            _ => Ok(lists),
        }
    }

    /// A list that takes the rest of its line, or a grid that takes lines up to a blank one.
    fn open_board(
        &self,
        entry: &Entry,
        sizes: &[Option<usize>],
        values: &mut Values,
    ) -> Result<Board, Diagnostic> {
        let drawing = entry.target.unwrap_or_default();
        let first = values.rest.split_inclusive('\n').find(|line| !line.trim().is_empty());
        let Some(first) = first else { return Err(self.ends_early(entry, 1, 0, values)) };
        let rest = &values.rest[offset_in(values.rest, first)..];
        let most = if let [rows, _] = sizes { rows.unwrap_or(usize::MAX) } else { 1 };
        let bracketed = drawing.end_of_brackets(rest).filter(|_| sizes.len() == 2);
        let (mut rows, mut blanks, mut end) = (0, 0, 0);
        for line in rest[..bracketed.unwrap_or(rest.len())].split_inclusive('\n') {
            blanks = if line.trim().is_empty() { blanks + 1 } else { 0 };
            if rows == most
                || blanks > usize::from(self.is_double_spaced)
                || line.starts_with("```")
            {
                break;
            }
            if blanks == 0 {
                (rows, end) = (rows + 1, offset_in(rest, line) + line.trim_end_matches('\n').len());
            }
        }
        let end = bracketed.unwrap_or(end);
        let text = self.text.part(&rest[..end]);
        values.rest = &rest[end..];
        let is_hidden = |_, it: char| values.ignored.contains(it);
        let board = match drawing.cut_array(&text) {
            Some(array) if array.is_ok() || drawing.is_numeric => array?,
            _ => drawing.cut(&text.masked(is_hidden))?,
        };
        let (rows, cols) = match board.shape {
            Shape::Grid(rows, cols) => (rows, cols),
            shape => (1, shape.cell_count()),
        };
        // One line of values is more likely another layout with a slip in it.
        let least = if self.layout.ways.len() > 1 || self.layout.has_rivals { 2 } else { 1 };
        let fits = |size: &Option<usize>, found| size.is_none_or(|size| size == found);
        match sizes {
            [_] if (rows, cols) == (1, 1)
                && self.layout.is_one_open_list()
                && drawing.is_column(&self.text.value) =>
            {
                let name = &entry.read.name.text;
                values.rest = &rest[rest.len()..];
                Err(bad(
                    "each line has a single value",
                    &board.span,
                    format!("this would be all of `{name}`"),
                )
                .help(format!(
                    "write a list on one line, or put a line with `{name}` above its column"
                )))
            }
            [_] if rows == 1 => Ok(Board { shape: Shape::List(cols), ..board }),
            [height, width]
                if fits(height, rows) && fits(width, cols) && rows >= least && cols > 0 =>
            {
                Ok(Board { shape: Shape::Grid(rows, cols), ..board })
            }
            _ => {
                let message = format!("this has the wrong shape for `{}`", entry.read.name.text);
                Err(bad(message, &board.span, format!("this is {}", board.shape.describe()))
                    .at(&entry.read.span, "read for this"))
            }
        }
    }

    /// `None` for a size that is open.
    fn sizes(
        &self,
        entry: &Entry,
        scalars: &HashMap<&str, (Option<i64>, Span)>,
    ) -> Result<Vec<Option<usize>>, Diagnostic> {
        let integer =
            |name: &str| scalars.get(name).map_or(self.layout.params.get(name).copied(), |it| it.0);
        let least = i64::from(entry.read.sizes.len() > 1);
        let sizes = entry.read.sizes.iter().map(|size| {
            if is_open(size) {
                return Ok(None);
            }
            let value = evaluate(size, &integer).filter(|&value| value >= least);
            value.map(|value| Some(value as usize)).ok_or_else(|| {
                let message = format!(
                    "a size of `{}` must be an integer from {least} up",
                    entry.read.name.text
                );
                let given = scalars.get(size.span.text()).map(|(_, span)| span);
                let error = Diagnostic::new(Code::Input, message).at_if_known(given, "this is not");
                error.at(&size.span, "the size")
            })
        });
        sizes.collect()
    }

    fn shape(
        &self,
        entry: &Entry,
        sizes: &[Option<usize>],
        scalars: &HashMap<&str, (Option<i64>, Span)>,
    ) -> Result<Shape, Diagnostic> {
        let (shape, cells) = match *sizes {
            [Some(len)] => (Shape::List(len), len),
            [Some(rows), Some(cols)] => (Shape::Grid(rows, cols), rows.saturating_mul(cols)),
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
                let length = piece.chars().count();
                if length > cols && length % cols != 0 {
                    return Err(self.wrong_row(entry, piece, cols, wanted));
                }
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
                    return Err(self.wrong_row(entry, row, cols, wanted));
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

    fn wrong_row(&self, entry: &Entry, row: &str, cols: usize, cells: usize) -> Diagnostic {
        let message = format!("a row of `{}` has the wrong length", entry.read.name.text);
        bad(
            message,
            &self.text.span_of(row),
            format!("this has {}", count(row.chars().count(), "cell")),
        )
        .at(&entry.read.span, format!("this needs rows of {cols}, or {cells} cells in one"))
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
        let unit = if entry.target.is_some_and(|it| it.is_ragged) { "line" } else { "value" };
        error.at(&entry.read.span, format!("this needs {}, and got {found}", count(wanted, unit)))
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
