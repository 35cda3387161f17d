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

pub use crate::tools::{
    AtGoal, Choice, Design, Designs, Difficulty, Distances, Estimate, Exploration, Game, Generated,
    Layer, Lookup, Prospects, Rules, Saved, Test, Verdict, Verification,
};
