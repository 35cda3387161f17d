//! A fill-in puzzle's goal as constraints, and what the solvers make of those: answers, conflicts
//! and deductions.

mod answers;
mod conflict;
mod givens;
mod problem;

pub use answers::{Answer, Answers, Finder, Wanted};
pub use conflict::{Core, conflict};
pub use givens::{Deduction, deduce, thin_out};
pub use problem::Problem;
