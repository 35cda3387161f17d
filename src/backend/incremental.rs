//! If an estimate is a sum, or is worked out from sums, a move changes only the addends that read
//! the cells it writes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::search::space::NOT_ESTIMATED;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Fallible, Operator, Rewriter, Substitution, Task};

const MOST_ADDENDS: usize = 4096;
const MOST_NEW_TERMS: usize = 20_000;
const MOST_WORK: usize = 400_000;

/// The estimates of a state's successors, computed along with them.
struct Updates {
    /// Sums over the state itself, which all its successors start from.
    sums: Vec<Term>,
    /// For each move, the estimate after it.
    estimates: Vec<Term>,
}

/// The sums to compute first, and each operator's estimate, which may be [`NOT_ESTIMATED`].
pub fn estimates(task: &mut Task, estimate: Fallible) -> (Vec<Term>, Vec<Term>) {
    let Task { terms, operators, avoid, reactions, .. } = task;
    let unknown = terms.int(NOT_ESTIMATED as i64);
    // An estimate is handed on unseen, so it must be one that needs no check.
    let is_safe = [estimate.fault, avoid.value, avoid.fault] == [Term::FALSE; 3]
        && (reactions.is_none() || terms.constant(estimate.value).is_some());
    let (moves, stages) = operators.split_at(operators.partition_point(|it| it.stage == 0));
    let Some(Updates { sums, mut estimates }) =
        is_safe.then(|| updates(terms, moves, estimate.value)).flatten()
    else {
        return (Vec::new(), vec![unknown; operators.len()]);
    };
    // Normalising keeps the estimate that it is handed, unless it may write what that reads.
    if !stages.is_empty() {
        let (read, kept) = (terms.slots_read(estimate.value), terms.intern(Node::Estimate));
        let is_read = |slot| read.as_ref().is_none_or(|read| read.contains(&slot));
        let disturbs = |by: &Operator| by.stores.iter().any(|it| it.reach(terms).any(is_read));
        estimates.extend(stages.iter().map(|it| if disturbs(it) { unknown } else { kept }));
    }
    (sums, estimates)
}

/// `None` if estimating each state afresh is as good.
fn updates(terms: &mut Terms, moves: &[Operator], whole: Term) -> Option<Updates> {
    if terms.constant(whole).is_some() {
        return Some(Updates { sums: Vec::new(), estimates: vec![whole; moves.len()] });
    }
    let (most_terms, mut work) = (terms.len() + MOST_NEW_TERMS, 0);
    if terms.bounds(whole).low >= 0
        && !reads_large_tables(terms, whole)
        && let Some(changes) = changes(terms, moves, whole, most_terms, &mut work)
    {
        let before = terms.intern(Node::Estimate);
        return Some(Updates {
            sums: Vec::new(),
            estimates: changes.into_iter().map(|it| terms.add(before, it)).collect(),
        });
    }

    let sums = inner_sums(terms, whole, &mut work)?;
    let mut afterwards: Vec<_> = moves.iter().map(|_| Substitution::default()).collect();
    for &sum in &sums {
        for (after, change) in
            afterwards.iter_mut().zip(changes(terms, moves, sum, most_terms, &mut work)?)
        {
            after.insert(sum, terms.add(sum, change));
        }
    }
    let estimates = afterwards
        .iter_mut()
        .map(|after| Some(after.rewrite(terms, whole)).filter(|_| terms.len() < most_terms));
    Some(Updates { estimates: estimates.collect::<Option<_>>()?, sums })
}

/// Such an estimate is a short sum of look-ups, and it is their keys that are worth updating.
fn reads_large_tables(terms: &Terms, term: Term) -> bool {
    let is_large = |&part: &Term| matches!(terms.node(part), Node::Lookup(table, _) if terms.table(table).len() > 1 << 14);
    terms.cone([term], |_| false).iter().any(is_large)
}

/// Whether a term is a sum of addends that each read only a few slots.
fn is_local(terms: &Terms, sum: Term, work: &mut usize) -> bool {
    const FEW: usize = 4;
    terms.addends(sum, MOST_ADDENDS).is_some_and(|addends| {
        *work += addends.len();
        addends
            .iter()
            .all(|&addend| terms.slots_read(addend).is_some_and(|slots| slots.len() <= FEW))
    })
}

/// The long, local sums through which alone `whole` depends on the state.
fn inner_sums(terms: &Terms, whole: Term, work: &mut usize) -> Option<Vec<Term>> {
    let (mut sums, mut waiting, mut seen) = (Vec::new(), vec![whole], BTreeSet::new());
    while let Some(term) = waiting.pop() {
        match terms.node(term) {
            _ if *work > MOST_WORK => return None,
            _ if !seen.insert(term) => {}
            Node::Slot(_) | Node::SlotAt(..) | Node::Find(..) | Node::Loop(_) | Node::Call(_) => {
                return None;
            }
            Node::Binary(Binary::Add, ..) if is_local(terms, term, work) => sums.push(term),
            _ => waiting.extend(terms.operands(term)),
        }
    }
    Some(sums)
}

/// For each move, how much it adds to a sum, if that is worth knowing.
fn changes(
    terms: &mut Terms,
    moves: &[Operator],
    sum: Term,
    most_terms: usize,
    work: &mut usize,
) -> Option<Vec<Term>> {
    let addends = terms.addends(sum, MOST_ADDENDS)?;
    let mut readers = HashMap::<usize, Vec<usize>>::default();
    for (index, &addend) in addends.iter().enumerate() {
        *work += terms.facts(addend).weight.min(10_000) as usize;
        let slots = terms.slots_read(addend).filter(|_| *work < MOST_WORK)?;
        slots.into_iter().for_each(|slot| readers.entry(slot).or_default().push(index));
    }

    let (mut changes, mut changed_addends) = (Vec::new(), 0);
    for candidate in moves {
        let counts = net_addends(terms, candidate, &addends, &readers, work)?;
        changed_addends += counts.len();
        changes.push(counts.into_iter().fold(Term::ZERO, |sum, (addend, count)| {
            let amount = terms.with(Binary::Mul, addend, count.abs());
            terms.binary(if count > 0 { Binary::Add } else { Binary::Sub }, sum, amount)
        }));
        if terms.len() > most_terms || *work > MOST_WORK {
            return None;
        }
    }
    // Most successors turn out to be known already, and would need no estimate at all.
    (2 * changed_addends <= addends.len() * changes.len()).then_some(changes)
}

/// How many times more each addend occurs after the move than before it.
fn net_addends(
    terms: &mut Terms,
    candidate: &Operator,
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
