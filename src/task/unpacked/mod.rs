//! A task as analyses take it apart: with its loops written out, one slot for a row and a column,
//! one variable for all its stacks, and a slot for each bit of a set. Only smaller puzzles that are
//! made from it are run.

mod bits;
mod coordinates;
mod loops;
mod source;
mod stacks;

use std::collections::BTreeSet;

pub use bits::bits_of;
pub use source::Source;

use super::term::{Term, Terms};
use super::{Fallible, Operator, Task, TooLarge};

/// For the loops, and again for the sets.
const MOST_NEW_TERMS: usize = 300_000;

#[derive(Clone)]
pub struct Unpacked {
    /// Nothing in it faults: a guard holds where the real operator applies without a fault.
    pub task: Task,
    /// By slot.
    pub sources: Vec<Source>,
}

impl Unpacked {
    /// The task must have been unrolled.
    pub fn of(task: Task) -> Result<Unpacked, TooLarge> {
        let Unpacked { mut task, mut sources } = Unpacked::of_sets(task)?;
        stacks::join_stacks(&mut task, &mut sources);
        coordinates::join_coordinates(&mut task, &mut sources)?;
        Ok(Unpacked { task, sources })
    }

    /// The same, with nothing joined.
    pub fn of_sets(mut task: Task) -> Result<Unpacked, TooLarge> {
        let most_terms = task.terms.len() + MOST_NEW_TERMS;
        let mut sources = Vec::from_iter((0..task.start.len()).map(Source::Slot));
        task.operators.iter_mut().for_each(|it| fold_faults_into_guard(&mut task.terms, it));
        task.rewrite(&mut loops::Unroller::new(most_terms));
        bits::unpack_sets(&mut task, &mut sources, most_terms + MOST_NEW_TERMS)?;
        Ok(Unpacked { task, sources })
    }

    /// The same, with a goal that names the codes of the new slots, and no trace of those that they
    /// replace. `None` if there are none, or if a term was too large to do without them.
    pub fn for_tables(mut self) -> Option<Unpacked> {
        let replaced = self.sources.iter().enumerate().flat_map(|(own, source)| match *source {
            Source::Slot(slot) if slot == own => Vec::new(),
            Source::Slot(slot) | Source::Bit(slot, _) => vec![slot],
            Source::Pair(slots, _) => slots.to_vec(),
        });
        let replaced = Some(BTreeSet::from_iter(replaced)).filter(|it| !it.is_empty())?;
        let task = &mut self.task;
        let roots = task.operators.iter().flat_map(Operator::terms);
        let read = task.terms.slots_touched(roots.chain([task.goal.value, task.avoid.value]));
        replaced.iter().for_each(|&slot| task.start[slot] = 0);
        task.goal_cells.retain(|it| !replaced.contains(&it.0));
        task.pointer = None;
        task.fix_tested_slots();
        read.is_disjoint(&replaced).then_some(self)
    }

    /// The same, with one slot for a walker and its heading, if it has one.
    pub fn with_heading_joined(mut self) -> Result<Unpacked, TooLarge> {
        coordinates::join_heading(&mut self.task, &mut self.sources).map(|()| self)
    }
}

fn fold_faults_into_guard(terms: &mut Terms, operator: &mut Operator) {
    let mut applies = operator.guard.value;
    for fault in [operator.guard.fault, operator.store_fault, operator.cost.fault] {
        applies = terms.select(fault, Term::FALSE, applies);
    }
    (operator.guard, operator.store_fault) = (Fallible::safe(applies), Term::FALSE);
    operator.cost.fault = Term::FALSE;
    *operator = operator.without_case(terms);
}
