//! Fills the tables.

use std::collections::BTreeMap;

use super::tables::{Listed, PROBED_BITS, Probe, Set, WIDEST, intersection, row_len};
use crate::backend::filter::{FEWEST_OPERATORS, Filters};
use crate::search::space::Successors;
use crate::task::layout::{Field, Layout, Place};
use crate::task::term::{Term, Terms};
use crate::task::{Literal, Operator};

/// What the guards ask of one slot.
struct Tests {
    field: Field,
    /// The operators that test it.
    testing: Set,
    /// By code, those of them that allow it.
    allowing: Vec<Set>,
}

/// The operators, each with its guard and its successor's estimate, if all are simple enough.
pub fn list(
    terms: &mut Terms,
    layout: &Layout,
    filters: &mut Filters,
    (operators, guards, estimates): (&[Operator], &[Vec<Literal>], &[Term]),
) -> Option<Listed> {
    let width = layout.width();
    if width > WIDEST || operators.len() < FEWEST_OPERATORS {
        return None;
    }
    let mut rows = vec![0; operators.len() * row_len(width)];
    let each = operators.iter().zip(estimates).zip(rows.chunks_exact_mut(row_len(width)));
    for ((operator, &estimate), row) in each {
        fill_row(terms, layout, operator, estimate, row)?;
    }

    let (mut all, mut by_slot) = (Set::default(), BTreeMap::new());
    for (number, guard) in guards.iter().enumerate() {
        let (word, bit) = (number / 64, 1 << (number % 64));
        all[word] |= bit;
        for &literal in guard {
            let (slot, codes) = filters.allowed(terms, literal)?;
            match layout.places[slot] {
                Place::Implied(code) if codes >> code & 1 == 0 => all[word] &= !bit,
                Place::Implied(_) => {}
                Place::Listed(..) => return None,
                Place::Stored(field) => {
                    by_slot.entry(slot).or_insert_with(|| Tests::new(field)).add(word, bit, codes)
                }
            }
        }
    }
    Some(Listed { width, all, probes: probes(by_slot.into_values()), rows })
}

fn fill_row(
    terms: &Terms,
    layout: &Layout,
    operator: &Operator,
    estimate: Term,
    row: &mut [u64],
) -> Option<()> {
    let constant = |term| terms.constant(term).map(|it| it as u64);
    let faults = [operator.guard.fault, operator.store_fault, operator.cost.fault];
    let is_plain = operator.case.is_none() && operator.repeat.is_none() && !operator.may_idle;
    if !is_plain || faults != [Term::FALSE; 3] {
        return None;
    }
    row[Successors::OPERATOR] = operator.id as u64;
    row[Successors::COST] = constant(operator.cost.value)?;
    row[Successors::ESTIMATE] = constant(estimate)?;
    let (set, keep) = row[Successors::STATE..].split_at_mut(layout.width());
    keep.fill(u64::MAX);
    for store in &operator.stores {
        let slot = store.slot(terms).filter(|_| store.when == Term::TRUE)?;
        if let Place::Stored(field) = layout.places[slot] {
            field.write(set, constant(store.code)?);
            field.write(keep, 0);
        }
    }
    Some(())
}

impl Tests {
    fn new(field: Field) -> Tests {
        Tests { field, testing: Set::default(), allowing: vec![Set::default(); 1 << field.bits] }
    }

    /// The operator that has this `bit` in this `word` of a set allows only these `codes`.
    fn add(&mut self, word: usize, bit: u64, codes: u64) {
        let is_first = self.testing[word] & bit == 0;
        self.testing[word] |= bit;
        let mut changed = if is_first { codes } else { !codes };
        while changed != 0
            && let Some(set) = self.allowing.get_mut(changed.trailing_zeros() as usize)
        {
            set[word] = if is_first { set[word] | bit } else { set[word] & !bit };
            changed &= changed - 1;
        }
    }
}

/// Fields that lie close together share one.
fn probes(in_order: impl Iterator<Item = Tests>) -> [Vec<Probe>; WIDEST] {
    let mut by_word = <[Vec<Probe>; WIDEST]>::default();
    for Tests { field, testing, allowing } in in_order {
        let (probes, end) = (&mut by_word[field.word()], field.shift() + field.bits);
        if probes.last().is_none_or(|it| end > it.shift + PROBED_BITS) {
            let mut sets = Box::new([Set::default(); _]);
            sets[0].fill(u64::MAX);
            probes.push(Probe { shift: field.shift(), mask: 0, sets });
        }
        let probe = probes.last_mut().expect("there is one by now");
        let shift = field.shift() - probe.shift;
        // The entries so far are those for code 0, which therefore goes last.
        for (code, allowing) in allowing.iter().enumerate().rev() {
            let allowed = std::array::from_fn(|at| allowing[at] | !testing[at]);
            for before in 0..=usize::from(probe.mask) {
                probe.sets[code << shift | before] = intersection(probe.sets[before], allowed);
            }
        }
        probe.mask |= (field.mask() << shift) as u8;
    }
    by_word
}
