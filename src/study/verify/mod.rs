//! Checking a solution that someone has written down.

mod lurd;
mod move_list;
mod replay;
mod saved;

pub use replay::Verification;
pub use saved::Saved;
