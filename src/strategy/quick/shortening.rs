//! Looks for short cuts among the states around a solution, after Nakhost and Müller's plan
//! neighbourhood graph search (2010).

use std::sync::Arc;

use super::standing::{Method, Solution, Standing, Turn};
use crate::search::Stats;
use crate::search::limits::Ending;
use crate::search::state_graph::{AtGoal, StateGraph};

#[derive(Default)]
pub struct Shortening {
    failures: u32,
}

impl Method for Shortening {
    fn description(&self) -> String {
        "A search for short cuts in an earlier solution".to_owned()
    }

    fn is_ready(&self, standing: &Standing) -> bool {
        standing.best.is_some()
    }

    fn take_turn(&mut self, standing: &mut Standing) -> Turn {
        let Some(Solution { compiled, path, cost: before }) = &standing.best else { return Ok(()) };
        let (compiled, before, run) = (Arc::clone(compiled), *before, &mut *standing.run);
        let (states, instance) =
            ((32 * path.iter().len() as u64) << self.failures.min(32), run.instance);
        let graph = run.with_watch(&compiled, &run.limits_left(&compiled), |watch| {
            let seeds = path.iter().map(|(state, _)| state);
            StateGraph::explore(
                &mut instance.space(&compiled),
                seeds,
                AtGoal::Stop,
                watch.pausing_after(states),
            )
        })?;
        run.count(Stats {
            expanded: graph.expanded() as u64,
            generated: graph.move_count() as u64,
            distinct: graph.len() as u64,
            peak_bytes: graph.peak_bytes,
            ..Stats::default()
        });
        if let Some(Ending::Over(status)) = graph.cut_short {
            return Err(status.into());
        }
        match graph.cheapest_solution()?.filter(|(_, cost)| *cost < before) {
            Some((path, cost)) => standing.offer(Solution { compiled, path, cost }),
            None => self.failures += 1,
        }
        // A graph that is whole has left no cheaper solution out.
        if let (None, Some(cost)) = (graph.cut_short, standing.cheapest()) {
            standing.run.known_bound = cost;
        }
        Ok(())
    }
}
