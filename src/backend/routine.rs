//! What the routines of both back ends take and give.
//!
//! A routine takes a state, its estimate and a buffer for successors. Unless a step returns a
//! value, it gives the number of bytes that it filled.

use std::ops::Range;

use crate::search::space::Successors;

pub const IS_GOAL: usize = 0;
pub const ESTIMATE: usize = 1;
pub const EXPAND: usize = 2;
/// From here on, each gives the matches of a reaction, and after those a successor's normal form,
/// unless that is the successor itself.
pub const FIRST_STAGE: usize = 3;

/// Given to [`ESTIMATE`] in place of 0, it may give 0 for any state that is not forbidden.
pub const ONLY_IF_FORBIDDEN: u64 = 1;

/// A routine's result if the plain evaluator has to take over.
pub const BAILED: u64 = u64::MAX - 3;
/// A routine's result if the successors need more room.
pub const FULL: u64 = u64::MAX - 4;
/// A depth-first search's result if it was told to stop. It is 0 if there is no goal in the subtree.
pub const STOPPED: u64 = u64::MAX - 5;

/// Puts a state in its normal form, and gives what is then known of its estimate. `run` runs one of
/// the `stages` with the `room` as its buffer. The error is [`FULL`] or [`BAILED`].
#[inline(always)]
pub fn normalise(
    stages: Range<usize>,
    (state, mut estimate): (&mut [u64], u64),
    room: &mut [u64],
    mut run: impl FnMut(usize, (&[u64], u64), &mut [u64]) -> u64,
) -> Result<u64, u64> {
    for stage in stages {
        match run(stage, (state, estimate), room) {
            0 => continue,
            failure @ (FULL | BAILED) => return Err(failure),
            _ => estimate = room[Successors::ESTIMATE],
        }
        state.copy_from_slice(&room[Successors::STATE..][..state.len()]);
    }
    Ok(estimate)
}
