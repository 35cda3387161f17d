//! A state *dominates* another if it has no less of any resource, is otherwise the same, and was
//! reached at no more cost. Whatever can be done from the other can then be done from it.

use std::hash::{BuildHasher, Hasher};
use std::iter::zip;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::memory::{Budget, OutOfMemory};

/// Only so many of the latest states of a front are kept, which bounds the time for each look.
const LONGEST_FRONT: usize = 256;
/// A record of a front is a cost, a node and then a state.
const STATE: usize = 2;
/// What the allocator and the table take for each front.
const OVERHEAD: usize = 64;

/// Where the resources are in a packed state.
#[derive(Clone)]
pub struct Dominance {
    words: Vec<Masks>,
}

#[derive(Clone, Copy, Default)]
struct Masks {
    resources: u64,
    /// The highest bit of each.
    tops: u64,
    /// Those of which less is better.
    inverted: u64,
}

impl Dominance {
    pub fn new(width: usize) -> Dominance {
        Dominance { words: vec![Masks::default(); width] }
    }

    pub fn add_resource(&mut self, word: usize, bits: u64, is_more_better: bool) {
        let masks = &mut self.words[word];
        masks.resources |= bits;
        masks.tops |= 1 << bits.ilog2();
        masks.inverted |= if is_more_better { 0 } else { bits };
    }

    /// The words of a state without its resources.
    pub fn rest<'a>(&'a self, state: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
        zip(state, &self.words).map(|(word, masks)| word & !masks.resources)
    }

    fn hash(&self, state: &[u64]) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        self.rest(state).for_each(|word| hasher.write_u64(word));
        hasher.finish()
    }

    fn are_comparable(&self, a: &[u64], b: &[u64]) -> bool {
        self.rest(a).eq(self.rest(b))
    }

    /// For comparable states. Each word is one subtraction, in which no resource may borrow.
    #[inline(always)]
    fn has_as_much(&self, state: &[u64], as_other: &[u64]) -> bool {
        zip(zip(state, as_other), &self.words).all(|((a, b), masks)| {
            let (a, b) = (a ^ masks.inverted, b ^ masks.inverted);
            ((!a & b) | (!(a ^ b) & a.wrapping_sub(b))) & masks.tops == 0
        })
    }
}

/// For each set of comparable states, its Pareto front: those that no other dominates.
pub struct Fronts {
    pub dominance: Dominance,
    fronts: HashTable<Vec<u64>>,
    dominated: Vec<u32>,
}

impl Fronts {
    pub fn new(dominance: Dominance) -> Fronts {
        Fronts { dominance, fronts: HashTable::new(), dominated: Vec::new() }
    }

    #[inline(never)]
    pub fn dominate(&self, state: &[u64], cost: u64) -> bool {
        let Fronts { dominance, fronts, .. } = self;
        let found =
            fronts.find(dominance.hash(state), |it| dominance.are_comparable(&it[STATE..], state));
        found.is_some_and(|front| {
            let mut records = front.chunks_exact(STATE + state.len());
            records.any(|it| it[0] <= cost && dominance.has_as_much(&it[STATE..], state))
        })
    }

    /// Adds a state, and gives the other nodes that it dominates.
    #[inline(never)]
    pub fn add(
        &mut self,
        node: u32,
        state: &[u64],
        cost: u64,
        budget: &mut Budget,
    ) -> Result<&[u32], OutOfMemory> {
        let (Fronts { dominance, fronts, dominated }, size) = (self, STATE + state.len());
        dominated.clear();
        let hash_of = |front: &Vec<u64>| dominance.hash(&front[STATE..]);
        fronts.try_reserve(1, hash_of).map_err(|_| OutOfMemory)?;
        let hash = dominance.hash(state);
        let Some(front) = fronts.find_mut(hash, |it| dominance.are_comparable(&it[STATE..], state))
        else {
            budget.claim(OVERHEAD + size * size_of::<u64>())?;
            fronts.insert_unique(hash, [&[cost, node.into()], state].concat(), hash_of);
            return Ok(dominated);
        };
        if front.capacity() < front.len() + size {
            budget.enlarge(front, front.len())?;
        }
        let mut kept = 0;
        for at in (0..front.len()).step_by(size) {
            let record = &front[at..at + size];
            if cost > record[0] || !dominance.has_as_much(state, &record[STATE..]) {
                if kept < at {
                    front.copy_within(at..at + size, kept);
                }
                kept += size;
            } else if record[1] != u64::from(node) {
                dominated.push(record[1] as u32);
            }
        }
        front.truncate(kept);
        if kept == LONGEST_FRONT * size {
            front.drain(..LONGEST_FRONT / 4 * size);
        }
        front.extend([cost, node.into()].iter().chain(state));
        Ok(dominated)
    }
}
