//! Describe a puzzle in TOML or RON, and get a cheapest solution.
//!
//! ```
//! use puzzle_solve::{Options, Puzzle};
//!
//! let mut puzzle = Puzzle::load("puzzles/bbwwe.toml")?;
//! puzzle.set_start("BBBWWWE");
//! let outcome = puzzle.solve(&Options::default())?;
//! assert_eq!(outcome.cost.and_then(|cost| cost.as_integer()), Some(14));
//! for step in &outcome.steps {
//!     println!("{} for {}", step.name, step.cost);
//! }
//! # Ok::<(), puzzle_solve::Error>(())
//! ```
//!
//! To search with a successor function written in Rust, see [`search`].
//! The library never prints and never exits. Its errors are [`miette`] diagnostics.

#![warn(missing_docs)]

// The command names the library as any other program would.
#[cfg(not(target_family = "wasm"))]
extern crate self as puzzle_solve;

mod analysis;
mod backend;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod constraints;
#[doc(hidden)]
pub mod editor;
mod fill_in;
mod heuristics;
mod input;
mod lang;
mod model;
mod output;
mod reactions;
pub mod search;
mod solver;
mod source;
mod spec;
mod strategy;
pub mod study;
mod task;

#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use output::{Page, Sheet, Trace};
pub use search::parallel::checkpoint::Checkpoint;
pub use search::question::Distinct;
#[doc(hidden)]
pub use solver::on_large_stack;
pub use solver::{
    Algorithm, Amount, Assumption, Backend, Event, Instances, Optimal, Options, Outcome, Progress,
    Puzzle, State, Step, Value,
};
pub use solver::{Check, CheckResult, Conflict, Deduction, Reasoning, Reduction, Share};
#[doc(hidden)]
pub use source::CODES;
pub use source::{Diagnostic, Error, LabelledSpan};
pub use study::check::{Audit, Finding};

/// The JSON Schema of a puzzle file.
pub fn schema() -> String {
    format!("{:#}\n", spec::schema::published())
}
