//! Given a task and limits, what to run, and when to change course.
//!
//! The [driver] gives turns to the [techniques], which all work on one [run].

mod approach;
mod backward;
mod compiled;
mod configuration;
mod driver;
mod experience;
mod faults;
mod lack;
mod ranks;
mod reduction;
mod run;
mod run_findings;
mod run_limits;
mod run_on_ranks;
mod search;
mod technique;
mod techniques;
mod trial;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use compiled::{Compiled, Estimator, Form};
pub use configuration::{Aim, Configuration, Growth};
pub use driver::drive;
pub use experience::Batch;
pub use faults::seek_fault;
pub use ranks::{Ranks, Share, compare_with_others};
pub use reduction::Reduction;
pub use run::{Recording, Searched};
pub use search::Search;

use crate::analysis::Analyses;
use crate::backend::Runner;
use crate::heuristics::Resources;
use crate::heuristics::auto::Preview;
use crate::search::limits::Abort;
use crate::search::watch::News;
use crate::source::{Diagnostic, Span};
use crate::task::bookkeeping::Bookkeeping;
use crate::task::{Fallible, Task, TooLarge, Variable};

/// What is to be searched, and who hears of it.
pub trait Instance: Sync {
    /// What can be known of its task. One that reads run-time params is first made again with
    /// this instance's, and is the instance's task from then on.
    fn analyses(&self) -> Result<&Analyses, TooLarge>;

    /// The task, with an estimator as one of its terms. `None` leaves both to the plain evaluator.
    fn task_with(&self, estimator: &Estimator) -> Option<(Task, Fallible)>;

    /// The task, with the greatest of the file's heuristics of these numbers, if that is a term.
    fn task_with_formulas(&self, formulas: &[usize]) -> Option<(Task, Fallible)>;

    fn variables(&self) -> &[Variable];

    fn normalises(&self) -> bool;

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

/// What is to be recorded of a search.
#[derive(Clone, Copy)]
pub struct Watching {
    /// Those that are kept in full.
    pub expansions: usize,
    /// Whether each expanded state is wanted, to shade a map.
    pub has_map: bool,
}

/// An instance, and what is asked of it.
pub trait Job: Sync {
    fn instance(&self) -> &dyn Instance;

    fn configuration(&self) -> &Configuration;

    fn watching(&self) -> Option<Watching>;

    /// The threads that one search may use now, up to those that it may come to have.
    fn threads(&self) -> RangeInclusive<usize>;

    /// What it shares with the instances that have the same task and are asked the same.
    fn batch(&self) -> Arc<Batch>;

    /// About how many instances of the batch are still to be begun.
    fn instances_left(&self) -> u64;

    /// Whether a limit has cut some work short, so that what was compiled may be unfinished.
    fn was_cut_short(&self) -> bool;

    /// The heuristic that is asked for, with `auto` at this level. If states `are_images`, they
    /// need not be ones that can be reached from the start.
    fn estimator(
        &self,
        level: usize,
        are_images: bool,
        resources: &Resources,
    ) -> Result<Estimator, Abort<Diagnostic>>;

    fn preview(&self, level: usize, resources: &Resources) -> Option<Preview>;

    /// A cost above which no solution is wanted. A run may end as unsolvable once its bound is higher.
    fn ceiling(&self) -> Option<u64>;

    /// A whole default run on its task [without a variable](Task::without_bookkeeping), if it has such.
    fn drive_without_bookkeeping(
        &self,
        resources: Resources,
    ) -> Option<(Result<Searched, Abort<Diagnostic>>, Bookkeeping)>;
}
