//! Boards as people draw them, and arrays, cut into cells that have no type yet.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tree::{Kind, Node};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic, Span, Text, limits, offset_in};

/// `words` cuts a row at spaces, tabs and commas; `chars` makes every character a cell.
#[derive(Deserialize, JsonSchema, Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    Words,
    Chars,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    List(usize),
    Grid(usize, usize),
}

impl Shape {
    pub fn cell_count(self) -> usize {
        match self {
            Shape::Scalar => 1,
            Shape::List(len) => len,
            Shape::Grid(rows, cols) => rows * cols,
        }
    }

    /// The cells in a row.
    pub fn width(self) -> usize {
        if let Shape::Grid(_, cols) = self { cols } else { self.cell_count() }
    }

    pub fn describe(self) -> String {
        match self {
            Shape::Scalar => "a single value".to_owned(),
            Shape::List(len) => format!("a list of {}", count(len, "cell")),
            Shape::Grid(rows, cols) => format!("a {rows} by {cols} grid"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Board {
    pub shape: Shape,
    pub span: Span,
    pub cells: Cells,
}

#[derive(Debug, Clone)]
pub enum Cells {
    /// Ranges of a text.
    Drawn(Arc<Text>, Vec<(u32, u32)>),
    /// Items of an array.
    Listed(Vec<(String, Node)>),
}

/// The range of a space that pads a short row.
pub const PADDING: (u32, u32) = (0, 0);

impl Board {
    pub fn len(&self) -> usize {
        self.shape.cell_count()
    }

    pub fn is_drawn(&self) -> bool {
        matches!(self.cells, Cells::Drawn(..))
    }

    #[inline]
    pub fn cell(&self, index: usize) -> &str {
        match &self.cells {
            Cells::Drawn(_, ranges) if ranges[index] == PADDING => " ",
            Cells::Drawn(text, ranges) => {
                &text.value[ranges[index].0 as usize..ranges[index].1 as usize]
            }
            Cells::Listed(items) => &items[index].0,
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.cell(index))
    }

    pub fn cell_span(&self, index: usize) -> Span {
        match &self.cells {
            Cells::Drawn(_, ranges) if ranges[index] == PADDING => self.span.clone(),
            Cells::Drawn(text, _) => text.span_of(self.cell(index)),
            Cells::Listed(items) => items[index].1.span.clone(),
        }
    }

    /// The board without the quotes round its words. `None` if it has none.
    pub fn without_quotes(&self) -> Option<Board> {
        let Cells::Drawn(text, ranges) = &self.cells else { return None };
        self.cells().find_map(unquoted)?;
        let bare = |(cell, &range)| unquoted(cell).map_or(range, |word| range_in(text, word));
        let cells = Cells::Drawn(Arc::clone(text), self.cells().zip(ranges).map(bare).collect());
        Some(Board { shape: self.shape, span: self.span.clone(), cells })
    }

    /// The grid whose rows are the items of this list, with a cell for each character.
    pub fn items_as_rows(&self, pads: bool) -> Option<Result<Board, Diagnostic>> {
        let (Cells::Drawn(text, ranges), Shape::List(_)) = (&self.cells, self.shape) else {
            return None;
        };
        let rows = ranges.iter().enumerate().map(|(index, &(start, end))| {
            let cells = text.value[start as usize..end as usize].matches(|_| true);
            (self.cell_span(index), cells.map(|cell| range_in(text, cell)).collect())
        });
        Some(Board::stacked(text, &Vec::from_iter(rows), pads))
    }

    /// One cell that holds all of the text.
    pub fn whole(text: &Text) -> Board {
        let trimmed = text.value.trim();
        let cell = if trimmed.is_empty() { &*text.value } else { trimmed };
        let cells = Cells::Drawn(Arc::new(text.clone()), vec![range_in(text, cell)]);
        Board { shape: Shape::Scalar, span: text.content(), cells }
    }

    /// Short rows are an error, unless it `pads` them or every character is a cell.
    pub fn draw(text: &Text, split: Option<Split>, pads: bool) -> Result<Board, Diagnostic> {
        let rows = rows(text, split)?;
        let words = split.map_or_else(
            || rows.iter().any(|row| row.contains(is_separator)),
            |split| split == Split::Words,
        );
        let board = Board::of_rows(text, &rows, words, pads || split == Some(Split::Chars));
        board.map_err(|error| match split {
            None if words && error.label_count() == 2 => error.help(
                "spaces and commas separate cells; if spaces are cells, as in a maze, \
                 add `split = \"chars\"`",
            ),
            _ => error,
        })
    }

    /// Every character is a cell, apart from the white space round a row.
    pub fn draw_characters(text: &Text) -> Result<Board, Diagnostic> {
        Board::of_rows(text, &rows(text, None)?, false, false)
    }

    /// A grid of rows that have been cut into ranges of `text`.
    pub fn stacked(
        text: &Arc<Text>,
        rows: &[(Span, Vec<(u32, u32)>)],
        pads: bool,
    ) -> Result<Board, Diagnostic> {
        let (Some((first, top)), Some((last, _))) = (rows.first(), rows.last()) else {
            return Err(empty_board(text));
        };
        let widest = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let (span, cols) = (first.to(last), if pads { widest } else { top.len() });
        if cols == 0 {
            return Err(empty_row(first));
        }
        if let Some((row, cells)) = rows.iter().find(|(_, cells)| !pads && cells.len() != cols) {
            return Err(ragged(row, cells.len(), first, cols));
        }
        check_size(rows.len().saturating_mul(cols), &span)?;
        let padded = rows.iter().flat_map(|(_, cells)| {
            cells.iter().copied().chain(std::iter::repeat(PADDING)).take(cols)
        });
        let cells = Cells::Drawn(Arc::clone(text), padded.collect());
        Ok(Board { shape: Shape::Grid(rows.len(), cols), span, cells })
    }

    fn of_rows(text: &Text, rows: &[&str], words: bool, pads: bool) -> Result<Board, Diagnostic> {
        let length = |row: &&str| match words {
            true => row.split(is_separator).filter(|cell| !cell.is_empty()).count(),
            false => row.chars().count(),
        };
        let padded_width = pads.then(|| rows.iter().map(length).max().unwrap_or(0));
        check_size(rows.len().saturating_mul(padded_width.unwrap_or(1)), &text.content())?;

        let (mut ranges, mut width) = (Vec::new(), padded_width);
        for row in rows {
            let before = ranges.len();
            if words {
                let cells = row.split(is_separator).filter(|cell| !cell.is_empty());
                ranges.extend(cells.map(|cell| range_in(text, cell)));
            } else {
                ranges.extend(row.matches(|_| true).map(|cell| range_in(text, cell)));
            }
            if let Some(width) = padded_width {
                ranges.resize(before + width, PADDING);
            }
            let found = ranges.len() - before;
            if found == 0 {
                return Err(empty_row(&text.span_of(row)));
            }
            let expected = *width.get_or_insert(found);
            if found != expected {
                return Err(ragged(&text.span_of(row), found, &text.span_of(rows[0]), expected));
            }
            check_size(ranges.len(), &text.content())?;
        }
        let shape = match (rows.len(), ranges.len()) {
            (1, 1) => Shape::Scalar,
            (1, len) => Shape::List(len),
            (rows, len) => Shape::Grid(rows, len / rows),
        };
        Ok(Board {
            shape,
            span: text.content(),
            cells: Cells::Drawn(Arc::new(text.clone()), ranges),
        })
    }

    /// A number, a boolean, an array, or an array of arrays.
    pub fn listed(node: &Node) -> Result<Board, Diagnostic> {
        let (shape, items) = match &node.kind {
            Kind::Array(rows)
                if matches!(rows.first(), Some(Node { kind: Kind::Array(_), .. })) =>
            {
                grid_items(rows)?
            }
            Kind::Array(items) => (Shape::List(items.len()), items.iter().collect()),
            _ => (Shape::Scalar, vec![node]),
        };
        let cells = items.into_iter().map(|item| {
            let written = match &item.kind {
                Kind::Boolean(value) => value.to_string(),
                Kind::Integer(value) => value.to_string(),
                Kind::Float(value) => format!("{value:?}"),
                Kind::Text(value) => value.clone(),
                _ => {
                    return Err(Diagnostic::new(Code::Board, "a cell must be a single value")
                        .at(&item.span, format!("this is {}", item.describe()))
                        .help("an array holds values, or rows of values"));
                }
            };
            Ok((written, item.clone()))
        });
        let cells = Cells::Listed(cells.collect::<Result<_, _>>()?);
        Ok(Board { shape, span: node.span.clone(), cells })
    }
}

pub fn is_separator(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

fn unquoted(cell: &str) -> Option<&str> {
    const QUOTES: [[char; 2]; 4] = [['"', '"'], ['\'', '\''], ['“', '”'], ['‘', '’']];
    let word =
        QUOTES.iter().find_map(|&[open, close]| cell.strip_prefix(open)?.strip_suffix(close));
    word.filter(|it| !it.is_empty())
}

pub fn range_in(text: &Text, part: &str) -> (u32, u32) {
    let start = offset_in(&text.value, part);
    (start as u32, (start + part.len()) as u32)
}

fn rows(text: &Text, split: Option<Split>) -> Result<Vec<&str>, Diagnostic> {
    let keeps_spaces = split == Some(Split::Chars);
    let mut rows: Vec<&str> = text.value.lines().collect();
    if keeps_spaces {
        let first = rows.iter().position(|row| !row.is_empty()).unwrap_or(rows.len());
        let end = rows.iter().rposition(|row| !row.is_empty()).map_or(first, |last| last + 1);
        rows = rows[first..end].to_vec();
    } else {
        rows = rows.into_iter().map(str::trim).filter(|row| !row.is_empty()).collect();
    }
    match rows[..] {
        [] => Err(empty_board(text)),
        [line] => {
            let rows = line.split('/').map(|row| if keeps_spaces { row } else { row.trim() });
            let with_place = |row: &str| {
                let at = offset_in(&text.value, row);
                let slash =
                    if text.value[at..].starts_with('/') { at } else { at.saturating_sub(1) };
                empty_row(&text.span(slash..slash + 1))
            };
            rows.map(|row| if row.is_empty() { Err(with_place(row)) } else { Ok(row) }).collect()
        }
        _ => Ok(rows),
    }
}

fn grid_items(rows: &[Node]) -> Result<(Shape, Vec<&Node>), Diagnostic> {
    let (mut items, mut width) = (Vec::new(), None);
    for row in rows {
        let Kind::Array(cells) = &row.kind else {
            return Err(Diagnostic::new(Code::Board, "a grid's rows must all be arrays")
                .at(&row.span, format!("this is {}", row.describe()))
                .at(&rows[0].span, "the first row is an array"));
        };
        if cells.is_empty() {
            return Err(empty_row(&row.span));
        }
        let expected = *width.get_or_insert(cells.len());
        if cells.len() != expected {
            return Err(ragged(&row.span, cells.len(), &rows[0].span, expected)
                .help("a param of lists that differ in length is written `{ lists = [...] }`"));
        }
        items.extend(cells);
    }
    Ok((Shape::Grid(rows.len(), items.len() / rows.len()), items))
}

pub fn check_size(cells: usize, span: &Span) -> Result<(), Diagnostic> {
    if cells <= limits::LIST_ITEMS {
        return Ok(());
    }
    let message = format!("a board has a limit of {} cells", grouped(limits::LIST_ITEMS));
    Err(Diagnostic::new(Code::Limit, message).at(span, "this one is larger"))
}

fn empty_board(text: &Text) -> Diagnostic {
    Diagnostic::new(Code::Board, "the board is empty")
        .at(&text.whole, "no cells here")
        .help("draw at least one cell")
}

fn empty_row(span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Board, "a row of the board is empty")
        .at(span, "an empty row")
        .help("every row needs at least one cell")
}

fn ragged(row: &Span, found: usize, first: &Span, expected: usize) -> Diagnostic {
    Diagnostic::new(Code::Board, "the board is ragged: its rows differ in length")
        .at(row, format!("this row has {}", count(found, "cell")))
        .at(first, format!("the first has {expected}"))
}
