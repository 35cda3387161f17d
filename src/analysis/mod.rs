//! Facts about a model. Its rules are specialised to terms over the state's slots, from which
//! both native code and derived heuristics are made.

pub mod abstraction;
mod algebra;
pub mod effects;
pub mod flow;
pub mod ground;
pub mod invariants;
pub mod kernel;
pub mod layout;
pub mod operations;
pub mod reverse;
mod rewriting;
pub mod specialise;
mod split;
pub mod table;
pub mod term;

pub use rewriting::{Memo, Rewriter, Substitution};
