//! A fill-in puzzle's goal as constraints, and what the solvers make of those: answers, conflicts,
//! steps of reasoning, and new puzzles.

mod answers;
mod changer;
mod conflict;
mod parts;
mod problem;
mod reasoner;
mod setter;
mod steps;

pub use answers::{Answer, Answers, Finder, Givens, Wanted};
pub use conflict::conflict;
pub use parts::Parts;
pub use problem::Problem;
pub use reasoner::Reasoner;
pub use setter::{Attempt, Brief, ClueKind, Setter};
pub use steps::Difficulty;
