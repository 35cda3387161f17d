//! What a search gives back.

use std::ops::BitOrAssign;

use num_bigint::BigUint;

use super::limits::{Ending, Limit, Stats, Status};
use super::memory::OutOfMemory;

use super::space::{Failure, Path};

#[derive(Clone, Default)]
pub struct Findings {
    /// The best solution found, and its cost.
    pub solution: Option<(Path, u64)>,
    /// No solution costs less, unless the heuristic overestimates.
    pub bound: u64,
    pub all: Option<Solutions>,
    pub seen: Seen,
}

/// What a search has come across that bears on its claim.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    /// A state was dropped because the heuristic called it a dead end.
    pub dead_end: bool,
    /// A path was dropped because its cost was too large to hold.
    pub overflow: bool,
    /// A state was dropped because it fell outside a beam.
    pub beam_overflow: bool,
    /// The estimate fell by more than a move costs.
    pub inconsistency: bool,
}

impl BitOrAssign for Seen {
    fn bitor_assign(&mut self, other: Seen) {
        self.dead_end |= other.dead_end;
        self.overflow |= other.overflow;
        self.beam_overflow |= other.beam_overflow;
        self.inconsistency |= other.inconsistency;
    }
}

#[derive(Clone)]
pub struct Solutions {
    pub count: BigUint,
    pub listed: Vec<Path>,
    /// If not, there may be more.
    pub is_complete: bool,
}

#[derive(Clone)]
pub struct Verdict {
    pub ending: Ending,
    pub findings: Findings,
    pub stats: Stats,
}

/// Why a search ended before it had finished.
pub enum Halt<F> {
    Stopped(Ending),
    Fault(F),
}

impl Verdict {
    pub fn new<F>(end: Result<(), Halt<F>>, findings: Findings, stats: Stats) -> Result<Self, F> {
        let ending = match end {
            Ok(()) if findings.solution.is_some() => Status::Solved.into(),
            Ok(()) => Status::Unsolvable.into(),
            Err(Halt::Stopped(ending)) => ending,
            Err(Halt::Fault(fault)) => return Err(fault),
        };
        Ok(Verdict { ending, findings, stats })
    }

    /// For a search that never began.
    pub fn of(status: Status) -> Verdict {
        let stats = Stats { distinct: 1, ..Stats::default() };
        Verdict { ending: status.into(), findings: Findings::default(), stats }
    }

    /// How a search ended that was not told to pause. `None` if no solution has a cost that can
    /// be held, and dearer paths could not be followed.
    pub fn status(&self) -> Option<Status> {
        Some(self.ending.status())
            .filter(|&it| it != Status::Unsolvable || !self.findings.seen.overflow)
    }
}

impl<F> From<Ending> for Halt<F> {
    fn from(ending: Ending) -> Self {
        Halt::Stopped(ending)
    }
}

impl<F> From<Status> for Halt<F> {
    fn from(status: Status) -> Self {
        Halt::Stopped(status.into())
    }
}

impl<F> From<Limit> for Halt<F> {
    fn from(limit: Limit) -> Self {
        Status::Limit(limit).into()
    }
}

impl<F> From<OutOfMemory> for Halt<F> {
    fn from(_: OutOfMemory) -> Self {
        Limit::Memory.into()
    }
}

impl<F> From<Failure<F>> for Halt<F> {
    fn from(failure: Failure<F>) -> Self {
        match failure {
            Failure::Fault(fault) => Halt::Fault(fault),
            Failure::OutOfMemory => Limit::Memory.into(),
        }
    }
}
