//! The greatest of several estimates, and the sum of those that charge for different things.

use std::sync::Arc;

use super::Heuristic;
use crate::analysis::move_pruning::Automaton;
use crate::search::space::{DEAD_END, MAX_COST, SubtreeSearch};
use crate::task::Task;
use crate::task::layout::Layout;
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

/// With no parts, it is zero.
pub type Max = Combined<false>;
pub type Sum = Combined<true>;

#[derive(Clone, Default)]
pub struct Combined<const ADDS: bool> {
    pub parts: Vec<Arc<dyn Heuristic>>,
}

impl<const ADDS: bool> Heuristic for Combined<ADDS> {
    fn description(&self) -> String {
        self.parts.iter().map(|part| part.description()).collect::<Vec<_>>().join("; ")
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let parts = self.parts.iter().map(|part| part.term(terms)).collect();
        combined(terms, if ADDS { Binary::Add } else { Binary::Max }, parts)
    }

    fn covers(&self, start: &[u64]) -> bool {
        self.parts.iter().all(|part| part.covers(start))
    }

    fn is_zero(&self) -> bool {
        self.parts.iter().all(|part| part.is_zero())
    }

    fn table_bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.table_bytes()).sum()
    }

    /// Of several, the first is the strongest.
    fn subtree_search(
        self: Arc<Self>,
        task: &Task,
        automaton: Option<&Arc<Automaton>>,
        layout: &Layout,
    ) -> Option<Box<dyn SubtreeSearch + Send>> {
        Arc::clone(self.parts.first().filter(|_| !ADDS)?).subtree_search(task, automaton, layout)
    }
}

pub fn greatest(terms: &mut Terms, estimates: Vec<Term>) -> Term {
    combined(terms, Binary::Max, estimates)
}

pub fn total(terms: &mut Terms, estimates: Vec<Term>) -> Term {
    combined(terms, Binary::Add, estimates)
}

fn combined(terms: &mut Terms, op: Binary, mut estimates: Vec<Term>) -> Term {
    estimates.retain(|&it| it != Term::ZERO);
    if let [only] = estimates[..] {
        return only;
    }
    let (mut whole, mut is_dead) = (Term::ZERO, Term::FALSE);
    for estimate in estimates {
        let says_dead = terms.with(Binary::Less, estimate, 0);
        (whole, is_dead) = (terms.binary(op, whole, estimate), terms.or(is_dead, says_dead));
    }
    let capped = terms.with(Binary::MinUnsigned, whole, MAX_COST as i64);
    let dead_end = terms.int(DEAD_END as i64);
    terms.select(is_dead, dead_end, capped)
}
