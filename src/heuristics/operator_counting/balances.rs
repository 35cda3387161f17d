//! The limits that every goal keeps, and how far each case of a move can bring a state towards each.

use std::collections::BTreeSet;
use std::iter::zip;

use super::cliques::take_cliques;
use super::counters::Counters;
use crate::task::cases::{Condition, Splitter};
use crate::task::changes::{self, Change};
use crate::task::domains::{Codes, Domains, only};
use crate::task::{Goal, Linear, Task, TooLarge, Violation};

pub struct Balances {
    pub changes: Vec<Change>,
    pub rows: Vec<Balance>,
    pub goal: Condition,
    /// The costs of the changes are without it.
    pub toll: Option<Toll>,
}

/// Nearly all of every cost may be a price for counting a slot down to 0, as where a score is maximised.
/// That part is known, and beside it the rest would be lost in rounding.
#[derive(Clone, Copy)]
pub struct Toll {
    pub slot: usize,
    pub price: u64,
}

impl Toll {
    /// What is still to be paid where the slot holds this code.
    pub fn left(self, code: u64) -> u64 {
        self.price.saturating_mul(code)
    }

    /// Takes it off the costs, if that leaves no more than a thousandth of the highest.
    fn taken(slot: usize, changes: &mut [Change]) -> Option<Toll> {
        let fall = |change: &Change| match change.writes.get(&slot) {
            Some(results) => results
                .iter()
                .map(|(before, after)| (*before as i64 - after.low.max(0)).max(0) as u64)
                .max(),
            None => Some(0),
        };
        let falls: Vec<_> = changes.iter().map(fall).collect::<Option<_>>()?;
        let price =
            zip(&*changes, &falls).filter_map(|(it, &fall)| it.cost.checked_div(fall)).min()?;
        let rests = Vec::from_iter(zip(&*changes, falls).map(|(it, fall)| it.cost - price * fall));
        if *rests.iter().max()? >= changes.iter().map(|it| it.cost).max()? >> 10 {
            return None;
        }
        zip(changes, rests).for_each(|(it, rest)| it.cost = rest);
        Some(Toll { slot, price })
    }
}

pub struct Balance {
    /// By how much a state is over it is its demand.
    pub limit: Linear,
    /// Changes, each with the most that it takes off the sum.
    pub supplies: Vec<(usize, i64)>,
}

impl Balances {
    /// With up to about so many rows, and so many `entries` in rows times changes.
    pub fn of(
        splitter: &mut Splitter,
        most_rows: usize,
        most_entries: usize,
    ) -> Result<Balances, TooLarge> {
        splitter.task.drop_clamps();
        let effects = splitter.task.effects()?;
        let counters = Counters::of(splitter.task, &effects);
        let written = BTreeSet::from_iter(effects.iter().flat_map(|it| it.writes.keys().copied()));
        // Some of these rows will prove needless, and some cases alike.
        let count_rows = |task: &Task, counters: &Counters| {
            let rows_for = |&it: &usize| {
                if counters.contains(it) { 2 } else { task.owner(it).codes().count() }
            };
            Some(written.iter().map(rows_for).sum())
                .filter(|&it: &usize| it <= 2 * most_rows)
                .ok_or(TooLarge)
        };
        let least_rows = count_rows(splitter.task, &counters)?;
        let whole = Goal::of(splitter.task);
        let ruled_out = ruled_out(splitter.task, &whole);
        // Where the goal counts the slots that hold one code, it matters which code each has.
        let long = ruled_out.iter().chain(whole.linear()).filter(|it| it.is_long());
        let places = long.flat_map(|it| &it.weights).filter(|it| singles_out_a_code(it.1));
        let with_places = counters.without(places.map(|it| *it.0));
        let (counters, row_count) = match count_rows(splitter.task, &with_places) {
            Ok(count) => (with_places, count),
            Err(TooLarge) => (counters, least_rows),
        };
        let goal = splitter.goal().ok_or(TooLarge)?;
        let sums = whole
            .linear()
            .filter(|it| it.is_long() || it.weights.keys().all(|&slot| counters.contains(slot)));
        let mut limits = Vec::from_iter(sums.cloned());
        limits.extend(none_barred(&goal.domains, &counters));
        if ruled_out.len() + row_count <= most_rows {
            limits.extend(ruled_out);
        }
        limits.extend(
            written.into_iter().flat_map(|slot| of_slot(splitter, &goal.domains, slot, &counters)),
        );
        let most_cases = 3 * most_entries / row_count.max(16);
        let mut changes =
            changes::all(splitter, &effects, most_cases, |splitter, effect, domains| {
                counters.pivot(splitter, effect, domains)
            })?;
        let mut writers = vec![Vec::new(); splitter.task.start.len()];
        for (number, change) in changes.iter().enumerate() {
            change.writes.keys().for_each(|&slot| writers[slot].push(number));
        }
        let mut rows = Vec::new();
        for limit in limits {
            let (mut work, own) =
                (0, BTreeSet::from_iter(limit.weights.keys().flat_map(|&it| &writers[it])));
            let supplies = own.into_iter().map(|&it| (it, supply(&changes[it], &limit, &mut work)));
            let supplies = Vec::from_iter(supplies.filter(|it| it.1 != 0));
            splitter.propagator.work += work / 32;
            let highest: i64 = limit.weights.values().filter_map(|it| it.iter().max()).sum();
            if highest > limit.most || supplies.iter().any(|it| it.1 < 0) {
                rows.push(Balance { limit, supplies });
            }
            if splitter.is_exhausted() || rows.len() > most_rows {
                return Err(TooLarge);
            }
        }
        let mut counted_down = goal
            .domains
            .narrowed
            .iter()
            .filter(|it| only(it.1) == Some(0) && splitter.task.owner(*it.0).len == 1);
        let toll = counted_down.find_map(|it| Toll::taken(*it.0, &mut changes));
        Ok(Balances { changes, rows, goal, toll })
    }

    /// Drops all changes but those with these numbers, which are in order.
    pub fn keep(&mut self, kept: &[usize]) {
        let mut numbers = 0..;
        self.changes.retain(|_| numbers.next().is_some_and(|it| kept.binary_search(&it).is_ok()));
        for Balance { supplies, .. } in &mut self.rows {
            *supplies = supplies
                .iter()
                .filter_map(|(old, it)| Some((kept.binary_search(old).ok()?, *it)))
                .collect();
        }
    }
}

/// Whether one code weighs differently from all those on either side of it, which no amount can tell.
fn singles_out_a_code(weights: &[i64]) -> bool {
    weights.first() == weights.last() && weights.iter().filter(|&it| *it != weights[0]).count() == 1
}

/// The things that the goal rules out and that take several slots.
fn ruled_out(task: &mut Task, goal: &Goal) -> Vec<Linear> {
    let mut violations = goal.violations(&mut task.terms);
    violations.retain(|it| it.len() > 1);
    let cliques = take_cliques(&mut violations);
    let at_most = |facts: &Violation, most: usize| {
        let weights = facts.iter().map(|(&slot, codes)| {
            (slot, (0..task.owner(slot).code_count).map(|it| (codes >> it & 1) as i64).collect())
        });
        Linear { weights: weights.collect(), most: most as i64 }
    };
    let not_all = violations.iter().map(|it| at_most(it, it.len() - 1));
    not_all.chain(cliques.iter().map(|it| at_most(it, 1))).collect()
}

/// That no place has a code which the goal bars from it. Where it leaves just one, that code's own limit says so.
fn none_barred(goal: &Domains, counters: &Counters) -> Option<Linear> {
    let open = goal.narrowed.iter().filter(|it| !counters.contains(*it.0) && only(it.1).is_none());
    let barred = |codes: &Codes| (0..codes.len()).map(|it| i64::from(!codes[it])).collect();
    let weights = open.map(|(&slot, codes)| (slot, barred(codes))).collect();
    Some(Linear { weights, most: 0 }).filter(Linear::is_long)
}

/// The limits on an amount, or on each code of a place.
fn of_slot(splitter: &Splitter, goal: &Domains, slot: usize, counters: &Counters) -> Vec<Linear> {
    let Some(codes) = splitter.propagator.codes(&splitter.task.terms, goal, slot) else {
        return Vec::new();
    };
    let limit = |weight: &dyn Fn(usize) -> i64| {
        let weights = [(slot, (0..codes.len()).map(weight).collect())].into();
        Some(Linear { weights, most: codes.ones().map(weight).max()? })
    };
    if counters.contains(slot) {
        [1, -1].iter().filter_map(|sign| limit(&|code| sign * code as i64)).collect()
    } else {
        let each = splitter.task.owner(slot).codes();
        each.filter_map(|own| limit(&|code| -i64::from(code as u64 == own))).collect()
    }
}

/// The most that a change can take off a limit's sum.
pub fn supply(change: &Change, limit: &Linear, work: &mut u64) -> i64 {
    let weighed =
        change.writes.iter().filter_map(|(slot, it)| Some((limit.weights.get(slot)?, it)));
    let falls = weighed.filter_map(|(weights, results)| {
        let falls = results.iter().filter_map(|(before, after)| {
            let codes = after.codes(weights.len());
            *work += 1 + codes.len() as u64 / 8;
            Some(weights[*before] - weights.get(codes)?.iter().min()?)
        });
        falls.max()
    });
    falls.sum()
}
