//! A goal such as `won`, or an exit that opens once the coins are gone, hides what it takes in the guards
//! of the moves that meet it. A search ends at its first goal, so what all those moves need, and
//! leave as it is, may be asked of the goal too. Planners call that regression.

use crate::search::stop::Stop;
use crate::task::cases::{Condition, Splitter};
use crate::task::domains::{Domains, only};
use crate::task::effects::writes;
use crate::task::term::Term;
use crate::task::{Literal, Operator, Rewriter, Substitution, Task};

/// A larger goal says enough by itself.
const MOST_SLOTS: usize = 2;
const MOST_WORK: u64 = 200_000;
/// A slot that may have several codes gets a literal for each of up to so many others.
const MOST_RULED_OUT: usize = 4;

impl Task {
    /// Nothing may then be asked of the states that lie past a goal.
    pub(in crate::task) fn add_needs_of_last_move(&mut self) {
        let goal = self.goal.value;
        let is_plain = !self.normalises() && self.terms.param_count() == 0;
        let slots = self.terms.slots_read(goal).filter(|it| is_plain && it.len() <= MOST_SLOTS);
        let Some(slots) = slots.filter(|it| it.len() < self.start.len()) else { return };
        if self.terms.value_in(goal, &self.start) != Some(0) {
            return;
        }
        let needs = self.needs_of_last_move(&slots).unwrap_or_default();
        for &(test, wanted) in &needs {
            let is_met = if wanted { test } else { self.terms.not(test) };
            self.goal.value = self.terms.and(self.goal.value, is_met);
        }
        self.stated_goal = (!needs.is_empty()).then_some(goal);
    }

    fn needs_of_last_move(&mut self, slots: &[usize]) -> Option<Vec<Literal>> {
        let (goal, stop, mut common) = (self.goal.value, Stop::default(), None::<Vec<Literal>>);
        let splitter = &mut Splitter::new(self, MOST_WORK, &stop);
        for index in 0..splitter.task.operators.len() {
            let Task { operators, terms, .. } = &mut *splitter.task;
            let mut stores = operators[index].stores.clone();
            stores.retain(|store| slots.iter().any(|it| store.reach(terms).contains(it)));
            if stores.is_empty() {
                continue;
            }
            let operator =
                Some(operators[index].without_case(terms)).filter(|it| it.repeat.is_none())?;
            let mut after = Substitution::default();
            writes(terms, &stores)?
                .into_iter()
                .for_each(|(it, code)| after.insert(terms.slot(it), code));
            let is_met = after.rewrite(terms, goal);
            let literals = vec![(goal, false), (is_met, true), (operator.guard.value, true)];
            if let Some(condition) = splitter.condition(Domains::default(), literals) {
                let own = left_true(splitter, &operator, &condition);
                common.get_or_insert_with(|| own.clone()).retain(|it| own.contains(it));
            }
            if splitter.is_exhausted() || common.as_ref().is_some_and(Vec::is_empty) {
                return None;
            }
        }
        common
    }
}

/// The parts of a condition that still hold once an operator has been applied.
fn left_true(splitter: &mut Splitter, operator: &Operator, condition: &Condition) -> Vec<Literal> {
    let stores = splitter.simplified(operator, condition, None).stores;
    let Splitter { task, propagator, .. } = splitter;
    let (terms, mut literals) = (&mut task.terms, condition.rest.clone());
    for (&slot, codes) in &condition.domains.narrowed {
        let all = propagator.codes(terms, &Domains::default(), slot).unwrap_or_default();
        if let Some(code) = only(codes) {
            literals.push((terms.holds(slot, code), true));
        } else if all.difference_count(codes) <= MOST_RULED_OUT {
            literals.extend(all.difference(codes).map(|it| (terms.holds(slot, it as u64), false)));
        }
    }
    let is_written = |slot: &usize| stores.iter().any(|it| it.reach(terms).contains(slot));
    let is_kept = |test: Term| !terms.slots_touched([test]).iter().any(is_written);
    literals.retain(|it| is_kept(it.0));
    literals
}
