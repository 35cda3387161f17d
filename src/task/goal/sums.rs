//! The parts of a goal that limit a sum over the slots.

use std::collections::BTreeMap;

use super::{MOST_ADDENDS, MOST_CODES};
use crate::task::Literal;
use crate::task::operations::Binary;
use crate::task::term::{Extent, Node, Term, Terms};

/// Weights are kept below this, so that no product with a cost overflows.
const HEAVIEST: i64 = 1 << 16;

/// For one slot.
const MOST_WEIGHTS: u64 = 1024;

/// For each slot, what each of its codes adds.
pub type Weights = BTreeMap<usize, Vec<i64>>;

/// A linear constraint: the weights of a goal's codes add up to no more than `most`.
#[derive(Clone)]
pub struct Linear {
    pub weights: Weights,
    pub most: i64,
}

impl Linear {
    /// Those that a literal amounts to, if it compares a sum with a number or says that a code is nowhere.
    pub fn of(terms: &mut Terms, (literal, wanted): Literal) -> Vec<Linear> {
        let Node::Binary(op @ (Binary::Eq | Binary::Less), a, b) = terms.node(literal) else {
            return Vec::new();
        };
        if let (Binary::Less, Node::Find(variable, code), false) = (op, terms.node(a), wanted)
            && let Extent { first_slot, len, code_count: codes @ ..=MOST_CODES } =
                terms.extents[variable]
            && terms.constant(b) == Some(len as i64)
        {
            return vec![Linear::of_count(first_slot..first_slot + len, code, codes, 0)];
        }
        let Some(at_most) = difference(terms, a, b).filter(|it| it.weights.len() > 1) else {
            return Vec::new();
        };
        match (op, wanted) {
            (Binary::Eq, true) => vec![at_most.clone(), at_most.reversed()],
            (Binary::Less, true) => vec![Linear { most: at_most.most - 1, ..at_most }],
            (Binary::Less, false) => vec![at_most.reversed()],
            _ => Vec::new(),
        }
    }

    /// That a code is in no more than so many of the slots.
    pub fn of_count(
        slots: impl Iterator<Item = usize>,
        code: u64,
        codes: u64,
        most: usize,
    ) -> Linear {
        let is_it = Vec::from_iter((0..codes).map(|it| i64::from(it == code)));
        Linear { weights: slots.map(|slot| (slot, is_it.clone())).collect(), most: most as i64 }
    }

    /// Whether it is more than a comparison of two slots, which may well hold no amounts.
    pub fn is_long(&self) -> bool {
        self.weights.len() > 2
    }

    /// By how much the sum is more than it may be, where each slot has this `code`.
    pub fn excess(&self, code: impl Fn(usize) -> u64) -> i64 {
        self.weights.iter().map(|(&slot, it)| it[code(slot) as usize]).sum::<i64>() - self.most
    }

    /// That the sum is at least as much.
    pub fn reversed(&self) -> Linear {
        let negated = |all: &Vec<i64>| all.iter().map(|weight| -weight).collect();
        let weights = self.weights.iter().map(|(&slot, it)| (slot, negated(it))).collect();
        Linear { weights, most: -self.most }
    }
}

/// That `a` is at most `b`.
fn difference(terms: &mut Terms, a: Term, b: Term) -> Option<Linear> {
    let (mut weights, mut total) = (Weights::new(), 0);
    for (side, sign) in [(a, 1), (b, -1)] {
        for addend in terms.addends(side, MOST_ADDENDS)? {
            let bounds = terms.bounds(addend);
            if bounds.low <= -HEAVIEST || bounds.high >= HEAVIEST {
                return None;
            }
            if let Some(constant) = terms.constant(addend) {
                total -= sign * constant;
                continue;
            }
            let slot = terms.sole_slot(addend)?;
            if terms.extents[terms.owner(slot)].code_count > MOST_WEIGHTS {
                return None;
            }
            let values = terms.by_code(addend, slot);
            let sums = weights.entry(slot).or_insert_with(|| vec![0; values.len()]);
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += sign * value);
        }
    }
    Some(Linear { weights, most: total })
}
