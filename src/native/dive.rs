//! Turns the routine that makes successors into routines that search below them.

use std::collections::BTreeMap;

use super::plan::Step;
use crate::search::space::NOT_ESTIMATED;
use crate::task::ground::{Ground, Move};
use crate::task::term::{Node, Term, Terms};

/// With up to this many arms in its one switch, a dive has a routine for each arm.
const MOST_ROUTINES: usize = 64;
/// Up to this many moves have their estimates looked up together, so that the waits overlap.
const MOST_OVERLAPPED: usize = 8;
const DEAREST: i64 = 1 << 48;

/// The routines, and the least that a move costs. `None` if a move may fault or be free.
pub fn plan(
    ground: &Ground,
    cases: &[Option<(Term, i64)>],
    is_goal: &[Step],
    expand: &[Step],
) -> Option<(Vec<Vec<Step>>, u64)> {
    let (Ground { terms, moves, .. }, counts) = (ground, ground.piece_counts());
    let is_safe = |it: &Move| {
        [it.guard.fault, it.store_fault, it.cost.fault] == [Term::FALSE; 3]
            && terms.bounds(it.cost.value).high <= DEAREST
    };
    let least_cost = moves.iter().map(|it| terms.bounds(it.cost.value).low).min()?;
    let [bail, Step::Block(at_goal), _] = is_goal else { return None };
    if least_cost <= 0 || !moves.iter().all(is_safe) {
        return None;
    }
    let found = at_goal[..at_goal.len() - 1].iter().cloned().chain([Step::Found]);
    let opening = [bail.clone(), Step::Block(found.collect()), Step::Count];

    // A move that says where the blank goes can call that arm's routine, with no jump on the way.
    let (arms, sums) = match expand.split_last() {
        Some((Step::Switch(_, arms), sums))
            if arms.len() <= MOST_ROUTINES
                && at_goal.len() <= 8
                && sums.iter().all(|it| matches!(it, Step::Compute(_))) =>
        {
            (&arms[..], sums)
        }
        _ => (&[][..], &[][..]),
    };
    let into = |number: usize| {
        let next = cases[number].and_then(|case| next_case(terms, &counts, &moves[number], case));
        next.filter(|&arm| arm < arms.len()).map_or(0, |arm| 1 + arm)
    };
    let for_arm = |arm: &Vec<Step>| {
        let overlapped = arm
            .iter()
            .filter(|_| !sums.is_empty() && arm.len() <= MOST_OVERLAPPED)
            .filter_map(|step| match step {
                Step::Block(steps) if let Some(Step::Keep { estimate, .. }) = steps.last() => {
                    Some(Step::Compute(*estimate))
                }
                _ => None,
            });
        [&opening[..], sums, &overlapped.collect::<Vec<_>>(), &descending(terms, arm, &into)]
            .concat()
    };
    let entry = [&opening[..], &descending(terms, expand, &into)].concat();
    Some(([entry].into_iter().chain(arms.iter().map(for_arm)).collect(), least_cost as u64))
}

/// The value that the `pivot` has after a move, if that is known.
fn next_case(
    terms: &Terms,
    counts: &BTreeMap<(usize, u64), usize>,
    by: &Move,
    (pivot, before): (Term, i64),
) -> Option<usize> {
    let writes_to = |variable| {
        let stores = by.stores.iter().filter(move |store| store.variable == variable);
        stores
            .map(|store| {
                Some((terms.constant(store.position)?, terms.constant(store.code)))
                    .filter(|_| store.when == Term::TRUE)
            })
            .collect::<Option<Vec<_>>>()
    };
    let after = match terms.node(pivot) {
        Node::Slot(slot) if terms.extents[terms.owner(slot)].len == 1 => {
            writes_to(terms.owner(slot))?.last().map_or(Some(before), |write| write.1)?
        }
        Node::Find(variable, code) if counts.get(&(variable, code)) == Some(&1) => {
            let writes = writes_to(variable)?;
            let (position, _) = *writes.iter().find(|write| write.1 == Some(code as i64))?;
            Some(position)
                .filter(|_| writes.iter().filter(|write| write.0 == position).count() == 1)?
        }
        _ => return None,
    };
    Some(after as usize)
}

fn descending(terms: &Terms, steps: &[Step], into: &dyn Fn(usize) -> usize) -> Vec<Step> {
    let each = steps.iter().map(|step| match step {
        Step::Block(inner) => Step::Block(descending(terms, inner, into)),
        Step::Repeat(repeat, inner) => Step::Repeat(*repeat, descending(terms, inner, into)),
        Step::Switch(pivot, arms) => {
            Step::Switch(*pivot, arms.iter().map(|arm| descending(terms, arm, into)).collect())
        }
        &Step::Keep { number, cost, estimate } => {
            let estimate =
                Some(estimate).filter(|&it| terms.constant(it) != Some(NOT_ESTIMATED as i64));
            Step::Descend { cost, estimate, into: into(number) }
        }
        other => other.clone(),
    });
    each.collect()
}
