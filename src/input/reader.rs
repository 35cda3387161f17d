//! Cuts data into the boards and numbers of one instance after another.

use std::collections::HashMap;
use std::sync::Arc;

use super::layout::{Entry, Layout, evaluate};
use crate::lang::syntax::Name;
use crate::model::build::{Drawing, Replacement};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Source, Span, Text, offset_in};
use crate::spec::Split;
use crate::spec::board::{self, Board, Cells, PADDING, Shape, range_in};

pub struct Reader {
    layout: Layout,
    text: Arc<Text>,
    /// The offset of what has not been read.
    at: usize,
    has_warned: bool,
}

pub struct Instance {
    pub values: Vec<(Name, Replacement)>,
    pub warning: Option<Diagnostic>,
}

/// The values in a stretch of data.
#[derive(Clone)]
struct Values<'a> {
    rest: &'a str,
    /// Spreadsheets write `;` between numbers, but among symbols it may be one.
    splits_at_semicolon: bool,
}

impl<'a> Values<'a> {
    fn is_separator(&self, character: char) -> bool {
        board::is_separator(character) || (character == ';' && self.splits_at_semicolon)
    }

    fn on_this_line(&self) -> Values<'a> {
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

impl Reader {
    pub fn new(layout: Layout, source: &Arc<Source>) -> Reader {
        Reader { layout, text: Arc::new(Text::of(source)), at: 0, has_warned: false }
    }

    /// `None` at the end of the data, if it held any instance at all. An error ends the data too.
    pub fn next_instance(&mut self) -> Option<Result<Instance, Diagnostic>> {
        let (text, is_first) = (Arc::clone(&self.text), self.at == 0);
        let rest = text.value.get(self.at..)?;
        let has_letters = self.layout.entries[0].target.is_some_and(|it| it.has_letters);
        let mut values = Values { rest, splits_at_semicolon: !has_letters };
        let warning = if has_letters { None } else { self.skip_titles(&mut values) };
        if values.clone().next().is_none() && !is_first {
            return None;
        }
        let instance = self.instance(&mut values);
        let end = offset_in(&text.value, values.rest);
        self.at = if instance.is_ok() && end > self.at { end } else { usize::MAX };
        Some(instance.map(|values| Instance { values, warning }))
    }

    /// Steps over lines of words where numbers are due.
    fn skip_titles(&mut self, values: &mut Values) -> Option<Diagnostic> {
        let mut warning = None;
        while let Some(first) = values.clone().next() {
            let rest = &self.text.value[offset_in(&self.text.value, first)..];
            let is_word = |value: &&str| value.contains(char::is_alphabetic);
            if first.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                break;
            }
            let line = Values { rest, ..*values }.on_this_line();
            let letters = line.rest.matches(char::is_alphabetic).count();
            let is_remark = first == "#" || first == "//";
            if letters < 3
                || (!is_remark && 2 * line.clone().filter(is_word).count() < line.clone().count())
            {
                break;
            }
            if !std::mem::replace(&mut self.has_warned, true) {
                let skipped = Diagnostic::warning(
                    Code::SkippedLine,
                    "lines of words in the data are skipped",
                );
                warning = Some(skipped.at(&self.text.span_of(line.rest), "taken for a title"));
            }
            values.rest = &values.rest[offset_in(values.rest, line.rest) + line.rest.len()..];
        }
        warning
    }

    fn instance(&self, values: &mut Values) -> Result<Vec<(Name, Replacement)>, Diagnostic> {
        let (mut found, mut scalars) = (Vec::new(), HashMap::new());
        for entry in &self.layout.entries {
            let name = &entry.read.name;
            values.splits_at_semicolon = !entry.target.is_some_and(|it| it.has_letters);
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
        let keeps_spaces = drawing.split == Some(Split::Chars) && shape != Shape::Scalar;
        let start = offset_in(&self.text.value, values.rest);
        let mut cells = Vec::new();
        if keeps_spaces
            || (cols > 1 && has_joined_rows(values.clone(), drawing, wanted / cols, cols))
        {
            while cells.len() < wanted {
                let row = if keeps_spaces { next_line(values) } else { values.next() };
                let Some(row) = row else { break };
                let before = cells.len();
                cells.extend(row.matches(|_| true).map(|cell| range_in(&self.text, cell)));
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
                    .at(&entry.read.span, format!("this needs rows of {cols}")));
                }
            }
        } else {
            cells.extend(values.by_ref().take(wanted).map(|cell| range_in(&self.text, cell)));
        }
        if cells.len() < wanted {
            return Err(self.ends_early(entry, wanted, cells.len()));
        }
        let first =
            cells.iter().find(|&&cell| cell != PADDING).map_or(start, |cell| cell.0 as usize);
        let span = self.text.span(first..offset_in(&self.text.value, values.rest));
        Ok(Board { shape, span, cells: Cells::Drawn(Arc::clone(&self.text), cells) })
    }

    fn ends_early(&self, entry: &Entry, wanted: usize, found: usize) -> Diagnostic {
        let (name, data) = (&entry.read.name.text, self.text.value.trim_end());
        let error = match data.rsplit(board::is_separator).next() {
            Some(last) if !data.is_empty() => Diagnostic::new(
                Code::Input,
                format!("the data ends before all of `{name}` is read"),
            )
            .at(&self.text.span_of(last), "it ends after this"),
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
