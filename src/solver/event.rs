//! What a caller is told while it waits.

use std::time::Duration;

use super::{Amount, Step};
use crate::search::Stats;
use crate::source::Diagnostic;

/// Something that happens during [`Puzzle::solve_with`](super::Puzzle::solve_with).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something looks wrong, but the run goes on. The outcome lists these too.
    Warning(&'a Diagnostic),
    /// Sent many times a second while searching.
    Progress(Progress),
    /// Sent while pattern databases are being built.
    #[non_exhaustive]
    Tables {
        /// The states that are done.
        done: u64,
        /// About how many there are.
        total: u64,
    },
    /// A better solution and its cost, from a search that goes on looking.
    Solution(Amount, &'a [Step]),
}

/// How far a search has got.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// No solution costs less, unless the heuristic overestimates.
    pub lower_bound: Amount,
    /// The work so far.
    pub stats: Stats,
    /// About how long the search will stay at this bound, unless it finds a solution. It is known
    /// only once there are earlier bounds to judge by.
    pub round_left: Option<Duration>,
}
