//! How often each move must be made from one start, in whole numbers.

use std::iter::zip;

use super::balances::{Balance, Balances};
use super::branch_and_cut::BranchAndCut;
use super::conditions::Conditions;
use super::presolve::presolved;
use super::{enabling, exclusions, guards};
use crate::heuristics::lookups::common_divisor;
use crate::search::Status;
use crate::search::stop::Stop;
use crate::task::cases::Splitter;
use crate::task::changes::Change;
use crate::task::unpacked::{Source, Unpacked};
use crate::task::{Fallible, Linear, Operator, Task, TooLarge};

const MOST_ROWS: usize = 1500;
/// There is room for at least so many cuts.
const FEWEST_CUTS: usize = 100;
const MOST_WAYS: usize = 8;

/// Each of its columns is one case of a move.
pub struct IntegerProgram {
    search: BranchAndCut,
    conditions: Conditions,
    /// By column: the id of its move, and the least that it costs.
    columns: Vec<(usize, u64)>,
    /// What every solution pays beyond the costs in the program, of which each is a multiple of the `unit`.
    tolls: u64,
    unit: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    TooLarge,
    WantsMoreWork,
}

impl IntegerProgram {
    /// For the start of the task, with so much work and so many entries in rows times columns.
    pub fn attempt(
        task: Unpacked,
        most_work: u64,
        most_entries: usize,
        stop: &Stop,
    ) -> Result<IntegerProgram, Refusal> {
        let Unpacked { mut task, sources } =
            task.with_heading_joined().map_err(|_| Refusal::TooLarge)?;
        split_by_choice(&mut task);
        let splitter = &mut Splitter::new(&mut task, most_work, stop);
        let program = IntegerProgram::of(splitter, &sources, most_entries);
        program.map_err(|_| {
            if splitter.is_exhausted() { Refusal::WantsMoreWork } else { Refusal::TooLarge }
        })
    }

    fn of(
        splitter: &mut Splitter,
        sources: &[Source],
        most_entries: usize,
    ) -> Result<IntegerProgram, TooLarge> {
        let mut balances = Balances::of(splitter, MOST_ROWS, most_entries)?;
        let of_all = Conditions::of(splitter, sources, &balances.changes, &balances.goal)?;
        balances.keep(&enabling::ever_possible(&of_all));
        let Balances { changes, rows, goal, toll } = balances;
        let start = &splitter.task.start;
        let tolls = toll.map_or(0, |it| it.left(start[it.slot]));
        let mut rows = Vec::from_iter(
            rows.into_iter()
                .map(|Balance { limit, supplies }| (supplies, demand(&limit, start, &changes))),
        );
        rows.extend(guards::of_sums(splitter, &changes));
        rows.extend(guards::of_large_numbers(splitter, &changes, &goal));
        let unit = common_divisor(changes.iter().map(|it| it.cost));
        let costs = Vec::from_iter(changes.iter().map(|it| it.cost / unit));
        let most_rows = most_entries / changes.len().max(1);
        let simplex =
            presolved(&costs, rows, most_rows.saturating_sub(FEWEST_CUTS)).ok_or(TooLarge)?;
        Ok(IntegerProgram {
            search: BranchAndCut::new(simplex, most_rows),
            conditions: Conditions::of(splitter, sources, &changes, &goal)?,
            columns: changes.iter().map(|it| (it.effect.id, it.cost)).collect(),
            tolls,
            unit,
        })
    }

    /// The counts of some moves that balance, and cost less than was last [wanted](Self::want_below).
    /// `None` if there are no more, or if its work has come to the `most`.
    pub fn next(&mut self, most: u64, stop: &Stop) -> Result<Option<Vec<u32>>, Status> {
        let cuts = |amounts: &[f64], work: &mut u64| {
            [
                enabling::cuts(&self.conditions, amounts, work),
                exclusions::cuts(&self.conditions.singles, amounts, work),
            ]
            .concat()
        };
        self.search.next(&cuts, most, stop)
    }

    pub fn want_below(&mut self, cost: u64) {
        self.search.cutoff =
            self.search.cutoff.min(cost.saturating_sub(self.tolls).div_ceil(self.unit));
    }

    /// No solution costs less.
    pub fn bound(&self) -> u64 {
        self.search.bound().saturating_mul(self.unit).saturating_add(self.tolls)
    }

    /// The least that a solution with these counts costs.
    pub fn cost(&self, counts: &[u32]) -> u64 {
        let each = zip(counts, &self.columns).map(|(&count, it)| it.1.saturating_mul(count.into()));
        each.fold(self.tolls, u64::saturating_add)
    }

    /// About what share of all states a column is possible in.
    pub fn chance(&self, column: usize) -> f64 {
        self.conditions.chance(column)
    }

    pub fn search(&self) -> &BranchAndCut {
        &self.search
    }

    /// By column: the id of its move, and the least that it costs.
    pub fn columns(&self) -> &[(usize, u64)] {
        &self.columns
    }

    /// The columns that may be possible in the state with these codes, of those that are `left`. There are none
    /// if those cannot lead to the goal.
    pub fn possible(&self, codes: &[u64], mut left: Vec<usize>, work: &mut u64) -> Vec<usize> {
        let are_met = self.conditions.met_in(codes);
        *work += 10 * are_met.len() as u64;
        let is_hopeful = enabling::may_reach_goal(&self.conditions, &are_met, left.clone(), work);
        left.retain(|&column| {
            is_hopeful && self.conditions.needs[column].iter().all(|&it| are_met[it])
        });
        left
    }
}

/// Where a guard has one choice, such as "some neighbour is built", each way to meet it becomes a move. The
/// cuts then see which way each move is fed.
fn split_by_choice(Task { operators, terms, .. }: &mut Task) {
    let split = |whole: &Operator| {
        let parts = terms.literals(whole.guard.value, usize::MAX).into_iter();
        let choices = parts.map(|(part, wanted)| terms.literals_of((part, !wanted), usize::MAX));
        match &Vec::from_iter(choices.filter(|it| it.len() > 1))[..] {
            [failures] if failures.len() <= MOST_WAYS => {
                Vec::from_iter(failures.iter().map(|&(test, fails_if)| {
                    let way = if fails_if { terms.not(test) } else { test };
                    Operator {
                        guard: Fallible::safe(terms.and(way, whole.guard.value)),
                        ..whole.clone()
                    }
                }))
            }
            _ => vec![whole.clone()],
        }
    };
    *operators = operators.iter().flat_map(split).collect();
}

/// By how much the start is over a limit. One on a single slot is first lowered to what that can ever hold.
fn demand(limit @ Linear { weights, most }: &Linear, start: &[u64], changes: &[Change]) -> i64 {
    let (1, Some((slot, weights))) = (weights.len(), weights.first_key_value()) else {
        return limit.excess(|slot| start[slot]);
    };
    let at_start = weights[start[*slot] as usize];
    let results = changes.iter().filter_map(|it| it.writes.get(slot)).flatten();
    let risen = results.filter_map(|(before, after)| {
        weights[after.codes(weights.len())]
            .iter()
            .copied()
            .max()
            .filter(|&it| it > weights[*before])
    });
    at_start - risen.fold(at_start, i64::max).min(*most)
}
