//! The ground task: slots with finite domains, numbered operators, a goal and a start.
//!
//! Planners call it a SAS+ task; here it has terms in place of plain facts. `ground` makes one from
//! a model, and nothing else here sees a model. `abstraction` and `reverse` make one from another.

pub mod abstraction;
mod algebra;
pub mod bookkeeping;
pub mod cases;
pub mod changes;
mod consequences;
mod constants;
pub mod domains;
pub mod effects;
mod evaluate;
pub mod flow;
mod goal;
pub mod ground;
pub mod kernel;
pub mod layout;
mod live;
pub mod operations;
mod operator;
pub mod perfect_hash;
mod reactions;
pub mod reverse;
mod rewriting;
mod simplify;
pub mod stacks;
pub mod table;
pub mod term;
pub mod unpacked;
mod variable;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use algebra::Literal;
pub use consequences::{Consequences, PATTERNS};
pub use evaluate::{Formula, Valuation};
pub use goal::{Board, Goal, Linear, Pins, Violation, Weights};
pub use operator::{Fallible, Operator, Repeat, Store};

use goal::Tally;
pub use rewriting::{Memo, Rewriter, Substitution};
use term::{Extent, Term, Terms};
pub use variable::Variable;

use crate::search::space::MAX_COST;

/// Operators that get code of their own.
pub const UNROLLED_OPERATORS: usize = 4096;

#[derive(Clone)]
pub struct Task {
    pub variables: Arc<[Variable]>,
    pub terms: Terms,
    /// The moves in the order of the file, and then the operators that react or normalise.
    pub operators: Vec<Operator>,
    pub goal: Fallible,
    /// Slots, each with a code that the goal names for it. Frozen ones are here too.
    pub goal_cells: Vec<(usize, u64)>,
    /// True in a state that may not be entered.
    pub avoid: Fallible,
    /// The code in each slot at the start.
    pub start: Vec<u64>,
    /// Whether each slot keeps that code in every reachable state.
    pub is_frozen: Vec<bool>,
    /// By slot, a bit for each code that it can come to hold. Empty unless moves were dropped for that.
    pub live_codes: Vec<u64>,
    pub pointer: Option<Pointer>,
    /// The goal before it got the needs of the last move, if it got any. No start may meet it.
    pub stated_goal: Option<Term>,
    /// The sum that a counter in the goal follows, which holds only for some starts.
    pub tally: Option<Arc<Tally>>,
    /// They say when the stages up to their last one run.
    pub reactions: Option<Arc<Consequences>>,
    /// Whether the reactions may treat two states differently that differ only in the order of things.
    pub depends_on_order: bool,
}

/// A slot that always names a slot with the same code, as a variable for the gap does.
#[derive(Clone)]
pub struct Pointer {
    pub slot: usize,
    /// The slot that each of its codes names.
    pub targets: Vec<Option<usize>>,
}

/// The task would be too large to make.
#[derive(Debug, Clone, Copy)]
pub struct TooLarge;

/// Of the start, only what no operator changes counts.
impl Hash for Task {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.terms, &self.operators, self.goal, self.avoid, self.piece_counts()).hash(hasher);
        (&self.goal_cells, &self.live_codes).hash(hasher);
        self.variables.iter().for_each(|it| (it.cols, it.blank).hash(hasher));
        let cells = self.start.iter().zip(&self.is_frozen);
        cells.for_each(|(code, is_frozen)| is_frozen.then_some(code).hash(hasher));
    }
}

impl Task {
    pub fn owner(&self, slot: usize) -> &Variable {
        &self.variables[self.terms.owner(slot)]
    }

    /// The code in a slot.
    pub fn cell(&mut self, slot: usize) -> Term {
        match self.is_frozen[slot] {
            true => self.terms.int(self.start[slot] as i64),
            false => self.terms.slot(slot),
        }
    }

    pub fn normalises(&self) -> bool {
        self.operators.last().is_some_and(|last| last.stage > 0)
    }

    /// Whether `[avoid]` may rule a state out, or fault.
    pub fn avoids(&self) -> bool {
        self.avoid != Fallible::safe(Term::FALSE)
    }

    pub fn may_fault(&self) -> bool {
        let faults =
            self.operators.iter().flat_map(|it| [it.guard.fault, it.store_fault, it.cost.fault]);
        faults.chain([self.goal.fault, self.avoid.fault]).any(|fault| fault != Term::FALSE)
    }

    /// True in a state whose tests or moves fault. The task must have been unrolled.
    pub fn fault(&mut self) -> Term {
        let terms = &mut self.terms;
        let mut any = terms.or(self.goal.fault, self.avoid.fault);
        for operator in &self.operators {
            let Operator { guard, store_fault, cost, .. } = operator.without_case(terms);
            let in_effects = terms.or(store_fault, cost.fault);
            let when_made = terms.and(guard.value, in_effects);
            let own = terms.or(guard.fault, when_made);
            any = terms.or(any, own);
        }
        any
    }

    /// Adds a variable whose slots start at 0, and gives the first.
    pub fn add_variable(&mut self, label: Arc<str>, len: usize, code_count: u64) -> usize {
        let first_slot = self.start.len();
        let (cols, rows, blank, padding, gaps) = Default::default();
        let new = Variable { label, first_slot, len, cols, rows, code_count, blank, padding, gaps };
        self.variables = self.variables.iter().cloned().chain([new]).collect();
        self.terms.extents.push(Extent { first_slot, len, code_count });
        self.start.resize(first_slot + len, 0);
        self.is_frozen.resize(first_slot + len, false);
        first_slot
    }

    /// Rewrites the operators, what is avoided, and the goal, which loses its fault.
    fn rewrite(&mut self, rewriter: &mut impl Rewriter) {
        self.goal = Fallible::safe(rewriter.rewrite(&mut self.terms, self.goal.value));
        self.operators.iter_mut().for_each(|it| *it = it.rewritten(&mut self.terms, rewriter));
        self.avoid = self.avoid.map(|it| rewriter.rewrite(&mut self.terms, it));
    }

    /// 0 at a goal, and otherwise the least that any move costs. `None` if that is nothing.
    pub fn last_move(&mut self) -> Option<Term> {
        let moves = self.operators.iter().filter(|it| it.stage == 0);
        let least = moves.map(|it| self.terms.bounds(it.cost.value).low).min()?;
        let may_be_goal = self.terms.or(self.goal.fault, self.goal.value);
        let cost = self.terms.int(least.min(MAX_COST as i64));
        (least > 0).then(|| self.terms.select(may_be_goal, Term::ZERO, cost))
    }

    pub fn has_equal_costs(&self) -> bool {
        let moves = self.operators.iter().filter(|it| it.stage == 0);
        let mut costs = moves.map(|it| self.terms.constant(it.cost.value));
        costs.next().is_none_or(|first| first.is_some() && costs.all(|cost| cost == first))
    }
}
