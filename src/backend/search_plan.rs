//! Turns the routine that makes successors into routines that search below them.

use std::collections::BTreeMap;

use super::plan::{Case, Plan};
use super::routine::{EXPAND, IS_GOAL};
use super::step::Step;
use crate::search::space::NOT_ESTIMATED;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Operator, Task};

/// With up to this many arms in its one switch, the search has a routine for each arm.
const MOST_ROUTINES: usize = 64;
/// Up to this many moves have their estimates looked up together, so that the waits overlap.
const MOST_OVERLAPPED: usize = 8;
const DEAREST: i64 = 1 << 48;

/// The routines, and the least that a move costs. `None` if a move may fault or be free.
pub fn search_plan(
    task: &Task,
    Plan { routines, cases, .. }: &Plan,
) -> Option<(Vec<Vec<Step>>, u64)> {
    let (terms, counts) = (&task.terms, task.piece_counts());
    let moves = &task.operators[..task.operators.partition_point(|it| it.stage == 0)];
    let (is_goal, expand) = (&routines[IS_GOAL][..], &routines[EXPAND][..]);
    let is_safe = |it: &Operator| {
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
                && !task.normalises()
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
    by: &Operator,
    (pivot, before): Case,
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
        Step::EachBit(set, arms) => {
            Step::EachBit(*set, arms.iter().map(|arm| descending(terms, arm, into)).collect())
        }
        Step::Switch(pivot, arms) => {
            Step::Switch(*pivot, arms.iter().map(|arm| descending(terms, arm, into)).collect())
        }
        &Step::Keep { index, cost, estimate, .. } => {
            let estimate =
                Some(estimate).filter(|&it| terms.constant(it) != Some(NOT_ESTIMATED as i64));
            Step::Descend { cost, estimate, into: into(index) }
        }
        other => other.clone(),
    });
    each.collect()
}
