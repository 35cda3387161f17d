//! A partition's nodes as bytes. The index and the open list follow from them, and are not saved.

use std::io::{self, Write};

use super::checkpoint::{Conclusion, Header, Saved};
use super::frame::{self, Frame};
use super::message::Refusal;
use super::partition::Partition;
use super::report::Counts;
use crate::search::nodes::NodeId;
use crate::search::space::{MAX_COST, Space};
use crate::search::stop::Stop;

const FRAME_BYTES: usize = 1 << 20;
/// A node is its cost, its links and its state. From the top, the links are whether the node was
/// expanded, its parent's rank, and its parent.
const EXPANDED: u64 = 1 << 63;
const LEADING_WORDS: usize = 2;

impl<S: Space, const W: usize> Partition<'_, S, W> {
    pub fn save(&self, to: &mut impl Write) -> io::Result<()> {
        let mut frame = Frame::of(&[]);
        for node in 0..self.frontier.nodes.len() {
            let (rank, parent) = self.parent(node);
            let flag = if self.frontier.nodes.was_expanded(node) { EXPANDED } else { 0 };
            let links = flag | (rank as u64) << NodeId::BITS | u64::from(parent);
            for word in [self.frontier.nodes.cost(node), links]
                .iter()
                .chain(self.frontier.nodes.state(node))
            {
                frame.extend(&word.to_le_bytes());
            }
            if frame.payload().len() >= FRAME_BYTES || node + 1 == self.frontier.nodes.len() {
                frame.send(0, to)?;
            }
        }
        Ok(())
    }

    /// Fills an empty partition. A file that cannot be read counts as malformed. It gives up early,
    /// without an error, once it has to stop.
    pub fn load(&mut self, saved: &mut Saved, stop: &Stop) -> Result<(), Refusal> {
        let (Header { counts, ending, overflowed, .. }, from) = (&saved.header, &mut saved.nodes);
        (self.frontier.stats, self.frontier.seen.overflow) =
            (Counts::total([*counts]), *overflowed);
        if let Some(Conclusion { backtrace, .. }) = ending {
            let is_sound =
                backtrace.as_ref().is_none_or(|backtrace| backtrace.passes(self.validator));
            return if is_sound { Ok(()) } else { Err(Refusal::Malformed) };
        }
        let (mut bytes, size) = (Vec::new(), LEADING_WORDS + self.frontier.nodes.width());
        self.frontier.index.make_room(counts.distinct, &mut self.budget)?;
        while u64::from(self.frontier.nodes.len()) < counts.distinct && stop.check().is_ok() {
            frame::receive(from, &mut bytes, u64::MAX).map_err(|_| Refusal::Malformed)?;
            let words: Vec<_> =
                bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it)).collect();
            for batch in words.chunks(size * 64) {
                for node in batch.chunks(size) {
                    let state = node.get(LEADING_WORDS..).filter(|it| self.validator.passes(it));
                    self.frontier.index.prefetch(state.ok_or(Refusal::Malformed)?);
                }
                batch.chunks(size).try_for_each(|node| self.load_node(node, counts.distinct))?;
            }
        }
        Ok(())
    }

    fn load_node(&mut self, words: &[u64], node_count: u64) -> Result<(), Refusal> {
        let (cost, links, state) = (words[0], words[1], &words[LEADING_WORDS..]);
        let (rank, parent) = (((links & !EXPANDED) >> NodeId::BITS) as usize, links as NodeId);
        let is_dangling = rank == self.membership.rank && u64::from(parent) >= node_count;
        let is_sound = cost <= MAX_COST && rank < self.membership.ranks && !is_dangling;
        let was_expanded = links & EXPANDED != 0;
        let node = self.restore(state, (rank, parent), cost, was_expanded)?;
        let node = node.filter(|_| is_sound).ok_or(Refusal::Malformed)?;
        if !was_expanded {
            self.reopen(node, None)?;
        }
        Ok(())
    }
}
