//! A coordinate: one aspect of a permutation puzzle, such as how its corners are turned, with a
//! number for each value that it can have and a table of what each move does to it.

use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::permutations::{Permutations, permuted};
use crate::search::stop::Stop;
use crate::task::perfect_hash::PerfectHash;
use crate::task::table::{Large, Table};

/// For each place, the label of what belongs there. Most have 0, and so look alike.
pub type Labels = Vec<u8>;

/// The goal is value 0.
pub struct Coordinate {
    pub labels: Labels,
    pub len: usize,
    /// For each value and move, the value after it.
    after: Vec<u16>,
    move_count: usize,
    /// A value's key adds up the [`weight`] of the label in each place.
    keys: Vec<u64>,
    pub hash: PerfectHash,
    /// The value at each index of the hash.
    pub values: Table,
}

pub fn weight(place: u16, label: u8) -> u64 {
    if label == 0 { 0 } else { xxh3_64(&[&place.to_le_bytes()[..], &[label]].concat()) }
}

impl Coordinate {
    pub const MOST_VALUES: usize = 1 << 16;

    /// `None` if it has more than `most` values.
    pub fn new(puzzle: &Permutations, labels: Labels, most: usize) -> Option<Coordinate> {
        let mut seen = IndexSet::<_, foldhash::fast::FixedState>::from_iter([labels.clone()]);
        let mut after = Vec::new();
        while let Some(value) = seen.get_index(after.len() / puzzle.moves.len()).cloned() {
            after.extend(
                puzzle.moves.iter().map(|by| seen.insert_full(permuted(&value, by)).0 as u16),
            );
            if seen.len() > most.min(Coordinate::MOST_VALUES) {
                return None;
            }
        }
        let key = |value: &Labels| {
            (0..).zip(value).map(|(at, &it)| weight(at, it)).fold(0, u64::wrapping_add)
        };
        let keys: Vec<_> = seen.iter().map(key).collect();
        let mut sorted = keys.clone();
        sorted.sort_unstable();
        if !sorted.windows(2).all(|pair| pair[0] != pair[1]) {
            return None;
        }
        let hash = PerfectHash::new(&sorted, &Stop::default()).ok()?;
        let mut values = Large::zeroed(hash.len, size_of::<u16>()).ok()?;
        (0..).zip(&keys).for_each(|(value, &key)| values.set(hash.index(key), value));
        let (len, move_count, values) = (keys.len(), puzzle.moves.len(), values.into());
        Some(Coordinate { labels, len, after, move_count, keys, hash, values })
    }

    /// The coordinate that tells nothing apart.
    pub fn constant(puzzle: &Permutations) -> Option<Coordinate> {
        Coordinate::new(puzzle, vec![0; puzzle.place_count()], 1)
    }

    #[inline(always)]
    pub fn after(&self, value: u16, by: usize) -> u16 {
        self.after[usize::from(value) * self.move_count + by]
    }

    /// The value with this key, if moves can lead to it from the goal.
    pub fn value(&self, key: u64) -> Option<u16> {
        let value = self.values.get(self.hash.index(key) as i64) as u16;
        (self.keys[usize::from(value)] == key).then_some(value)
    }
}
