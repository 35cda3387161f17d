//! The states that IDA* has been at, for as long as remembering them pays.

use super::index::Index;
use super::memory::{Budget, OutOfMemory};
use super::nodes::Nodes;

/// The table stops growing here, or at a quarter of the memory limit.
const MOST_BYTES: u64 = 64 << 20;
/// A round goes on using the table only if it cuts off one look-up in this many.
const WORTHWHILE: u64 = 6;
/// Each round tries it for this many look-ups, or for this share of all the work so far. A
/// look-up takes thirty times as long as a state without one, and other threads wait meanwhile.
const SHORTEST_TRIAL: u64 = 1024;
const TRIAL_SHARE: u64 = 2048;

/// The cheapest cost at which each state has been reached. If it comes to hold every reachable
/// state, a round cuts nothing off, which shows that there is no solution.
pub struct Table<const W: usize> {
    nodes: Nodes<W>,
    index: Index,
    capacity: u32,
    look_ups: u64,
    hits: u64,
    trial: u64,
    /// Free moves have met, and no bound limits the paths among them.
    is_needed: bool,
    pub is_used: bool,
}

impl<const W: usize> Table<W> {
    pub fn new(
        width: usize,
        state_bits: u32,
        memory: Option<u64>,
        budget: &mut Budget,
    ) -> Result<Self, OutOfMemory> {
        let bytes = MOST_BYTES.min(memory.map_or(u64::MAX, |limit| limit / 4));
        let (nodes, index) = (Nodes::new(width), Index::new(state_bits, budget)?);
        let capacity = (bytes / (8 * (width as u64 + 2))) as u32;
        Ok(Table {
            nodes,
            index,
            capacity,
            look_ups: 0,
            hits: 0,
            trial: 0,
            is_needed: false,
            is_used: true,
        })
    }

    pub fn of_width<const V: usize>(self) -> Table<V> {
        let Table { nodes, index, capacity, look_ups, hits, trial, is_needed, is_used } = self;
        Table {
            nodes: nodes.of_width(),
            index,
            capacity,
            look_ups,
            hits,
            trial,
            is_needed,
            is_used,
        }
    }

    pub fn len(&self) -> u64 {
        self.nodes.len().into()
    }

    /// `generated` is the count of all the rounds so far.
    pub fn start_round(&mut self, generated: u64, budget: &mut Budget) -> Result<(), OutOfMemory> {
        self.trial = (generated / TRIAL_SHARE)
            .clamp(SHORTEST_TRIAL, SHORTEST_TRIAL + 2 * u64::from(self.capacity));
        (self.look_ups, self.hits, self.is_used) = (0, 0, true);
        (0..self.nodes.len())
            .try_for_each(|node| self.nodes.link(node, node, self.nodes.cost(node), budget))
    }

    /// Keeps the table in use for the rest of the search.
    pub fn keep(&mut self) {
        (self.is_needed, self.is_used) = (true, true);
    }

    /// Whether this round has been, or will be, at `state` for no more than `cost`.
    /// If not, and the state `is_within_bound`, notes that it is there now.
    #[inline]
    pub fn covers(
        &mut self,
        state: &[u64],
        cost: u64,
        is_within_bound: bool,
        budget: &mut Budget,
    ) -> Result<bool, OutOfMemory> {
        let nodes = &mut self.nodes;
        self.look_ups += 1;
        self.is_used =
            self.is_needed || self.look_ups < self.trial || self.hits * WORTHWHILE > self.look_ups;
        let node = match self.index.find(state, nodes) {
            Ok(known) if nodes.cost(known) < cost + u64::from(nodes.was_expanded(known)) => {
                self.hits += 1;
                return Ok(true);
            }
            Ok(known) if is_within_bound => known,
            Err(vacancy) if is_within_bound && nodes.len() < self.capacity => {
                let node = nodes.push(state, budget)?;
                self.index.insert(vacancy, nodes, budget)?;
                node
            }
            _ => return Ok(false),
        };
        nodes.link(node, node, cost, budget)?;
        nodes.mark_expanded(node);
        Ok(false)
    }
}
