//! The statements that routines are made of.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::listed::Listed;
use super::lower::Patch;
use crate::task::Repeat;
use crate::task::term::Term;

#[derive(Debug, Clone)]
pub enum Step {
    /// Skips the rest of the enclosing list of steps unless the term has this value.
    Require(Term, bool),
    /// If the term is true, hands the state over to the plain evaluator.
    Bail(Term),
    /// Has a term ready for all the steps after it, even in the arms of a switch.
    Compute(Term),
    Block(Vec<Step>),
    /// Runs the list with the term's value as its index, if there is one.
    Switch(Term, Vec<Vec<Step>>),
    /// Runs, in order, each list whose bit is set in the term.
    EachBit(Term, Vec<Vec<Step>>),
    Repeat(Repeat, Vec<Step>),
    /// Writes a successor's state, and requires it to differ from this one unless it `may_idle`.
    Build {
        words: BTreeMap<usize, Term>,
        patches: Vec<Patch>,
        may_idle: bool,
    },
    /// Completes the successor.
    Keep {
        /// The operator's place among the task's.
        index: usize,
        /// Its id.
        operator: Term,
        cost: Term,
        estimate: Term,
    },
    /// Builds and keeps the successors of some operators.
    KeepListed(Arc<Listed>),
    Return(Term),
    /// In a depth-first search: the state is a goal.
    Found,
    /// In a depth-first search: counts an expansion.
    Count,
    /// In a depth-first search: searches below the successor, with the routine of this index.
    Descend {
        cost: Term,
        estimate: Option<Term>,
        into: usize,
    },
}

impl Step {
    /// The terms that the step itself computes, apart from those of the steps inside it.
    pub fn each_term(&self, mut visit: impl FnMut(Term)) {
        match self {
            Step::Require(term, _) | Step::Bail(term) | Step::Compute(term) => visit(*term),
            Step::Switch(term, _) | Step::EachBit(term, _) | Step::Return(term) => visit(*term),
            Step::KeepListed(_) => {}
            Step::Block(_) | Step::Repeat(..) | Step::Found | Step::Count => {}
            Step::Descend { cost, estimate, .. } => {
                estimate.iter().copied().chain([*cost]).for_each(visit)
            }
            Step::Build { words, patches, .. } => {
                let patched = patches.iter().flat_map(|it| [it.word, it.mask, it.bits]);
                words.values().copied().chain(patched).for_each(visit)
            }
            &Step::Keep { operator, cost, estimate, .. } => {
                [operator, cost, estimate].into_iter().for_each(visit)
            }
        }
    }

    /// Visits it, and every step inside it.
    pub fn visit(&self, visit: &mut impl FnMut(&Step)) {
        visit(self);
        match self {
            Step::Block(inner) | Step::Repeat(_, inner) => {
                inner.iter().for_each(|step| step.visit(visit))
            }
            Step::Switch(_, arms) | Step::EachBit(_, arms) => {
                arms.iter().flatten().for_each(|step| step.visit(visit))
            }
            _ => {}
        }
    }
}
