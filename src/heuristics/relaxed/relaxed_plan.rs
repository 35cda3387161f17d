//! The cost of some solution of the relaxation (Hoffmann and Nebel's FF, 2001). It may be too high,
//! so it guides a search and gives no bound. Its dead ends are true ones.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::exploration::{Combine, DEAREST, NONE, UNREACHED, with_exploration};
use crate::analysis::relaxation::{FREE, Relaxation};
use crate::heuristics::computed::Computed;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::kernel::Estimate;
use crate::task::unpacked::Source;

pub struct RelaxedPlan {
    graph: Arc<Relaxation>,
    /// A free move counts a little here, so that a plan makes no more of them than it needs.
    prices: Vec<u64>,
}

impl RelaxedPlan {
    pub fn new(graph: Arc<Relaxation>) -> RelaxedPlan {
        let mut prices =
            Vec::from_iter(graph.labels.iter().map(|it| 8 * it.cost.min(DEAREST / 16) + 1));
        prices[FREE as usize] = 0;
        RelaxedPlan { graph, prices }
    }

    /// The estimate. `tell` is told the id of each operator in the plan, and whether that can come first.
    pub fn plan(&self, codes: &[i64], mut tell: impl FnMut(usize, bool)) -> u64 {
        let graph = &*self.graph;
        with_exploration(|explored| {
            explored.explore(graph, &self.prices, codes, Combine::Sum);
            if explored.costs[graph.goal as usize] == UNREACHED {
                return DEAD_END;
            }
            let mut is_made = FixedBitSet::with_capacity(graph.needs.len());
            let (mut waiting, mut total) = (vec![graph.goal], 0u64);
            while let Some(fact) = waiting.pop() {
                let action = explored.makers[fact as usize];
                if action == NONE || is_made.put(action as usize) {
                    continue;
                }
                let (needs, label) = (graph.needs.of(action), graph.label_of[action as usize]);
                if label != FREE {
                    tell(
                        graph.labels[label as usize].operator,
                        needs.iter().all(|&it| explored.costs[it as usize] == 0),
                    );
                }
                total = total.saturating_add(graph.labels[label as usize].cost);
                waiting.extend(needs);
            }
            total.min(MAX_COST)
        })
    }
}

impl Estimate for RelaxedPlan {
    fn of(&self, codes: &[i64]) -> u64 {
        self.plan(codes, |_, _| ())
    }
}

impl Computed for RelaxedPlan {
    fn sources(&self) -> Vec<Source> {
        self.graph.slots.iter().map(|it| it.0).collect()
    }

    fn summary(&self) -> String {
        "a plan for rules under which no move undoes anything".to_owned()
    }

    fn work(&self, codes: &[i64]) -> u64 {
        self.of(codes);
        with_exploration(|it| it.work())
    }

    fn bytes(&self) -> u64 {
        self.graph.bytes()
    }
}
