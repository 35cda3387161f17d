//! A variable that only keeps count of the moves, as `steps` or `moves_left` does, sets apart states
//! that play alike, and hides what kind of puzzle it is. Without it, every solution is still one.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::goal::gain_by;
use super::term::Term;
use super::{Literal, Operator, Rewriter, Substitution, Task};

const MOST_CODES: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Bookkeeping {
    pub variable: usize,
    /// If the variable is a budget: no solution that keeps to it costs more.
    pub ceiling: Option<u64>,
}

impl Task {
    /// The same task with one such variable frozen, if it has any. Either nothing asks about the
    /// variable, or it is a budget that each move uses up in proportion to its cost.
    pub fn without_bookkeeping(&self) -> Option<(Task, Bookkeeping)> {
        let changes = |it: &usize| self.is_frozen[self.variables[*it].slots()].contains(&false);
        let changing = Vec::from_iter((0..self.variables.len()).filter(changes));
        if changing.len() < 2 || self.normalises() || self.reactions.is_some() {
            return None;
        }
        let mut read = BTreeSet::new();
        for operator in &self.operators {
            let (terms, pivot) = (&self.terms, operator.case.map(|it| it.0));
            let steering = pivot.into_iter().chain([operator.cost.value, operator.cost.fault]);
            read.extend(terms.slots_touched(steering).into_iter().map(|it| terms.owner(it)));
        }
        let mut unread = changing.into_iter().filter(|it| !read.contains(it));
        unread.find_map(|variable| self.clone().with_frozen(variable))
    }

    fn with_frozen(mut self, variable: usize) -> Option<(Task, Bookkeeping)> {
        let slots = self.variables[variable].slots();
        let others = self.operators.iter().flat_map(|it| &it.stores);
        let others = others.filter(|it| it.variable != variable);
        let read = self.terms.slots_touched(others.flat_map(|it| [it.position, it.when, it.code]));
        read.range(slots.clone()).next().is_none().then_some(())?;

        let pins = Vec::from_iter(slots.clone().map(|slot| (slot, self.start[slot])));
        let (terms, goal, avoid) = (&mut self.terms, self.goal, self.avoid);
        let mut at_start = Substitution::of_pins(terms, &pins);
        // Each must hold at the start, so that freezing the variable only drops it.
        let mut limits_in = |whole: Literal| {
            let mut limits = Vec::new();
            for (part, wanted) in terms.literals_of(whole, usize::MAX) {
                let frozen = at_start.rewrite(terms, part);
                if frozen != part {
                    terms.constant(frozen).filter(|&it| (it != 0) == wanted)?;
                    limits.push((part, wanted));
                }
            }
            Some(limits)
        };
        let at_end = [limits_in((goal.value, true))?, limits_in((avoid.value, false))?].concat();
        let guards = self.operators.iter().map(|it| limits_in((it.guard.value, true)));
        let guards: Vec<_> = guards.collect::<Option<_>>()?;
        let faults = self.operators.iter().flat_map(|it| [it.guard.fault, it.store_fault]);
        for fault in faults.chain([goal.fault, avoid.fault]) {
            limits_in((fault, false))?;
        }
        let ceiling = match at_end.is_empty() && guards.iter().all(Vec::is_empty) {
            true => None,
            false => Some(self.ceiling(variable, &guards, &at_end)?),
        };

        self.is_frozen[slots.clone()].fill(true);
        self.operators.iter_mut().for_each(|it| it.stores.retain(|it| it.variable != variable));
        self.drop_frozen_slots();
        let tests = [self.goal, self.avoid].into_iter().flat_map(|it| [it.value, it.fault]);
        let read =
            self.terms.slots_touched(self.operators.iter().flat_map(Operator::terms).chain(tests));
        read.range(slots).next().is_none().then_some((self, Bookkeeping { variable, ceiling }))
    }

    /// `None` unless the variable is one number that follows the cost. The `guards` are by operator.
    fn ceiling(
        &mut self,
        variable: usize,
        guards: &[Vec<Literal>],
        at_end: &[Literal],
    ) -> Option<u64> {
        let own = Some(&self.variables[variable])
            .filter(|it| it.len == 1 && it.code_count <= MOST_CODES)?;
        let (slot, terms, codes) = (own.first_slot, &mut self.terms, own.code_count as usize);
        let gain_and_cost = |it: &Operator| {
            let gain = gain_by(terms, it, slot)?;
            Some([terms.constant(gain)?, terms.constant(it.cost.value)?].map(i128::from))
        };
        let rates: Vec<_> = self.operators.iter().map(gain_and_cost).collect::<Option<_>>()?;
        let &[gain, cost] = rates.iter().find(|it| it[0] != 0 && it[1] > 0)?;
        rates.iter().all(|it| it[0] * cost == gain * it[1]).then_some(())?;

        let spent = |code: usize| (code as i128 - i128::from(self.start[slot])) * gain.signum();
        let mut known = HashMap::<Term, Vec<i64>>::default();
        let mut most_spent = |limits: &[Literal]| {
            let each = limits.iter().filter_map(|&(test, wanted)| {
                terms.sole_slot(test).filter(|&it| it == slot)?;
                let values = known.entry(test).or_insert_with(|| terms.by_code(test, slot));
                (0..codes).filter(|&it| (values[it] != 0) == wanted).map(spent).max()
            });
            each.fold(spent(0).max(spent(codes - 1)), i128::min)
        };
        let after_move = guards.iter().zip(&rates).map(|(it, rate)| most_spent(it) + rate[0].abs());
        let most = after_move.max()?.min(most_spent(at_end));
        u64::try_from(most * cost / gain.abs()).ok()
    }
}
