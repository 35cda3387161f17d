//! Estimates that are derived from a task, and so cannot be too high.
//!
//! To add one, give it a file with a `derive` function, and a line in [`BUILT_IN`].

pub mod auto;
pub mod breakpoints;
mod builder;
mod charges;
mod combine;
mod computed;
mod counting;
mod disorder;
mod learnt;
mod linear_conflict;
mod lookups;
mod manhattan;
mod misplaced;
mod nearest_goal;
mod obstacle;
mod operator_counting;
pub mod patterns;
mod pieces;
mod pivots;
mod potential;
mod relaxed;
mod sampling;
mod sliding;
mod sliding_paths;
mod sliding_search;
mod sliding_walk;
mod swaps;
mod tours;
pub mod unmet;
mod winning;
mod zero;

use std::sync::Arc;

pub use builder::{Builder, Report, Resources};
pub use combine::{Max, greatest, total};
pub use computed::{Attempt, Computed};
pub use learnt::{Learnt, Walker};
pub use obstacle::{Culprit, Obstacle};
pub use operator_counting::OperatorCounting;
pub use operator_counting::integer_program::{IntegerProgram, Refusal};
pub use pieces::{Journeys, Pieces, pushed};
pub use pivots::{Pivots, SharedSpace};
pub use potential::Potential;
pub use relaxed::{Landmarks, RelaxedPlan, Spreads};
pub use sliding::Sliding;
pub use tours::Tours;
pub use winning::{GapToWin, Lost};

use crate::analysis::Analyses;
use crate::analysis::move_pruning::Automaton;
use crate::search::limits::Abort;
use crate::search::space::SubtreeSearch;
use crate::task::layout::Layout;
use crate::task::term::{Term, Terms};
use crate::task::{Task, TooLarge};

pub trait Heuristic: Send + Sync {
    /// The estimate, from slots and tables alone: at most `MAX_COST`, or `DEAD_END`.
    fn term(&self, terms: &mut Terms) -> Term;

    /// What it is, in a few words for a student.
    fn description(&self) -> String;

    /// Whether it holds for a search from the state with these codes.
    fn covers(&self, _start: &[u64]) -> bool {
        true
    }

    fn table_bytes(&self) -> u64 {
        0
    }

    /// Whether it says nothing of any state.
    fn is_zero(&self) -> bool {
        false
    }

    /// Whether it is known to have no dead ends, and to fall by no more than a move costs.
    fn is_consistent(&self) -> bool {
        false
    }

    /// A depth-first search by this estimate alone, if it has one that is far quicker than a back
    /// end's. If the task has an `automaton`, its state is the last slot.
    fn subtree_search(
        self: Arc<Self>,
        _task: &Task,
        _automaton: Option<&Arc<Automaton>>,
        _layout: &Layout,
    ) -> Option<Box<dyn SubtreeSearch + Send>> {
        None
    }
}

pub type Derived = Result<Arc<dyn Heuristic>, Abort<Obstacle>>;

pub struct BuiltIn {
    pub name: &'static str,
    pub derive: fn(&Request) -> Derived,
}

pub const BUILT_IN: [BuiltIn; 6] = [
    BuiltIn { name: "zero", derive: zero::derive },
    BuiltIn { name: "misplaced", derive: misplaced::derive },
    BuiltIn { name: "manhattan", derive: manhattan::derive },
    BuiltIn { name: "linear-conflict", derive: linear_conflict::derive },
    BuiltIn { name: "pattern-db", derive: patterns::derive },
    BuiltIn { name: "auto", derive: auto::derive },
];

/// What a heuristic is derived from.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Asked only if something is derived, since that may take a task of the instance's own.
    pub analyses: &'a (dyn Fn() -> Result<&'a Analyses, TooLarge> + Sync),
    /// The code in each slot at the start, which need not be the one that the task was made for.
    pub start: &'a [u64],
    pub builder: &'a Builder<'a>,
    /// The index of the level that `auto` stands for.
    pub level: usize,
    /// Whether `auto` is to try every kind of estimate, even at a low level.
    pub is_thorough: bool,
    /// Whether states stand for their images, and so need not be reachable from the start.
    pub are_images: bool,
}

impl Request<'_> {
    /// The task from this start, with each operator written out.
    fn unrolled(&self) -> Result<Task, TooLarge> {
        (self.analyses)()?.unrolled_from(self.start)
    }
}
