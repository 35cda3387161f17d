//! Questions about terms that are put to a solver: BatSat for satisfiability, xcov for exact covers,
//! and a search of our own for arithmetic.

pub mod backtracking;
mod budget;
mod connectivity;
mod consistency;
pub mod cores;
pub mod cover;
pub mod encode;
pub mod fillings;
mod goal_states;
pub mod linear;
mod links;
pub mod propagation;
mod propagators;
pub mod session;

pub use budget::Budget;
pub use consistency::{Flaw, consistency};
pub use goal_states::GoalStates;
pub use links::each_cover;
