//! One run: bind an instance, choose how to search, search, replay, and say what is proved.

mod audit;
mod batch;
mod both_ways;
mod choices;
mod instances;
mod kits;
mod ladder;
mod lint;
mod options;
mod outcome;
#[cfg(test)]
mod properties;
mod puzzle;
mod ranks;
mod replay;
mod reuse;
mod scramble;
mod solver;
mod spaces;
mod stack;

pub use audit::{Audit, Finding};
pub use instances::Instances;
pub use options::{Algorithm, Backend, Event, Options, Progress};
pub(crate) use outcome::Scenery;
pub use outcome::{Amount, Optimal, Outcome, State, Step, Value};
pub use puzzle::Puzzle;
pub use ranks::Share;
pub(crate) use {reuse::Kit, reuse::Shelf, solver::Solver, spaces::Rules, stack::on_large_stack};
