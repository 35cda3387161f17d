//! A file or a folder for each question about a puzzle, other than its cheapest solution.

mod check;
mod data;
mod explore;
mod generate;
mod play;
mod restart;
mod rules;
mod test;
mod typed;
mod verify;

pub use crate::search::state_graph::AtGoal;
pub use check::{Audit, Finding};
pub use explore::{Exploration, Layer, Prospects};
pub use generate::{Design, Designs, Difficulty, Generated};
pub use play::{Choice, Game, Lookup};
pub use rules::{Distances, Estimate, Rules};
pub use test::{Test, Verdict};
pub use verify::{Saved, Verification};
