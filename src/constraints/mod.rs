//! Questions about terms that are put to other people's solvers: BatSat for satisfiability, and
//! xcov for exact covers.

mod answers;
mod budget;
mod conflict;
mod consistency;
mod cover;
mod encode;
mod fillings;
mod givens;
mod links;
mod problem;
mod session;

pub use answers::{Answer, Finder, Tally, Wanted};
pub use budget::Budget;
pub use conflict::{Core, conflict};
pub use consistency::{Flaw, consistency};
pub use givens::{Deduction, deduce, thin_out};
pub use links::each_cover;
pub use problem::Problem;
