//! The distance to the goal from every combination of some coordinates, by breadth-first search.
//!
//! The table is rows of columns, and a move takes a whole row to another. So each thread fills rows
//! of its own, from the last layer's bits in a few others, and its work stays in the cache.

use std::sync::Mutex;

use super::coordinate::Coordinate;
use crate::heuristics::builder::Builder;
use crate::search::Status;
use crate::search::memory::{Budget, filled};
use crate::search::threads::{lock, on_threads};
use crate::task::table::{Large, Table};

/// The entry of a combination that cannot occur. A distance too long to hold is one less.
const UNREACHED: u8 = u8::MAX;
const MOST_COLUMNS: usize = 1 << 18;
/// Entries that a thread takes at a time.
const CHUNK: usize = 1 << 20;

/// Some coordinates as one, the first being the most significant.
struct Product {
    len: usize,
    /// For each move and value, the value after it.
    after: Vec<Vec<u32>>,
}

impl Product {
    fn of(coordinates: &[Coordinate], moves: usize) -> Product {
        let after = |by: usize| {
            coordinates.iter().fold(vec![0], |so_far: Vec<u32>, it| {
                let own = || it.after[by..].iter().step_by(moves).map(|&value| u32::from(value));
                so_far
                    .iter()
                    .flat_map(|high| own().map(move |low| high * it.len as u32 + low))
                    .collect()
            })
        };
        Product {
            len: coordinates.iter().map(|it| it.len).product(),
            after: (0..moves).map(after).collect(),
        }
    }
}

/// The entries at one distance.
struct Layer {
    bits: Vec<u64>,
    /// How many each row has.
    counts: Vec<u32>,
}

struct Sweep {
    rows: Product,
    columns: Product,
    /// For each move and column, the column before it.
    before: Vec<Vec<u32>>,
    words_in_row: usize,
}

pub fn table(coordinates: &[Coordinate], moves: usize, builder: &Builder) -> Result<Table, Status> {
    let columns_from = |at: usize| coordinates[at..].iter().map(|it| it.len).product::<usize>();
    let split = (0..coordinates.len()).find(|&at| columns_from(at) <= MOST_COLUMNS).unwrap_or(0);
    let (len, width) = (columns_from(0), columns_from(split));
    let bytes = len + len / 4 + 4 * moves * (len / width + 2 * width);
    Budget::new(builder.resources.stop.limits.memory).claim(bytes)?;
    builder.has_held(bytes as u64);
    builder.expect(len as u64);

    let [rows, columns] =
        [&coordinates[..split], &coordinates[split..]].map(|it| Product::of(it, moves));
    let inverse = |after: &Vec<u32>| {
        let mut before = vec![0; after.len()];
        (0..).zip(after).for_each(|(from, &to)| before[to as usize] = from);
        before
    };
    let before = columns.after.iter().map(inverse).collect();
    let sweep = Sweep { before, words_in_row: width.div_ceil(64), rows, columns };
    let new_layer = || -> Result<_, Status> {
        Ok(Layer {
            bits: filled(sweep.rows.len * sweep.words_in_row, 0)?,
            counts: vec![0; sweep.rows.len],
        })
    };
    let (mut table, mut last, mut next) = (Large::zeroed(len, 1)?, new_layer()?, new_layer()?);
    let mut unreached = vec![width as u32; sweep.rows.len];
    table.bytes.fill(UNREACHED);
    (table.bytes[0], last.bits[0], last.counts[0], unreached[0]) = (0, 1, 1, width as u32 - 1);

    let (mut distance, at_once) = (0, CHUNK.div_ceil(width));
    while last.counts.iter().any(|&count| count > 0) {
        distance = (distance + 1).min(UNREACHED - 1);
        let rows = table.bytes.chunks_mut(width).zip(next.bits.chunks_mut(sweep.words_in_row));
        let rows = Mutex::new(rows.zip(next.counts.iter_mut().zip(&mut unreached)).enumerate());
        let work = |_| {
            let mut waiting = Vec::new();
            while let taken = Vec::from_iter(lock(&rows).by_ref().take(at_once))
                && !taken.is_empty()
            {
                let mut found = 0;
                for (row, ((entries, bits), (count, unreached))) in taken {
                    if *count > 0 {
                        bits.fill(0);
                    }
                    *count = sweep.fill(
                        (row, *unreached),
                        &last,
                        (entries, distance),
                        bits,
                        &mut waiting,
                    );
                    (*unreached, found) = (*unreached - *count, found + u64::from(*count));
                }
                builder.advance(found)?;
            }
            Ok::<_, Status>(())
        };
        on_threads(builder.resources.threads.min(len.div_ceil(CHUNK)), work)?
            .into_iter()
            .collect::<Result<(), _>>()?;
        std::mem::swap(&mut last, &mut next);
    }
    Ok(table.into())
}

impl Sweep {
    /// Gives the `distance` to each new entry of a row from which a move leads into the `last`
    /// layer, sets its bit, and says how many there were.
    fn fill(
        &self,
        (row, unreached): (usize, u32),
        last: &Layer,
        (entries, distance): (&mut [u8], u8),
        bits: &mut [u64],
        waiting: &mut Vec<u32>,
    ) -> u32 {
        let targets = self.rows.after.iter().map(|after| after[row] as usize).enumerate();
        let targets = targets.filter(|&(_, target)| unreached > 0 && last.counts[target] > 0);
        let (moves, arrivals) = targets
            .clone()
            .fold((0, 0), |(n, sum), it| (n + 1, sum + u64::from(last.counts[it.1])));
        let targets = targets.map(|(by, target)| {
            (by, &last.bits[target * self.words_in_row..][..self.words_in_row])
        });
        let mut found = 0;
        let mut settle = |entries: &mut [u8], column: u32| {
            (entries[column as usize], found) = (distance, found + 1);
            bits[column as usize / 64] |= 1 << (column % 64);
        };
        // Once few are left, or the layer is dense, each finds its way in after a few tries.
        let tries =
            (moves * entries.len() as u64).checked_div(arrivals).map_or(0, |it| it.min(moves));
        if arrivals > 0 && u64::from(unreached) * tries < arrivals {
            waiting.clear();
            waiting.extend((0..).zip(&*entries).filter(|it| *it.1 == UNREACHED).map(|it| it.0));
            for (by, target) in targets {
                let after = &self.columns.after[by];
                waiting.retain(|&column| {
                    let to = after[column as usize];
                    let is_found = target[to as usize / 64] >> (to % 64) & 1 == 1;
                    is_found.then(|| settle(entries, column)).is_none()
                });
            }
            return found;
        }
        for (by, target) in targets {
            for (before, mut word) in self.before[by].chunks(64).zip(target.iter().copied()) {
                while word != 0 {
                    let column = before[word.trailing_zeros() as usize];
                    word &= word - 1;
                    if entries[column as usize] == UNREACHED {
                        settle(entries, column);
                    }
                }
            }
        }
        found
    }
}
