//! Dijkstra's algorithm over nodes that are already numbered.

use super::memory::{Budget, OutOfMemory, filled};
use super::open::{Entry, Open};
use super::space::{DEAD_END, MAX_COST};

pub struct Dijkstra {
    /// The cheapest known, or [`DEAD_END`].
    pub distances: Vec<u64>,
    open: Open,
    /// The entries in the open list.
    pub waiting: u64,
}

impl Dijkstra {
    pub fn new(len: usize) -> Result<Dijkstra, OutOfMemory> {
        Ok(Dijkstra { distances: filled(len, DEAD_END)?, open: Open::new(), waiting: 0 })
    }

    #[inline]
    pub fn reach(
        &mut self,
        node: usize,
        distance: u64,
        budget: &mut Budget,
    ) -> Result<(), OutOfMemory> {
        let distance = distance.min(MAX_COST);
        if distance < self.distances[node] {
            (self.distances[node], self.waiting) = (distance, self.waiting + 1);
            self.open.push(Entry { f: distance, h: 0, node: node as u32 }, budget)?;
        }
        Ok(())
    }

    /// No open node is nearer than this.
    pub fn lowest(&mut self, budget: &mut Budget) -> Option<u64> {
        self.open.lowest_f(budget)
    }

    /// The nearest open node and its distance, if that is at most `most`.
    #[inline]
    pub fn pop(&mut self, most: u64, budget: &mut Budget) -> Option<(usize, u64)> {
        loop {
            let Entry { f: distance, node, .. } = self.open.pop(most, budget)?;
            self.waiting -= 1;
            if distance == self.distances[node as usize] {
                return Some((node as usize, distance));
            }
        }
    }
}

/// Each node's distance from the nearest source. `edges` gives a node's neighbours with their costs.
pub fn distances<Edges: IntoIterator<Item = (usize, u64)>>(
    len: usize,
    sources: impl IntoIterator<Item = usize>,
    mut edges: impl FnMut(usize) -> Edges,
) -> Result<Vec<u64>, OutOfMemory> {
    let (mut search, budget) = (Dijkstra::new(len)?, &mut Budget::new(Some(u64::MAX)));
    sources.into_iter().try_for_each(|node| search.reach(node, 0, budget))?;
    while let Some((node, distance)) = search.pop(u64::MAX, budget) {
        for (next, cost) in edges(node) {
            search.reach(next, distance.saturating_add(cost), budget)?;
        }
    }
    Ok(search.distances)
}
