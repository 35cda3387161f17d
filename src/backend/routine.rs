//! What the routines of both back ends take and give.
//!
//! A routine takes a state, its estimate and a buffer for successors. Unless a step returns a
//! value, it gives the number of bytes that it filled.

pub const IS_GOAL: usize = 0;
pub const ESTIMATE: usize = 1;
pub const EXPAND: usize = 2;
/// From here on, each gives a successor's normal form, unless that is the successor itself.
pub const FIRST_STAGE: usize = 3;

/// A routine's result if the plain evaluator has to take over.
pub const BAILED: u64 = u64::MAX - 3;
/// A routine's result if the successors need more room.
pub const FULL: u64 = u64::MAX - 4;
/// A depth-first search's result if it was told to stop. It is 0 if there is no goal in the subtree.
pub const STOPPED: u64 = u64::MAX - 5;
