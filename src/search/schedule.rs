//! The sizes at which a run changes its ways. Tests pass small ones, so that their small puzzles go
//! through all that large ones do.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// Each technique waits for one in this many of the expansions that it names.
    pub haste: u64,
    /// A trial gets this many times the expansions that would show a gain.
    pub leniency: u64,
    /// A* goes on with threads after this long, if so many states are open.
    pub threads_after: Duration,
    pub open_for_threads: u64,
    /// A depth-first search shares a round between threads after so many states, in so many
    /// subtrees for each. Those differ so much in size that fewer would give no fair shares.
    pub states_for_sharing: u64,
    pub subtrees_per_thread: usize,
    /// It pauses only between subtrees, and takes about so many of them to a round.
    pub subtrees_for_pausing: u64,
    /// From this many states on, a count gives up its stores if they seldom hold a successor already.
    pub tree_states: u64,
    /// Exact covers are given up if the first so many have taken fewer than so many steps each to
    /// find. Trying them would then be more work than a search.
    pub plentiful_covers: (u64, u64),
    /// With fewer bits in a state, A* will run out of states sooner than IDA* would pay.
    pub bits_for_deepening: u32,
    /// Where the goal fixes most cells, a symmetry with fewer images is not worth its time.
    pub fewest_images: f64,
    /// A smaller table is built sooner than its symmetries might be found.
    pub entries_for_symmetry: u64,
    /// A table of cosets with so many entries may have two bits for each.
    pub entries_for_two_bits: u64,
    /// Smaller tables stay in the processor's cache, so nothing is gained by asking for entries early.
    pub bytes_for_prefetching: u64,
    /// The most ways to fill one position of a permutation puzzle, as a table has an entry for each.
    pub most_fillings: u64,
    /// The first turn of the optimal search among the others of a quick one.
    pub first_slice: Duration,
    /// In the first turns, a phase has up to two to these powers of cosets. The last stays.
    pub phase_bits: [f64; 3],
    /// The most answers that are ruled out at a time, each by a clause that slows the solver down.
    pub most_blocked: usize,
}

impl Default for &Schedule {
    fn default() -> Self {
        &Schedule {
            haste: 1,
            leniency: 1,
            threads_after: const { Duration::from_millis(250) },
            open_for_threads: 1 << 15,
            states_for_sharing: 400_000,
            subtrees_per_thread: 2000,
            subtrees_for_pausing: 4096,
            tree_states: 1 << 19,
            plentiful_covers: (2000, 30),
            bits_for_deepening: 40,
            fewest_images: 4.0,
            entries_for_symmetry: 1 << 22,
            entries_for_two_bits: 1 << 30,
            bytes_for_prefetching: 8 << 20,
            most_fillings: 1 << 14,
            first_slice: const { Duration::from_millis(200) },
            phase_bits: [21.0, 28.0, 35.0],
            most_blocked: 128,
        }
    }
}

impl Schedule {
    pub fn after(&self, expansions: u64) -> u64 {
        expansions.div_ceil(self.haste)
    }
}
