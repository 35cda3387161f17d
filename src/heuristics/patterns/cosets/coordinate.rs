//! A coordinate: one aspect of a permutation puzzle, such as how its corners are turned, with a
//! number for each value that it can have and a table of what each move does to it.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::permutations::Permutations;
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
    if label == 0 { 0 } else { xxh3_64(&[place as u8, (place >> 8) as u8, label]) }
}

/// All that moves can make of the `labels`, one after the other, and for each of those and each move,
/// the number of what comes after it.
fn reachable(puzzle: &Permutations, labels: &[u8], most: usize) -> Option<(Vec<u8>, Vec<u16>)> {
    let (mut values, mut after, mut next) = (labels.to_vec(), Vec::new(), labels.to_vec());
    let span =
        |number: u16| usize::from(number) * labels.len()..(usize::from(number) + 1) * labels.len();
    let mut numbers = HashTable::new();
    numbers.insert_unique(xxh3_64(labels), 0, |_| xxh3_64(labels));
    while after.len() < numbers.len() * puzzle.moves.len() {
        let number = (after.len() / puzzle.moves.len()) as u16;
        for by in &puzzle.moves {
            let (value, count) = (&values[span(number)], numbers.len());
            next.iter_mut().zip(by).for_each(|(it, &from)| *it = value[usize::from(from)]);
            let known = |&number: &u16| &values[span(number)];
            match numbers.entry(xxh3_64(&next), |it| known(it) == next, |it| xxh3_64(known(it))) {
                Entry::Occupied(entry) => after.push(*entry.get()),
                Entry::Vacant(_) if count >= most => return None,
                Entry::Vacant(entry) => {
                    after.push(*entry.insert(count as u16).get());
                    values.extend(&next);
                }
            }
        }
    }
    Some((values, after))
}

impl Coordinate {
    pub const MOST_VALUES: usize = 1 << 16;

    /// `None` if it has more than `most` values.
    pub fn new(puzzle: &Permutations, labels: Labels, most: usize) -> Option<Coordinate> {
        let (values, after) = reachable(puzzle, &labels, most.min(Coordinate::MOST_VALUES))?;
        let key = |value: &[u8]| {
            (0..).zip(value).map(|(at, &it)| weight(at, it)).fold(0, u64::wrapping_add)
        };
        let keys: Vec<_> = values.chunks(labels.len()).map(key).collect();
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
