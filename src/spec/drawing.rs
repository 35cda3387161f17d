//! How the file draws a param or a start, which decides how other text is cut in its place.

use indexmap::IndexMap;

use super::board::{self, Board, Shape, Split};
use super::brackets::{CLOSING, OPENING, read_brackets};
use super::document::Document;
use super::file::Param;
use super::outline::read_outline;
use super::scalars::Scalar;
use super::spreadsheet::Spreadsheet;
use super::toml_reader::read_array;
use super::tree::{Kind, Node};
use crate::source::{Code, Diagnostic, Text};

#[derive(Clone, Copy, Default)]
pub struct Drawing {
    pub split: Option<Split>,
    pub has_one_character_cells: bool,
    pub has_letters: bool,
    /// Whether its cells are numbers, so that punctuation cannot be one.
    pub is_numeric: bool,
    /// Whether short rows are filled up with the blank.
    pub pads: bool,
    /// Whether it is a list of lists that may differ in length.
    pub is_ragged: bool,
    /// Whether the cells at the ends of rows may be left out.
    has_outside: bool,
    /// Whether a cell may be blank, or unknown.
    has_blank: bool,
    /// `None` if it is computed.
    pub shape: Option<Shape>,
    /// A bit for each ASCII character that is a cell of the board or a key of its legend.
    signs: u128,
}

fn signs_among<'a>(cells: impl Iterator<Item = &'a str>) -> u128 {
    cells.fold(0, |signs, cell| match *cell.as_bytes() {
        [sign @ 0..128] => signs | 1 << sign,
        _ => signs,
    })
}

impl Drawing {
    pub fn of(board: &Board, split: Option<Split>, legend: &IndexMap<String, Scalar>) -> Drawing {
        let is_number = |cell: &str| match legend.get(cell) {
            Some(meaning) => !matches!(meaning, Scalar::Text(_)),
            None => cell.parse::<f64>().is_ok() || matches!(cell, "." | "_"),
        };
        Drawing {
            split,
            has_one_character_cells: board.is_drawn()
                && board.cells().all(|cell| cell.chars().count() == 1),
            has_letters: board.cells().any(|cell| cell.contains(char::is_alphabetic)),
            is_numeric: board.cells().all(is_number),
            shape: Some(board.shape),
            signs: signs_among(board.cells().chain(legend.keys().map(String::as_str))),
            ..Drawing::default()
        }
    }

    /// For a value that the file does not draw.
    pub fn computed(split: Option<Split>) -> Drawing {
        Drawing { split, ..Drawing::default() }
    }

    /// For a start that is computed, as if the file had drawn it with these `values`.
    pub fn of_values(values: &[String], shape: Shape, variable: &super::Variable) -> Drawing {
        let cells = values.iter().map(String::as_str);
        Drawing {
            has_one_character_cells: cells.clone().all(|cell| cell.chars().count() == 1),
            has_letters: cells.clone().any(|cell| cell.contains(char::is_alphabetic)),
            is_numeric: cells.clone().all(|cell| cell.parse::<i64>().is_ok()),
            shape: Some(shape),
            signs: signs_among(cells.chain(variable.legend.keys().map(String::as_str))),
            ..Drawing::computed(variable.split).of_variable(variable)
        }
    }

    /// With what a variable says of its blank.
    pub fn of_variable(self, variable: &super::Variable) -> Drawing {
        let has_blank = variable.blank.is_some() || variable.unknown.is_some();
        Drawing { has_blank, pads: variable.pad, has_outside: variable.outside.is_some(), ..self }
    }

    /// `None` if the file has no such param or variable.
    pub fn named(document: &Document, name: &str) -> Option<Drawing> {
        let (Document { file, root, .. }, none) = (document, IndexMap::new());
        let (node, split, legend, pads) = match (file.params.get(name), file.state.get(name)) {
            (Some(Param::Drawn(param)), _) => {
                (root.get("params").get(name).get("board"), param.split, &param.legend, false)
            }
            (Some(Param::Ragged(_)), _) => {
                let lists = root.get("params").get(name).get("lists").items();
                let is_text = |it: &Node| matches!(it.kind, Kind::Text(_));
                let has_letters = lists.iter().flat_map(Node::items).any(is_text);
                let ragged = Drawing { is_ragged: true, ..Drawing::default() };
                return Some(Drawing { has_letters, is_numeric: !has_letters, ..ragged });
            }
            (Some(_), _) => (root.get("params").get(name), None, &none, false),
            (None, None) => return None,
            (None, Some(it)) => {
                (root.get("state").get(name).get("start"), it.split, &it.legend, it.pad)
            }
        };
        let board = match &node.kind {
            Kind::Text(drawing) => Board::draw(&node.text(drawing), split, pads),
            _ => Board::listed(node),
        };
        let drawing = board.map(|board| Drawing::of(&board, split, legend));
        let drawing = drawing.unwrap_or(Drawing::computed(split));
        Some(file.state.get(name).map_or(drawing, |it| drawing.of_variable(it)))
    }

    pub fn keeps_spaces(self) -> bool {
        self.split == Some(Split::Chars)
    }

    /// Whether the file uses this character as a cell.
    pub fn has_sign(self, character: char) -> bool {
        character.is_ascii() && self.signs >> character as u32 & 1 == 1
    }

    /// How `text` divides its rows, if it leaves blank cells empty. A row has one of the `widths`, if they are known.
    pub fn spreadsheet(self, text: &str, widths: Option<[usize; 2]>) -> Option<Spreadsheet> {
        self.with_empty_cells(text, widths).filter(|_| self.has_blank)
    }

    fn with_empty_cells(self, text: &str, widths: Option<[usize; 2]>) -> Option<Spreadsheet> {
        if self.pads || self.keeps_spaces() {
            return None;
        }
        Spreadsheet::with_empty_cells(text, widths, self.has_outside, |it| self.has_sign(it))
    }

    /// The board that `text` draws.
    pub fn cut(self, text: &Text) -> Result<Board, Diagnostic> {
        if let Some(sheet) = self.with_empty_cells(&text.value, None) {
            let rows = text.value.lines().filter(|it| sheet.is_row(it) || !it.trim().is_empty());
            if self.has_blank {
                return sheet.cut(text, &rows.collect::<Vec<_>>());
            } else if let Some(row) = sheet.first_with_hole(rows).filter(|_| !self.has_outside) {
                return Err(Diagnostic::new(Code::Board, "a cell of the grid is empty")
                    .at(&text.span_of(row), "this row has an empty field")
                    .help("give every cell a value; only a variable with a `blank` or an `unknown` may do without"));
            }
        }
        let text = &self.without_punctuation(text)?;
        let has_runs = || text.value.split(board::is_separator).any(|it| it.chars().count() > 1);
        if self.split.is_none() && self.has_sign(' ') && has_runs() {
            return Board::draw_characters(text);
        }
        let words = (!self.has_one_character_cells).then_some(Split::Words);
        // Spaces after even rows of digits are no cells, unless the file has such a cell.
        let mut rows = text.value.lines().map(str::trim_end).filter(|it| !it.is_empty()).peekable();
        let width = rows.peek().map(|it| it.chars().count());
        let is_even =
            |row: &str| Some(row.chars().count()) == width && !row.contains(board::is_separator);
        let is_tight =
            self.keeps_spaces() && self.is_numeric && !self.has_sign(' ') && rows.all(is_even);
        match Board::draw(text, self.split.or(words).filter(|_| !is_tight), self.pads) {
            Err(error) if self.has_outside => read_outline(text).unwrap_or(Err(error)),
            board => board,
        }
    }

    /// The board that `text` gives in brackets, as a program would print it. `None` if it has none.
    pub fn cut_array(self, text: &Text) -> Option<Result<Board, Diagnostic>> {
        let opening = text.value.trim_start().chars().next().filter(|&it| "[({".contains(it))?;
        let inner = text.value.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        if let Some(inner) = inner.filter(|it| !it.contains(['[', ']', '(', '{', '"', '\'']))
            && self.has_rows_between_semicolons(inner)
        {
            return Some(self.cut(&text.part(inner)));
        }
        let strict = (opening == '[').then(|| read_array(&text.content()).ok()).flatten();
        if strict.as_ref().is_some_and(|array| self.lists_rows(array)) {
            let pads = self.pads || self.keeps_spaces();
            return read_brackets(text, false).ok()?.items_as_rows(pads);
        }
        match strict.map(|array| Board::listed(&array)) {
            Some(Ok(board)) if !board.cells().any(|cell| self.needs_legend(cell)) => {
                Some(Ok(board))
            }
            _ if self.has_sign(opening) || self.keeps_spaces() => None,
            _ => Some(read_brackets(text, self.pads)),
        }
    }

    /// Whether the lines of `text` after its first are several, and each is one cell.
    pub fn is_column(self, text: &str) -> bool {
        const SAMPLE: usize = 50;
        let lines = text.lines().map(str::trim).filter(|it| !it.is_empty()).skip(1).take(SAMPLE);
        let is_cell = |line: &str| match self.has_one_character_cells {
            true => line.chars().count() == 1,
            false => line.parse::<f64>().is_ok(),
        };
        lines.clone().nth(1).is_some() && lines.into_iter().all(is_cell)
    }

    /// If `text` begins with a grid in brackets, the offset past those.
    pub fn end_of_brackets(self, text: &str) -> Option<usize> {
        let mut signs = text.chars().filter(|it| !it.is_whitespace());
        let is_opening =
            |it: Option<char>| it.is_some_and(|it| OPENING.contains(&it) && !self.has_sign(it));
        if self.keeps_spaces() || !is_opening(signs.next()) || !is_opening(signs.next()) {
            return None;
        }
        let (mut depth, mut quote) = (0, None);
        text.char_indices().find_map(|(at, sign)| {
            match sign {
                _ if quote.is_some() => quote = quote.filter(|&it| it != sign),
                '"' | '\'' => quote = Some(sign),
                _ if OPENING.contains(&sign) => depth += 1,
                _ if CLOSING.contains(&sign) => depth -= 1,
                _ => {}
            }
            (depth == 0 && CLOSING.contains(&sign)).then_some(at + 1)
        })
    }

    /// Whether an array has a string for each row of a grid, as in `["#.", ".#"]`.
    fn lists_rows(self, array: &Node) -> bool {
        let Some(Shape::Grid(rows, cols)) = self.shape else { return false };
        let is_row = |it: &Node| matches!(&it.kind, Kind::Text(row) if row.chars().count() > 1);
        let items = array.items();
        self.has_one_character_cells && items.len() != rows * cols && items.iter().any(is_row)
    }

    /// Items of an array are values already, but a board that is padded has spellings of its blank.
    fn needs_legend(self, cell: &str) -> bool {
        self.pads && (cell.is_empty() || cell.chars().all(|it| self.has_sign(it)))
    }
}
