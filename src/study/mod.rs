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

mod blame;
mod certain;
mod data;
mod explore;
mod explore_on_ranks;
mod game;
mod generate;
mod move_list;
mod position;
pub(crate) mod record;
mod refusal;
mod restart;
mod saved;
mod testing;
mod verify;
mod walking;

pub use crate::search::atlas::AtGoal;
pub use explore::{Exploration, Layer, Prospects};
pub use game::{Choice, Game, Lookup};
pub use generate::Generated;
pub use saved::Saved;
pub use testing::{Test, Verdict};
pub use verify::Verification;
