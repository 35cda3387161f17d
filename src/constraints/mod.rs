//! Questions about terms that are put to other people's solvers: BatSat for satisfiability, and
//! xcov for exact covers.

mod budget;
mod connectivity;
mod consistency;
pub mod cover;
pub mod encode;
pub mod fillings;
mod links;
mod propagators;
pub mod session;

pub use budget::Budget;
pub use consistency::{Flaw, consistency};
pub use links::each_cover;
