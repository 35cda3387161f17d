//! An estimate that is read from tables: the greatest of several sums of entries.
//!
//! A table is entered through a key, which adds up one weight for each slot. A move therefore
//! changes a key by the weights of the few slots that it writes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Heuristic;
use crate::search::memory::OutOfMemory;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::source::wording::{count, grouped};
use crate::task::operations::Binary;
use crate::task::perfect_hash::PerfectHash;
use crate::task::table::{Large, Table};
use crate::task::term::{Term, Terms};
use crate::task::unpacked::Source;
use crate::task::{Formula, Task};

/// A larger distance is stored as this one, so that no sum overflows.
const FARTHEST: u64 = MAX_COST >> 12;

#[derive(Default, Serialize, Deserialize)]
pub struct Lookups {
    pub keys: Vec<Key>,
    pub sums: Vec<Vec<Probe>>,
    /// Whether the costs have been partitioned among the tables of each sum.
    #[serde(default)]
    pub shares_costs: bool,
    #[serde(skip)]
    pub tables: Vec<Table>,
    /// Whether a state that a table does not hold may turn up, and must then count as 0.
    #[serde(skip)]
    pub is_guarded: bool,
    /// Slots that must all hold different codes.
    #[serde(skip)]
    pub apart: std::ops::Range<usize>,
    /// Where each slot is in a real state. Empty unless the tables are of an unpacked task.
    #[serde(skip)]
    pub sources: Vec<Source>,
}

/// The sum wraps.
#[derive(Serialize, Deserialize)]
pub struct Key {
    pub first: u64,
    /// Slots, each with its weight.
    pub weights: Vec<(usize, Weight)>,
}

#[derive(Serialize, Deserialize)]
pub enum Weight {
    Times(u64),
    ByCode(Vec<u64>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Probe {
    pub key: usize,
    pub address: Address,
    pub table: usize,
    pub scale: Scale,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Address {
    Field {
        shift: u32,
        bits: u32,
    },
    /// The table of `members` holds, at each entry's index, the key that the entry is for.
    Hashed {
        pilots: usize,
        members: usize,
    },
}

/// How to read a table's entries.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Scale {
    pub unit: u64,
    /// Whether an entry with every bit set means that no goal can be reached.
    pub has_dead_ends: bool,
}

pub fn common_divisor(numbers: impl Iterator<Item = u64>) -> u64 {
    let mut divisor = 0;
    for number in numbers {
        divisor = num_integer::gcd(divisor, number);
        if divisor == 1 {
            break;
        }
    }
    divisor.max(1)
}

/// A table of `len` entries with these distances at these indices, as narrow as they allow.
pub fn narrow(
    len: usize,
    entries: impl Iterator<Item = (usize, u64)> + Clone,
) -> Result<(Table, Scale), OutOfMemory> {
    let distances = entries.clone().map(|(_, distance)| distance);
    let finite = distances.clone().filter(|&it| it != DEAD_END).map(|it| it.min(FARTHEST));
    let unit = common_divisor(finite.clone());
    let bits = (finite.max().unwrap_or(0) / unit + 1).ilog2() + 1;
    let mut table = Large::zeroed(len, bits.div_ceil(8).next_power_of_two() as usize)?;
    for (index, distance) in entries {
        table.set(
            index,
            if distance == DEAD_END { DEAD_END } else { distance.min(FARTHEST) / unit },
        );
    }
    Ok((
        table.into(),
        Scale { unit, has_dead_ends: distances.into_iter().any(|it| it == DEAD_END) },
    ))
}

impl Key {
    pub fn of(&self, code_in: impl Fn(usize) -> u64) -> u64 {
        let weight = |(slot, weight): &(usize, Weight)| match weight {
            Weight::Times(factor) => factor.wrapping_mul(code_in(*slot)),
            Weight::ByCode(weights) => weights[code_in(*slot) as usize],
        };
        self.weights.iter().map(weight).fold(self.first, u64::wrapping_add)
    }

    fn term(&self, terms: &mut Terms, source: impl Fn(usize) -> Source) -> Term {
        let first = terms.int(self.first as i64);
        self.weights.iter().fold(first, |sum, (slot, weight)| {
            let held = source(*slot).term(terms);
            let weight = match weight {
                Weight::Times(factor) => terms.with(Binary::Mul, held, *factor as i64),
                Weight::ByCode(weights) => {
                    let table = terms.add_table(bytemuck::cast_slice(weights));
                    terms.lookup(table, held)
                }
            };
            terms.add(sum, weight)
        })
    }
}

impl Lookups {
    pub fn add_table(&mut self, table: Table) -> usize {
        self.tables.push(table);
        self.tables.len() - 1
    }

    /// The same tables, of which only the greatest distance counts.
    pub fn compared(self) -> Lookups {
        Lookups { sums: self.sums.concat().into_iter().map(|it| vec![it]).collect(), ..self }
    }

    /// The estimate for a task's start.
    pub fn at_start(&self, task: &Task) -> u64 {
        let mut terms = Terms::new(&task.variables);
        let term = self.term(&mut terms);
        Formula::new(terms, term).value(&task.start) as u64
    }

    fn source(&self, slot: usize) -> Source {
        self.sources.get(slot).copied().unwrap_or(Source::Slot(slot))
    }

    fn perfect_hash(&self, probe: &Probe, pilots: usize) -> PerfectHash {
        PerfectHash { pilots: self.tables[pilots].clone(), len: self.tables[probe.table].len() }
    }
}

impl Heuristic for Lookups {
    fn description(&self) -> String {
        let tables = BTreeSet::from_iter(self.sums.iter().flatten().map(|probe| probe.table));
        let entries: usize = tables.iter().map(|&table| self.tables[table].len()).sum();
        let sharing = if self.shares_costs { ", which share the moves' costs" } else { "" };
        format!(
            "{} with {} entries{sharing}",
            count(tables.len(), "pattern database"),
            grouped(entries)
        )
    }

    /// Tables that hold a state hold every state that it leads to.
    fn covers(&self, codes: &[u64]) -> bool {
        let code_in = |slot: usize| self.source(slot).code(codes);
        BTreeSet::from_iter(self.apart.clone().map(code_in)).len() == self.apart.len()
            && self.sums.iter().flatten().all(|probe| {
                let Address::Hashed { members, pilots } = probe.address else { return true };
                let key = self.keys[probe.key].of(code_in);
                let index = self.perfect_hash(probe, pilots).index(key);
                self.tables[members].get(index as i64) == key as i64
            })
    }

    fn table_bytes(&self) -> u64 {
        self.tables.iter().map(|table| table.bytes().0.len() as u64).sum()
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let keys: Vec<_> =
            self.keys.iter().map(|key| key.term(terms, |it| self.source(it))).collect();
        let (mut greatest, mut is_dead) = (Term::ZERO, Term::FALSE);
        for probes in &self.sums {
            let mut sum = Term::ZERO;
            for probe in probes {
                let (key, table) = (keys[probe.key], &self.tables[probe.table]);
                let index = match probe.address {
                    Address::Field { shift, bits } => {
                        let shifted = terms.with(Binary::ShrUnsigned, key, shift.into());
                        terms.with(Binary::And, shifted, (1 << bits) - 1)
                    }
                    Address::Hashed { pilots, .. } => {
                        self.perfect_hash(probe, pilots).term(terms, key)
                    }
                };
                let mut entry = terms.look_up_in(table, index);
                if let (true, Address::Hashed { members, .. }) = (self.is_guarded, probe.address) {
                    let member = terms.look_up_in(&self.tables[members], index);
                    let is_held = terms.equal(member, key);
                    entry = terms.select(is_held, entry, Term::ZERO);
                }
                if probe.scale.has_dead_ends {
                    let is_marked = terms.with(Binary::Eq, entry, table.all_ones());
                    is_dead = terms.or(is_dead, is_marked);
                }
                let distance = terms.with(Binary::Mul, entry, probe.scale.unit as i64);
                sum = terms.add(sum, distance);
            }
            greatest = terms.binary(Binary::Max, greatest, sum);
        }
        let dead_end = terms.int(DEAD_END as i64);
        terms.select(is_dead, dead_end, greatest)
    }
}
