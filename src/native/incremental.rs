//! If an estimate is a sum, a move changes only the addends that read the cells it writes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::analysis::ground::{Fallible, Ground, Move};
use crate::analysis::operations::Binary;
use crate::analysis::term::{Term, Terms};
use crate::analysis::{Rewriter, Substitution};

const MOST_ADDENDS: usize = 4096;
const MOST_NEW_TERMS: usize = 20_000;
const MOST_WORK: usize = 400_000;

/// For each move, how much it adds to the estimate. `None` if recomputing is as good.
pub fn changes(ground: &mut Ground, estimate: Fallible) -> Option<Vec<Term>> {
    let terms = &mut ground.terms;
    // An estimate is handed on unseen, so it must be one that needs no check.
    let is_plain = estimate.fault == Term::FALSE
        && ground.avoid.value == Term::FALSE
        && ground.avoid.fault == Term::FALSE;
    if !is_plain || terms.bounds(estimate.value).low < 0 {
        return None;
    }
    if terms.constant(estimate.value).is_some() {
        return Some(vec![Term::ZERO; ground.moves.len()]);
    }
    let addends = terms.addends(estimate.value, MOST_ADDENDS)?;
    let mut readers = HashMap::<usize, Vec<usize>>::default();
    let mut work = 0;
    for (index, &addend) in addends.iter().enumerate() {
        work += terms.facts(addend).weight.min(10_000) as usize;
        let slots = terms.slots_read(addend).filter(|_| work < MOST_WORK)?;
        slots.into_iter().for_each(|slot| readers.entry(slot).or_default().push(index));
    }
    let (first_new, mut changed_addends) = (terms.len(), 0);
    let mut changes = Vec::new();
    for candidate in &ground.moves {
        let counts = net_addends(terms, candidate, &addends, &readers, &mut work)?;
        changed_addends += counts.len();
        changes.push(counts.into_iter().fold(Term::ZERO, |sum, (addend, count)| {
            let amount = terms.with(Binary::Mul, addend, count.abs());
            terms.binary(if count > 0 { Binary::Add } else { Binary::Sub }, sum, amount)
        }));
        if terms.len() - first_new > MOST_NEW_TERMS || work > MOST_WORK {
            return None;
        }
    }
    // Most successors turn out to be known already, and would need no estimate at all.
    (2 * changed_addends <= addends.len() * changes.len()).then_some(changes)
}

/// How many times more each addend occurs after the move than before it.
fn net_addends(
    terms: &mut Terms,
    candidate: &Move,
    addends: &[Term],
    readers: &HashMap<usize, Vec<usize>>,
    work: &mut usize,
) -> Option<BTreeMap<Term, i64>> {
    let pins = candidate.pins(terms);
    let (mut before, mut after) =
        (Substitution::of_pins(terms, &pins), Substitution::of_pins(terms, &pins));
    let mut affected = BTreeSet::<usize>::new();
    for store in &candidate.stores {
        let slot =
            store.slot(terms).filter(|_| store.when == Term::TRUE && candidate.repeat.is_none())?;
        if let Some(reading) = readers.get(&slot) {
            after.insert(terms.slot(slot), store.code);
            affected.extend(reading);
        }
    }
    let mut counts = BTreeMap::new();
    for index in affected {
        *counts.entry(after.rewrite(terms, addends[index])).or_default() += 1;
        *counts.entry(before.rewrite(terms, addends[index])).or_default() -= 1;
    }
    *work += before.work() + after.work();
    counts.retain(|&addend, count| *count != 0 && addend != Term::ZERO);
    Some(counts)
}
