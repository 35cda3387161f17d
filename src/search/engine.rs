//! The searches, behind one entry point.

use super::best_first::{self, Aim, Order, Unfinished};
use super::limits::{Limit, Stats, Status, Watch};
use super::memory::OutOfMemory;
use super::solutions::Solutions;
use super::space::{Failure, Path, Space};
use super::team::Team;
use super::{bidirectional, deepening};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strategy {
    BestFirst(Order),
    /// A*, going on until every cheapest solution is known, and listing this many of them.
    Count {
        listed: usize,
    },
    /// IDA*, from a bound below which there is known to be no solution.
    IterativeDeepening {
        floor: u64,
    },
    /// For [`search_both_ways`]. With only one way to go, it is A*.
    Bidirectional,
}

#[derive(Default)]
pub struct Findings {
    /// The best solution found, and its cost.
    pub solution: Option<(Path, u64)>,
    /// No solution costs less, unless the heuristic overestimates.
    pub bound: u64,
    pub all: Option<Solutions>,
    /// Whether a state was dropped because the heuristic called it a dead end.
    pub trusted_dead_ends: bool,
    /// Whether a path was dropped because its cost was too large to hold.
    pub overflowed: bool,
    /// What an A* that stopped in favour of a team leaves to it.
    pub unfinished: Option<Unfinished>,
}

pub struct Verdict {
    pub status: Status,
    pub findings: Findings,
    pub stats: Stats,
}

#[derive(Debug)]
pub enum Error<F> {
    Fault(F),
    /// No solution has a cost that can be held, and dearer paths could not be followed.
    CostOverflow,
}

/// Why a search ended before it had finished.
pub enum Halt<F> {
    Stopped(Status),
    Fault(F),
}

impl<F> From<Limit> for Halt<F> {
    fn from(limit: Limit) -> Self {
        Halt::Stopped(Status::Limit(limit))
    }
}

impl From<OutOfMemory> for Status {
    fn from(_: OutOfMemory) -> Self {
        Status::Limit(Limit::Memory)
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

pub fn search<S: Space>(
    space: &mut S,
    team: Team<S>,
    start: &[u64],
    strategy: Strategy,
    watch: Watch,
) -> Result<Verdict, Error<S::Fault>> {
    let run = match space.width() {
        1 => run::<S, 1>,
        2 => run::<S, 2>,
        _ => run::<S, 0>,
    };
    let mut findings = Findings::default();
    let (ending, stats) = run(space, team, start, strategy, watch, &mut findings);
    verdict(ending, findings, stats)
}

/// The second space's moves undo the first's. The `ends` are the start, and the goals in a row.
pub fn search_both_ways<'a, F: Send>(
    spaces: [&mut (dyn Space<Fault = F> + 'a); 2],
    ends: [&[u64]; 2],
    watch: Watch,
) -> Result<Verdict, Error<F>> {
    let mut findings = Findings::default();
    let (ending, stats) = bidirectional::run(spaces, ends, watch, &mut findings);
    verdict(ending, findings, stats)
}

fn verdict<F>(
    ending: Result<(), Halt<F>>,
    findings: Findings,
    stats: Stats,
) -> Result<Verdict, Error<F>> {
    let status = match ending {
        Ok(()) if findings.solution.is_some() => Status::Solved,
        Ok(()) if findings.overflowed => return Err(Error::CostOverflow),
        Ok(()) => Status::Unsolvable,
        Err(Halt::Stopped(status)) => status,
        Err(Halt::Fault(fault)) => return Err(Error::Fault(fault)),
    };
    Ok(Verdict { status, findings, stats })
}

fn run<S: Space, const W: usize>(
    space: &mut S,
    team: Team<S>,
    start: &[u64],
    strategy: Strategy,
    watch: Watch,
    findings: &mut Findings,
) -> (Result<(), Halt<S::Fault>>, Stats) {
    let (order, aim) = match strategy {
        Strategy::BestFirst(Order::Cheapest) => (
            space.grain().map_or(Order::Cheapest, Order::Leaning),
            if team.size > 1 && watch.journal.is_none() { Aim::HandOver } else { Aim::Solve },
        ),
        Strategy::BestFirst(order) => (order, Aim::Solve),
        Strategy::Count { listed } => (Order::Cheapest, Aim::Count { listed }),
        Strategy::Bidirectional => (Order::Cheapest, Aim::Solve),
        Strategy::IterativeDeepening { floor } => {
            return deepening::run::<S, W>(space, team, start, floor, watch, findings);
        }
    };
    best_first::run::<S, W>(space, start, order, aim, watch, findings)
}
