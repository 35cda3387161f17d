//! One run: bind an instance, choose how to search, search, replay, and say what is proved.

mod amount;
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
mod run;
mod scenery;
mod scramble;
mod solving;
mod spaces;
mod stack;
mod state;

pub use amount::Amount;
pub use audit::{Audit, Finding};
pub use instances::Instances;
pub use options::{Algorithm, Backend, Event, Options, Progress};
pub use outcome::{Optimal, Outcome, Step};
pub use puzzle::Puzzle;
pub use ranks::Share;
pub(crate) use scenery::{Backdrop, Scenery};
pub use state::{State, Value};
pub(crate) use {reuse::Kit, reuse::Shelf, run::Solver, spaces::Rules, stack::on_large_stack};
