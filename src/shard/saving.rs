//! A shard's nodes as bytes. The index and the open list follow from them, and are not saved.

use std::io::{self, Write};

use super::checkpoint::{Ending, Header, Saved};
use super::frame::{self, Frame};
use super::leg::Refusal;
use super::store::Shard;
use crate::search::nodes::NodeId;
use crate::search::space::{MAX_COST, Space};

const FRAME_BYTES: usize = 1 << 20;
/// A node is its cost, its links and its state. From the top, the links are whether the node was
/// expanded, its parent's rank, and its parent.
const EXPANDED: u64 = 1 << 63;
const LEADING_WORDS: usize = 2;

impl<S: Space, const W: usize> Shard<'_, S, W> {
    pub fn save(&self, to: &mut impl Write) -> io::Result<()> {
        let mut frame = Frame::of(&[]);
        for node in 0..self.nodes.len() {
            let (rank, parent) = self.parent(node);
            let flag = if self.nodes.was_expanded(node) { EXPANDED } else { 0 };
            let links = flag | (rank as u64) << NodeId::BITS | u64::from(parent);
            for word in [self.nodes.cost(node), links].iter().chain(self.nodes.state(node)) {
                frame.extend(&word.to_le_bytes());
            }
            if frame.payload().len() >= FRAME_BYTES || node + 1 == self.nodes.len() {
                frame.send(0, to)?;
            }
        }
        Ok(())
    }

    /// Fills an empty shard. A file that cannot be read counts as malformed. It gives up early,
    /// without an error, once the shard is no longer wanted.
    pub fn load(&mut self, saved: &mut Saved, is_wanted: impl Fn() -> bool) -> Result<(), Refusal> {
        let (Header { counts, ending, overflowed, .. }, from) = (&saved.header, &mut saved.nodes);
        (self.counts, self.finds.overflowed) = (*counts, *overflowed);
        if let Some(Ending { trail, .. }) = ending {
            let is_sound = trail.as_ref().is_none_or(|trail| trail.passes(self.vetter));
            return if is_sound { Ok(()) } else { Err(Refusal::Malformed) };
        }
        let (mut bytes, size) = (Vec::new(), LEADING_WORDS + self.nodes.width());
        self.index.make_room(counts.distinct, &mut self.budget)?;
        while u64::from(self.nodes.len()) < counts.distinct && is_wanted() {
            frame::receive(from, &mut bytes, u64::MAX).map_err(|_| Refusal::Malformed)?;
            let words: Vec<_> =
                bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)).collect();
            for batch in words.chunks(size * 64) {
                for node in batch.chunks(size) {
                    let state = node.get(LEADING_WORDS..).filter(|it| self.vetter.passes(it));
                    self.index.prefetch(state.ok_or(Refusal::Malformed)?);
                }
                batch.chunks(size).try_for_each(|node| self.restore(node, counts.distinct))?;
            }
        }
        Ok(())
    }

    fn restore(&mut self, words: &[u64], node_count: u64) -> Result<(), Refusal> {
        let (cost, links, state) = (words[0], words[1], &words[LEADING_WORDS..]);
        let (rank, parent) = (((links & !EXPANDED) >> NodeId::BITS) as usize, links as NodeId);
        let is_dangling = rank == self.seat.rank && u64::from(parent) >= node_count;
        let is_sound = cost <= MAX_COST && rank < self.seat.ranks && !is_dangling;
        let vacancy = self.index.find(state, &self.nodes).err().filter(|_| is_sound);
        let node = self.nodes.push(state, &mut self.budget)?;
        self.index.insert(vacancy.ok_or(Refusal::Malformed)?, &self.nodes, &mut self.budget)?;
        self.link(node, (rank, parent), cost)?;
        if links & EXPANDED != 0 {
            self.nodes.mark_expanded(node);
            return Ok(());
        }
        let estimate = self.estimate(state, cost);
        Ok(self.enqueue(node, cost, estimate)?)
    }
}
