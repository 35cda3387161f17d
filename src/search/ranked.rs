//! The order of entries in a heap, computed without a branch, since none could be predicted.

use std::cmp::Ordering;

use super::nodes::NodeId;

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub f: u64,
    pub h: u64,
    pub node: NodeId,
}

/// The best entry is the greatest: lowest f, then lowest h, then newest.
#[derive(Clone, Copy)]
pub struct Ranked(pub Entry);

impl Ranked {
    #[inline(always)]
    fn beats(&self, other: &Ranked) -> bool {
        let key = |entry: &Entry| u128::from(entry.f) << u64::BITS | u128::from(entry.h);
        // No estimate has all its bits set, so the sum does not reach f.
        key(&self.0) < key(&other.0) + u128::from(self.0.node > other.0.node)
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Ranked) -> Ordering {
        self.beats(other).cmp(&other.beats(self))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Ranked) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The one comparison that a queue makes.
    #[inline(always)]
    fn le(&self, other: &Ranked) -> bool {
        !self.beats(other)
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Ranked) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
