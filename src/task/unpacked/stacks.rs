//! Joins stacks that each have a name of their own into one variable, so that what goes from one to
//! another is seen to be one piece.

use std::sync::Arc;

use super::source::Source;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Rewriter, Task, Variable};

/// A search of one becomes a choice among the slots.
const TALLEST: usize = 64;

/// Lists that grow, are declared together, have the same values, and pass those on to one another.
pub fn join_stacks(task: &mut Task, sources: &mut Vec<Source>) {
    let is_stack = |it: &Variable| {
        (2..=TALLEST).contains(&it.len) && it.cols.is_none() && it.padding.is_some()
    };
    let variables = Arc::clone(&task.variables);
    let alike = variables
        .chunk_by(|a, b| is_stack(a) && is_stack(b) && a.has_codes_of(b) && a.padding == b.padding);
    for stacks in alike.filter(|it| it.len() > 1) {
        if passes_items(task, stacks) {
            join(task, sources, stacks);
        }
    }
}

fn passes_items(Task { operators, terms, .. }: &Task, stacks: &[Variable]) -> bool {
    let stack_of = |slot: usize| stacks.iter().position(|it| it.slots().contains(&slot));
    operators.iter().flat_map(|it| &it.stores).any(|store| {
        stack_of(terms.extents[store.variable].first_slot).is_some_and(|own| {
            let read = terms.slots_touched([store.code]);
            read.into_iter().filter_map(stack_of).any(|other| other != own)
        })
    })
}

/// The old slots are frozen, and no longer read.
fn join(task: &mut Task, sources: &mut Vec<Source>, stacks: &[Variable]) {
    let (model, variable) = (&stacks[0], task.variables.len());
    let old = model.first_slot..stacks.iter().map(|it| it.slots().end).max().unwrap_or(0);
    let first = task.add_variable(model.label.clone(), old.len(), model.code_count);
    let new = &mut Arc::make_mut(&mut task.variables)[variable];
    (new.blank, new.gaps) = (model.padding, model.gaps.clone());
    new.rows = stacks.iter().map(|it| it.len).collect();
    for (slot, source) in (first..).zip(old.clone()) {
        sources.push(sources[source]);
        task.start[slot] = task.start[source];
        task.is_frozen[slot] = std::mem::replace(&mut task.is_frozen[source], true);
    }
    for store in task.operators.iter_mut().flat_map(|it| &mut it.stores) {
        let own = task.terms.extents[store.variable].first_slot;
        if old.contains(&own) {
            store.position = task.terms.with(Binary::Add, store.position, (own - old.start) as i64);
            store.variable = variable;
        }
    }
    task.rewrite(&mut Joined { memo: Memo::default(), old, first });
}

struct Joined {
    memo: Memo,
    old: std::ops::Range<usize>,
    /// The slot that the first of those is now.
    first: usize,
}

impl Rewriter for Joined {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        match terms.node(term) {
            Node::Slot(slot) if self.old.contains(&slot) => {
                Some(terms.slot(slot - self.old.start + self.first))
            }
            Node::SlotAt(variable, height)
                if let own = terms.extents[variable].first_slot
                    && self.old.contains(&own) =>
            {
                let height = self.rewrite(terms, height);
                let position = terms.with(Binary::Add, height, (own - self.old.start) as i64);
                Some(terms.slot_at(terms.owner(self.first), position))
            }
            Node::Find(variable, _) if self.old.contains(&terms.extents[variable].first_slot) => {
                terms.spelled_out(term).map(|it| self.rewrite(terms, it))
            }
            _ => None,
        }
    }
}
