//! Operators that set fixed bits at a fixed cost. They need no instructions, only a row in a list.

use std::collections::BTreeMap;

use super::assembler::Assembler;
use crate::backend::step::Step;
use crate::search::space::Successors;
use crate::task::term::Term;

/// A row has a word for each of the state's, so wide states are better served by instructions.
const WIDEST: usize = 4;

/// A successor's record is the `header`, and then each word with some bits kept and some set.
#[derive(Clone, Copy)]
pub struct Listed {
    header: [u64; Successors::STATE],
    keep: [u64; WIDEST],
    set: [u64; WIDEST],
}

impl Assembler<'_> {
    /// The row for an operator's steps, if they test nothing and compute nothing.
    pub fn listed(&self, steps: &[Step]) -> Option<Listed> {
        let mut steps = steps.iter().filter(|it| !matches!(it, Step::Bail(Term::FALSE)));
        let (Step::Build(words, patches), &Step::Keep { operator, cost, estimate, .. }, None) =
            (steps.next()?, steps.next()?, steps.next())
        else {
            return None;
        };
        let mut header = [0; Successors::STATE];
        for (at, term) in [
            (Successors::OPERATOR, operator),
            (Successors::COST, cost),
            (Successors::ESTIMATE, estimate),
        ] {
            header[at] = self.terms.constant(term)? as u64;
        }
        let (keep, set) = self.fixed_bits(words)?;
        (patches.is_empty() && self.width <= WIDEST).then_some(Listed { header, keep, set })
    }

    fn fixed_bits(&self, words: &BTreeMap<usize, Term>) -> Option<([u64; WIDEST], [u64; WIDEST])> {
        let (mut keep, mut set) = ([u64::MAX; WIDEST], [0; WIDEST]);
        for (&index, &new) in words {
            let (kept, bits) = self.kept_and_new(index, new);
            (*keep.get_mut(index)?, set[index]) = (kept as u64, self.terms.constant(bits)? as u64);
        }
        Some((keep, set))
    }
}

/// Adds a successor for each of the `chosen` rows, and gives the words then filled, if there is room.
#[inline(always)]
pub fn apply(
    rows: &[Listed],
    chosen: u64,
    state: &[u64],
    buffer: &mut [u64],
    filled: usize,
) -> Option<usize> {
    match *state {
        [a] => apply_to([a], rows, chosen, buffer, filled),
        [a, b] => apply_to([a, b], rows, chosen, buffer, filled),
        [a, b, c] => apply_to([a, b, c], rows, chosen, buffer, filled),
        _ => apply_to::<WIDEST>(state.try_into().ok()?, rows, chosen, buffer, filled),
    }
}

fn apply_to<const W: usize>(
    state: [u64; W],
    rows: &[Listed],
    mut chosen: u64,
    buffer: &mut [u64],
    mut filled: usize,
) -> Option<usize> {
    while chosen != 0 {
        let row = &rows[chosen.trailing_zeros() as usize];
        let child: [u64; W] = std::array::from_fn(|at| state[at] & row.keep[at] | row.set[at]);
        let record = buffer.get_mut(filled..)?.get_mut(..Successors::STATE + W)?;
        record[..Successors::STATE].copy_from_slice(&row.header);
        record[Successors::STATE..].copy_from_slice(&child);
        if child.iter().zip(&state).any(|(new, old)| new != old) {
            filled += record.len();
        }
        chosen &= chosen - 1;
    }
    Some(filled)
}
