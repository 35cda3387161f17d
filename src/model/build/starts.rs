//! A variable's start: drawn, computed or replaced.

use std::sync::Arc;

use super::cells::{Alphabet, legend_of};
use super::replacements::{drawn_text, unquoted};
use super::sets::{StoredSets, holds_sets};
use super::spellings::tell_number_from_unknown;
use super::{Builder, Replacement};
use crate::lang::check::Checked;
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::{Unknown, shaped};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic, Reported, Span, Text, limits};
use crate::spec::board::{Board, Shape};
use crate::spec::{self, Drawing};

pub struct Start {
    pub shape: Shape,
    pub alphabet: Alphabet,
    pub drawing: Drawing,
    /// The cells of the file's own start, if a replacement has taken its place.
    pub replaced: Option<Value>,
    /// Where the start's cells are written, unless they are computed.
    pub board: Option<Arc<Board>>,
    /// The universe and the type of its sets, if it holds any.
    pub sets: Option<(Arc<Seq>, Type)>,
    pub unknown: Option<Unknown>,
    pub padding: Option<Value>,
    pub depth: usize,
    pub keys: Option<Arc<[String]>>,
}

impl Start {
    pub fn computed(shape: Shape, alphabet: Alphabet, drawing: Drawing) -> Start {
        Start {
            shape,
            alphabet,
            drawing,
            replaced: None,
            board: None,
            sets: None,
            unknown: None,
            padding: None,
            depth: 1,
            keys: None,
        }
    }
}

/// What `values` declares: the type of a cell, and the list.
pub type Declared = (Type, Arc<Seq>);

impl Builder<'_> {
    pub(super) fn find_start(&mut self, index: usize) -> Checked<Start> {
        let (name, variable, node) = self.written(index);
        let declared = self.declared_values(index)?;
        let keys = variable.keys.as_ref().map(|it| self.keys(index, it)).transpose()?;
        let (mut start, value) = match (&variable.start, &variable.start_from) {
            _ if index < self.layer_count() => self.layer_start(index, declared.as_ref())?,
            (Some(_), None) => self.drawn_start(index, declared.as_ref())?,
            (None, Some(text)) => {
                self.computed_start(index, &node.get("start_from").text(text), declared.as_ref())?
            }
            (Some(_), Some(_)) => {
                return self.fail(
                    Diagnostic::new(Code::Duplicate, format!("`{}` has two starts", name.text))
                        .at(node.key("start_from"), "this one")
                        .at(node.key("start"), "and this")
                        .help("keep `start` for a literal, or `start_from` for an expression"),
                );
            }
            (None, None) if let Some(keys) = &keys => {
                let marks =
                    shaped(keys.shape, Items::Values(vec![Unknown::MARK; keys.shape.cell_count()]));
                let ty = declared.as_ref().map_or(Type::Int, |it| it.0.clone());
                (self.start_of(index, keys.shape, &marks, &ty, declared.as_ref()), marks)
            }
            (None, None) => {
                return self.fail(
                    Diagnostic::new(Code::MissingKey, format!("`{}` has no start", name.text))
                        .at(&name.span, "`start` is missing")
                        .help("add `start` with a literal, or `start_from` with an expression"),
                );
            }
        };
        self.start[index] = value;
        let replacement = self.replaced.get(&name.text).cloned();
        if let Some(replacement) = &replacement
            && (start.sets.is_some() || matches!(start.alphabet.ty, Type::Tuple(_)))
        {
            // No board can draw a set or a tuple.
            let Replacement::Written(text) = replacement else {
                let error = Diagnostic::new(
                    Code::Input,
                    format!("`{}` cannot be read from data", name.text),
                );
                return self.fail(
                    error
                        .at(&name.span, "this holds sets or tuples")
                        .help("read a param, and use it in `start_from`"),
                );
            };
            (start, self.start[index]) = self.computed_start(index, text, declared.as_ref())?;
        } else if let Some(replacement) = replacement {
            let board = self.cut(&replacement, start.shape, start.drawing, &start.alphabet.ty)?;
            let board = unquoted(board, start.board.as_deref(), &start.alphabet.ty);
            if variable.values.is_none() {
                self.admit_symbols(&mut start.alphabet, &board)?;
            } else if declared.is_none() {
                // Its `values` depend on the start, so they may take in one more number.
                tell_number_from_unknown(&mut start.alphabet, &board);
            }
            let (shape, value) =
                self.replacing_value(&board, start.shape, &start.alphabet, &name)?;
            self.check_spellings(&board, &value, &start.alphabet, start.board.as_deref())?;
            let replaced = Some(std::mem::replace(&mut self.start[index], value));
            start = Start { shape, replaced, board: Some(board), ..start };
        }
        if start.shape.cell_count() > limits::STATE_CELLS {
            let span = start.board.as_ref().map_or(&name.span, |board| &board.span);
            return self.fail(too_large(span, start.shape.cell_count()));
        }
        keys.map_or(Ok(()), |keys| self.give_keys(index, &mut start, keys))?;
        self.make_room(index, &mut start, declared.as_ref())?;
        self.take_marks(index, &mut start, declared.as_ref())?;
        if let Some(depth) = &variable.depth {
            let board = start.board.as_ref().map_or(&name.span, |board| &board.span);
            start.depth = self.size(depth, node, "depth")?;
            self.give_depth(&name, (start.depth, &node.get("depth").span), (start.shape, board))?;
        }
        Ok(start)
    }

    /// An alphabet for cells of a known type, with the symbols among `values`.
    pub(super) fn alphabet(
        &self,
        index: usize,
        ty: &Type,
        values: impl Iterator<Item = Value>,
    ) -> Alphabet {
        let (name, variable, _) = self.written(index);
        let names = values.map_while(|value| match value {
            Value::Symbol(symbol) => Some(self.checker.symbols.name(symbol).to_owned()),
            _ => None,
        });
        Alphabet {
            owner: name.text,
            ty: ty.clone(),
            legend: legend_of(variable),
            blank: variable.blank.as_ref().map(spec::Scalar::written),
            unknown: variable.unknown.as_ref().map(spec::Scalar::written),
            symbols: names.collect(),
        }
    }

    fn drawn_start(
        &mut self,
        index: usize,
        declared: Option<&Declared>,
    ) -> Checked<(Start, Value)> {
        let (name, variable, node) = self.written(index);
        let node = node.get("start");
        let known = declared.map(|(ty, values)| self.alphabet(index, ty, values.iter()));
        let board = match (drawn_text(node), &known) {
            (Some(text), Some(known)) if known.symbols.contains(&*text.value) => {
                Board::whole(&text)
            }
            _ => self.literal(node, variable.split, variable.pad)?,
        };
        let alphabet = match known {
            Some(known) => known,
            None => {
                self.check(self.alphabet(index, &Type::Int, [].into_iter()).fitted_to(&board))?
            }
        };
        if alphabet.ty.field_count().is_some() {
            let kind = if alphabet.ty.is_cell() { "cells" } else { "tuples" };
            return self.fail(
                Diagnostic::new(
                    Code::Type,
                    format!("`{}` holds {kind}, which `start` cannot give", name.text),
                )
                .at(&node.span, "this is a literal")
                .help("write an expression: `start_from = \"(0, 0)\"`"),
            );
        }
        self.check_storable(&alphabet.ty, &node.span)?;
        let cells = alphabet.read(&board, &mut self.checker.symbols).map_err(|error| {
            match board.is_drawn() {
                true if self.checker.global(board.span.text()).is_some()
                    || board.span.text().contains('(') =>
                {
                    error.help("`start` is a literal; for an expression, write `start_from`")
                }
                _ => error,
            }
        });
        let value = shaped(board.shape, self.check(cells)?);
        let drawing = Drawing::of(&board, variable.split, &variable.legend).of_variable(variable);
        let shape = board.shape;
        Ok((
            Start { board: Some(Arc::new(board)), ..Start::computed(shape, alphabet, drawing) },
            value,
        ))
    }

    fn computed_start(
        &mut self,
        index: usize,
        text: &Text,
        declared: Option<&Declared>,
    ) -> Checked<(Start, Value)> {
        let (name, variable, node) = self.written(index);
        let function = self.check_when_ready(text, false).or_else(|cycle| {
            let message = format!("the start of `{}` depends on itself", name.text);
            let error = Diagnostic::new(Code::Cycle, message)
                .at(&cycle.ok_or(Reported)?, "this start is not known yet")
                .at(&text.content(), "needed here")
                .help("give one of these variables a start that reads only params");
            self.fail(error)
        })?;
        let (mut ty, mut value) = (function.body.ty.of_cell().clone(), self.evaluate(&function)?);
        if holds_sets(&function.body.ty) {
            let values = declared.map(|(ty, all)| (ty, all, &node.get("values").span));
            let StoredSets { universe, ty, shape, start } = self.store_sets(
                (index, &name),
                (&value, &function.body.ty, &text.content()),
                values,
            )?;
            let (alphabet, sets) =
                (self.alphabet(index, &Type::Int, [].into_iter()), Some((universe, ty)));
            return Ok((
                Start { sets, ..Start::computed(shape, alphabet, Drawing::default()) },
                start,
            ));
        }
        if matches!(ty, Type::Map(_)) || ty.is_set() {
            self.check_storable(&ty, &text.content())?;
        }
        if let Some(cell) = ty.item().cloned() {
            value = match variable.capacity {
                Some(_) => as_padded_rows(value.as_seq()),
                None => self.check(stack_rows(value.as_seq(), &text.content()))?,
            };
            ty = cell;
        }
        if let (Type::Nothing, Some(_), Some((declared, _))) = (&ty, &variable.capacity, declared) {
            ty = declared.clone();
        }
        let shape = match &value {
            Value::Seq(seq) if seq.cols.is_some() => Shape::Grid(seq.size().0, seq.size().1),
            Value::Seq(seq) => Shape::List(seq.len()),
            _ => Shape::Scalar,
        };
        if shape.cell_count() > limits::STATE_CELLS {
            return self.fail(too_large(&text.content(), shape.cell_count()));
        }
        (value, ty) = self.with_marks(index, value, ty, declared);
        let start = self.start_of(index, shape, &value, &ty, declared);
        self.check_storable(&start.alphabet.ty, &text.content())?;
        Ok((start, value))
    }

    /// For a start that is not drawn, whose cells are of type `ty`.
    fn start_of(
        &self,
        index: usize,
        shape: Shape,
        value: &Value,
        ty: &Type,
        declared: Option<&Declared>,
    ) -> Start {
        let variable = self.written(index).1;
        let alphabet = match declared {
            Some((declared, values)) => {
                let is_declared_type = ty.join_keys(declared).is_some();
                self.alphabet(index, if is_declared_type { declared } else { ty }, values.iter())
            }
            None => self.alphabet(index, ty, value.cells()),
        };
        let drawing = match (&alphabet.ty, declared) {
            (Type::Int | Type::Symbol, Some((_, values))) => {
                Drawing::of_values(&self.spelled(values.iter(), &alphabet.ty), shape, variable)
            }
            (Type::Int | Type::Symbol, None) => {
                Drawing::of_values(&self.spelled(value.cells(), &alphabet.ty), shape, variable)
            }
            (Type::Bool, _) => Drawing::of_values(&[true.to_string()], shape, variable),
            _ => Drawing::computed(variable.split).of_variable(variable),
        };
        Start::computed(shape, alphabet, drawing)
    }

    /// Enough of the different `values` to tell how they are written.
    fn spelled(&self, values: impl Iterator<Item = Value>, ty: &Type) -> Vec<String> {
        const ENOUGH: usize = 32;
        let mut distinct = Vec::new();
        for value in values.filter(|it| *it != Unknown::MARK) {
            if distinct.len() == ENOUGH {
                break;
            } else if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        distinct.iter().map(|it| self.checker.symbols.show(it, ty)).collect()
    }
}

/// A list of rows as a grid.
pub fn stack_rows(rows: &Seq, span: &Span) -> Result<Value, Diagnostic> {
    let widths = || rows.iter().map(|row| row.as_seq().len());
    let (narrowest, widest) = (widths().min().unwrap_or(0), widths().max().unwrap_or(0));
    if narrowest == 0 || narrowest != widest {
        return Err(Diagnostic::new(
            Code::Board,
            "a grid's rows must be equally long, and not empty",
        )
        .at(span, format!("these have from {narrowest} to {}", count(widest, "cell"))));
    }
    let cells = rows.len().saturating_mul(widest);
    if cells > limits::STATE_CELLS {
        return Err(too_large(span, cells));
    }
    let cells = rows.iter().flat_map(|row| row.cells().collect::<Vec<_>>());
    Ok(Value::seq(Items::Values(cells.collect()), Some(widest)))
}

pub fn too_large(span: &Span, cells: usize) -> Diagnostic {
    let message = format!("the state has a limit of {}", count(limits::STATE_CELLS, "cell"));
    Diagnostic::new(Code::Limit, message)
        .at(span, format!("this makes it {}", grouped(cells)))
        .help("a board that no move changes belongs in `[params]`")
}

/// Lists of any lengths as a grid, in which [`Unknown::MARK`] fills the short rows.
fn as_padded_rows(lists: &Seq) -> Value {
    let widest = lists
        .iter()
        .map(|it| it.as_seq().len())
        .max()
        .unwrap_or(0)
        .clamp(1, limits::STATE_CELLS + 1);
    let rows = lists.iter().take(1 + limits::STATE_CELLS / widest).flat_map(|row| {
        Vec::from_iter(row.cells().chain(std::iter::repeat(Unknown::MARK)).take(widest))
    });
    Value::seq(Items::Values(rows.collect()), Some(widest))
}
