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
        self.relax(Entry { f: distance.min(MAX_COST), h: 0, node: node as u32 }, budget).map(drop)
    }

    /// Says whether this is the cheapest way to the node so far.
    #[inline]
    fn relax(&mut self, entry: Entry, budget: &mut Budget) -> Result<bool, OutOfMemory> {
        let known = &mut self.distances[entry.node as usize];
        let is_cheaper = entry.f < *known;
        if is_cheaper {
            (*known, self.waiting) = (entry.f, self.waiting + 1);
            self.open.push(entry, budget)?;
        }
        Ok(is_cheaper)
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

/// Goes through the nodes by their distance from the `source`, and the open ones at one distance by
/// their numbers. `visit` is told the node, the one before it and the distance, and says whether to go on.
pub fn nearest_first<Edges: IntoIterator<Item = (usize, u64)>>(
    len: usize,
    source: usize,
    mut edges: impl FnMut(usize) -> Edges,
    mut visit: impl FnMut(usize, usize, u64) -> bool,
) -> Result<(), OutOfMemory> {
    let mut search = Dijkstra { open: Open::heap(), ..Dijkstra::new(len)? };
    let (mut before, budget) = (filled(len, source as u64)?, &mut Budget::new(Some(u64::MAX)));
    let entry = |node: usize, distance| Entry { f: distance, h: node as u64, node: node as u32 };
    search.relax(entry(source, 0), budget)?;
    while let Some((node, distance)) = search.pop(u64::MAX, budget)
        && visit(node, before[node] as usize, distance)
    {
        for (next, cost) in edges(node) {
            if search.relax(entry(next, distance.saturating_add(cost)), budget)? {
                before[next] = node as u64;
            }
        }
    }
    Ok(())
}
