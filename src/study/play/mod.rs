//! Playing by hand: the legal moves, and why any other is not.

mod blame;
mod game;
pub(super) mod position;
pub(super) mod refusal;
pub(super) mod worksheet;

pub use game::{Choice, Game, Lookup};
