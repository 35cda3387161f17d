//! The true cost to a goal from every state that can be reached.

use std::sync::OnceLock;

use super::{Rules, stopped};
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::state_graph::AtGoal;
use crate::solver::{Amount, Event, Options, State};
use crate::source::{Code, Diagnostic, Error};
use crate::study::explore::Explored;

/// Every state that can be reached from the start, numbered breadth first, with its distance.
///
/// Of the states that a search takes for one, it holds one, and [finds](Self::find) all.
pub struct Distances {
    rules: Rules,
    explored: Explored,
    units: Vec<u64>,
    /// The numbers, in the order of the packed states.
    sorted: OnceLock<Vec<u32>>,
}

impl Rules {
    /// Visits every state. A part would not be exact, so to meet a limit is an error.
    pub fn distances(
        &self,
        options: &Options,
        at_goal: AtGoal,
        observer: impl FnMut(Event) + Send,
    ) -> Result<Distances, Error> {
        self.with_solver(options, observer, |solver| {
            let explored = Explored::new(solver, at_goal, &options.limits, u64::MAX)?;
            let graph = &explored.graph;
            let units =
                graph.cut_short.is_none().then(|| graph.distances(&solver.stop).ok()).flatten();
            let units = units.ok_or_else(|| {
                stopped(&format!("it had seen every state; it had seen {}", graph.len()))
                    .help("raise the limits, or take a smaller instance")
            })?;
            if units.contains(&MAX_COST) {
                let error = Diagnostic::new(Code::Overflow, "overflow: a distance is too large");
                return Err(error.help("use smaller costs"));
            }
            Ok(Distances { rules: self.clone(), explored, units, sorted: OnceLock::new() })
        })
    }
}

impl Distances {
    /// How many states it holds.
    pub fn count(&self) -> usize {
        self.units.len()
    }

    /// The state with this number, and its cheapest cost to a goal if it can reach one.
    pub fn get(&self, number: usize) -> Option<(State, Option<Amount>)> {
        let cost = self.units.get(number).map(|&units| self.amount(units))?;
        Some((self.explored.state(&self.rules.model, number), cost))
    }

    /// The cheapest cost from `state`, as [`get`](Self::get) gives it. `None` if it cannot be
    /// reached from the start.
    pub fn find(&self, state: &State) -> Result<Option<Option<Amount>>, Error> {
        let Explored { graph, layout } = &self.explored;
        let codes = self.rules.as_searched(state, |interpreter, state| {
            Ok(Vec::from_iter(interpreter.model.encode(&state)))
        })?;
        let packed = layout.pack_codes(codes.iter().copied());
        // Packing leaves out the cells that no move changes.
        if layout.codes(&packed) != codes {
            return Ok(None);
        }
        let words = |number: &u32| graph.state(*number as usize);
        let sorted = self.sorted.get_or_init(|| {
            let mut numbers = Vec::from_iter(0..graph.len() as u32);
            numbers.sort_unstable_by_key(words);
            numbers
        });
        let found = sorted.binary_search_by_key(&&packed[..], words).ok();
        Ok(found.map(|at| self.amount(self.units[sorted[at] as usize])))
    }

    fn amount(&self, units: u64) -> Option<Amount> {
        (units != DEAD_END).then(|| Amount::new(units, &self.rules.model))
    }
}
