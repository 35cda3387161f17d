//! Counts how often each move must be made, in whatever order, for all that the goal needs to be
//! made and for nothing to be used more than it is made (Bonet, 2013; Pommerening and others, 2014).
//! The cheapest such counts are a linear program, which is solved for each state. For the start alone, it is
//! also solved [in whole numbers](integer_program).

mod balances;
mod branch_and_cut;
mod cliques;
mod conditions;
mod counters;
mod enabling;
mod exclusions;
mod guards;
pub mod integer_program;
mod presolve;
mod pseudocosts;
mod simplex;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use super::computed::{Attempt, Computed};
use super::lookups::common_divisor;
use crate::search::space::{DEAD_END, MAX_COST};
use crate::search::stop::Stop;
use crate::source::wording::count;
use crate::task::cases::Splitter;
use crate::task::changes::Change;
use crate::task::kernel::Estimate;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Linear, TooLarge};
use balances::{Balances, Toll};
use simplex::{Simplex, Solved, UNBOUNDED};

const MOST_ROWS: usize = 400;
/// Rows times columns.
const MOST_ENTRIES: usize = 1 << 17;
/// About how many times less work a program takes from the last state's solution than from none.
const WARM_START_GAIN: u64 = 3;

pub struct OperatorCounting {
    sources: Vec<Source>,
    /// What holds in every goal, with arguments in place of slots. By how much a state is over is its demand.
    rows: Vec<Linear>,
    program: Arc<Simplex>,
    toll: Option<Toll>,
    /// Every cost is a multiple of this.
    unit: u64,
}

thread_local! {
    /// The last program that was solved here.
    static LAST: RefCell<Option<(Weak<Simplex>, Simplex)>> = const { RefCell::new(None) };
}

impl OperatorCounting {
    pub fn attempt(
        Unpacked { mut task, sources }: Unpacked,
        most_work: u64,
        stop: &Stop,
    ) -> Attempt {
        let splitter = &mut Splitter::new(&mut task, most_work, stop);
        let estimate = OperatorCounting::of(splitter, &sources).ok().map(|it| Arc::new(it) as _);
        Attempt { estimate, wants_more_work: splitter.is_exhausted() }
    }

    fn of(splitter: &mut Splitter, sources: &[Source]) -> Result<OperatorCounting, TooLarge> {
        let Balances { changes, rows: balances, toll, .. } =
            Balances::of(splitter, MOST_ROWS, MOST_ENTRIES)?;
        let (mut rows, mut columns) = (Vec::new(), vec![Vec::new(); changes.len()]);
        for balance in balances {
            balance
                .supplies
                .iter()
                .for_each(|&(column, amount)| columns[column].push((rows.len(), amount)));
            rows.push(balance.limit);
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
        let mut program =
            Simplex::new(cheapest.values().map(|cost| ((cost / unit) as f64, UNBOUNDED)));
        let mut supplies = vec![Vec::new(); rows.len()];
        for (column, own) in cheapest.keys().enumerate() {
            own.iter().for_each(|&(row, amount)| supplies[row].push((column, amount as f64)));
        }
        supplies.into_iter().for_each(|row| program.add_row(row, 0.0));
        let slots = Vec::from_iter(BTreeSet::from_iter(
            rows.iter().flat_map(|it| it.weights.keys().copied()).chain(toll.map(|it| it.slot)),
        ));
        let toll =
            toll.map(|it| Toll { slot: slots.partition_point(|&slot| slot < it.slot), ..it });
        for Linear { weights, .. } in &mut rows {
            let argument = |(slot, it)| (slots.partition_point(|&it| it < slot), it);
            *weights = std::mem::take(weights).into_iter().map(argument).collect();
        }
        Ok(OperatorCounting {
            sources: slots.iter().map(|&it| sources[it]).collect(),
            rows,
            program: Arc::new(program),
            toll,
            unit,
        })
    }

    /// `None` if the demands of a state cannot be met.
    fn least_cost(&self, program: &mut Simplex, codes: &[i64]) -> Option<f64> {
        for (row, limit) in self.rows.iter().enumerate() {
            program.set_demand(row, limit.excess(|at| codes[at] as u64) as f64);
        }
        (program.solve(8 * program.height()) != Solved::Infeasible).then(|| program.least_cost())
    }
}

impl Estimate for OperatorCounting {
    fn of(&self, codes: &[i64]) -> u64 {
        let least = LAST.with_borrow_mut(|last| {
            last.take_if(|it| it.0.as_ptr() != Arc::as_ptr(&self.program));
            let fresh = || (Arc::downgrade(&self.program), Simplex::clone(&self.program));
            self.least_cost(&mut last.get_or_insert_with(fresh).1, codes)
        });
        let tolls = self.toll.map_or(0, |it| it.left(codes[it.slot] as u64));
        least.map_or(DEAD_END, |it| {
            (it.ceil() as u64).saturating_mul(self.unit).saturating_add(tolls).min(MAX_COST)
        })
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

    fn work(&self, codes: &[i64]) -> u64 {
        let mut program = Simplex::clone(&self.program);
        self.least_cost(&mut program, codes);
        (30 * self.rows.len()) as u64 + program.work / WARM_START_GAIN
    }

    fn bytes(&self) -> u64 {
        (size_of::<f64>() * self.rows.len() * self.program.width()) as u64
    }
}
