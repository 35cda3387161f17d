//! `[level]`: one drawing fills the layers through its legend.

use std::sync::Arc;

use indexmap::IndexMap;

use super::starts::{Declared, Start, too_large};
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr};
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::model::display::Signs;
use crate::model::shaped;
use crate::source::wording::{count, grouped, listing, suggest};
use crate::source::{Code, Diagnostic, Reported, Text, limits};
use crate::spec::board::{Board, Shape};
use crate::spec::{Drawing, LEVEL, Level, NO_PIECE, Split};

/// Signs that a pattern gives a meaning to.
const RESERVED: [char; 10] = ['+', '|', '!', ':', ';', '/', '{', '}', '?', '.'];

/// The level as it is drawn.
pub struct Drawn {
    shape: Shape,
    pub signs: Signs,
    /// For each cell, the number of its sign.
    cells: Vec<usize>,
}

fn words(text: &Text) -> impl Iterator<Item = Text> {
    text.value.split_whitespace().map(|word| text.part(word))
}

impl Builder<'_> {
    /// The layers are the first variables.
    pub(super) fn layer_count(&self) -> usize {
        self.document.file.level.as_ref().map_or(0, |it| it.layers.len())
    }

    /// Each piece with its layer.
    fn pieces(&mut self, level: &Level) -> Checked<IndexMap<String, (usize, Text)>> {
        let (table, mut pieces) = (self.document.root.get(LEVEL).get("layers"), IndexMap::new());
        if level.layers.is_empty() {
            let error = Diagnostic::new(Code::MissingKey, "the level has no layers")
                .at(&table.span, "this is empty");
            return self
                .fail(error.help("name each with its pieces, as in `things = \"wall crate\"`"));
        }
        if level.layers.len() > limits::LAYERS {
            let message = format!("a level has a limit of {}", count(limits::LAYERS, "layer"));
            return self
                .fail(Diagnostic::new(Code::Limit, message).at(&table.span, "these are more"));
        }
        let texts = level.layers.iter().map(|(name, pieces)| pieces.texts(table.get(name)));
        let texts = Vec::from_iter(
            texts
                .enumerate()
                .flat_map(|(layer, texts)| texts.into_iter().map(move |it| (layer, it))),
        );
        let each = texts.iter().flat_map(|(layer, text)| words(text).map(|word| (*layer, word)));
        all(each.map(|(layer, word)| {
            let (name, span) = (word.value.to_string(), word.whole.clone());
            let error = if name.contains(RESERVED) || name.contains(',') {
                Diagnostic::new(Code::WrongValue, format!("`{name}` cannot be the name of a piece"))
                    .at(&span, "a pattern could not refer to this")
                    .help("use letters, digits and `_`, and separate the names by spaces")
            } else if level.layers.contains_key(&name) {
                Diagnostic::new(Code::Duplicate, format!("`{name}` is both a piece and a layer"))
                    .at(&span, "the piece")
                    .at(table.key(&name), "the layer")
            } else if let Some((_, first)) = pieces.insert(name.clone(), (layer, word)) {
                Diagnostic::new(Code::Duplicate, format!("the piece `{name}` is named twice"))
                    .at(&span, "here")
                    .at(&first.whole, "and here")
                    .help("each piece belongs to one layer")
            } else {
                return Ok(());
            };
            self.fail(error)
        }))
        .map(|()| pieces)
    }

    fn signs(&mut self, level: &Level) -> Checked<Signs> {
        let (pieces, table) = (self.pieces(level)?, self.document.root.get(LEVEL).get("legend"));
        let mut signs: Signs = all(level.legend.iter().map(|(sign, meaning)| {
            let (text, mut held) =
                (table.get(sign).text(meaning), vec![None::<Text>; level.layers.len()]);
            for word in words(&text) {
                let Some(&(layer, _)) = pieces.get(&*word.value) else {
                    let error = Diagnostic::new(
                        Code::NotAValue,
                        format!("there is no piece `{}`", word.value),
                    );
                    let help = suggest(&word.value, "pieces", pieces.keys().map(String::as_str));
                    return self.fail(error.at(&word.whole, "no layer has it").help(help));
                };
                if let Some(other) = held[layer].replace(word.clone()) {
                    let error =
                        Diagnostic::new(Code::Board, "a cell holds one piece on each layer");
                    return self.fail(
                        error
                            .at(&word.whole, "this one")
                            .at(&other.whole, "is on the same layer as this"),
                    );
                }
            }
            Ok((sign.clone(), held.into_iter().map(|it| Some(it?.value.to_string())).collect()))
        }))?;
        signs.entry(" ".to_owned()).or_insert(vec![None; level.layers.len()]);
        Ok(signs)
    }

    /// The board that replaces the file's, or else the one of its own that is asked for.
    fn level_board(&mut self, level: &Level) -> Checked<Arc<Board>> {
        let (drawing, boards) =
            (Drawing::named(self.document, LEVEL).unwrap_or_default(), level.board.all());
        if let Some(replacement) = self.replaced.get(LEVEL).cloned() {
            return self.cut(&replacement, Shape::Grid(1, 1), drawing, &Type::Symbol);
        }
        let Some(own) = boards.get(self.level_number) else {
            let message = format!(
                "there is no instance {}: the file has {}",
                self.level_number + 1,
                count(boards.len(), "level")
            );
            return self.fail(Diagnostic::new(Code::Usage, message));
        };
        let text = self.document.root.get(LEVEL).get("board").item(self.level_number).text(own);
        self.check(Board::draw(&text, level.split.or(Some(Split::Chars)), false)).map(Arc::new)
    }

    /// The drawing, as the grid of its signs.
    pub(super) fn level_param(&mut self, name: &Name, level: &Level) -> Checked<Expr> {
        let (signs, board) = (self.signs(level), self.level_board(level));
        let (signs, board) = (signs?, board?);
        let shape = match board.shape {
            Shape::Grid(..) => board.shape,
            _ => Shape::Grid(1, board.len()),
        };
        let total = board.len().saturating_mul(level.layers.len());
        if board.len() > limits::STATE_CELLS {
            return self.fail(too_large(&board.span, board.len()));
        } else if total > limits::LEVEL_CELLS {
            let message =
                format!("a level's layers have a limit of {}", count(limits::LEVEL_CELLS, "cell"));
            return self.fail(
                Diagnostic::new(Code::Limit, message)
                    .at(&board.span, format!("this makes them {}", grouped(total))),
            );
        }
        let cells = board.cells().enumerate().map(|(at, sign)| {
            let mut others =
                signs.keys().enumerate().filter(|it| it.1.to_lowercase() == sign.to_lowercase());
            signs
                .get_index_of(sign)
                .or_else(|| others.next().filter(|_| others.next().is_none()).map(|it| it.0))
                .ok_or_else(|| {
                    Diagnostic::new(Code::NotAValue, format!("the legend has no `{sign}`"))
                        .at(&board.cell_span(at), "this stands for nothing")
                        .help(format!("its signs are {}", listing(level.legend.keys())))
                })
        });
        let cells: Vec<_> = self.check(cells.collect())?;
        let symbols =
            Vec::from_iter(signs.keys().map(|it| Value::Symbol(self.checker.symbols.intern(it))));
        let grid =
            shaped(shape, Items::Values(cells.iter().map(|&it| symbols[it].clone()).collect()));
        self.level = Some(Drawn { shape, signs, cells });
        Ok(expr::constant(grid, Type::grid(Type::Symbol), &name.span))
    }

    pub(super) fn layer_start(
        &mut self,
        layer: usize,
        declared: Option<&Declared>,
    ) -> Checked<(Start, Value)> {
        let (Drawn { shape, signs, cells }, (ty, values)) =
            self.level.as_ref().zip(declared).ok_or(Reported)?;
        let pieces = signs.values().map(|it| it[layer].as_deref().unwrap_or(NO_PIECE));
        let pieces =
            Vec::from_iter(pieces.map(|it| Value::Symbol(self.checker.symbols.intern(it))));
        let value =
            shaped(*shape, Items::Values(cells.iter().map(|&it| pieces[it].clone()).collect()));
        let alphabet = self.alphabet(layer, ty, values.iter());
        Ok((Start::computed(*shape, alphabet, Drawing::computed(Some(Split::Words))), value))
    }
}
