//! Finds a state's node: an open-addressing table, or a plain array once the space is small enough.

use std::hash::{BuildHasher, Hasher};
use std::hint::select_unpredictable;

use foldhash::fast::FixedState;

use super::memory::{Budget, OutOfMemory};
use super::nodes::{NodeId, Nodes};
use super::pages::{Pages, prefetch};

const FIRST_BITS: u32 = 10;
/// A table smaller than this grows fourfold, since its memory is cheaper than long probes.
const SPARSE_BITS: u32 = 16;
/// An array with a slot for every state is worth up to 2^3 times the table's memory.
const ARRAY_ALLOWANCE_BITS: u32 = 3;
/// And one this small is worth having as soon as the first table is full.
const SMALL_ARRAY_BITS: u32 = 18;

/// A slot is 0, or a node's id plus one. The bits that ids do not need yet hold
/// part of the hash, so that a probe seldom has to load the wrong node.
pub struct Index {
    slots: Pages<u32>,
    bits: u32,
    id_mask: u32,
    is_array: bool,
    state_bits: u32,
    capacity: u64,
}

/// Where a state that was not found belongs.
pub struct Vacancy {
    slot: usize,
    tag: u32,
}

/// A search that is taken in stages, so that many can wait for memory together.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    slot: usize,
    tag: u32,
    /// Of the table that it began in. Growing always changes them.
    bits: u32,
}

/// Word by word, which is quicker for so few than hashing them as bytes.
#[inline(always)]
pub fn hash_of(state: &[u64]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    state.iter().for_each(|&word| hasher.write_u64(word));
    hasher.finish()
}

impl Index {
    pub fn new(state_bits: u32, budget: &mut Budget) -> Result<Self, OutOfMemory> {
        Self::with_bits(FIRST_BITS, state_bits, budget)
    }

    fn with_bits(bits: u32, state_bits: u32, budget: &mut Budget) -> Result<Self, OutOfMemory> {
        let small = if bits > FIRST_BITS { SMALL_ARRAY_BITS } else { 0 };
        let is_array =
            state_bits < u32::BITS && state_bits <= small.max(bits + ARRAY_ALLOWANCE_BITS);
        let bits = if is_array { state_bits } else { bits };
        if bits > u32::BITS {
            return Err(OutOfMemory);
        }
        let len = 1u64 << bits;
        let slots = usize::try_from(len).map_err(|_| OutOfMemory)?;
        budget.claim(slots.saturating_mul(size_of::<u32>()))?;
        Ok(Index {
            slots: Pages::zeroed(slots)?.with_huge_pages(),
            bits,
            id_mask: if is_array { u32::MAX } else { (len - 1) as u32 },
            is_array,
            state_bits,
            capacity: if is_array {
                u64::MAX
            } else {
                len / 4 * if bits < SPARSE_BITS { 2 } else { 3 }
            },
        })
    }

    /// Lets an empty index take this many nodes without growing.
    pub fn make_room(&mut self, nodes: u64, budget: &mut Budget) -> Result<(), OutOfMemory> {
        let bits = (nodes / 3).saturating_mul(4).saturating_add(3).ilog2() + 1;
        budget.release(size_of_val(&*self.slots));
        *self = Self::with_bits(bits.max(FIRST_BITS), self.state_bits, budget)?;
        Ok(())
    }

    /// If it is an array, what gives a state's node plus one, or 0.
    #[inline(always)]
    pub fn glance_at_array(&self) -> Option<impl Fn(&[u64]) -> u32> {
        let slots = &*self.slots;
        self.is_array.then_some(move |state: &[u64]| slots[state[0] as usize])
    }

    /// The same for a table, while its nodes are in one chunk. It looks at only the first two
    /// slots, without a branch, and so may give 0 for a state that is known.
    #[inline(always)]
    pub fn glance<const W: usize>(&self, nodes: &Nodes<W>) -> Option<impl Fn(&[u64]) -> u32> {
        let (slots, holds) = (&*self.slots, nodes.holds_in_one_chunk()?);
        Some(move |state: &[u64]| {
            let (slot, tag) = self.hashed(state);
            let (first, second) = (slots[slot], slots[(slot + 1) & (slots.len() - 1)]);
            let entry = select_unpredictable(first & !self.id_mask == tag, first, second);
            let entry = entry & self.id_mask;
            select_unpredictable(holds(entry.saturating_sub(1), state), entry, 0)
        })
    }

    /// The state's first slot, and its tag.
    #[inline(always)]
    fn home(&self, state: &[u64]) -> (usize, u32) {
        if self.is_array { (state[0] as usize, 0) } else { self.hashed(state) }
    }

    #[inline(always)]
    fn hashed(&self, state: &[u64]) -> (usize, u32) {
        let hash = hash_of(state).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((hash >> (u64::BITS - self.bits)) as usize, hash as u32 & !self.id_mask)
    }

    #[inline(always)]
    pub fn prefetch(&self, state: &[u64]) {
        prefetch(&self.slots[self.home(state).0]);
    }

    /// Begins a search for the state, and starts loading its first slots.
    #[inline(always)]
    pub fn probe(&self, state: &[u64]) -> Probe {
        const USUAL_RUN: usize = 6;
        let (slot, tag) = self.home(state);
        prefetch(&self.slots[slot]);
        self.slots.get(slot + USUAL_RUN).inspect(|slot| prefetch(*slot));
        Probe { slot, tag, bits: self.bits }
    }

    /// Moves on to the first node that may hold the state, and starts loading it.
    #[inline(always)]
    pub fn advance<const W: usize>(&self, probe: &mut Probe, nodes: &Nodes<W>) {
        let slots = &*self.slots;
        while let entry @ 1.. = slots[probe.slot] {
            if entry & !self.id_mask == probe.tag {
                return nodes.prefetch((entry & self.id_mask) - 1);
            }
            probe.slot = (probe.slot + 1) & (slots.len() - 1);
        }
    }

    /// Ends the search. Other states may have been entered since it began.
    #[inline(always)]
    pub fn finish<const W: usize>(
        &self,
        probe: Probe,
        state: &[u64],
        nodes: &Nodes<W>,
    ) -> Result<NodeId, Vacancy> {
        let from = if probe.bits == self.bits { (probe.slot, probe.tag) } else { self.home(state) };
        self.find_from(from, state, nodes)
    }

    #[inline(always)]
    pub fn find<const W: usize>(&self, state: &[u64], nodes: &Nodes<W>) -> Result<NodeId, Vacancy> {
        if self.is_array {
            let slot = state[0] as usize;
            return self.slots[slot].checked_sub(1).ok_or(Vacancy { slot, tag: 0 });
        }
        self.find_from(self.home(state), state, nodes)
    }

    #[inline(always)]
    fn find_from<const W: usize>(
        &self,
        (mut slot, tag): (usize, u32),
        state: &[u64],
        nodes: &Nodes<W>,
    ) -> Result<NodeId, Vacancy> {
        let slots = &*self.slots;
        loop {
            let entry = slots[slot];
            if entry == 0 {
                return Err(Vacancy { slot, tag });
            }
            if entry & !self.id_mask == tag {
                let id = (entry & self.id_mask) - 1;
                if self.is_array || nodes.holds(id, state) {
                    return Ok(id);
                }
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
    }

    /// Enters the newest node.
    #[inline(always)]
    pub fn insert<const W: usize>(
        &mut self,
        vacancy: Vacancy,
        nodes: &Nodes<W>,
        budget: &mut Budget,
    ) -> Result<(), OutOfMemory> {
        self.slots[vacancy.slot] = vacancy.tag | nodes.len();
        if u64::from(nodes.len()) >= self.capacity {
            self.grow(nodes, budget)?;
        }
        Ok(())
    }

    /// The old table goes first, since the nodes hold all that is needed to rebuild it.
    #[cold]
    fn grow<const W: usize>(
        &mut self,
        nodes: &Nodes<W>,
        budget: &mut Budget,
    ) -> Result<(), OutOfMemory> {
        const LOOK_AHEAD: u32 = 16;
        budget.release(size_of_val(&*self.slots));
        self.slots = Pages::zeroed(1)?;
        *self = Self::with_bits(
            self.bits + 1 + u32::from(self.bits < SPARSE_BITS),
            self.state_bits,
            budget,
        )?;
        for id in 0..nodes.len() {
            if id + LOOK_AHEAD < nodes.len() {
                self.prefetch(nodes.state(id + LOOK_AHEAD));
            }
            let (mut slot, tag) = self.home(nodes.state(id));
            let slots = &mut *self.slots;
            while slots[slot] != 0 {
                slot = (slot + 1) & (slots.len() - 1);
            }
            slots[slot] = tag | (id + 1);
        }
        Ok(())
    }
}
