//! `unknown`: the cells of a start that are to be filled in, and what such a file may not have.

use std::sync::Arc;

use super::Builder;
use super::starts::{Declared, Start};
use super::variables::Resolved;
use crate::lang::check::Checked;
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::model::domain::Domain;
use crate::model::{Unknown, shaped};
use crate::source::{Code, Diagnostic, Span};
use crate::spec::{Document, Scalar};

/// The sections that speak of moves, and what to write in their place.
const ABOUT_MOVES: [(&str, &str); 8] = [
    ("reactions", "leave them out"),
    ("moves", "either fill cells in, or make moves: leave out `unknown` or `[[moves]]`"),
    ("scramble", "leave it out"),
    ("normalise", "leave it out"),
    ("maximise", "write `maximise = \"...\"` in `[goal]`"),
    ("avoid", "say in the goal that this must not hold"),
    ("heuristics", "leave it out; the solver needs no estimate"),
    ("search", "leave it out; the solver is chosen by the goal's form"),
];

impl Builder<'_> {
    pub(super) fn refuse_moves_beside_unknowns(&mut self) {
        let Document { file, root, .. } = self.document;
        let Some((name, _)) = file.state.iter().find(|(_, it)| it.unknown.is_some()) else {
            return;
        };
        for (key, help) in ABOUT_MOVES.into_iter().filter(|it| root.find(it.0).is_some()) {
            let error =
                Diagnostic::new(Code::UnknownKey, format!("a fill-in puzzle has no `{key}`"))
                    .at(root.key(key), "this is for puzzles with moves")
                    .at(
                        root.get("state").get(name).key("unknown"),
                        "this makes it a fill-in puzzle",
                    );
            self.checker.reporter.report(error.help(help));
        }
    }

    /// With no moves, a stray value in several cells was probably meant to be filled in.
    pub(super) fn check_start_cell(
        &self,
        index: usize,
        cell: &Value,
        owner: &Resolved,
        span: impl FnOnce() -> Span,
    ) -> Result<(), Diagnostic> {
        self.code_of(cell, owner, span).map(drop).map_err(|error| {
            let is_repeated = self.start[index].cells().filter(|it| it == cell).nth(1).is_some();
            let is_plain = self.document.file.moves.is_empty() && owner.variable.unknown.is_none();
            let sign = match cell {
                Value::Int(number) => number.to_string(),
                &Value::Symbol(symbol) => format!("{:?}", self.checker.symbols.name(symbol)),
                _ => return error,
            };
            match is_repeated && is_plain {
                true => {
                    error.help(format!("to have these cells filled in, add `unknown = {sign}`"))
                }
                false => error,
            }
        })
    }

    /// A computed start with a mark in each cell that holds the variable's `unknown`. If that is
    /// every cell, the type of the start says nothing, and is that of the `values`.
    pub(super) fn with_marks(
        &self,
        index: usize,
        start: Value,
        ty: Type,
        declared: Option<&Declared>,
    ) -> (Value, Type) {
        let Some(sign) = &self.written(index).1.unknown else { return (start, ty) };
        let is_sign = |cell: &Value| self.checker.symbols.show(cell, &ty) == sign.written();
        let cells: Vec<_> =
            start.cells().map(|it| if is_sign(&it) { Unknown::MARK } else { it }).collect();
        let is_empty = cells.iter().all(|it| *it == Unknown::MARK);
        let marked = match &start {
            Value::Seq(seq) => Value::seq(Items::Values(cells), seq.cols),
            _ => cells[0].clone(),
        };
        (marked, declared.filter(|_| is_empty).map_or(ty, |it| it.0.clone()))
    }

    /// Notes which cells of the start are marked, and gives them something of their own type to hold.
    pub(super) fn take_marks(
        &mut self,
        index: usize,
        start: &mut Start,
        declared: Option<&Declared>,
    ) -> Checked<()> {
        let (name, variable, node) = self.written(index);
        let Some(sign) = &variable.unknown else { return Ok(()) };
        let error = |code, message: String| {
            Diagnostic::new(code, message).at(node.key("unknown"), "its cells are to be filled in")
        };
        if variable.values.is_none() {
            let error =
                error(Code::MissingKey, format!("`{}` has no `values` to fill in", name.text));
            return self.fail(error.help("add them, as in `values = \"range(1, 10)\"`"));
        }
        if start.sets.is_some() {
            let error =
                error(Code::Type, format!("`{}` holds sets, which cannot be unknown", name.text));
            return self
                .fail(error.help("use a list of booleans, with one for each possible member"));
        }
        let text = start.alphabet.unknown.clone().unwrap_or_else(|| sign.written());
        let ty = &start.alphabet.ty;
        let values = declared.and_then(|it| Domain::of(&it.1));
        let is_free = |it: &Value| values.as_ref().is_none_or(|all| all.encode(it).is_none());
        let stand_in = match (ty, text.parse()) {
            (Type::Symbol, _) => Some(Value::Symbol(self.checker.symbols.intern(&text))),
            (Type::Int, Ok(number)) => Some(Value::Int(number)),
            (Type::Int, _) => [0, -1, i64::MIN + 1].into_iter().map(Value::Int).find(is_free),
            (Type::Bool, _) => Some(Value::Bool(text == "true")),
            _ => declared.map(|it| it.1.get(0)),
        };
        let stand_in = stand_in.unwrap_or(Value::Cell(0, 0));
        let is_marked = |it: &Value| [Unknown::MARK, Value::Cell(i64::MIN, i64::MIN)].contains(it);
        let cells: Arc<[bool]> = self.start[index].cells().map(|it| is_marked(&it)).collect();
        let held =
            self.start[index].cells().map(|it| if is_marked(&it) { stand_in.clone() } else { it });
        self.start[index] = shaped(start.shape, Items::Values(held.collect()));
        let sign = match sign {
            &Scalar::Integer(number) if *ty != Type::Symbol => {
                Value::Int(text.parse().unwrap_or(number))
            }
            _ if self.checker.symbols.show(&stand_in, ty) == text => stand_in.clone(),
            _ => Value::Symbol(self.checker.symbols.intern(&text)),
        };
        (start.alphabet.unknown, start.unknown) = (None, Some(Unknown { sign, stand_in, cells }));
        Ok(())
    }

    pub(super) fn check_sign(
        &mut self,
        index: usize,
        unknown: &Unknown,
        domain: &Domain,
    ) -> Checked<()> {
        if unknown.sign != unknown.stand_in || domain.encode(&unknown.sign).is_none() {
            return Ok(());
        }
        let (name, _, node) = self.written(index);
        self.fail(
            Diagnostic::new(
                Code::WrongValue,
                format!("the `unknown` of `{}` is one of its values", name.text),
            )
            .at(&node.get("unknown").span, "this cannot be told from a given")
            .at(&node.get("values").span, "since it is among these")
            .help("take it out of `values`, or choose another sign, such as `-1` or `\"?\"`"),
        )
    }
}
