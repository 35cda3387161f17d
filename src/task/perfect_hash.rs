//! Gives each of a known set of keys an index of its own, in a few instructions and no loop.
//!
//! Keys fall into buckets. Largest first, each bucket gets the first "pilot" that sends all its
//! keys to free indices, as in Pibiri and Trani, "PTHash" (2021).

use crate::search::Status;
use crate::search::stop::Stop;
use crate::search::watch::Watch;
use crate::task::operations::Binary;
use crate::task::table::{Large, Table};
use crate::task::term::{Term, Terms};

const KEYS_PER_BUCKET: usize = 3;
const MIX_PILOT: u64 = 0x9E37_79B9_7F4A_7C15;
const MIX_KEY: u64 = 0xD6E8_FEB8_6659_FD93;

pub struct PerfectHash {
    pub pilots: Table,
    /// Every index is below this.
    pub len: usize,
}

/// Scales the top half of `hash` to below `count`.
fn scaled(hash: u64, count: usize) -> usize {
    (((hash >> 32) * count as u64) >> 32) as usize
}

fn place(key: u64, pilot: u64, len: usize) -> usize {
    scaled((key ^ pilot.wrapping_mul(MIX_PILOT)).wrapping_mul(MIX_KEY), len)
}

impl PerfectHash {
    /// The `keys` are sorted and distinct.
    pub fn new(keys: &[u64], stop: &Stop) -> Result<PerfectHash, Status> {
        let mut bucket_count = keys.len() / KEYS_PER_BUCKET + 1;
        let mut len = keys.len() + keys.len() / 4 + 1;
        loop {
            if let Some(pilots) = find_pilots(keys, bucket_count, len, &mut Watch::new(stop))? {
                return Ok(PerfectHash { pilots: pilots.into(), len });
            }
            (bucket_count, len) = (2 * bucket_count, 2 * len);
        }
    }

    pub fn index(&self, key: u64) -> usize {
        let pilot = self.pilots.get(scaled(key, self.pilots.len()) as i64);
        place(key, pilot as u64, self.len)
    }

    /// The twin of [`Self::index`].
    pub fn term(&self, terms: &mut Terms, key: Term) -> Term {
        let scaled = |terms: &mut Terms, hash, count: usize| {
            let top = terms.with(Binary::ShrUnsigned, hash, 32);
            let product = terms.with(Binary::Mul, top, count as i64);
            terms.with(Binary::ShrUnsigned, product, 32)
        };
        let bucket = scaled(terms, key, self.pilots.len());
        let pilot = terms.look_up_in(&self.pilots, bucket);
        let salt = terms.with(Binary::Mul, pilot, MIX_PILOT as i64);
        let salted = terms.binary(Binary::Xor, key, salt);
        let mixed = terms.with(Binary::Mul, salted, MIX_KEY as i64);
        scaled(terms, mixed, self.len)
    }
}

fn find_pilots(
    keys: &[u64],
    bucket_count: usize,
    len: usize,
    watch: &mut Watch,
) -> Result<Option<Large>, Status> {
    let mut pilots = Large::zeroed(bucket_count, size_of::<u16>())?;
    let mut buckets: Vec<_> =
        keys.chunk_by(|&a, &b| scaled(a, bucket_count) == scaled(b, bucket_count)).collect();
    buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
    let (mut taken, mut places) = (fixedbitset::FixedBitSet::with_capacity(len), Vec::new());
    for bucket in buckets {
        watch.poll()?;
        let fits = |&pilot: &u64| {
            places.clear();
            bucket.iter().map(|&key| place(key, pilot, len)).all(|at| {
                let is_free = !taken[at] && !places.contains(&at);
                places.push(at);
                is_free
            })
        };
        let Some(pilot) = (0..=u16::MAX.into()).find(fits) else { return Ok(None) };
        places.iter().for_each(|&at| taken.insert(at));
        pilots.set(scaled(bucket[0], bucket_count), pilot);
    }
    Ok(Some(pilots))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_keys_share_an_index() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 2, 7, 1000, 50_000] {
            let mut keys: Vec<_> = (0..count).map(|_| random.u64(..)).collect();
            keys.sort_unstable();
            let hash = PerfectHash::new(&keys, &Stop::default()).unwrap();
            let indices: std::collections::HashSet<_> =
                keys.iter().map(|&key| hash.index(key)).collect();
            assert_eq!(indices.len(), count);
            assert!(indices.iter().all(|&index| index < hash.len) && hash.len <= 3 * count + 2);
        }
    }
}
