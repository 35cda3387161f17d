//! Rows that hold from one start, because the guards keep a sum or a large number within limits.

use std::collections::BTreeSet;

use super::balances::supply;
use super::presolve::Row;
use crate::task::cases::{Condition, Splitter};
use crate::task::changes::Change;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Linear, Literal, Weights};

const MOST_SUMS: usize = 64;
const DEEPEST: u32 = 8;
/// A larger number could not be told from its neighbours in the tableau.
const LARGEST: u64 = 1 << 32;

/// If each move that adds to a sum first asks whether there is room, the sum never passes the limit.
pub fn of_sums(splitter: &mut Splitter, changes: &[Change]) -> Vec<Row> {
    let (mut guards, mut sums) = (Vec::new(), Vec::<Weights>::new());
    for change in changes {
        let each =
            change.condition.rest.iter().flat_map(|&it| Linear::of(&mut splitter.task.terms, it));
        let own = Vec::from_iter(each.filter(Linear::is_long));
        // A guard's sum lacks the slots that the rest of the guard fixes.
        for Linear { weights, .. } in &own {
            let agrees = |sum: &Weights| {
                weights.keys().any(|it| sum.contains_key(it))
                    && weights.iter().all(|(slot, own)| sum.get(slot).is_none_or(|it| it == own))
            };
            match sums.iter().position(agrees) {
                Some(at) => sums[at].extend(weights.clone()),
                None => sums.push(weights.clone()),
            }
            splitter.propagator.work += 4 * weights.len() as u64;
        }
        guards.push(own);
        if sums.len() > MOST_SUMS || splitter.is_exhausted() {
            return Vec::new();
        }
    }
    sums.into_iter().filter_map(|sum| of_sum(splitter, sum, changes, &guards)).collect()
}

fn of_sum(
    splitter: &Splitter,
    weights: Weights,
    changes: &[Change],
    guards: &[Vec<Linear>],
) -> Option<Row> {
    let sum = Linear { weights, most: 0 };
    let at_start = sum.excess(|slot| splitter.task.start[slot]);
    let (negated, mut most, mut supplies) = (sum.reversed(), at_start, Vec::new());
    for (number, change) in changes.iter().enumerate() {
        supplies.push((number, supply(change, &sum, &mut 0)));
        let rise = supply(change, &negated, &mut 0);
        if rise > 0 {
            let before = guards[number]
                .iter()
                .filter_map(|it| most_before(splitter, &sum.weights, it, change));
            most = most.max(before.min()? + rise);
        }
    }
    Some((supplies, at_start - most))
}

/// The most that a sum can be where a change is made, if its `guard` limits a part of that sum.
fn most_before(splitter: &Splitter, sum: &Weights, guard: &Linear, change: &Change) -> Option<i64> {
    let others =
        sum.iter().filter(|it| !guard.weights.contains_key(it.0)).map(|(&slot, weights)| {
            let codes =
                splitter.propagator.codes(&splitter.task.terms, &change.condition.domains, slot)?;
            codes.ones().map(|it| weights[it]).max()
        });
    let is_part = guard.weights.iter().all(|(slot, own)| sum.get(slot) == Some(own));
    is_part.then(|| Some(guard.most + others.sum::<Option<i64>>()?))?
}

/// For each slot with too many codes to go through: how far it must move to the goal, and how far it may.
pub fn of_large_numbers(splitter: &mut Splitter, changes: &[Change], goal: &Condition) -> Vec<Row> {
    let written = changes.iter().flat_map(|it| &it.writes).filter(|it| it.1.is_empty());
    let mut rows = Vec::new();
    for slot in BTreeSet::from_iter(written.map(|it| *it.0)) {
        let (start, number) = (splitter.task.start[slot] as i64, splitter.task.terms.slot(slot));
        let terms = &splitter.task.terms;
        if terms.bounds(number).spread() > LARGEST {
            continue;
        }
        let (mut ever, mut falls, mut rises) =
            (Bounds { low: start, high: start }, Vec::new(), Vec::new());
        for (column, change) in changes.iter().enumerate() {
            let Some(&code) = change.effect.writes.get(&slot) else { continue };
            let before = bounds_given(terms, number, &change.condition.rest);
            let (by, after) = (shift(terms, code, number, before, DEEPEST), terms.bounds(code));
            if by.high > 0 {
                ever.high = ever.high.max(after.high.min(before.high.saturating_add(by.high)));
            }
            if by.low < 0 {
                ever.low = ever.low.min(after.low.max(before.low.saturating_add(by.low)));
            }
            let widest = LARGEST as i64;
            falls.push((column, -by.low.clamp(-widest, widest)));
            rises.push((column, by.high.clamp(-widest, widest)));
        }
        let last = bounds_given(terms, number, &goal.rest);
        rows.push((falls, start - last.high.min(ever.high)));
        rows.push((rises, last.low.max(ever.low) - start));
    }
    rows
}

/// Those of a `number`, where some literals hold.
fn bounds_given(terms: &Terms, number: Term, literals: &[Literal]) -> Bounds {
    let Bounds { mut low, mut high } = terms.bounds(number);
    for &(literal, wanted) in literals {
        let Node::Binary(op, a, b) = terms.node(literal) else { continue };
        let compared = |side: Term, other: Term| {
            let ((base, offset), limit) = (terms.offset(side), terms.constant(other)?);
            let is_small = |it: i64| it.unsigned_abs() <= 4 * LARGEST;
            (base == number && is_small(offset) && is_small(limit)).then(|| limit - offset)
        };
        match (op, wanted, compared(a, b), compared(b, a)) {
            (Binary::Eq, true, Some(it), _) => (low, high) = (low.max(it), high.min(it)),
            (Binary::Less, true, Some(it), _) => high = high.min(it - 1),
            (Binary::Less, false, Some(it), _) => low = low.max(it),
            (Binary::Less, true, _, Some(it)) => low = low.max(it + 1),
            (Binary::Less, false, _, Some(it)) => high = high.min(it),
            _ => {}
        }
    }
    Bounds { low, high }
}

/// The bounds of a term less a `number`, which is within those `before`.
fn shift(terms: &Terms, term: Term, number: Term, before: Bounds, depth: u32) -> Bounds {
    let of = |part: Term| shift(terms, part, number, before, depth - 1);
    let plus = |a: Bounds, b: Bounds| Bounds {
        low: a.low.saturating_add(b.low),
        high: a.high.saturating_add(b.high),
    };
    let minus = |a: Bounds, b: Bounds| Bounds {
        low: a.low.saturating_sub(b.high),
        high: a.high.saturating_sub(b.low),
    };
    let each = |a: Bounds, b: Bounds, low: fn(i64, i64) -> i64, high: fn(i64, i64) -> i64| Bounds {
        low: low(a.low, b.low),
        high: high(a.high, b.high),
    };
    match terms.node(term) {
        _ if term == number => Bounds { low: 0, high: 0 },
        // A sum that may overflow has every value.
        _ if depth == 0 || terms.bounds(term).spread() > 16 * LARGEST => {
            minus(terms.bounds(term), before)
        }
        Node::Binary(Binary::Add, a, b) => {
            each(plus(of(a), terms.bounds(b)), plus(of(b), terms.bounds(a)), i64::max, i64::min)
        }
        Node::Binary(Binary::Sub, a, b) => minus(of(a), terms.bounds(b)),
        Node::Binary(Binary::Min, a, b) => each(of(a), of(b), i64::min, i64::min),
        Node::Binary(Binary::Max, a, b) => each(of(a), of(b), i64::max, i64::max),
        Node::Select(_, a, b) => each(of(a), of(b), i64::min, i64::max),
        _ => minus(terms.bounds(term), before),
    }
}
