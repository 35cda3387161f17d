//! Follows parents from a goal back to the start, from rank to rank.

use serde::{Deserialize, Serialize};

use super::link::Link;
use super::standing::Standings;
use super::store::Shard;
use super::vetter::Vetter;
use crate::search::nodes::NodeId;
use crate::search::space::{Path, Space};
use crate::source::Diagnostic;

/// States with their costs, the last of a path first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trail(Vec<(Vec<u64>, u64)>);

impl Trail {
    pub fn passes(&self, vetter: &Vetter) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(state, _)| vetter.passes(state))
    }

    /// The path, and its cost.
    pub fn solution(&self) -> (Path, u64) {
        let mut path = Path::default();
        self.0.iter().rev().for_each(|(state, cost)| path.push(state, *cost));
        (path, self.0.first().map_or(0, |(_, cost)| *cost))
    }
}

impl<S: Space, const W: usize> Shard<'_, S, W> {
    /// The way to the cheapest goal, if one is known. Every rank takes part, and gets all of it.
    pub fn trace(
        &self,
        link: &mut dyn Link,
        standings: &Standings,
    ) -> Result<Option<Trail>, Diagnostic> {
        let Some((_, rank, node)) = standings.goal() else { return Ok(None) };
        let (mut trail, mut next) = (Trail::default(), Some((rank, node)));
        let longest = standings.stats().distinct;
        while let Some((rank, node)) = next {
            let mine = if rank == self.seat.rank { self.stretch(node) } else { Default::default() };
            let (stretch, before) = link.gather(&mine)?.swap_remove(rank);
            if !stretch.passes(self.vetter)
                || before.is_some_and(|(rank, _)| rank >= self.seat.ranks)
                || trail.0.len() as u64 > longest
            {
                return Err(link.reject(rank));
            }
            trail.0.extend(stretch.0);
            next = before;
        }
        Ok(Some(trail))
    }

    /// As much of the way back as lies on this rank, and where it goes on.
    fn stretch(&self, mut node: NodeId) -> (Trail, Option<(usize, NodeId)>) {
        let mut trail = Trail::default();
        while node < self.nodes.len() && trail.0.len() < self.nodes.len() as usize {
            trail.0.push((self.nodes.state(node).to_vec(), self.nodes.cost(node)));
            match self.parent(node) {
                elsewhere @ (rank, _) if rank != self.seat.rank => return (trail, Some(elsewhere)),
                (_, parent) if parent == node => return (trail, None),
                (_, parent) => node = parent,
            }
        }
        Default::default()
    }
}
