//! Divides the stores of an unfinished A* between the threads that go on with it.

use super::post::owner;
use super::standing::Counts;
use super::store::Shard;
use crate::search::Stats;
use crate::search::best_first::Unfinished;
use crate::search::memory::OutOfMemory;
use crate::search::nodes::NodeId;
use crate::search::space::Space;

pub struct Estate {
    unfinished: Unfinished,
    /// For each node, its owner, and its number there.
    places: Vec<(u16, NodeId)>,
    /// How many nodes each rank gets.
    sizes: Vec<NodeId>,
    stats: Stats,
}

impl Estate {
    pub fn new(unfinished: Unfinished, stats: Stats, ranks: usize) -> Estate {
        let mut sizes = vec![0; ranks];
        let place = |node| {
            let rank = owner(unfinished.nodes.state(node), ranks);
            sizes[rank] += 1;
            (rank as u16, sizes[rank] - 1)
        };
        let places = (0..unfinished.nodes.len()).map(place).collect();
        Estate { unfinished, places, sizes, stats }
    }

    fn place(&self, node: NodeId) -> (usize, NodeId) {
        let (rank, node) = self.places[node as usize];
        (rank.into(), node)
    }
}

impl<S: Space, const W: usize> Shard<'_, S, W> {
    /// Fills an empty shard with its part. The first rank also takes the counts.
    pub fn inherit(&mut self, estate: &Estate) -> Result<(), OutOfMemory> {
        let (Unfinished { nodes, open }, rank) = (&estate.unfinished, self.seat.rank);
        self.index.make_room(estate.sizes[rank].into(), &mut self.budget)?;
        for old in (0..nodes.len()).filter(|&old| estate.place(old).0 == rank) {
            let vacancy = self
                .index
                .find(nodes.state(old), &self.nodes)
                .expect_err("no state is stored twice");
            let node = self.nodes.push(nodes.state(old), &mut self.budget)?;
            self.index.insert(vacancy, &self.nodes, &mut self.budget)?;
            self.link(node, estate.place(nodes.parent(old)), nodes.cost(old))?;
            if nodes.was_expanded(old) {
                self.nodes.mark_expanded(node);
            }
        }
        for entry in open.iter().rev() {
            let (owner, node) = estate.place(entry.node);
            if owner == rank {
                self.enqueue(node, entry.f - entry.h, entry.h)?;
            }
        }
        if rank == 0 {
            self.counts = Counts { distinct: 0, ..estate.stats.into() };
        }
        Ok(())
    }
}
