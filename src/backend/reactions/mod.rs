//! Reactions, run on bit boards beside the packed state. Those that have expressions are routines
//! of the back end, which this calls in their turn.

mod cells;
mod compile;
mod compiled;
mod machine;
mod matching;
mod packing;

pub use compiled::Compiled;
pub use machine::Machine;
