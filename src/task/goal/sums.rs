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

/// The constraints that one comparison may give.
const MOST_CHOICES: usize = 300;

/// For each slot, what each of its codes adds.
pub type Weights = BTreeMap<usize, Vec<i64>>;

/// A linear constraint: the weights of a goal's codes add up to no more than `most`.
#[derive(Clone)]
pub struct Linear {
    pub weights: Weights,
    pub most: i64,
}

impl Linear {
    /// Those that follow from a literal, if it compares sums or says that a code is nowhere.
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
        match (op, wanted) {
            (Binary::Eq, true) => [at_most(terms, [a, b], 0), at_most(terms, [b, a], 0)].concat(),
            (Binary::Less, true) => at_most(terms, [a, b], -1),
            (Binary::Less, false) => at_most(terms, [b, a], 0),
            _ => Vec::new(),
        }
    }

    /// `None`, with nothing changed, unless the term is small and reads at most one slot.
    fn add(&mut self, terms: &mut Terms, term: Term, sign: i64) -> Option<()> {
        Some(terms.bounds(term)).filter(|it| it.low > -HEAVIEST && it.high < HEAVIEST)?;
        if let Some(constant) = terms.constant(term) {
            self.most -= sign * constant;
            return Some(());
        }
        let is_narrow = |&slot: &usize| terms.extents[terms.owner(slot)].code_count <= MOST_WEIGHTS;
        let slot = terms.sole_slot(term).filter(is_narrow)?;
        let values = terms.by_code(term, slot);
        let sums = self.weights.entry(slot).or_insert_with(|| vec![0; values.len()]);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += sign * value);
        Some(())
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

/// That `a` is at most `b` and so much `more`. The greatest of several terms is small only if each is, so
/// each gives a constraint of its own.
fn at_most(terms: &mut Terms, [a, b]: [Term; 2], more: i64) -> Vec<Linear> {
    let (mut found, mut addends) = (Vec::new(), 0);
    let mut waiting = vec![(Linear { weights: Weights::new(), most: more }, vec![(a, 1), (b, -1)])];
    while let Some((mut sum, mut rest)) = waiting.pop() {
        let Some((term, sign)) = rest.pop() else {
            sum.weights.retain(|_, it| it.iter().any(|&weight| weight != 0));
            found.extend(Some(sum).filter(|it| it.weights.len() > 1));
            continue;
        };
        match (terms.node(term), sign) {
            (Node::Binary(Binary::Add, a, b), _) => rest.extend([(a, sign), (b, sign)]),
            _ if sum.add(terms, term, sign).is_some() => addends += 1,
            (Node::Binary(Binary::Sub, a, b), _) => rest.extend([(a, sign), (b, -sign)]),
            (Node::Binary(Binary::Max, a, b), 1) | (Node::Binary(Binary::Min, a, b), -1) => {
                waiting.push((sum.clone(), [&rest[..], &[(b, sign)]].concat()));
                rest.push((a, sign));
            }
            _ => return Vec::new(),
        }
        if addends > MOST_ADDENDS
            || waiting.len() + found.len() > MOST_CHOICES
            || rest.len() > MOST_ADDENDS
        {
            return Vec::new();
        }
        waiting.push((sum, rest));
    }
    found
}
