//! A file or a folder for each question about a puzzle, other than its cheapest solution.

mod certain;
mod data;
mod explore;
mod explore_on_ranks;
mod generate;
mod play;
pub(crate) mod record;
mod restart;
mod test;
mod verify;
mod walking;

pub use crate::search::atlas::AtGoal;
pub use explore::{Exploration, Layer, Prospects};
pub use generate::Generated;
pub use play::{Choice, Game, Lookup};
pub use test::{Test, Verdict};
pub use verify::{Saved, Verification};
