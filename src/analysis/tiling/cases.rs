//! Splits a move into the cases in which it writes to known places, and finds what each uses up.

use std::cell::Cell;

use super::partial::{Evaluation, MOST_WORK, Memo, Partial};
use super::resources::{Resource, is_wide};
use crate::task::term::Term;
use crate::task::{Operator, Task};

/// One move, which may have been split into several operators that exclude one another.
pub struct Move<'a> {
    pub task: &'a Task,
    pub id: usize,
    pub operators: &'a [Operator],
    /// For an operator that stands for many moves, which one.
    pub counter: Option<(Term, i64)>,
    pub work: &'a Cell<usize>,
}

/// States in which a move has one operator, and that writes to the same places.
pub struct Case<'a> {
    operator: &'a Operator,
    /// What each slot may hold.
    pub slots: Vec<Partial>,
    /// Each slot that it writes, once, and the code.
    pub writes: Vec<(usize, Term)>,
    memo: Memo,
}

/// What a case does to a resource.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Keeps,
    /// It needs the resource, and leaves it gone.
    Consumes,
    /// It may take the resource, but may also do without it.
    MayTake,
    MayRestore,
    /// The case cannot come about.
    Impossible,
}

enum Shape<'a> {
    Impossible,
    Open,
    Settled(Case<'a>),
}

fn cannot_apply(operator: &Operator, known: &mut Evaluation) -> bool {
    operator.case.is_some_and(|(pivot, value)| !known.value(pivot).allows(value))
        || known.value(operator.guard.value).value() == Some(0)
        || [operator.guard.fault, operator.store_fault]
            .iter()
            .any(|&it| known.value(it).value() == Some(1))
}

impl<'a> Move<'a> {
    fn evaluate<T>(
        &self,
        slots: (&[Partial], Option<(usize, Partial)>),
        earlier: Option<&Memo>,
        work: impl FnOnce(&mut Evaluation) -> T,
    ) -> T {
        let mut known = Evaluation::new(&self.task.terms, slots, earlier, self.counter);
        let result = work(&mut known);
        self.work.set(self.work.get() + known.work + 4);
        result
    }

    /// Whether it is never made while the slot holds this code.
    pub fn is_barred_by(&self, slots: &[Partial], slot: usize, code: i64) -> bool {
        self.evaluate((slots, Some((slot, Partial::exactly(code)))), None, |known| {
            self.operators.iter().all(|it| cannot_apply(it, known))
        })
    }

    fn shape(&self, slots: &[Partial], narrowed: Option<(usize, Partial)>) -> Shape<'a> {
        self.evaluate((slots, narrowed), None, |known| {
            let mut possible = self.operators.iter().filter(|it| !cannot_apply(it, known));
            let (Some(operator), second) = (possible.next(), possible.next()) else {
                return Shape::Impossible;
            };
            let Some(writes) = second.is_none().then(|| self.writes(operator, known)).flatten()
            else {
                return Shape::Open;
            };
            let slots = (0..slots.len()).map(|it| known.slot(it)).collect();
            Shape::Settled(Case { operator, slots, writes, memo: std::mem::take(&mut known.memo) })
        })
    }

    fn writes(&self, operator: &Operator, known: &mut Evaluation) -> Option<Vec<(usize, Term)>> {
        let (mut writes, mut bits) = (Vec::new(), Vec::new());
        for store in &operator.stores {
            if known.value(store.when).value()? != 0 {
                let position = usize::try_from(known.value(store.position).value()?).ok()?;
                let slot = self.task.variables[store.variable].slots().nth(position)?;
                writes.retain(|it: &(usize, Term)| it.0 != slot);
                writes.push((slot, store.code));
                if is_wide(self.task, slot) {
                    let (before, after) = (known.slot(slot), known.value(store.code));
                    let is_newly_known = after.known_bits() & !before.known_bits() != 0;
                    bits.push((store.variable, is_newly_known || after.meet(before).is_none()));
                }
            }
        }
        // The places in a set are its bits.
        let is_settled = |variable| bits.iter().any(|&(it, changes)| it == variable && changes);
        bits.iter().all(|it| is_settled(it.0)).then_some(writes)
    }

    /// They exclude one another. Each step asks after one resource, such as whether the first cell is
    /// empty. `hints` holds the resource that served at each step of the last move.
    pub fn cases(
        &self,
        mut slots: Vec<Partial>,
        resources: &[Resource],
        hints: &mut Vec<usize>,
    ) -> Option<Vec<Case<'a>>> {
        let mut cases = Vec::new();
        for step in 0.. {
            match self.shape(&slots, None) {
                Shape::Impossible => break,
                Shape::Settled(case) => return Some(cases.into_iter().chain([case]).collect()),
                Shape::Open => {}
            }
            let mut candidates = hints.get(step).copied().into_iter().chain(0..resources.len());
            let (number, gone, shape) = candidates.find_map(|number| {
                let Resource { slot, present, gone } = resources[number];
                let (present, gone) = (slots[slot].meet(present)?, slots[slot].meet(gone)?);
                if gone == slots[slot] || self.work.get() >= MOST_WORK {
                    return None;
                }
                let shape = self.shape(&slots, Some((slot, present)));
                (!matches!(shape, Shape::Open)).then_some((number, gone, shape))
            })?;
            if let Shape::Settled(case) = shape {
                cases.push(case);
            }
            slots[resources[number].slot] = gone;
            hints.resize(hints.len().max(step + 1), number);
            hints[step] = number;
        }
        Some(cases)
    }

    /// The resource's slot gets this `code`.
    pub fn usage(&self, case: &Case, resource: &Resource, code: Term) -> Usage {
        // Whether it may stay on that side and whether it may cross, if the move can be made from there.
        let possible = |side: Partial, other: Partial| {
            let before = case.slots[resource.slot].meet(side)?;
            self.evaluate((&case.slots, Some((resource.slot, before))), Some(&case.memo), |known| {
                let after = known.value(code);
                let ends = (after.meet(side).is_some(), after.meet(other).is_some());
                (!cannot_apply(case.operator, known)).then_some(ends)
            })
        };
        match (possible(resource.present, resource.gone), possible(resource.gone, resource.present))
        {
            (None, None) => Usage::Impossible,
            (_, Some((_, true))) => Usage::MayRestore,
            (Some((false, _)), None) => Usage::Consumes,
            (Some((_, true)), _) => Usage::MayTake,
            _ => Usage::Keeps,
        }
    }

    /// The code, if it is the same in all the case.
    pub fn code(&self, case: &Case, code: Term) -> Option<i64> {
        self.evaluate((&case.slots, None), Some(&case.memo), |known| known.value(code).value())
    }
}
