//! An estimate that adds up one charge for each slot.

use super::Heuristic;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

pub struct Charges {
    charges: Vec<(usize, Charge)>,
    /// Charges are in units this many times smaller than the model's, so that shares are whole.
    divisor: u64,
}

/// An amount of [`DEAD_END`] means that no goal can be reached.
pub enum Charge {
    ByCode(Vec<u64>),
    Unless { code: u64, amount: u64 },
}

/// A number that as many of the `counts` divide as is practical.
pub fn common_multiple(counts: impl Iterator<Item = usize>) -> u64 {
    const LARGEST: u64 = 720_720;
    counts.fold(1, |multiple, count| {
        let mut candidates =
            (1..=count as u64).map(|factor| multiple * factor).take_while(|&it| it <= LARGEST);
        candidates.find(|it| it % count as u64 == 0).unwrap_or(multiple.max(LARGEST))
    })
}

/// A `parts`-th of `cost`, in units `divisor` times smaller, rounded down.
pub fn share(cost: u64, parts: usize, divisor: u64) -> u64 {
    (u128::from(cost) * u128::from(divisor) / parts as u128).min(MAX_COST.into()) as u64
}

impl Charges {
    pub fn new(mut charges: Vec<(usize, Charge)>, divisor: u64) -> Charges {
        // Lowering a charge is always sound, and keeps the sum from overflowing.
        let most = MAX_COST / charges.len().max(1) as u64;
        let amounts = charges.iter_mut().flat_map(|(_, charge)| match charge {
            Charge::ByCode(amounts) => amounts.as_mut_slice(),
            Charge::Unless { amount, .. } => std::slice::from_mut(amount),
        });
        amounts
            .filter(|amount| **amount != DEAD_END)
            .for_each(|amount| *amount = most.min(*amount));
        Charges { charges, divisor }
    }
}

impl Heuristic for Charges {
    fn description(&self) -> String {
        "a charge for each cell that is not yet right".to_owned()
    }

    /// True costs are whole, so the sum may be rounded up.
    fn term(&self, terms: &mut Terms) -> Term {
        let (mut sum, mut is_dead) = (Term::ZERO, Term::FALSE);
        for (slot, charge) in &self.charges {
            let held = terms.slot(*slot);
            let mut of = |part: fn(u64) -> i64| match *charge {
                Charge::ByCode(ref amounts) => {
                    terms.tabulated(&amounts.iter().map(|&it| part(it)).collect::<Vec<_>>(), held)
                }
                Charge::Unless { code, amount } => {
                    let (matches, amount) =
                        (terms.with(Binary::Eq, held, code as i64), terms.int(part(amount)));
                    terms.select(matches, Term::ZERO, amount)
                }
            };
            let (amount, is_fatal) = (
                of(|it| if it == DEAD_END { 0 } else { it as i64 }),
                of(|it| (it == DEAD_END).into()),
            );
            (sum, is_dead) = (terms.add(sum, amount), terms.or(is_dead, is_fatal));
        }
        let raised = terms.with(Binary::Add, sum, self.divisor as i64 - 1);
        let (units, dead_end) =
            (terms.with(Binary::Quotient, raised, self.divisor as i64), terms.int(DEAD_END as i64));
        terms.select(is_dead, dead_end, units)
    }
}
