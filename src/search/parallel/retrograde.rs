//! Retrograde analysis: each state's distance to a goal, by following moves backwards from the goals.
//!
//! A record names a node of its receiver's, and needs no state.

use super::enumeration::Subgraph;
use super::epoch::Work;
use super::message::{Record, Refusal};
use super::report::{Counts, Pause};
use super::transport::IDLE;
use crate::search::dijkstra::Dijkstra;
use crate::search::memory::OutOfMemory;

const EXPANSIONS_AT_ONCE: u64 = 32;

pub struct Retrograde<'a> {
    subgraph: &'a mut Subgraph,
    rank: usize,
    search: Dijkstra,
    expanded: u64,
    incumbent: u64,
}

impl<'a> Retrograde<'a> {
    pub fn new(subgraph: &'a mut Subgraph, rank: usize) -> Result<Self, OutOfMemory> {
        let mut search = Dijkstra::new(subgraph.facts.len())?;
        for (node, _) in subgraph.facts.iter().enumerate().filter(|(_, it)| it.is_goal) {
            search.reach(node, 0, &mut subgraph.budget)?;
        }
        Ok(Retrograde { subgraph, rank, search, expanded: 0, incumbent: u64::MAX })
    }

    /// For each node, the cost of its cheapest way to a goal, or that it is a dead end.
    pub fn into_distances(self) -> Vec<u64> {
        self.search.distances
    }
}

impl Work for Retrograde<'_> {
    fn lowest(&mut self) -> u64 {
        self.search.lowest(&mut self.subgraph.budget).unwrap_or(IDLE)
    }

    fn waiting(&self) -> u64 {
        self.search.waiting
    }

    /// The enumeration has been held to the limit on expansions already.
    fn step(&mut self, _: u64, outbox: &mut [Vec<u64>]) -> Result<u64, Pause> {
        let (lowest, mut expanded) = (self.lowest(), 0);
        while expanded < EXPANSIONS_AT_ONCE
            && let Some((node, distance)) = self.search.pop(lowest, &mut self.subgraph.budget)
        {
            expanded += 1;
            for (rank, node, cost) in self.subgraph.ways_in(node as u32) {
                let cost = distance.saturating_add(cost);
                Record { node, cost, ..Record::default() }.write(&mut outbox[rank]);
            }
        }
        self.expanded += expanded;
        self.absorb_own(self.rank, outbox)?;
        Ok(expanded)
    }

    fn absorb(&mut self, _: usize, mut words: &[u64]) -> Result<(), Refusal> {
        while !words.is_empty() {
            let record =
                Record::read(&mut words, 0).filter(|it| it.node < self.subgraph.nodes().len());
            let Record { node, cost, .. } = record.ok_or(Refusal::Malformed)?;
            self.search.reach(node as usize, cost, &mut self.subgraph.budget)?;
        }
        Ok(())
    }

    fn incumbent(&mut self) -> &mut u64 {
        &mut self.incumbent
    }

    fn counts(&self) -> Counts {
        self.subgraph.counts(Counts { expanded: self.expanded, ..Counts::default() })
    }
}
