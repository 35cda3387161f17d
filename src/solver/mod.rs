//! A puzzle and options in, an outcome out: bind an instance, ground it, run the strategy, replay
//! the path, and say what is proved.

mod amount;
mod answer;
mod attempt;
mod batch;

mod cache;
mod check;
mod check_budget;

mod claim;
mod counts;
mod estimator;
mod event;
pub(crate) mod fill_in;
mod instances;
mod interpreted;
mod job;
pub(crate) mod joining;
pub(crate) mod naming;
mod notation;
mod options;
mod outcome;
mod overestimate;
mod pace;
pub(crate) mod proof;
#[cfg(test)]
mod properties;
mod puzzle;
mod question;
mod reading;
pub(crate) mod reasoning;
pub(crate) mod record;
mod replay;
mod scenery;
mod scramble;
mod solve;
#[expect(clippy::module_inception, reason = "the folder is named for the type")]
mod solver;
mod stack;
mod state;
pub(crate) mod supplied;

pub use amount::Amount;
pub(crate) use answer::Reason;
pub use answer::{Conflict, Deduction, Reasoning};
pub use claim::{Assumption, Optimal};
pub use event::{Event, Progress};
pub use instances::Instances;
pub use options::{Backend, Options};
pub use outcome::{Check, CheckResult, Outcome, Step};
pub use puzzle::Puzzle;
pub use stack::on_large_stack;
pub use state::{State, Value};
pub(crate) use state::{StateJson, ValueJson};
pub(crate) use {
    answer::Filling,
    claim::Pruning,
    interpreted::own_estimate,
    overestimate::estimate_text,
    question::Question,
    scenery::{Backdrop, Scenery},
};
pub(crate) use {cache::TaskCache, fill_in::fill_in, solve::solve, solver::Solver};

pub use crate::search::Algorithm;
pub use crate::strategy::{Reduction, Share};
