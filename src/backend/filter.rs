//! Finds the operators that may apply in a state without testing each: a successor generator.
//!
//! For each slot, a table gives the set of operators whose guards allow its code. Those that are in
//! every such set are left.

use std::collections::BTreeMap;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::task::Literal;
use crate::task::term::{Term, Terms};

/// A set of operators is one word, and so is a set of codes.
pub const MOST_OPERATORS: usize = 64;
const MOST_CODES: u64 = 64;
pub const FEWEST_OPERATORS: usize = 12;

/// A slot, and a bit for each code that it may hold.
type Allowed = (usize, u64);

/// For each slot, the sets by its code.
pub type Tables = BTreeMap<usize, Vec<i64>>;

#[derive(Default)]
pub struct Filters {
    /// For each condition so far, the codes for which it is true, if it reads one small slot.
    conditions: HashMap<Term, Option<Allowed>>,
}

impl Filters {
    /// The literals that the tables settle leave the `guards`. `None` if testing the guards one by
    /// one is as quick.
    pub fn tables(&mut self, terms: &mut Terms, guards: &mut [Vec<Literal>]) -> Option<Tables> {
        if guards.len() < FEWEST_OPERATORS {
            return None;
        }
        let everyone = u64::MAX >> (MOST_OPERATORS - guards.len());
        let (mut tables, mut filtered) = (BTreeMap::new(), 0);
        for (bit, guard) in guards.iter().enumerate() {
            let limits: SmallVec<[_; 16]> =
                guard.iter().filter_map(|&literal| self.allowed(terms, literal)).collect();
            filtered += usize::from(!limits.is_empty());
            for (slot, codes) in limits {
                let code_count = || terms.extents[terms.owner(slot)].code_count as usize;
                let sets =
                    tables.entry(slot).or_insert_with(|| vec![everyone as i64; code_count()]);
                for (code, set) in sets.iter_mut().enumerate() {
                    *set &= !((!codes >> code & 1) << bit) as i64;
                }
            }
        }
        if 4 * filtered < 3 * guards.len() || tables.len() > 2 * guards.len() {
            return None;
        }
        for guard in guards {
            guard.retain(|&literal| self.allowed(terms, literal).is_none());
        }
        Some(tables)
    }

    /// The codes for which a literal holds, if it reads one slot that has few.
    pub fn allowed(&mut self, terms: &mut Terms, (condition, wanted): Literal) -> Option<Allowed> {
        let (slot, codes) = (*self.conditions.entry(condition).or_insert_with(|| {
            let pin = terms.pinned_by((condition, true));
            let slot = pin.map(|(slot, _)| slot).or_else(|| terms.sole_slot(condition))?;
            if terms.extents[terms.owner(slot)].code_count > MOST_CODES {
                return None;
            }
            let codes = pin.map(|(_, code)| 1 << code).unwrap_or_else(|| {
                let truths = terms.by_code(condition, slot).into_iter().enumerate();
                truths.map(|(code, truth)| u64::from(truth != 0) << code).sum()
            });
            Some((slot, codes))
        }))?;
        Some((slot, if wanted { codes } else { !codes }))
    }
}
