//! Finds starts of a given cost in a space too large to explore.
//!
//! It walks at random, solves from where it gets to, and walks on from there if that is nearer to
//! the cost. Every state on a cheapest path has the rest of the path as its own cheapest cost.

use super::{End, Generator};
use crate::model::Model;
use crate::model::play::Interpreter;
use crate::search::{Limits, Status};
use crate::solver::{Algorithm, Amount, Optimal, Options, Outcome, State};
use crate::source::Error;
use crate::study::play::position::Position;

/// Walks in a row, and states expanded, that may bring nothing new before it gives up.
const PATIENCE: (u32, u64) = (1000, 30_000_000);
/// Walks that may get no nearer before it begins again.
const STALL: u32 = 100;
/// States that one search may expand, unless there is a limit.
const EFFORT: u64 = 10_000_000;
const LONGEST_WALK: usize = 1000;

/// A state, and what it costs from there to a goal.
#[derive(Clone)]
struct Waypoint {
    state: State,
    cost: Amount,
}

/// The goal, if it fixes every cell. To fill in the others might make a state that cannot occur.
pub fn the_goal(model: &Model) -> Option<State> {
    let cells = Some(&model.goal.cells).filter(|cells| cells.len() == model.slot_count())?;
    Some(State::of(model, &model.decode(|slot| cells[slot].1)))
}

/// The states of a solution, each with the cost of the rest.
fn waypoints(outcome: &Outcome) -> Vec<Waypoint> {
    let (mut path, mut cost) = (Vec::new(), Amount::ZERO);
    let mut steps = outcome.steps.iter().rev();
    for state in outcome.states().rev().filter(|_| outcome.status == Status::Solved) {
        path.push(Waypoint { state: state.clone(), cost });
        cost = steps.next().map_or(cost, |step| cost.saturating_add(step.cost));
    }
    path
}

impl Generator<'_> {
    pub fn walk_from(&mut self, origin: &State) -> Result<(), End> {
        let bases = self.any_path(origin)?;
        let (mut idle, mut stalled, mut here) = ((0, 0), 0, None);
        while !bases.is_empty() && idle.0 < PATIENCE.0 && idle.1 < PATIENCE.1 {
            let base: Waypoint = here
                .take()
                .filter(|_| stalled % STALL != STALL - 1)
                .unwrap_or_else(|| bases[self.random.usize(..bases.len())].clone());
            let outcome = self.walk_and_solve(&base)?;
            idle = (idle.0 + 1, idle.1 + outcome.as_ref().map_or(0, |it| it.stats.expanded));
            let path = outcome.as_ref().map(waypoints).unwrap_or_default();
            self.dearest = self.dearest.max(path.last().map(|it| it.cost));
            let is_wanted = |it: &&Waypoint| it.cost == self.cost && !self.has(&it.state);
            match path.iter().filter(is_wanted).find(|it| self.instance(&it.state).is_some()) {
                Some(found) => {
                    if outcome.is_some_and(|it| it.optimal != Optimal::Proved) {
                        self.optimal = Optimal::Assumed;
                    }
                    self.keep(&found.state)?;
                    (idle, stalled) = ((0, 0), 0);
                }
                None => {
                    let next = path.last().filter(|it| self.gap(it) <= self.gap(&base));
                    stalled = if next.is_some_and(|it| self.gap(it) < self.gap(&base)) {
                        0
                    } else {
                        stalled + 1
                    };
                    here = Some(next.cloned().unwrap_or(base));
                }
            }
        }
        Ok(())
    }

    fn gap(&self, waypoint: &Waypoint) -> f64 {
        (waypoint.cost.as_f64() - self.cost.as_f64()).abs()
    }

    fn search_options(&self) -> Result<Options, End> {
        let limits = self.limits()?;
        let limits = Limits { nodes: limits.nodes.or(Some(EFFORT)), ..limits };
        Ok(Options { limits, ..self.options.clone() })
    }

    /// Places to set out from: the states of some solution, which need not be a cheapest one.
    fn any_path(&mut self, origin: &State) -> Result<Vec<Waypoint>, End> {
        let options = Options {
            algorithm: Some(Algorithm::Weighted),
            weight: Some(2.0),
            ..self.search_options()?
        };
        let outcome =
            self.puzzle.starting_from(origin).solve_with(&options, &mut *self.observer)?;
        let mut path = waypoints(&outcome);
        path.retain(|it| self.instance(&it.state).is_some());
        // Far dearer states are slow to solve, and are no better to start from.
        let cheaper = path.partition_point(|it| it.cost <= self.cost);
        path.truncate(cheaper + 3);
        Ok(path)
    }

    /// `None` if the walk ends in a state that cannot be a start.
    fn walk_and_solve(&mut self, base: &Waypoint) -> Result<Option<Outcome>, End> {
        let options = self.search_options()?;
        let (model, _) = self.puzzle.starting_from(&base.state).model(&options)?;
        let missing = (self.cost.as_f64() - base.cost.as_f64()).max(0.0);
        let (mut here, mut extra) = (Position::start(&model), self.random.usize(1..=4));
        let mut interpreter = Interpreter::new(&model);
        let mut visited = foldhash::HashSet::<Vec<u64>>::default();
        while extra > 0 && visited.len() < LONGEST_WALK {
            visited.insert(model.encode(&here.state).collect());
            // A goal is never expanded by a search, so its rules may fault.
            let mut moves = match here.moves(&mut interpreter) {
                Err(_) if interpreter.is_goal(&here.state).is_ok_and(|it| it) => break,
                moves => moves.map_err(Error::from)?,
            };
            moves.retain(|it| !visited.contains(&model.encode(&it.next.state).collect::<Vec<_>>()));
            let Some(chosen) = self.random.choice(moves) else { break };
            here = chosen.next;
            extra -= usize::from(Amount::new(here.paid, &model).as_f64() >= missing);
        }
        let instance = self.instance(&State::of(&model, &here.state));
        Ok(instance.map(|it| it.solve_surely(&options, &mut self.observer)).transpose()?)
    }
}
