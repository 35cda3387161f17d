//! Patterns for moves whose costs are sums, as when several texts are aligned and each pair is scored.
//! The slots that an addend reads make a pattern, which is charged that addend. So the patterns
//! may overlap, and their distances can still be added.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::parts::{Part, Parts};
use crate::task::effects::Effect;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

pub const MOST_PATTERNS: usize = 32;
const MOST_MOVES: usize = 1024;
const MOST_ADDENDS: usize = 64;
const FRACTIONS: u128 = 1 << 10;

pub struct SplitCosts {
    pub patterns: Vec<Vec<Part>>,
    /// For each pattern, the moves with its shares of their costs.
    pub effects: Vec<Vec<Effect>>,
}

/// A move's cost.
struct Sum {
    fixed: u64,
    /// Each is at least 0, and comes after the slots that it reads.
    addends: Vec<(BTreeSet<usize>, Term)>,
}

impl Sum {
    fn of(terms: &mut Terms, cost: Term) -> Option<Sum> {
        let (mut fixed, mut addends) = (0i64, Vec::new());
        for addend in terms.addends(cost, MOST_ADDENDS)? {
            let bounds = Some(terms.bounds(addend)).filter(|it| it.spread() < 1 << 48)?;
            fixed = fixed.checked_add(bounds.low)?;
            if bounds.spread() > 0 {
                let slots = BTreeSet::from_iter(terms.slots_read(addend)?);
                addends.push((slots, terms.with(Binary::Sub, addend, bounds.low)));
            }
        }
        Some(Sum { fixed: fixed.try_into().ok()?, addends })
    }
}

impl SplitCosts {
    /// `None` unless some cost has several addends, and each pattern has at most so many `states`.
    pub fn of(parts: &mut Parts, states: u64) -> Option<SplitCosts> {
        let moves = Some(&parts.effects).filter(|it| it.len() <= MOST_MOVES)?;
        let sums = moves.iter().map(|it| Sum::of(&mut parts.task.terms, it.cost));
        let sums = sums.collect::<Option<Vec<_>>>()?;
        let read = BTreeSet::from_iter(sums.iter().flat_map(|it| &it.addends).map(|it| &it.0));
        if sums.iter().all(|it| it.addends.len() < 2) || read.len() > MOST_PATTERNS.pow(2) {
            return None;
        }
        let is_largest =
            |it: &&BTreeSet<usize>| read.iter().all(|other| other == it || !it.is_subset(other));
        let slots = Vec::from_iter(read.iter().copied().filter(is_largest));
        let patterns: Vec<Vec<_>> =
            slots.iter().map(|it| it.iter().copied().map(Part::Slot).collect()).collect();
        let is_suited = |pattern: &Vec<Part>| {
            pattern.iter().any(|it| parts.wanted.contains(it))
                && parts.size(pattern) <= states as f64
        };
        if !(2..=MOST_PATTERNS).contains(&patterns.len()) || !patterns.iter().all(is_suited) {
            return None;
        }

        let mut effects = vec![moves.clone(); patterns.len()];
        let terms = &mut parts.task.terms;
        for (number, (sum, shares)) in
            sums.iter().zip(fixed_shares(moves, &sums, &slots)).enumerate()
        {
            for (own, share) in effects.iter_mut().zip(shares) {
                own[number].cost = terms.int(share as i64);
            }
            for (read, addend) in &sum.addends {
                let charged = &mut effects[slots.iter().position(|it| read.is_subset(it))?][number];
                charged.cost = terms.add(charged.cost, *addend);
            }
        }
        Some(SplitCosts { patterns, effects })
    }
}

/// By move and pattern, the share of the fixed cost. Of moves that do the same in a pattern only
/// the cheapest counts there, so they form a *class* with one share. All shares rise together, and
/// each stops when one of its moves has nothing left.
fn fixed_shares(moves: &[Effect], sums: &[Sum], patterns: &[&BTreeSet<usize>]) -> Vec<Vec<u64>> {
    let mut classes = IndexSet::new();
    let classes_of = |effect: &Effect| {
        let each = patterns.iter().enumerate().map(|(number, slots)| {
            let seen = effect.writes.iter().filter(|it| slots.contains(it.0));
            let seen = Vec::from_iter(seen.map(|(&slot, &code)| (slot, code)));
            (!seen.is_empty()).then(|| classes.insert_full((number, seen)).0)
        });
        Vec::from_iter(each)
    };
    let by_move = Vec::from_iter(moves.iter().map(classes_of));
    let (mut shares, mut is_rising) = (vec![0; classes.len()], vec![true; classes.len()]);
    loop {
        // For each move that has rising shares, how much more each can get, in fractions of a unit.
        let room = by_move.iter().zip(sums).filter_map(|(own, sum)| {
            let left = sum.fixed - own.iter().flatten().map(|&it| shares[it]).sum::<u64>();
            let rising = own.iter().flatten().filter(|&&it| is_rising[it]).count();
            Some(((u128::from(left) * FRACTIONS).checked_div(rising as u128)?, own))
        });
        let room = Vec::from_iter(room);
        let Some(least) = room.iter().map(|it| it.0).min() else { break };
        let step = (least / FRACTIONS) as u64;
        shares.iter_mut().zip(&is_rising).filter(|it| *it.1).for_each(|it| *it.0 += step);
        for (_, own) in room.into_iter().filter(|it| it.0 == least) {
            own.iter().flatten().for_each(|&it| is_rising[it] = false);
        }
    }
    let of_move =
        |own: &Vec<Option<usize>>| own.iter().map(|it| it.map_or(0, |it| shares[it])).collect();
    by_move.iter().map(of_move).collect()
}
