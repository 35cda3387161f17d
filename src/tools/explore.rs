//! The size and shape of everything that can be reached from the start.

use std::collections::BTreeMap;
use std::time::Duration;

use super::AtGoal;
use crate::heuristics::Heuristic;
use crate::model::Model;
use crate::search::atlas::Atlas;
use crate::search::memory::OutOfMemory;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::{Limits, Status};
use crate::solver::{Amount, Event, Options, Puzzle, Rules, Solver, State};
use crate::source::{Code, Diagnostic, Error};
use crate::task::layout::Layout;

/// How many of the farthest states are kept.
pub(super) const EXAMPLES: usize = 100;

/// What [`Puzzle::explore`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Exploration {
    /// The puzzle's name.
    pub puzzle: String,
    /// What stopped it before it had seen everything. The counts are then lower bounds.
    pub cut_short: Option<Status>,
    /// The states that can be reached, the start included.
    pub states: u64,
    /// The legal moves between them.
    pub moves: u64,
    /// How many of the states are goals.
    pub goal_states: u64,
    /// The states by their cheapest cost from the start. If cut short, only the complete layers.
    pub from_start: Vec<Layer>,
    /// How the states lie with respect to the goal, unless it was cut short.
    pub prospects: Option<Prospects>,
    /// The time that it took.
    pub elapsed: Duration,
}

/// The states that lie at one cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The cost.
    pub cost: Amount,
    /// How many they are.
    pub states: u64,
}

/// What is known only once every state has been seen.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prospects {
    /// The cheapest cost from the start to a goal, if there is a way.
    pub cost: Option<Amount>,
    /// The states from which no goal can be reached.
    pub dead_ends: u64,
    /// The dead ends in which no move is legal.
    pub stuck: u64,
    /// The other states, by their cheapest cost to a goal.
    pub to_goal: Vec<Layer>,
    /// Up to 100 states of the last of those layers.
    pub farthest: Vec<State>,
}

/// The states around the start, and the means to read them.
pub(super) struct Chart {
    pub atlas: Atlas,
    layout: Layout,
}

impl Puzzle {
    /// Visits every state that can be reached from the start, as far as the limits allow.
    pub fn explore(
        &self,
        options: &Options,
        at_goal: AtGoal,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Exploration, Error> {
        self.with_solver(options, observer, |mut solver| {
            let hint = |fault: Diagnostic| match at_goal {
                AtGoal::GoOn => fault
                    .help("if the rules are not meant to go on from a goal, pass `--stop-at-goal`"),
                AtGoal::Stop => fault,
            };
            if options.cluster_size().is_some() {
                return super::explore_on_ranks::explore(&mut solver, at_goal, hint);
            }
            let chart = Chart::new(&mut solver, at_goal, &options.limits).map_err(hint)?;
            let (atlas, model) = (&chart.atlas, solver.model);
            let mut cut_short = atlas.cut_short;
            let mut if_room = |costs: Result<Vec<u64>, OutOfMemory>| {
                costs.inspect_err(|&full| cut_short = cut_short.or(Some(full.into()))).ok()
            };
            // Scores can make a long way round the cheaper one, so no layer is complete until all are.
            let has_layers = atlas.cut_short.is_none() || model.horizon.is_none();
            let costs = has_layers.then(|| if_room(atlas.costs())).flatten().unwrap_or_default();
            let from_start = layers(&costs, model)?;
            drop(costs);
            let distances = atlas.cut_short.is_none().then(|| if_room(atlas.distances())).flatten();
            Ok(Exploration {
                puzzle: model.name.clone(),
                cut_short,
                states: atlas.len() as u64,
                moves: atlas.move_count() as u64,
                goal_states: atlas.goal_count() as u64,
                from_start,
                prospects: distances
                    .map(|distances| chart.prospects(model, &distances))
                    .transpose()?,
                elapsed: solver.began.elapsed(),
            })
        })
    }
}

impl Chart {
    pub fn new(solver: &mut Solver, at_goal: AtGoal, limits: &Limits) -> Result<Self, Diagnostic> {
        let (model, kit) = (solver.model, solver.compile(Heuristic::Zero, None));
        kit.warning.iter().for_each(|warning| solver.warn(warning.clone()));
        let start = kit.layout.pack_codes(solver.start.iter().copied());
        let atlas = solver.with_watch(&kit.layout, limits, |watch| {
            Atlas::survey(&mut Rules::new(model, &kit), [&start[..]].into_iter(), at_goal, watch)
        })?;
        Ok(Chart { atlas, layout: kit.layout })
    }

    pub fn state(&self, model: &Model, number: usize) -> State {
        State::of(model, &self.layout.unpack(model, self.atlas.state(number)))
    }

    fn prospects(&self, model: &Model, distances: &[u64]) -> Result<Prospects, Diagnostic> {
        let at = |distance| (0..distances.len()).filter(move |&it| distances[it] == distance);
        let to_goal = layers(distances, model)?;
        let is_farthest = |&it: &usize| {
            distances[it] != DEAD_END
                && to_goal.last().is_some_and(|last| last.cost == Amount::new(distances[it], model))
        };
        let farthest = (0..distances.len()).filter(is_farthest).take(EXAMPLES);
        let from_start = distances.first().filter(|&&it| it != DEAD_END);
        Ok(Prospects {
            cost: from_start.map(|&units| Amount::new(units, model)),
            dead_ends: at(DEAD_END).count() as u64,
            stuck: at(DEAD_END).filter(|&number| !self.atlas.has_moves(number)).count() as u64,
            farthest: farthest.map(|number| self.state(model, number)).collect(),
            to_goal,
        })
    }
}

fn layers(costs: &[u64], model: &Model) -> Result<Vec<Layer>, Diagnostic> {
    tally(costs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)), model)
}

/// Adds up costs, each with a number of states.
pub(super) fn tally(
    runs: impl Iterator<Item = (u64, u64)>,
    model: &Model,
) -> Result<Vec<Layer>, Diagnostic> {
    let mut counts = BTreeMap::new();
    for (cost, states) in runs.filter(|&(cost, _)| cost != DEAD_END) {
        if cost == MAX_COST {
            let message =
                format!("overflow: a path costs {} or more", Amount::new(MAX_COST, model));
            return Err(Diagnostic::new(Code::Overflow, message).help("use smaller costs"));
        }
        *counts.entry(Amount::new(cost, model)).or_insert(0) += states;
    }
    Ok(counts.into_iter().map(|(cost, states)| Layer { cost, states }).collect())
}
