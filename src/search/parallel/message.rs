//! What ranks send each other during an epoch.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::report::Counts;
use super::validator::Validator;
use crate::search::dominance::Fronts;
use crate::search::frontier::Frontier;
use crate::search::index::Probe;
use crate::search::memory::OutOfMemory;
use crate::search::nodes::NodeId;

/// A batch of records, with the sender's news.
#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    /// States whose f is this high are of no further use.
    pub incumbent: u64,
    pub is_pausing: bool,
    pub counts: Counts,
    #[serde(with = "as_bytes")]
    pub records: Vec<u64>,
}

/// Why records were not taken in.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    OutOfMemory,
    Malformed,
}

impl From<OutOfMemory> for Refusal {
    fn from(_: OutOfMemory) -> Refusal {
        Refusal::OutOfMemory
    }
}

/// One copy for all the words, where serde would visit each.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(words))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}

/// The rank that a state belongs to. The hash is the same on every machine and in every build.
#[inline(always)]
pub fn owner(state: &[u64], ranks: usize) -> usize {
    if ranks == 1 {
        return 0;
    }
    ((u128::from(xxh3_64(bytemuck::cast_slice(state))) * ranks as u128) >> u64::BITS) as usize
}

/// The same, but states of which one may dominate the other belong together.
#[inline(always)]
pub fn owner_beside(fronts: Option<&Fronts>, state: &[u64], ranks: usize) -> usize {
    match fronts {
        Some(fronts) => owner(&fronts.dominance.rest(state).collect::<SmallVec<[u64; 8]>>(), ranks),
        None => owner(state, ranks),
    }
}

/// News of a path, on its way to a state's owner. Each kind of work has its own use for the
/// `flag` and the `extra` number.
#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct Record<'a> {
    pub node: NodeId,
    pub flag: bool,
    pub cost: u64,
    pub extra: u64,
    pub state: &'a [u64],
}

/// A record is one word and then its state. From the top, the word holds the node, the flag, the
/// cost and the extra number. Numbers too large for it follow in a word each.
const FLAG: u64 = 1 << 31;
const EXTRA_BITS: u32 = 16;
const LONG_FORM: u64 = FLAG - 1;

impl<'a> Record<'a> {
    #[inline(always)]
    pub fn write(self, to: &mut Vec<u64>) {
        let head = u64::from(self.node) << u32::BITS | if self.flag { FLAG } else { 0 };
        if self.cost < LONG_FORM >> EXTRA_BITS && self.extra < 1 << EXTRA_BITS {
            to.push(head | self.cost << EXTRA_BITS | self.extra);
        } else {
            to.extend([head | LONG_FORM, self.cost, self.extra]);
        }
        to.extend_from_slice(self.state);
    }

    /// Takes a record off the front of `words`, if a whole one is there.
    #[inline(always)]
    pub fn read(words: &mut &'a [u64], width: usize) -> Option<Self> {
        let head = *words.split_off_first()?;
        let (cost, extra) = match head & LONG_FORM {
            LONG_FORM => (*words.split_off_first()?, *words.split_off_first()?),
            short => (short >> EXTRA_BITS, short & ((1 << EXTRA_BITS) - 1)),
        };
        let (node, flag) = ((head >> u32::BITS) as NodeId, head & FLAG != 0);
        Some(Record { node, cost, flag, extra, state: words.split_off(..width)? })
    }
}

const BATCH_RECORDS: usize = 64;

/// Records whose states are looked up together, so that the waits for memory overlap.
pub struct Batch {
    probes: [Probe; BATCH_RECORDS],
}

impl Batch {
    #[inline(always)]
    pub fn new() -> Batch {
        Batch { probes: [Probe::default(); BATCH_RECORDS] }
    }

    /// Takes a few records off the front of `words`, each with a search for its state under way.
    #[inline(always)]
    pub fn take<'a, const W: usize>(
        &mut self,
        words: &mut &'a [u64],
        validator: &Validator,
        Frontier { index, nodes, .. }: &Frontier<W>,
    ) -> Result<impl Iterator<Item = (Record<'a>, Probe)> + use<'a, '_, W>, Refusal> {
        let (mut again, width, mut count) = (*words, nodes.width(), 0);
        while count < BATCH_RECORDS && !words.is_empty() {
            let record = Record::read(words, width).filter(|it| validator.fits(it.state));
            self.probes[count] = index.probe(record.ok_or(Refusal::Malformed)?.state);
            count += 1;
        }
        let probes = &mut self.probes[..count];
        probes.iter_mut().for_each(|probe| index.advance(probe, nodes));
        Ok(probes.iter().map_while(move |&probe| Some((Record::read(&mut again, width)?, probe))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_as_they_were_written() {
        let numbers = [0, 1, 0x7ffe, 0x7fff, 0x8000, 0xffff, 0x1_0000, u64::MAX];
        for (cost, extra) in numbers.iter().flat_map(|&cost| numbers.map(|extra| (cost, extra))) {
            let flag = cost % 2 == 0;
            let record = Record { node: NodeId::MAX, cost, flag, extra, state: &[3, 4] };
            let mut words = Vec::new();
            record.write(&mut words);
            assert_eq!(Record::read(&mut &words[..], 2), Some(record));
            assert_eq!(Record::read(&mut &words[..words.len() - 1], 2), None);
        }
    }
}
