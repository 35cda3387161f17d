//! Facts about a model. Its rules are specialised to terms over the state's slots, from which
//! both native code and derived heuristics are made.

mod algebra;
pub mod flow;
pub mod ground;
pub mod layout;
pub mod operations;
mod rewriting;
pub mod specialise;
mod split;
pub mod table;
pub mod term;

pub use rewriting::{Memo, Rewriter, Substitution};
