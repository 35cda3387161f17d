//! The ground task: cells, numbered operators, a goal and a start, as terms.

pub mod abstraction;
mod algebra;
pub mod effects;
pub mod flow;
pub mod ground;
pub mod kernel;
pub mod layout;
pub mod operations;
pub mod reverse;
mod rewriting;
pub mod table;
pub mod term;

pub use rewriting::{Memo, Rewriter, Substitution};
