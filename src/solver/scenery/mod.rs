//! What drawing a solution needs beside its states.

mod backdrop;
mod level;

use std::sync::Arc;

pub use backdrop::Backdrop;

use super::amount::Amount;
use super::state::{State, Value};
use crate::lang::value::{self, Items, Symbols};
use crate::model::display::{Display, Look};
use crate::model::{self, Model, Variable, shaped};
use crate::search::stop::Stop;
use crate::source::Span;
use crate::source::wording::printable;

const GAP: &str = "·";

#[derive(Clone, Default)]
pub struct Scenery {
    /// The blank of each variable.
    pub blanks: Vec<Option<Value>>,
    pub ground: Option<Backdrop>,
    pub display: Arc<Display>,
    pub description: Option<String>,
    pub variables: Vec<Variable>,
    pub symbols: Arc<Symbols>,
    /// Whether people know its costs as scores.
    pub is_scored: bool,
    /// The slots that the goal fixes, with their codes, and its condition as it is written.
    pub goal_cells: Vec<(usize, u64)>,
    pub goal_condition: Option<Span>,
    /// What cuts slow layers short. A search's limits do not, since its result is drawn after them.
    pub stop: Stop,
}

impl Scenery {
    pub fn of(model: &Model) -> Scenery {
        let blank =
            |it: &Variable| Some(Value::new(it.blank.as_ref()?, it.ty.of_cell(), &model.symbols));
        Scenery {
            ground: Backdrop::of(model),
            description: model.description.clone(),
            display: Arc::clone(&model.display),
            blanks: model.variables.iter().map(blank).collect(),
            variables: model.variables.clone(),
            symbols: Arc::clone(&model.symbols),
            is_scored: model.horizon.is_some()
                || model.goal.objective.as_ref().is_some_and(|it| it.is_maximised),
            goal_cells: model.goal.cells.clone(),
            goal_condition: model.goal.when.as_ref().map(|when| when.body.span.clone()),
            stop: Stop::default(),
        }
    }

    pub fn without_layers(&self) -> Scenery {
        let Display { looks, sliding, walls, signs, layer_count, flags, .. } = &*self.display;
        let (looks, sliding, walls, signs) =
            (looks.clone(), sliding.clone(), walls.clone(), signs.clone());
        let display = Arc::new(Display {
            looks,
            sliding,
            walls,
            signs,
            layer_count: *layer_count,
            flags: flags.clone(),
            ..Display::default()
        });
        Scenery { display, ..self.clone() }
    }

    /// A cost, or the score that it stands for.
    pub fn signed(&self, amount: Amount) -> String {
        if self.is_scored { amount.score().to_string() } else { amount.to_string() }
    }

    pub fn look(&self, cell: &Value) -> Option<&Look> {
        let looks = &self.display.looks;
        if looks.is_empty() { None } else { looks.get(&cell.to_string()) }
    }

    /// Whether a cell is one that is to be filled in.
    fn is_sign(&self, variable: &Variable, cell: &Value) -> bool {
        variable
            .unknown
            .as_ref()
            .is_some_and(|it| cell.to_model(&self.symbols).as_ref() == Some(&it.sign))
    }

    pub fn glyph(&self, variable: usize, cell: &Value) -> String {
        match self.look(cell).and_then(|look| look.glyph.clone()) {
            Some(glyph) => glyph,
            None if Some(cell) == self.blanks[variable].as_ref() => GAP.to_owned(),
            None if self.is_sign(&self.variables[variable], cell) => GAP.to_owned(),
            None => printable(&cell.to_string()).into_owned(),
        }
    }

    /// A state in few characters: `BB·WW`, `1 10 3/4 · 6`, or `TFT | (2, 3)`.
    pub fn label(&self, state: &State) -> String {
        let level = Vec::from_iter(
            self.level(state)
                .into_iter()
                .map(|row| String::from_iter(row.into_iter().map(|it| it.0))),
        );
        let variables = state.iter().enumerate().filter(|it| !self.is_hidden(it.0)).map(
            |(variable, (_, value))| {
                let glyph = |cell: &Value| match (cell, self.glyph(variable, cell)) {
                    (Value::Bool(_), glyph) if glyph == cell.to_string() => {
                        glyph[..1].to_uppercase()
                    }
                    (_, glyph) => glyph,
                };
                let rows: Vec<Vec<_>> =
                    value.rows().into_iter().map(|row| row.iter().map(glyph).collect()).collect();
                let is_number_list = matches!(value.rows()[..], [[Value::Int(_), ..]]);
                let is_tight =
                    !is_number_list && rows.iter().flatten().all(|it| it.chars().count() == 1);
                let rows: Vec<_> =
                    rows.iter().map(|row| row.join(if is_tight { "" } else { " " })).collect();
                rows.join("/")
            },
        );
        Vec::from_iter((!level.is_empty()).then(|| level.join("/")).into_iter().chain(variables))
            .join(" | ")
    }

    /// The goal in the shape of the `start`, with `?` for a cell that may hold anything.
    pub fn goal(&self, start: &State) -> State {
        let fixed: foldhash::HashMap<_, _> = self.goal_cells.iter().copied().collect();
        let value = |variable: &Variable, position: usize| {
            let cell = |slot| Some(variable.decode(*fixed.get(&slot)?));
            if variable.sets.is_none() {
                let cell = cell(variable.first_slot + position)?;
                return Some(Value::new(&cell, variable.ty.of_cell(), &self.symbols));
            }
            let words = variable.slots().map(cell).collect::<Option<_>>()?;
            let (sets, ty) = variable.shown(&shaped(variable.shape, Items::Values(words)));
            Value::new(&sets, &ty, &self.symbols).rows().concat().into_iter().nth(position)
        };
        start.with_cells(|variable, position| {
            value(&self.variables[variable], position).unwrap_or(Value::Symbol("?".to_owned()))
        })
    }

    /// The state as expressions read it. `None` if it is not one of this puzzle's.
    pub fn values(&self, state: &State) -> Option<model::State> {
        let cell = |variable: &Variable, cell: &Value| {
            if self.is_sign(variable, cell) {
                return Some(variable.unknown.as_ref()?.stand_in.clone());
            }
            let cell = cell.to_model(&self.symbols)?;
            let is_of_type =
                std::mem::discriminant(&cell) == std::mem::discriminant(&variable.decode(0));
            (is_of_type && variable.domain.encode(&cell).is_some()).then_some(cell)
        };
        let whole = |variable: &Variable| {
            if let Some((universe, _)) = &variable.sets {
                let sets = state.get(&variable.name.text)?.rows().concat();
                let sets = sets
                    .iter()
                    .map(|set| value::bits::pack(&set.to_model(&self.symbols)?, universe));
                let words = sets.collect::<Option<Vec<_>>>()?.concat();
                return (words.len() == variable.shape.cell_count())
                    .then(|| shaped(variable.shape, Items::Ints(words)));
            }
            let mut cells = Vec::new();
            for row in state.get(&variable.name.text)?.rows() {
                cells.extend(row.iter().map(|it| cell(variable, it)).collect::<Option<Vec<_>>>()?);
                let unused = variable.shape.width().saturating_sub(row.len());
                cells.extend(variable.padding.iter().cycle().take(unused).cloned());
            }
            (cells.len() == variable.shape.cell_count())
                .then(|| shaped(variable.shape, Items::Values(cells)))
        };
        self.variables.iter().map(whole).collect()
    }
}

impl std::fmt::Debug for Scenery {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Scenery").field("display", &self.display).finish_non_exhaustive()
    }
}
