//! A file or a folder for each question about a puzzle, other than its cheapest solution.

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
