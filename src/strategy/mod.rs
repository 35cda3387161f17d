//! Given a task and limits, what to run, and when to change course.

mod both_ways;
mod brief;
mod compiled;
mod covers;
mod escalation;
mod facts;
mod quick;
mod ranks;
mod reduction;
mod rounds;
mod run;
mod schedule;
mod trial;

pub use brief::Brief;
pub use compiled::{Compiled, Estimator, Form};
pub use escalation::Escalation;
pub use quick::quick;
pub use ranks::{Ranks, Share, compare_with_others};
pub use reduction::Reduction;
pub use rounds::{Searched, search};
pub use run::Run;
pub use schedule::Growth;

use crate::backend::Runner;
use crate::search::limits::News;
use crate::source::{Diagnostic, Span};
use crate::task::{Fallible, Task, TooLarge, Variable};

/// What is to be searched, and who hears of it.
pub trait Instance: Sync {
    fn task(&self) -> Result<&Task, TooLarge>;

    /// The task, with an estimator as one of its terms. `None` leaves both to the plain evaluator.
    fn task_with(&self, estimator: &Estimator) -> Option<(Task, Fallible)>;

    /// The task, with the greatest of the file's heuristics of these numbers, if that is a term.
    fn task_with_formulas(&self, formulas: &[usize]) -> Option<(Task, Fallible)>;

    /// Whether an A* may be taken up by IDA*, with the same code.
    fn may_fall_back(&self) -> bool;

    fn variables(&self) -> &[Variable];

    /// The code in each slot at the start.
    fn start(&self) -> &[u64];

    /// Where the goal is written, for messages.
    fn goal_span(&self) -> &Span;

    /// One thread's view of the rules.
    fn space<'a>(&'a self, compiled: &'a Compiled) -> Runner<'a>;

    /// What the user would see of an operator's move from a packed state.
    fn move_name(
        &self,
        compiled: &Compiled,
        state: &[u64],
        operator: usize,
    ) -> Result<String, Diagnostic>;

    fn tell(&self, news: News, compiled: &Compiled);

    fn warn(&self, warning: Diagnostic);
}
