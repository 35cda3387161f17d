//! What a search gives back.

use num_bigint::BigUint;

use super::limits::{Ending, Limit, Stats, Status};
use super::memory::OutOfMemory;
use super::nodes::Nodes;
use super::open::Entry;
use super::space::{Failure, Path};

#[derive(Default)]
pub struct Findings {
    /// The best solution found, and its cost.
    pub solution: Option<(Path, u64)>,
    /// No solution costs less, unless the heuristic overestimates.
    pub bound: u64,
    pub all: Option<Solutions>,
    /// Whether they were counted depth first.
    pub went_depth_first: bool,
    /// How many exact covers were tried, if the count went by those.
    pub covers: Option<u64>,
    /// Whether a state was dropped because the heuristic called it a dead end.
    pub trusted_dead_ends: bool,
    /// Whether a path was dropped because its cost was too large to hold.
    pub overflowed: bool,
    /// Whether the estimate was seen to fall by more than a move costs.
    pub met_inconsistency: bool,
    /// What an A* that stopped in favour of threads leaves to them.
    pub unfinished: Option<Unfinished>,
}

pub struct Solutions {
    pub count: BigUint,
    pub listed: Vec<Path>,
    /// If not, there may be more.
    pub is_complete: bool,
}

pub struct Unfinished {
    pub nodes: Nodes<0>,
    /// The best first, each with its cost plus its estimate.
    pub open: Vec<Entry>,
}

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
            .filter(|&it| it != Status::Unsolvable || !self.findings.overflowed)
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
