//! The size and shape of everything that can be reached from the start.

mod on_ranks;

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::Model;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::stop::Stop;
use crate::search::{Limits, Status};
use crate::solver::{Amount, Event, Options, Puzzle, Solver, State};
use crate::source::{Code, Diagnostic, Error};
use crate::strategy::{Estimator, Instance};
use crate::task::layout::Layout;

/// How many of the farthest states are kept.
const EXAMPLES: usize = 100;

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
pub(super) struct Explored {
    pub graph: StateGraph,
    pub layout: Layout,
}

impl Puzzle {
    /// Visits every state that can be reached from the start, as far as the limits allow.
    pub fn explore(
        &self,
        options: &Options,
        at_goal: AtGoal,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Exploration, Error> {
        self.with_solver(options, observer, |solver| {
            let hint = |fault: Diagnostic| match at_goal {
                AtGoal::GoOn => fault
                    .help("if the rules are not meant to go on from a goal, pass `--stop-at-goal`"),
                AtGoal::Stop => fault,
            };
            if options.cluster_size().is_some() {
                return on_ranks::explore(solver, at_goal, hint);
            }
            let explored =
                Explored::new(solver, at_goal, &options.limits, u64::MAX).map_err(hint)?;
            let (graph, model) = (&explored.graph, solver.model);
            let mut cut_short = graph.stopped_by();
            let mut if_room = |costs: Result<Vec<u64>, Status>| {
                costs.inspect_err(|&status| cut_short = cut_short.or(Some(status))).ok()
            };
            // Scores can make a long way round the cheaper one, so no layer is complete until all are.
            let has_layers = graph.cut_short.is_none() || model.horizon.is_none();
            let costs = has_layers.then(|| if_room(graph.costs())).flatten().unwrap_or_default();
            let from_start = layers(&costs, model)?;
            drop(costs);
            let distances =
                graph.cut_short.is_none().then(|| if_room(graph.distances(&solver.stop))).flatten();
            Ok(Exploration {
                puzzle: model.name.clone(),
                cut_short,
                states: graph.len() as u64,
                moves: graph.move_count() as u64,
                goal_states: graph.goal_count() as u64,
                from_start,
                prospects: distances
                    .map(|distances| explored.prospects(model, &distances))
                    .transpose()?,
                elapsed: solver.stop.elapsed(),
            })
        })
    }
}

impl Explored {
    /// It stops soon after it has so many `states`.
    pub fn new(
        solver: &Solver,
        at_goal: AtGoal,
        limits: &Limits,
        states: u64,
    ) -> Result<Self, Diagnostic> {
        let compiled = solver.compile(Estimator::default(), false);
        let (start, mut space) = (compiled.pack(solver.start()), solver.space(&compiled));
        let graph =
            solver.watched(&compiled, &Stop::new(limits.clone(), solver.stop.began), |watch| {
                StateGraph::explore(
                    &mut space,
                    [&start[..]].into_iter(),
                    at_goal,
                    watch.pausing_after(states),
                )
            })?;
        Ok(Explored { graph, layout: compiled.layout.clone() })
    }

    pub fn state(&self, model: &Model, number: usize) -> State {
        State::of(model, &self.layout.unpack(model, self.graph.state(number)))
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
            stuck: at(DEAD_END).filter(|&number| !self.graph.has_moves(number)).count() as u64,
            farthest: farthest.map(|number| self.state(model, number)).collect(),
            to_goal,
        })
    }
}

fn layers(costs: &[u64], model: &Model) -> Result<Vec<Layer>, Diagnostic> {
    tally(costs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)), model)
}

/// Adds up costs, each with a number of states.
fn tally(runs: impl Iterator<Item = (u64, u64)>, model: &Model) -> Result<Vec<Layer>, Diagnostic> {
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
