//! `[state]`: each variable's type, shape, values and start.

use std::sync::Arc;

use super::cells::Alphabet;
use super::params::type_of;

use super::sets::word_domain;
use super::starts::{Declared, Start, too_large};
use super::{Builder, all, key};
use crate::lang::check::{Checked, mismatch};
use crate::lang::expr::Function;
use crate::lang::parse_expression;
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::Variable;
use crate::model::domain::Domain;
use crate::model::play::explain_values;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reported, Span, Text, limits};
use crate::spec::board::{Board, Shape};
use crate::spec::{self, Drawing, Node, Values};

pub enum Progress {
    Waiting,
    /// Its start is known, which is all that an expression needs.
    Started(Box<Start>),
    Done(Box<Resolved>),
    Failed,
}

pub struct Resolved {
    pub variable: Variable,
    pub alphabet: Alphabet,
    pub drawing: Drawing,
    /// Where its start is given.
    pub origin: Span,
}

impl<'a> Builder<'a> {
    pub(super) fn written(&self, index: usize) -> (Name, &'a spec::Variable, &'a Node) {
        let (name, variable) =
            self.document.file.state.get_index(index).expect("a variable's index");
        let table = self.document.root.get("state");
        (key(table, name), variable, table.get(name))
    }

    pub(super) fn resolved(&self, index: usize) -> Checked<&Resolved> {
        match &self.variables[index] {
            Progress::Done(resolved) => Ok(resolved),
            _ => Err(Reported),
        }
    }

    /// The variables that are lists or grids.
    pub(super) fn boards(&self) -> impl Iterator<Item = &Resolved> {
        let resolved = (0..self.variables.len()).filter_map(|index| self.resolved(index).ok());
        resolved
            .filter(|found| found.variable.shape != Shape::Scalar && found.variable.sets.is_none())
    }

    pub(super) fn resolve_variables(&mut self) {
        if self.variables.is_empty() {
            let error = Diagnostic::new(Code::MissingKey, "the state has no variables")
                .at(self.document.root.key("state"), "this is empty")
                .help("add one, such as `[state.board]` with a `start`");
            self.checker.reporter.report(error);
        }
        (0..self.variables.len()).for_each(|index| self.start_variable(index));
        let (mut slots, mut in_layers) = (0, 0);
        for index in 0..self.variables.len() {
            let started = std::mem::replace(&mut self.variables[index], Progress::Failed);
            if let Progress::Started(start) = started
                && let Ok(resolved) = self.complete(index, *start, slots)
            {
                slots = resolved.variable.slots().end;
                self.variables[index] = Progress::Done(Box::new(resolved));
                in_layers = if index < self.layer_count() { slots } else { in_layers };
                if slots - in_layers > limits::STATE_CELLS {
                    self.variables[index] = Progress::Failed;
                    self.checker
                        .reporter
                        .report(too_large(&self.written(index).0.span, slots - in_layers));
                    return;
                }
            }
        }
    }

    fn start_variable(&mut self, index: usize) {
        if !matches!(self.variables[index], Progress::Waiting) {
            return;
        }
        self.resolving.push(index);
        let start = self.find_start(index);
        self.resolving.pop();
        let ty = start.as_ref().map(|start| type_of(start.shape, start.alphabet.ty.clone()));
        self.checker.settle(&self.written(index).0.text, ty.map_err(|reported| *reported));
        self.variables[index] =
            start.map_or(Progress::Failed, |it| Progress::Started(Box::new(it)));
    }

    /// Checks an expression, first finding the starts of the variables that it reads.
    /// `Err(Some(place))` if one of those is still waiting for this.
    pub(super) fn check_when_ready(
        &mut self,
        text: &Text,
        is_list: bool,
    ) -> Result<Arc<Function>, Option<Span>> {
        let syntax = self.phrase(text, parse_expression).or(Err(None))?;
        loop {
            let checked = self.checker.function(|checker| {
                let value = checker.expression(&syntax)?;
                if is_list && value.ty.field_count().is_none() {
                    checker.sequence(&value)
                } else {
                    Ok(value)
                }
            });
            let Some((awaited, span)) = self.checker.awaited.take() else {
                return checked.or(Err(None));
            };
            self.checker.forget_failures();
            if self.resolving.contains(&awaited) || self.resolving.len() > limits::EXPRESSION_DEPTH
            {
                return Err(Some(span));
            }
            self.start_variable(awaited);
        }
    }

    /// `Ok(None)` if there are no `values`, or if they must wait for the start.
    pub(super) fn declared_values(&mut self, index: usize) -> Checked<Option<Declared>> {
        let (name, variable, node) = self.written(index);
        let node = node.get("values");
        let (ty, values) = match &variable.values {
            None => return Ok(None),
            Some(Values::List(_)) => {
                let board = self.check(Board::listed(node))?;
                if let Shape::Grid(..) = board.shape {
                    return self.fail(
                        Diagnostic::new(Code::WrongValue, "`values` must be one flat list")
                            .at(&node.span, "this has rows")
                            .help("list cells in an expression: `values = \"[(0, 0), (0, 1)]\"`"),
                    );
                }
                let alphabet =
                    self.check(Alphabet::of(&name.text, &board, Default::default(), None))?;
                let cells = alphabet.read(&board, &mut self.checker.symbols);
                (alphabet.ty, Value::seq(self.check(cells)?, None))
            }
            Some(Values::Expression(text)) => {
                let function = match self.check_when_ready(&node.text(text), true) {
                    Ok(function) => function,
                    Err(cycle) => return cycle.map(|_| None).ok_or(Reported),
                };
                let Some(ty) = function.body.ty.item() else {
                    let error = mismatch(&function.body, "`values` must be a list");
                    return self.fail(error.help("write `range(10)`, `cells(map)` or an array"));
                };
                (ty.clone(), self.evaluate(&function)?)
            }
        };
        if values.as_seq().len() == 0 {
            let error = Diagnostic::new(Code::WrongValue, format!("`{}` has no values", name.text));
            return self.fail(self.blame_replacements(error.at(&node.span, "this is empty")));
        }
        self.check_storable(&ty, &node.span)?;
        Ok(Some((ty, Arc::clone(values.as_seq()))))
    }

    pub(super) fn check_storable(&mut self, cell: &Type, span: &Span) -> Checked<()> {
        match cell {
            Type::Bool | Type::Int | Type::Symbol | Type::Cell | Type::Direction => Ok(()),
Type::Tuple(_) if cell.is_key() => Ok(()),
            _ => self.fail(
                Diagnostic::new(Code::Type, format!("a cell of the state cannot be {cell}"))
                    .at(span, "here")
                    .help("the state holds integers, booleans, symbols, cells, and tuples or sets of those"),
            ),
        }
    }

    fn complete(&mut self, index: usize, start: Start, first_slot: usize) -> Checked<Resolved> {
        let (name, written, node) = self.written(index);
        let Start {
            shape,
            mut alphabet,
            drawing,
            replaced,
            board,
            sets,
            unknown,
            padding,
            depth,
            keys,
        } = start;
        let origin =
            board.as_ref().map_or(&node.get("start_from").span, |board| &board.span).clone();
        let blank = alphabet.blank.clone().map(|blank| {
            let value = alphabet.value(&blank, &mut self.checker.symbols);
            let value = value.filter(|_| !alphabet.ty.is_cell());
            self.check(value.ok_or_else(|| alphabet.wrong_type(&blank, &node.get("blank").span)))
        });
        let blank = blank.transpose()?;
        let declared = written.values.as_ref().map(|_| node.get("values").span.clone());
        let values = match self.declared_values(index)? {
            _ if sets.is_some() => Seq::of(Vec::new()),
            Some((ty, values)) if ty.join_keys(&alphabet.ty).is_some() => values,
            Some((ty, _)) => {
                return self.fail(
                    Diagnostic::new(
                        Code::Type,
                        format!("the start of `{}` does not fit its values", name.text),
                    )
                    .at(&origin, format!("this has {}", alphabet.ty.plural()))
                    .at(&node.get("values").span, format!("these are {}", ty.plural())),
                );
            }
            None if alphabet.ty == Type::Bool => {
                Arc::new(Seq { items: Items::Ints(vec![0, 1]), cols: None })
            }
            None => {
                let seen = replaced
                    .iter()
                    .chain([&self.start[index]])
                    .chain(&blank)
                    .flat_map(Value::cells);
                let mut seen: Vec<_> = seen.collect();
                if seen.is_empty() {
                    seen.push(Value::Int(0));
                }
                Arc::new(Seq { items: Items::Values(seen), cols: None })
            }
        };
        let values = match &padding {
            Some(padding) => Seq::of(values.iter().chain([padding.clone()]).collect()),
            None => values,
        };
        let words = sets.as_ref().map(|(universe, _)| word_domain(universe));
        let Some(domain) = words.or_else(|| Domain::of(&values)) else {
            let limit = grouped(limits::LIST_ITEMS);
            let message =
                format!("the rectangle around a variable's values has a limit of {limit} cells");
            let span = declared.as_ref().unwrap_or(&origin);
            return self
                .fail(Diagnostic::new(Code::Limit, message).at(span, "these lie too far apart"));
        };
        alphabet.symbols = self.alphabet(index, &alphabet.ty, values.iter()).symbols;
        let ty = type_of(shape, alphabet.ty.clone());
        unknown.iter().try_for_each(|it| self.check_sign(index, it, &domain))?;
        let variable = Variable {
            name,
            ty,
            shape,
            domain,
            blank,
            first_slot,
            values: declared,
            sets,
            unknown,
            padding,
            depth,
            keys,
        };
        let mut resolved = Resolved { variable, alphabet, drawing, origin };
        if let Some(blank) = &resolved.variable.blank {
            self.check(self.code_of(blank, &resolved, || node.get("blank").span.clone()))?;
        }
        // Pictures leave out a cell that is still to be filled in, as they do a blank.
        let Variable { blank, unknown, domain, .. } = &mut resolved.variable;
        let stand_in = unknown.as_ref().map(|it| it.stand_in.clone());
        *blank = blank.take().or(stand_in.filter(|it| domain.encode(it).is_none()));
        if let Some(board) = board {
            let is_cut_alike = board.len() == shape.cell_count();
            let result = self.known_cells(index, &resolved).try_for_each(|(at, cell)| {
                let span = || if is_cut_alike { board.cell_span(at) } else { board.span.clone() };
                self.check_start_cell(index, &cell, &resolved, span)
            });
            self.check(result)?;
        }
        Ok(resolved)
    }

    /// The cells of a start that are not to be filled in, each after its position.
    fn known_cells(&self, index: usize, owner: &Resolved) -> impl Iterator<Item = (usize, Value)> {
        self.start[index].cells().enumerate().filter(|it| !owner.variable.is_unknown(it.0))
    }

    pub(super) fn code_of(
        &self,
        value: &Value,
        owner: &Resolved,
        span: impl FnOnce() -> Span,
    ) -> Result<u64, Diagnostic> {
        owner.variable.domain.encode(value).ok_or_else(|| self.not_a_value(value, owner, &span()))
    }

    pub(super) fn not_a_value(&self, value: &Value, owner: &Resolved, span: &Span) -> Diagnostic {
        let Resolved { variable, alphabet, .. } = owner;
        let shown = self.checker.symbols.show(value, &alphabet.ty);
        let message = format!("`{shown}` is not a value of `{}`", variable.name.text);
        let error = Diagnostic::new(Code::NotAValue, message).at(span, "not one of its values");
        let error = match alphabet.ty {
            Type::Symbol => error.help(alphabet.advice(&shown)),
            _ => error,
        };
        explain_values(error, &self.checker.symbols, variable)
    }

    /// Computed starts are held to their values last, since a `[[require]]` may say it better.
    pub(super) fn finish_variables(&mut self) -> Checked<Vec<Variable>> {
        all((0..self.variables.len()).map(|index| {
            let resolved = self.resolved(index)?;
            let span = || resolved.origin.clone();
            let checked = self
                .known_cells(index, resolved)
                .try_for_each(|(_, cell)| self.check_start_cell(index, &cell, resolved, span))
                .map(|()| resolved.variable.clone())
                .map_err(|error| self.blame_replacements(error));
            self.check(checked)
        }))
    }

    pub(super) fn warn_of_impossible_symbols(&mut self) {
        for (index, symbol, span) in std::mem::take(&mut self.checker.compared) {
            let Ok(Resolved { variable, alphabet, .. }) = self.resolved(index) else { continue };
            if variable.domain.encode(&Value::Symbol(symbol)).is_none() {
                let shown = self.checker.symbols.name(symbol);
                let message = format!("`{}` can never hold `{shown}`", variable.name.text);
                let warning = Diagnostic::warning(Code::UnknownSymbol, message)
                    .at(&span, "not one of its values")
                    .help(alphabet.advice(shown));
                self.checker.reporter.report(warning);
            }
        }
    }
}
