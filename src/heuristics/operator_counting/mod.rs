//! Counts how often each move must be made, in whatever order, for all that the goal needs to be
//! made and for nothing to be used more than it is made (Bonet, 2013; Pommerening and others, 2014).
//! The cheapest such counts are a linear program, which is solved for each state.

mod counters;
mod simplex;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use fixedbitset::FixedBitSet;

use super::computed::{Attempt, Computed};
use super::lookups::common_divisor;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::stop::Stop;
use crate::source::wording::count;
use crate::task::cases::Splitter;
use crate::task::changes::{self, Change};
use crate::task::domains::Domains;
use crate::task::kernel::Estimate;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Goal, Linear, TooLarge};
use simplex::{Column, Program, Tableau};

const MOST_ROWS: usize = 400;
/// Rows times columns.
const MOST_ENTRIES: usize = 1 << 17;

pub struct OperatorCounting {
    sources: Vec<Source>,
    /// What holds in every goal, with arguments in place of slots. By how much a state is over is its demand.
    rows: Vec<Linear>,
    program: Arc<Program>,
    /// Every cost is a multiple of this.
    unit: u64,
}

thread_local! {
    /// The last program that was solved here.
    static LAST: RefCell<Option<(Weak<Program>, Tableau)>> = const { RefCell::new(None) };
}

/// Limits that every goal keeps: on each amount, on each code of a place, and the goal's own sums.
fn limits(
    splitter: &mut Splitter,
    slots: BTreeSet<usize>,
    counters: &FixedBitSet,
) -> Option<Vec<Linear>> {
    let mut limits = Vec::from_iter(Goal::of(splitter.task).linear().cloned());
    let goal = splitter.condition(Domains::default(), vec![(splitter.task.goal.value, true)])?;
    for slot in slots {
        let terms = &splitter.task.terms;
        let Some(codes) = splitter.propagator.codes(terms, &goal.domains, slot) else { continue };
        let mut limit = |weight: &dyn Fn(usize) -> i64| {
            let (weights, most) =
                ((0..codes.len()).map(weight).collect(), codes.ones().map(weight).max());
            limits.extend(most.map(|most| Linear { weights: [(slot, weights)].into(), most }));
        };
        if counters.contains(slot) {
            [1, -1].iter().for_each(|sign| limit(&|code| sign * code as i64));
        } else {
            for own in splitter.task.owner(slot).codes() {
                limit(&|code| -i64::from(code as u64 == own));
            }
        }
    }
    Some(limits)
}

/// The most that a change can take off a limit's sum.
fn supply(change: &Change, limit: &Linear, work: &mut u64) -> i64 {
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

impl OperatorCounting {
    pub fn attempt(
        Unpacked { mut task, sources }: Unpacked,
        most_work: u64,
        stop: &Stop,
    ) -> Attempt {
        task.drop_clamps();
        let splitter = &mut Splitter::new(&mut task, most_work, stop);
        let estimate = OperatorCounting::of(splitter, &sources).ok().map(|it| Arc::new(it) as _);
        Attempt { estimate, wants_more_work: splitter.is_exhausted() }
    }

    fn of(splitter: &mut Splitter, sources: &[Source]) -> Result<OperatorCounting, TooLarge> {
        let effects = splitter.task.effects()?;
        let counters = counters::all(splitter.task, &effects);
        let written =
            effects.iter().flat_map(|it| it.writes.keys().copied()).collect::<BTreeSet<_>>();
        let rows_for = |&it: &usize| {
            if counters.contains(it) { 2 } else { splitter.task.owner(it).codes().count() }
        };
        // Some of these rows will prove needless, and some cases alike.
        let rows: usize = written.iter().map(rows_for).sum();
        let most_cases = 3 * MOST_ENTRIES / rows.max(16);
        if rows > 2 * MOST_ROWS {
            return Err(TooLarge);
        }
        let limits = limits(splitter, written, &counters).ok_or(TooLarge)?;
        let changes = changes::all(splitter, &effects, most_cases, |splitter, effect, domains| {
            counters::pivot(splitter, effect, domains, &counters)
        })?;
        let (mut rows, mut columns) = (Vec::new(), vec![Vec::new(); changes.len()]);
        for limit in limits {
            let mut work = 0;
            let supplies = Vec::from_iter(changes.iter().map(|it| supply(it, &limit, &mut work)));
            splitter.propagator.work += (work + changes.len() as u64) / 32;
            let highest: i64 = limit.weights.values().filter_map(|it| it.iter().max()).sum();
            if highest > limit.most || supplies.iter().any(|&it| it < 0) {
                let own = columns.iter_mut().zip(supplies).filter(|it| it.1 != 0);
                own.for_each(|(column, amount)| column.push((rows.len(), amount)));
                rows.push(limit);
            }
            if splitter.is_exhausted() || rows.len() > MOST_ROWS {
                return Err(TooLarge);
            }
        }
        let mut cheapest = BTreeMap::new();
        for (supplies, Change { cost, .. }) in columns.into_iter().zip(changes) {
            if supplies.iter().any(|it| it.1 > 0) {
                cheapest.entry(supplies).and_modify(|it| *it = cost.min(*it)).or_insert(cost);
            }
        }
        if !(1..=MOST_ENTRIES).contains(&(rows.len() * cheapest.len())) {
            return Err(TooLarge);
        }
        let unit = common_divisor(cheapest.values().copied());
        let columns = cheapest.into_iter().map(|(supplies, cost)| Column {
            cost: (cost / unit) as f64,
            supplies: supplies.into_iter().map(|(row, amount)| (row, amount as f64)).collect(),
        });
        let program = Arc::new(Program { rows: rows.len(), columns: columns.collect() });
        let slots = Vec::from_iter(BTreeSet::from_iter(
            rows.iter().flat_map(|it| it.weights.keys().copied()),
        ));
        for Linear { weights, .. } in &mut rows {
            let argument = |(slot, it)| (slots.partition_point(|&it| it < slot), it);
            *weights = std::mem::take(weights).into_iter().map(argument).collect();
        }
        Ok(OperatorCounting {
            sources: slots.iter().map(|&it| sources[it]).collect(),
            rows,
            program,
            unit,
        })
    }
}

impl Estimate for OperatorCounting {
    fn of(&self, codes: &[i64]) -> u64 {
        let demands = self.rows.iter().map(|Linear { weights, most }| {
            (weights.iter().map(|(&at, it)| it[codes[at] as usize]).sum::<i64>() - most) as f64
        });
        let least = LAST.with_borrow_mut(|last| {
            last.take_if(|it| it.0.as_ptr() != Arc::as_ptr(&self.program));
            let fresh = || (Arc::downgrade(&self.program), Tableau::new(&self.program));
            last.get_or_insert_with(fresh).1.least_cost(&self.program, demands)
        });
        least.map_or(DEAD_END, |it| (it.ceil() as u64).saturating_mul(self.unit).min(MAX_COST))
    }
}

impl Computed for OperatorCounting {
    fn sources(&self) -> Vec<Source> {
        self.sources.clone()
    }

    fn summary(&self) -> String {
        format!(
            "how often each move must be made, for {} to come out right",
            count(self.rows.len(), "amount")
        )
    }

    fn work(&self, _: &[i64]) -> u64 {
        (self.rows.len() * (30 + self.program.columns.len() / 2) + 40 * self.program.columns.len())
            as u64
    }

    fn bytes(&self) -> u64 {
        (size_of::<f64>() * self.rows.len() * self.program.columns.len()) as u64
    }
}
