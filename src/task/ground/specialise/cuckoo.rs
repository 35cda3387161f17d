//! Cuckoo hashing, so that terms can find a key with no loop.

use foldhash::HashMap;

/// A key is in one of two slots, which its hash gives.
pub struct Cuckoo {
    /// The hash is the sum of each part times its factor.
    pub factors: Vec<i64>,
    pub bits: u32,
    /// For each slot: each part of its key, and last its position. An empty slot repeats some key.
    pub columns: Vec<Vec<i64>>,
}

/// What makes the second slot of a hash differ from the first.
pub const REHASH: i64 = 0x2545_f491_4f6c_dd1d;

impl Cuckoo {
    pub fn new(positions: &HashMap<Vec<i64>, usize>, width: usize) -> Cuckoo {
        let mut entries = Vec::from_iter(positions);
        entries.sort_unstable_by_key(|entry| entry.1);
        let (mut random, least) = (fastrand::Rng::with_seed(0), (3 * entries.len()).ilog2() + 1);
        let attempts = (0u32..).map(|attempt| least + attempt / 8).find_map(|bits| {
            let factors = Vec::from_iter((0..width).map(|_| random.i64(..) | 1));
            let hashes = entries.iter().map(|(key, _)| {
                let sum = key
                    .iter()
                    .zip(&factors)
                    .fold(0i64, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)));
                sum ^ (sum as u64 >> 32) as i64
            });
            let slots = place(&Vec::from_iter(hashes), bits)?;
            let entry = |slot: &Option<usize>| entries[slot.unwrap_or(0)];
            let columns = (0..=width).map(|part| {
                slots
                    .iter()
                    .map(entry)
                    .map(|(key, &at)| key.get(part).copied().unwrap_or(at as i64))
                    .collect()
            });
            Some(Cuckoo { factors, bits, columns: columns.collect() })
        });
        attempts.expect("the attempts go on until one works")
    }
}

/// The number of the hash in each slot, unless they push one another round for ever.
fn place(hashes: &[i64], bits: u32) -> Option<Vec<Option<usize>>> {
    const MOST_PUSHES: usize = 200;
    let slots_of = |at: usize| {
        [hashes[at], hashes[at].wrapping_mul(REHASH)]
            .map(|hash| (hash as u64 >> (64 - bits)) as usize)
    };
    let mut slots = vec![None; 1 << bits];
    for mut homeless in 0..hashes.len() {
        let mut slot = slots_of(homeless)[0];
        (0..MOST_PUSHES).find(|_| {
            let Some(pushed) = slots[slot].replace(homeless) else { return true };
            let [first, second] = slots_of(pushed);
            (homeless, slot) = (pushed, first ^ second ^ slot);
            false
        })?;
    }
    Some(slots)
}
