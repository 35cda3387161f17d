//! Finds each state's distance to a goal, by following a survey's moves backwards from the goals.
//!
//! A record names a node of its receiver's, and needs no state.

use super::leg::{Refusal, Work};
use super::link::IDLE;
use super::post::Record;
use super::standing::{Counts, Pause};
use super::survey::Region;
use crate::search::memory::OutOfMemory;
use crate::search::nodes::NodeId;
use crate::search::open::{Entry, Open};
use crate::search::space::{DEAD_END, MAX_COST};

const EXPANSIONS_AT_ONCE: usize = 32;

pub struct Retreat<'a> {
    region: &'a mut Region,
    rank: usize,
    distances: Vec<u64>,
    open: Open,
    counts: Counts,
    too_dear: u64,
}

impl<'a> Retreat<'a> {
    pub fn new(region: &'a mut Region, rank: usize) -> Result<Self, OutOfMemory> {
        let (len, mut distances) = (region.nodes.len(), Vec::new());
        distances.try_reserve_exact(len as usize)?;
        distances.resize(len as usize, DEAD_END);
        let (open, counts) = (Open::new(), Counts::default());
        let mut retreat = Retreat { region, rank, distances, open, counts, too_dear: u64::MAX };
        for node in 0..len {
            if retreat.region.facts[node as usize].is_goal {
                retreat.reach(node, 0)?;
            }
        }
        Ok(retreat)
    }

    /// For each node, the cost of its cheapest way to a goal, or [`DEAD_END`].
    pub fn into_distances(self) -> Vec<u64> {
        self.distances
    }

    fn reach(&mut self, node: NodeId, distance: u64) -> Result<(), OutOfMemory> {
        if distance < self.distances[node as usize] {
            self.distances[node as usize] = distance;
            self.counts.generated += 1;
            self.open.push(Entry { f: distance, h: 0, node }, &mut self.region.budget)?;
        }
        Ok(())
    }
}

impl Work for Retreat<'_> {
    fn lowest(&mut self) -> u64 {
        self.open.lowest_f(&mut self.region.budget).unwrap_or(IDLE)
    }

    fn waiting(&self) -> u64 {
        self.counts.generated - self.counts.expanded
    }

    /// The survey has been held to the limit on expansions already.
    fn step(&mut self, _: u64, post: &mut [Vec<u64>]) -> Result<u64, Pause> {
        let (lowest, before) = (self.lowest(), self.counts.expanded);
        let entries = std::iter::from_fn(|| self.open.pop(lowest, &mut self.region.budget));
        for Entry { f: distance, node, .. } in Vec::from_iter(entries.take(EXPANSIONS_AT_ONCE)) {
            self.counts.expanded += 1;
            if distance == self.distances[node as usize] {
                for (rank, node, cost) in self.region.ways_in(node) {
                    let cost = distance.saturating_add(cost);
                    Record { node, cost, ..Record::default() }.write(&mut post[rank]);
                }
            }
        }
        self.absorb_own(self.rank, post)?;
        Ok(self.counts.expanded - before)
    }

    fn absorb(&mut self, _: usize, mut words: &[u64]) -> Result<(), Refusal> {
        while !words.is_empty() {
            let record = Record::read(&mut words, 0).filter(|it| it.node < self.region.nodes.len());
            let Record { node, cost, .. } = record.ok_or(Refusal::Malformed)?;
            self.reach(node, cost.min(MAX_COST))?;
        }
        Ok(())
    }

    fn too_dear(&mut self) -> &mut u64 {
        &mut self.too_dear
    }

    fn counts(&self) -> Counts {
        let Region { nodes, budget, .. } = &self.region;
        Counts { distinct: nodes.len().into(), peak_bytes: budget.peak(), ..self.counts }
    }
}
