//! Other questions about a puzzle than its cheapest solution.
//!
//! ```
//! use puzzle_solve::study::AtGoal;
//! use puzzle_solve::{Options, Puzzle};
//!
//! let puzzle = Puzzle::load("puzzles/hanoi.toml")?;
//! let space = puzzle.explore(&Options::default(), AtGoal::GoOn, |_| ())?;
//! assert_eq!(space.states, 243);
//! # Ok::<(), puzzle_solve::Error>(())
//! ```

pub(crate) mod check;
mod data;
mod explore;
mod generate;
mod idle;
mod play;
mod restart;
mod rules;
mod test;
mod typed;
mod variation;
mod verify;

pub use crate::fill_in::Difficulty;
pub use crate::search::state_graph::AtGoal;
pub use explore::{Exploration, Layer, Prospects};
pub use generate::{Design, Designs, Generated, Level, Levels};
pub use idle::Idle;
pub use play::worksheet::{Marking, Worksheet};
pub(crate) use play::worksheet::{choices, is_drawn};
pub use play::{Choice, Game, Lookup};
pub use restart::Setting;
pub use rules::{Distances, Estimate, Rules};
pub use test::{Test, Verdict};
pub use verify::{Saved, Verification};
