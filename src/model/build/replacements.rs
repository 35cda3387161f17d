//! What `--start`, `--goal`, `--set` and `--input` put in place of the file's own values.

use std::sync::{Arc, OnceLock};

use super::cells::Alphabet;
use super::{Builder, key};
use crate::lang::check::Checked;
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{DIRECTIONS, Items, Value};
use crate::model::{State, Unknown, shaped};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Span, Text};
use crate::spec::board::{Board, Shape};
use crate::spec::{Document, Drawing, Kind, Node, read_array};

#[derive(Clone, Default)]
pub struct Replacements {
    /// A later one wins over an earlier one of the same name.
    pub named: Vec<(Name, Replacement)>,
    pub start: Option<Text>,
    pub goal: Option<Text>,
    /// Moves that lead from the goal to the start.
    pub scramble: Option<Text>,
    /// Where those moves lead, for a goal that is computed from the start.
    pub scrambled: Option<State>,
    /// Which of the file's own levels to take, from 0.
    pub level: usize,
    /// Whether a layout has read the data, which must then meet `fits`.
    pub is_by_layout: bool,
    pub open: Option<OpenParam>,
}

/// A param, some of whose cells are read from the first variable. That holds the number of each one's value.
#[derive(Clone)]
pub struct OpenParam {
    pub name: String,
    pub places: Vec<usize>,
    /// As they print, since each build numbers the symbols anew.
    pub values: Vec<String>,
}

#[derive(Clone)]
pub enum Replacement {
    Written(Text),
    /// From a data file, whose layout has already cut it into cells.
    Cut(Arc<Board>),
    /// The same, for a large board that many instances have in common.
    Shared(Arc<SharedBoard>),
    /// Shaped like the file's own literal, for what is no board.
    Tree(Arc<Node>),
}

pub struct SharedBoard {
    pub board: Arc<Board>,
    /// Its value as a param of integers, which is the same in every instance.
    pub integers: OnceLock<(Shape, Value)>,
}

impl Replacements {
    /// Where each is written.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        let texts = [&self.start, &self.goal, &self.scramble].into_iter().flatten();
        self.named.iter().map(|it| it.1.span()).chain(texts.map(|it| it.whole.clone()))
    }
}

impl Replacement {
    pub fn span(&self) -> Span {
        match self {
            Replacement::Written(text) => text.content(),
            Replacement::Cut(board) => board.span.clone(),
            Replacement::Shared(shared) => shared.board.span.clone(),
            Replacement::Tree(node) => node.span.clone(),
        }
    }

    /// As a literal of the file.
    pub fn tree(&self) -> Result<Node, Diagnostic> {
        match self {
            Replacement::Tree(node) => Ok(Node::clone(node)),
            _ => read_array(&self.span()),
        }
    }
}

/// Quotes round a word are no part of it, unless the file's `own` board has such words.
pub fn unquoted(board: Arc<Board>, own: Option<&Board>, ty: &Type) -> Arc<Board> {
    if *ty != Type::Symbol || own.is_some_and(|it| it.without_quotes().is_some()) {
        return board;
    }
    board.without_quotes().map_or(board, Arc::new)
}

impl Builder<'_> {
    pub(super) fn accept(&mut self, replacements: &Replacements) {
        (self.level_number, self.open) = (replacements.level, replacements.open.clone());
        for (name, replacement) in &replacements.named {
            if self.check_replaceable(name).is_ok() {
                self.replaced.insert(name.text.clone(), replacement.clone());
            }
        }
        let Document { file, root, .. } = self.document;
        let declared = file.input.main.as_ref().map(|main| {
            let name =
                Name { text: main.clone(), span: root.get("input").get("main").span.clone() };
            self.check_replaceable(&name).map(|()| name.text)
        });
        if let Some(start) = &replacements.start
            && let Ok(main) = declared.unwrap_or_else(|| self.main_variable(start))
        {
            self.replaced.insert(main, Replacement::Written(start.clone()));
        }
    }

    fn check_replaceable(&mut self, name: &Name) -> Checked<()> {
        let Document { file, root, .. } = self.document;
        let Name { text, span } = name;
        if file.params.contains_key(text) || file.state.contains_key(text) {
            return Ok(());
        }
        let known = file.params.keys().chain(file.state.keys()).map(String::as_str);
        let error =
            Diagnostic::new(Code::UnknownName, format!("there is no param or variable `{text}`"))
                .at(span, "not in the puzzle");
        self.fail(match file.define.contains_key(text) {
            true => error
                .at(&key(root.get("define"), text).span, "this is a definition")
                .help("move it to `[params]` to make it replaceable"),
            false => error.help(suggest(text, "params and variables", known)),
        })
    }

    /// The only variable, or the only one that is a list or a grid.
    pub(super) fn main_variable(&mut self, board: &Text) -> Checked<String> {
        let names = &self.document.file.state;
        let boards: Vec<_> = if names.len() == 1 {
            names.keys().cloned().collect()
        } else {
            // Shapes are known only once the starts are, so those are worked out unreplaced.
            let mut trial = Builder::new(self.document);
            trial.replaced = self.replaced.clone();
            trial.declare_everything();
            if trial.checker.reporter.error_count() > 0 {
                return Err(crate::source::Reported);
            }
            trial.boards().map(|found| found.variable.name.text.clone()).collect()
        };
        match &boards[..] {
            [only] => Ok(only.clone()),
            _ => self.fail(
                Diagnostic::new(Code::Ambiguous, "it is not clear which variable this is for")
                    .at(&board.content(), "this needs a main variable")
                    .help("name one with `main` in `[input]`, or replace a start with `--set NAME=VALUE`")
                    .help(suggest("", "variables", names.keys().map(String::as_str))),
            ),
        }
    }

    /// Cuts a replacement into cells, in the way of the value that it replaces.
    pub(super) fn cut(
        &mut self,
        replacement: &Replacement,
        like: Shape,
        drawing: Drawing,
        ty: &Type,
    ) -> Checked<Arc<Board>> {
        let text = match replacement {
            Replacement::Cut(board) => return Ok(Arc::clone(board)),
            Replacement::Shared(shared) => return Ok(Arc::clone(&shared.board)),
            Replacement::Tree(node) => return self.check(Board::listed(node)).map(Arc::new),
            Replacement::Written(text) => text,
        };
        let array = match ty.is_cell() {
            _ if like == Shape::Scalar => None,
            // Round brackets about a cell are not those of a row.
            true if !text.value.trim_start().starts_with('[') => None,
            true => read_array(&text.content()).ok().map(|array| Board::listed(&array)),
            false => drawing.cut_array(text),
        };
        let board = match array {
            // Brackets that make no array may be symbols.
            Some(array) if array.is_ok() || *ty != Type::Symbol || text.value.contains(',') => {
                array
            }
            _ if like == Shape::Scalar && !ty.is_cell() => Ok(Board::whole(text)),
            _ => drawing.cut(text),
        };
        let board = self.check(board)?;
        self.warn_of_joined_cells(&board, drawing.split);
        Ok(Arc::new(board))
    }

    /// The shape that `board` takes in place of a value of shape `like`.
    pub(super) fn conform(
        &mut self,
        found: Shape,
        like: Shape,
        owner: &Name,
        span: &Span,
    ) -> Checked<Shape> {
        match (like, found) {
            (Shape::Scalar, _) if found.cell_count() == 1 => Ok(Shape::Scalar),
            (
                Shape::List(_),
                Shape::Scalar | Shape::List(_) | Shape::Grid(1, _) | Shape::Grid(_, 1),
            ) => Ok(Shape::List(found.cell_count())),
            (Shape::Grid(..), Shape::Grid(..)) => Ok(found),
            (Shape::Grid(..), _) if found.cell_count() == like.cell_count() => Ok(like),
            (Shape::Grid(..), _) if found.cell_count() > 0 => {
                Ok(Shape::Grid(1, found.cell_count()))
            }
            _ => self.fail(
                Diagnostic::new(
                    Code::Shape,
                    format!("this has the wrong shape for `{}`", owner.text),
                )
                .at(span, format!("this is {}", found.describe()))
                .at(&owner.span, format!("this is {}", like.describe()))
                .help("a list stays a list, and a grid a grid"),
            ),
        }
    }

    /// The value of a board that replaces one of shape `like`.
    pub(super) fn replacing_value(
        &mut self,
        board: &Board,
        like: Shape,
        alphabet: &Alphabet,
        owner: &Name,
    ) -> Checked<(Shape, Value)> {
        let (found, cells) = if alphabet.ty.is_cell() {
            self.pairs(board, alphabet)?
        } else {
            let cells = alphabet.read(board, &mut self.checker.symbols);
            (board.shape, self.check(cells)?)
        };
        let shape = self.conform(found, like, owner, &board.span)?;
        Ok((shape, shaped(shape, cells)))
    }

    /// Cells are given as pairs of numbers, and directions by name too.
    fn pairs(&mut self, board: &Board, alphabet: &Alphabet) -> Checked<(Shape, Items)> {
        let mut numbers = Vec::new();
        for (index, written) in board.cells().enumerate() {
            match DIRECTIONS.iter().find(|named| named.0.eq_ignore_ascii_case(written)) {
                Some(&(_, row, col)) => numbers.extend([row, col]),
                None => {
                    let number = alphabet.cell(board, index, &mut self.checker.symbols);
                    let number = self.check(number)?;
                    // One sign stands for a whole cell.
                    numbers.extend(std::iter::repeat_n(
                        number.int(),
                        if number == Unknown::MARK { 2 } else { 1 },
                    ));
                }
            }
        }
        let (pairs, []) = numbers.as_chunks() else {
            return self.fail(alphabet.wrong_type(board.span.text(), &board.span));
        };
        let cells = pairs.iter().map(|&[row, col]| Value::Cell(row, col)).collect();
        Ok((Shape::List(pairs.len()), Items::Values(cells)))
    }

    /// Points at what the run replaced, for an error that the file alone may not have.
    pub(super) fn blame_replacements(&self, error: Diagnostic) -> Diagnostic {
        const SHOWN: usize = 4;
        let recent = self.replaced.iter().rev().take(SHOWN).rev();
        recent.fold(error, |error, (name, replacement)| error.at(&replacement.span(), name))
    }
}

pub fn drawn_text(node: &Node) -> Option<Text> {
    match &node.kind {
        Kind::Text(drawing) => Some(node.text(drawing)),
        _ => None,
    }
}
