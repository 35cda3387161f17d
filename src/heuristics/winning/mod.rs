//! What the patterns of the reactions that win say of a state: that it is lost, or about how far it has to go.

mod conditions;
mod gap;
mod lost;

pub use gap::GapToWin;
pub use lost::Lost;
