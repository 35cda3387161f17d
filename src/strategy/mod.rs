//! Given a task and limits, what to run, and when to change course.

mod both_ways;
mod escalation;
mod ranks;
mod run;

pub use escalation::{Compiler, Escalation, Local, Searched, escalate};
pub use ranks::{Ranks, Share, compare_with_others};
pub use run::Run;

use crate::backend::{Program, Runner};
use crate::heuristics::{Heuristic, Max};
use crate::search::limits::News;
use crate::source::{Diagnostic, Span};
use crate::task::layout::Layout;
use crate::task::{Task, TooLarge, Variable};

/// What is to be searched, and who hears of it.
pub trait Instance: Sync {
    fn task(&self) -> Result<&Task, TooLarge>;

    fn variables(&self) -> &[Variable];

    /// The code in each slot at the start.
    fn start(&self) -> &[u64];

    /// Where the goal is written, for messages.
    fn goal_span(&self) -> &Span;

    /// One thread's view of the rules.
    fn space<'a>(&'a self, compiled: &'a Compiled) -> Runner<'a>;

    fn tell(&self, news: News, compiled: &Compiled);

    fn warn(&self, warning: Diagnostic);
}

/// The greatest of some estimates.
#[derive(Clone, Default)]
pub struct Estimator {
    /// The numbers of the file's own heuristics, which nothing vouches for.
    pub formulas: Vec<usize>,
    pub derived: Max,
    /// The most memory that building their tables took.
    pub build_bytes: u64,
}

/// A task with a heuristic, ready to run.
pub struct Compiled {
    pub estimator: Estimator,
    pub layout: Layout,
    /// `None` leaves the rules to the plain evaluator.
    pub program: Option<Program>,
}

impl Compiled {
    pub fn table_bytes(&self) -> u64 {
        self.estimator.derived.table_bytes()
    }

    pub fn pack(&self, codes: &[u64]) -> Vec<u64> {
        self.layout.pack_codes(codes.iter().copied())
    }
}
