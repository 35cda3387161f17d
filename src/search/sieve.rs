//! Picks out the successors that a small search must look at. Most lead to known states at no
//! lower cost, and a loop without a branch on what it finds passes over those fastest.

use std::cell::Cell;
use std::mem::take;
use std::ops::RangeInclusive;

use super::frontier::{Expansion, Frontier};
use super::memory::OutOfMemory;
use super::nodes::NodeId;

/// The numbers of successors that are worth sifting.
pub const SIFTED: RangeInclusive<usize> = 5..=64;

pub struct Sieve {
    /// Each node's cost, at its id plus one. The first is for a state that has no node.
    costs: Vec<u64>,
}

thread_local! {
    /// The room of the last search, which spares the next its page faults.
    static SPARE: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

impl Drop for Sieve {
    fn drop(&mut self) {
        self.costs.clear();
        let _unless_the_thread_is_ending = SPARE.try_with(|it| it.set(take(&mut self.costs)));
    }
}

impl Sieve {
    pub fn new() -> Sieve {
        Sieve { costs: SPARE.take() }
    }

    /// Must be told of each better path for as long as the search is small, beginning with the start.
    #[inline(always)]
    pub fn note(&mut self, node: NodeId, cost: u64) -> Result<(), OutOfMemory> {
        let at = node as usize + 1;
        if at >= self.costs.len() {
            self.grow()?;
        }
        self.costs[at] = cost;
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), OutOfMemory> {
        const AT_ONCE: usize = 512;
        self.costs.try_reserve(AT_ONCE)?;
        self.costs.resize(self.costs.len() + AT_ONCE, u64::MAX);
        Ok(())
    }

    /// Gives a bit for each successor that may be new or cheaper than before, and how many of the
    /// others lead to the `way_back`.
    #[inline(always)]
    pub fn sift<const W: usize>(
        &self,
        Frontier { index, nodes, .. }: &Frontier<W>,
        expansion: &Expansion,
        way_back: NodeId,
    ) -> (u64, u64) {
        let width = nodes.width();
        if let Some(glance) = index.glance_at_array() {
            self.sift_by(glance, expansion, width, way_back)
        } else if let Some(glance) = index.glance(nodes) {
            self.sift_by(glance, expansion, width, way_back)
        } else {
            (u64::MAX >> (u64::BITS as usize - expansion.successors.count(width)), 0)
        }
    }

    #[inline(always)]
    fn sift_by(
        &self,
        glance: impl Fn(&[u64]) -> u32,
        &Expansion { cost, ref successors, .. }: &Expansion,
        width: usize,
        way_back: NodeId,
    ) -> (u64, u64) {
        let (mut wanted, mut back) = (0u64, 0);
        for (step, _, child) in successors.records(width).rev() {
            let entry = glance(child);
            // A sum that wraps round looks cheaper, and so is looked at.
            let is_cheaper = (cost + 1).wrapping_add(step) <= self.costs[entry as usize];
            wanted = wanted + wanted + u64::from(is_cheaper);
            back += u64::from(entry == way_back + 1);
        }
        (wanted, back)
    }
}
