//! Looks for short cuts among the states around a solution, after Nakhost and Müller's plan
//! neighbourhood graph search (2010).

use super::guided::in_fair_time;
use crate::search::limits::Ending;
use crate::search::state_graph::{AtGoal, StateGraph};
use crate::search::{Limit, Stats, Status};
use crate::strategy::run::{Run, Solution};
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<Shortening>(Grounds::Speed);

#[derive(Default)]
struct Shortening {
    failures: u32,
}

impl Technique for Shortening {
    fn due(&self, run: &Run) -> Option<u64> {
        run.best.is_some().then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A search for short cuts in an earlier solution".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        let Some(Solution { compiled, path, cost: before }) = run.best.clone() else {
            return Ok(());
        };
        let states = (32 * path.iter().len() as u64) << self.failures.min(32);
        let graph = in_fair_time(run, |run| {
            run.watched(&compiled, false, |run, watch| {
                let (space, seeds) =
                    (&mut run.instance.space(&compiled), path.iter().map(|it| it.0));
                StateGraph::explore(space, seeds, AtGoal::Stop, watch.pausing_after(states))
            })
        })?;
        run.count(Stats {
            expanded: graph.expanded() as u64,
            generated: graph.move_count() as u64,
            distinct: graph.len() as u64,
            peak_bytes: graph.peak_bytes,
            ..Stats::default()
        });
        if let Some(Ending::Over(status)) = graph.cut_short
            && status != Status::Limit(Limit::Time)
        {
            return Err(status.into());
        }
        match graph.cheapest_solution(&run.resources.stop)?.filter(|(_, cost)| *cost < before) {
            Some((path, cost)) => run.offer(Solution { compiled, path, cost }),
            None => self.failures += 1,
        }
        // A graph that is whole has left no cheaper solution out.
        if let (None, Some(cost)) = (graph.cut_short, run.cheapest()) {
            run.findings.bound = cost;
        }
        Ok(())
    }
}
