//! Every state seen, once, with the cheapest known way to it.

use std::cell::Cell;

use super::memory::{Budget, OutOfMemory};
use super::pages::{Pages, prefetch};
use super::space::Path;
use super::threads::IS_WASM;

pub type NodeId = u32;

/// A node is a header word and then its state. The header holds, from the top,
/// the parent, whether the node was expanded, and the low bits of its cost.
const PARENT_SHIFT: u32 = 32;
const LOW_COST_BITS: u32 = 31;
const EXPANDED: u64 = 1 << LOW_COST_BITS;
/// Without memory maps, a chunk takes its room before it is used.
const CHUNK_WORDS: usize = if IS_WASM { 1 << 15 } else { 1 << 20 };

/// `W` is the width of a state in words, or 0 if that is known only at run time.
pub struct Nodes<const W: usize> {
    width: usize,
    /// Growing by whole chunks never needs room for two copies.
    chunks: Chunks,
    chunk_bits: u32,
    len: u32,
    /// The rest of each cost. Most searches never need it.
    high_costs: Vec<u32>,
}

struct Chunks(Vec<Pages<u64>>);

thread_local! {
    /// The one chunk of the last small search, which spares the next its page faults.
    static SPARE: Cell<Option<Pages<u64>>> = const { Cell::new(None) };
}

impl Drop for Chunks {
    fn drop(&mut self) {
        if self.0.len() == 1 {
            let _unless_the_thread_is_ending = SPARE.try_with(|spare| spare.set(self.0.pop()));
        }
    }
}

#[inline(always)]
fn chunk_bits(width: usize) -> u32 {
    (CHUNK_WORDS / (width + 1)).max(1).ilog2()
}

impl<const W: usize> Nodes<W> {
    pub fn new(width: usize) -> Self {
        assert!(W == 0 || W == width);
        Nodes {
            width,
            chunks: Chunks(Vec::new()),
            chunk_bits: chunk_bits(width),
            len: 0,
            high_costs: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        if W == 0 { self.width } else { W }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    fn locate(&self, id: NodeId) -> (usize, usize) {
        let bits = if W == 0 { self.chunk_bits } else { chunk_bits(W) };
        (id as usize >> bits, (id as usize & ((1 << bits) - 1)) * (self.width() + 1))
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn record(&self, id: NodeId) -> &[u64] {
        assert!(id < self.len);
        let (chunk, at) = self.locate(id);
        // SAFETY: `push` adds the whole chunk for a node before it counts the node. A search reads
        // twenty records for each state, and two more checks on each cost it a tenth of its time.
        unsafe { self.chunks.0.get_unchecked(chunk).get_unchecked(at..at + self.width() + 1) }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    fn record_mut(&mut self, id: NodeId) -> &mut [u64] {
        assert!(id < self.len);
        let ((chunk, at), width) = (self.locate(id), self.width());
        // SAFETY: as for `record`.
        unsafe { self.chunks.0.get_unchecked_mut(chunk).get_unchecked_mut(at..at + width + 1) }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        prefetch(&self.record(id)[0]);
    }

    #[inline(always)]
    pub fn state(&self, id: NodeId) -> &[u64] {
        &self.record(id)[1..]
    }

    #[inline(always)]
    pub fn holds(&self, id: NodeId, state: &[u64]) -> bool {
        self.state(id).iter().zip(state).all(|(held, word)| held == word)
    }

    /// The start is its own parent.
    #[inline(always)]
    pub fn parent(&self, id: NodeId) -> NodeId {
        (self.record(id)[0] >> PARENT_SHIFT) as NodeId
    }

    #[inline(always)]
    pub fn cost(&self, id: NodeId) -> u64 {
        let high = self.high_costs.get(id as usize).copied().unwrap_or(0);
        u64::from(high) << LOW_COST_BITS | self.record(id)[0] & (EXPANDED - 1)
    }

    /// A [`holds`](Self::holds) without a branch, for as long as all nodes are in one chunk.
    #[inline(always)]
    pub fn holds_in_one_chunk(&self) -> Option<impl Fn(NodeId, &[u64]) -> bool> {
        let [only] = &self.chunks.0[..] else { return None };
        let (words, width) = (&**only, self.width());
        Some(move |id: NodeId, state: &[u64]| {
            let held = &words[id as usize * (width + 1) + 1..][..width];
            held.iter().zip(state).fold(0, |all, (held, word)| all | held ^ word) == 0
        })
    }

    #[inline(always)]
    pub fn was_expanded(&self, id: NodeId) -> bool {
        self.record(id)[0] & EXPANDED != 0
    }

    #[inline(always)]
    pub fn mark_expanded(&mut self, id: NodeId) {
        self.record_mut(id)[0] |= EXPANDED;
    }

    #[inline(always)]
    pub fn push(&mut self, state: &[u64], budget: &mut Budget) -> Result<NodeId, OutOfMemory> {
        let id = self.len;
        budget.claim((self.width() + 1) * size_of::<u64>())?;
        if self.locate(id).0 == self.chunks.0.len() {
            self.add_chunk()?;
        }
        self.len = id.checked_add(1).ok_or(OutOfMemory)?;
        let record = self.record_mut(id);
        record[0] = 0;
        record[1..].copy_from_slice(state);
        Ok(id)
    }

    #[cold]
    fn add_chunk(&mut self) -> Result<(), OutOfMemory> {
        let (len, chunks) = ((self.width + 1) << self.chunk_bits, &mut self.chunks.0);
        let chunk = match chunks.is_empty() {
            true => {
                SPARE.take().filter(|it| it.len() == len).map_or_else(|| Pages::zeroed(len), Ok)?
            }
            false => Pages::zeroed(len)?.with_huge_pages(),
        };
        chunks.try_reserve(1)?;
        chunks.push(chunk);
        Ok(())
    }

    /// Records a path to the node, which makes it unexpanded.
    #[inline(always)]
    pub fn link(
        &mut self,
        id: NodeId,
        parent: NodeId,
        cost: u64,
        budget: &mut Budget,
    ) -> Result<(), OutOfMemory> {
        let high = (cost >> LOW_COST_BITS) as u32;
        match self.high_costs.get_mut(id as usize) {
            Some(stored) => *stored = high,
            None if high == 0 => {}
            None => self.add_high_cost(id, high, budget)?,
        }
        self.record_mut(id)[0] = u64::from(parent) << PARENT_SHIFT | cost & (EXPANDED - 1);
        Ok(())
    }

    /// Also makes room for those of the next few nodes.
    #[cold]
    fn add_high_cost(
        &mut self,
        id: NodeId,
        high: u32,
        budget: &mut Budget,
    ) -> Result<(), OutOfMemory> {
        const AT_ONCE: usize = 1024;
        let (costs, len) = (&mut self.high_costs, (id as usize + 1).next_multiple_of(AT_ONCE));
        if len > costs.capacity() {
            budget.enlarge(costs, (len - costs.len()).max(costs.len() / 4).max(4 * AT_ONCE))?;
        }
        costs.resize(len, 0);
        costs[id as usize] = high;
        Ok(())
    }

    /// The same nodes, for code that is not made for one width.
    pub fn of_width<const V: usize>(self) -> Nodes<V> {
        assert!(V == 0 || V == self.width);
        let Nodes { width, chunks, chunk_bits, len, high_costs } = self;
        Nodes { width, chunks, chunk_bits, len, high_costs }
    }

    /// The states from the start to `last`.
    pub fn path_to(&self, last: NodeId) -> Path {
        let parent = |&id: &NodeId| Some(self.parent(id)).filter(|&parent| parent != id);
        let ids: Vec<_> = std::iter::successors(Some(last), parent).collect();
        let mut path = Path::default();
        ids.iter().rev().for_each(|&id| path.push(self.state(id), self.cost(id)));
        path
    }
}
