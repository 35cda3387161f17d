//! A fill-in puzzle that is filled in by hand.

use web_time::Instant;

use crate::lang::value::{Items, Value};
use crate::model::play::Interpreter;
use crate::model::{self, Model, Variable, shaped};
use crate::search::stop::Stop;
use crate::solver::{
    Event, Options, Outcome, Puzzle, Scenery, State, TaskCache, fill_in, on_large_stack,
};
use crate::source::Error;
use crate::spec::board::Shape;

/// The values of a cell that are offered.
const MOST_VALUES: u64 = 1000;

/// A fill-in puzzle in progress.
pub struct Worksheet {
    /// Its start has the entries too, as if they were givens.
    pub(crate) model: Model,
    /// The start and the variables as the file has them.
    original: (model::State, Vec<Variable>),
    /// The slots to fill in, each with its entry.
    pub(crate) entries: Vec<(usize, Option<Value>)>,
    pub(crate) scenery: Scenery,
}

/// How far a [`Worksheet`] has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marking {
    /// Some cell is still open.
    Unfinished,
    /// Every cell has an entry, and the goal does not hold.
    Wrong,
    /// The goal holds.
    Right,
}

impl Puzzle {
    /// Starts to fill in a fill-in puzzle.
    pub fn worksheet(&self) -> Result<Worksheet, Error> {
        let (model, _) = on_large_stack(|| self.any_model(&Options::default()))?;
        let open = model.variables.iter().flat_map(|variable| {
            variable.slots().filter(|slot| variable.is_unknown(slot - variable.first_slot))
        });
        Ok(Worksheet {
            entries: open.map(|slot| (slot, None)).collect(),
            original: (model.start.clone(), model.variables.clone()),
            scenery: Scenery::of(&model),
            model,
        })
    }
}

/// What a person may write in a variable's cells.
pub(crate) fn choices(variable: &Variable) -> Vec<Value> {
    let all = (0..variable.domain.code_count().min(MOST_VALUES)).map(|it| variable.decode(it));
    all.filter(|it| variable.unknown.as_ref().is_none_or(|unknown| unknown.sign != *it)).collect()
}

/// Whether its first value stands for nothing, as no line or no shading does. People leave that unwritten.
pub(crate) fn is_drawn(variable: &Variable) -> bool {
    let values = choices(variable);
    matches!(values[..], [Value::Int(0) | Value::Bool(false), _] | [Value::Int(0), _, _])
}

impl Worksheet {
    /// The start, with these slots changed.
    fn written(&self, entries: &[(usize, Value)]) -> model::State {
        let (start, variables) = &self.original;
        let value = |(variable, old): (&Variable, &Value)| {
            let mut cells = Vec::from_iter(old.cells());
            for (slot, value) in entries.iter().filter(|it| variable.slots().contains(&it.0)) {
                cells[slot - variable.first_slot] = value.clone();
            }
            match variable.shape {
                _ if variable.unknown.is_none() => old.clone(),
                Shape::Scalar => cells.swap_remove(0),
                shape => shaped(shape, Items::Values(cells)),
            }
        };
        variables.iter().zip(start).map(value).collect()
    }

    /// What the picture shows of the start with these entries alone.
    pub(crate) fn state_with(&self, entries: &[(usize, Value)]) -> State {
        let is_entered = foldhash::HashSet::from_iter(entries.iter().map(|it| it.0));
        let is_open = |slot| {
            !is_entered.contains(&slot)
                && self.entries.binary_search_by_key(&slot, |it| it.0).is_ok()
        };
        State::of(&self.model, &self.written(entries))
            .emptied(&self.model, |variable, at| is_open(variable.first_slot + at))
    }

    fn made(&self) -> Vec<(usize, Value)> {
        self.entries.iter().filter_map(|(slot, entry)| Some((*slot, entry.clone()?))).collect()
    }

    /// The start with the entries.
    pub fn state(&self) -> State {
        self.state_with(&self.made())
    }

    /// Replaces all the entries. `entry` gets the name of each cell to fill in, such as `grid[0, 3]`,
    /// and gives its value as it prints. What is no value of the cell leaves it open.
    pub fn fill<'a>(&mut self, entry: impl Fn(&str) -> Option<&'a str>) {
        let Model { symbols, .. } = &self.model;
        for variable in &self.original.1 {
            let values = variable.unknown.as_ref().map(|_| choices(variable)).unwrap_or_default();
            let own = self.entries.iter_mut().filter(|it| variable.slots().contains(&it.0));
            for (slot, old) in own {
                let text = entry(&variable.cell_name(*slot - variable.first_slot));
                let is_meant = |it: &&Value| text == Some(&symbols.show(it, variable.ty.of_cell()));
                *old = text.and_then(|_| values.iter().find(is_meant).cloned());
            }
        }
    }

    /// Lines and shading that are left open count as absent.
    pub fn marking(&self) -> Result<Marking, Error> {
        let filled = self.entries.iter().map(|(slot, entry)| {
            let owner = self.model.owner(*slot);
            Some((*slot, entry.clone().or_else(|| is_drawn(owner).then(|| owner.decode(0)))?))
        });
        let Some(filled) = filled.collect::<Option<Vec<_>>>() else {
            return Ok(Marking::Unfinished);
        };
        // A filling on which the goal faults is no answer.
        let state = self.written(&filled);
        let is_right = on_large_stack(|| Interpreter::new(&self.model).is_goal(&state));
        Ok(match is_right {
            Ok(true) => Marking::Right,
            _ if self.entries.iter().all(|it| it.1.is_some()) => Marking::Wrong,
            _ => Marking::Unfinished,
        })
    }

    /// Solves with the entries as givens. With [`Options::steps`], the outcome has the steps that
    /// come next. If an entry is wrong, it has a conflict.
    pub fn solve(
        &mut self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Outcome, Error> {
        let made = self.made();
        let start = self.written(&made);
        (self.model.shown_start, self.model.start) = (start.clone(), start);
        self.model.variables = self.original.1.clone();
        for variable in &mut self.model.variables {
            let (slots, Some(unknown)) = (variable.slots(), &mut variable.unknown) else {
                continue;
            };
            let is_entered = |slot| made.binary_search_by_key(&slot, |it| it.0).is_ok();
            let cells = slots.zip(&*unknown.cells).map(|(slot, &was)| was && !is_entered(slot));
            unknown.cells = cells.collect();
        }
        self.model.stop = Stop::new(options.limits.clone(), Instant::now());
        let (model, tasks) = (&self.model, TaskCache::default());
        let outcome = on_large_stack(|| fill_in(model, options, &tasks, &mut observer));
        // Its limits are not for the marking that comes later.
        self.model.stop = Stop::default();
        Ok(outcome?)
    }
}
