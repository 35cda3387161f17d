//! The estimates of the newest nodes, which are the likeliest to be reached again more cheaply.

use super::nodes::NodeId;

const KEPT: usize = 1024;

pub struct RecentEstimates(Box<[(NodeId, u64); KEPT]>);

impl RecentEstimates {
    pub fn new() -> Self {
        RecentEstimates(Box::new([(NodeId::MAX, 0); KEPT]))
    }

    #[inline(always)]
    pub fn of(&self, node: NodeId) -> Option<u64> {
        let (kept, estimate) = self.0[node as usize % KEPT];
        (kept == node).then_some(estimate)
    }

    #[inline(always)]
    pub fn keep(&mut self, node: NodeId, estimate: u64) {
        self.0[node as usize % KEPT] = (node, estimate);
    }
}
