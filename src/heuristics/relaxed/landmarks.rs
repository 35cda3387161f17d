//! A *landmark* is a set of moves of which every solution makes one. This finds one after another,
//! and charges each with its cheapest move, whose cost it takes off them all.
//!
//! It is LM-cut (Helmert and Domshlak 2009), with the quicker cuts of Lauer and Fickert (2020).

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::exploration::{Combine, DEAREST, Exploration, NONE, UNREACHED, with_exploration};
use crate::analysis::relaxation::Relaxation;
use crate::heuristics::computed::Computed;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::kernel::Estimate;
use crate::task::unpacked::Source;

/// For one state. The landmarks so far give a bound too.
const MOST_STEPS: u64 = 2_000_000;

pub struct Landmarks {
    graph: Arc<Relaxation>,
    prices: Vec<u64>,
}

impl Landmarks {
    pub fn new(graph: Arc<Relaxation>) -> Landmarks {
        Landmarks { prices: graph.labels.iter().map(|it| it.cost.min(DEAREST)).collect(), graph }
    }

    fn estimate(&self, explored: &mut Exploration, codes: &[i64]) -> u64 {
        let graph = &*self.graph;
        explored.explore(graph, &self.prices, codes, Combine::Greatest);
        if explored.costs[graph.goal as usize] == UNREACHED {
            return DEAD_END;
        }
        let mut is_in_zone = FixedBitSet::with_capacity(graph.made_by.len());
        let (mut zone, mut cut, mut total) = (Vec::new(), Vec::new(), 0);
        while explored.costs[graph.goal as usize] > 0 && explored.steps < MOST_STEPS {
            // The goal zone has the facts from which the goal follows at no cost.
            zone.push(graph.goal);
            is_in_zone.insert(graph.goal as usize);
            let mut done = 0;
            while let Some(&fact) = zone.get(done) {
                explored.steps += graph.made_by.of(fact).len() as u64;
                for &action in graph.made_by.of(fact) {
                    let dearest = explored.dearest[action as usize];
                    if dearest == NONE {
                    } else if explored.prices[graph.label_of[action as usize] as usize] > 0 {
                        cut.push(action);
                    } else if !is_in_zone.put(dearest as usize) {
                        zone.push(dearest);
                    }
                }
                done += 1;
            }
            cut.retain(|&it| !is_in_zone[explored.dearest[it as usize] as usize]);
            cut.iter_mut().for_each(|it| *it = graph.label_of[*it as usize]);
            cut.sort_unstable();
            cut.dedup();
            let least = cut.iter().map(|&it| explored.prices[it as usize]).min().unwrap_or(0);
            cut.iter().for_each(|&it| explored.prices[it as usize] -= least);
            total += least;
            explored.cheapen(graph, &cut);
            zone.drain(..).for_each(|fact| is_in_zone.remove(fact as usize));
            cut.clear();
        }
        total.min(MAX_COST)
    }
}

impl Estimate for Landmarks {
    fn of(&self, codes: &[i64]) -> u64 {
        with_exploration(|it| self.estimate(it, codes))
    }
}

impl Computed for Landmarks {
    fn sources(&self) -> Vec<Source> {
        self.graph.slots.iter().map(|it| it.0).collect()
    }

    fn summary(&self) -> String {
        "landmarks: sets of moves of which every solution must make one".to_owned()
    }

    fn work(&self, codes: &[i64]) -> u64 {
        with_exploration(|it| {
            self.estimate(it, codes);
            it.work()
        })
    }

    fn bytes(&self) -> u64 {
        self.graph.bytes()
    }
}
