//! The public face of the engine, for successor functions written in Rust.

use std::cell::RefCell;
use std::fmt;
use std::hash::Hash;

use indexmap::IndexSet;
use web_time::Instant;

use super::algorithm::Algorithm;
use super::bidirectional::Bidirectional;
use super::cost::{Cost, CostError, Units};
use super::engine::{DEFAULT_WEIGHT, DEFAULT_WIDTH, Procedure, Search};
use super::limits::{Limits, Stats, Status};
use super::memory::OutOfMemory;
use super::order::Order;
use super::space::{DEAD_END, Failure, MAX_COST, Space, Successors};
use super::stop::Stop;
use super::threads::Workers;
use super::verdict::Verdict;
use super::watch::Watch;

/// A space to search for a cheapest path.
pub trait Problem {
    /// Equal states are searched once.
    type State: Clone + Eq + Hash;
    /// An integer type, or `f64`.
    type Cost: Cost;

    /// Where the path begins.
    fn start(&self) -> Self::State;

    /// Whether the path may end here.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Adds to `out` each state that is one move away, with the move's cost.
    fn successors(&self, state: &Self::State, out: &mut Vec<(Self::State, Self::Cost)>);

    /// The cost still to pay from `state`, or `None` if no goal can be reached from it.
    ///
    /// The path found is a cheapest one provided that this never overestimates.
    fn estimate(&self, _state: &Self::State) -> Option<Self::Cost> {
        Some(Self::Cost::default())
    }
}

/// A problem that can be searched from its goals too.
pub trait Reversible: Problem {
    /// Every state in which the path may end.
    fn goals(&self) -> impl Iterator<Item = Self::State>;

    /// Adds to `out` each state from which one move leads to `state`, with the move's cost.
    fn predecessors(&self, state: &Self::State, out: &mut Vec<(Self::State, Self::Cost)>);
}

/// An algorithm, with its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Method {
    /// Which one.
    pub algorithm: Algorithm,
    /// For `Weighted` and `Anytime`, how many times the estimate counts. The default is 1.5.
    pub weight: f64,
    /// For `Beam`, the states kept at each depth. The default is 1,000.
    pub width: u64,
}

impl From<Algorithm> for Method {
    fn from(algorithm: Algorithm) -> Method {
        Method { algorithm, weight: DEFAULT_WEIGHT, width: DEFAULT_WIDTH }
    }
}

/// Why [`run`] has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchError {
    /// A cost cannot be worked with.
    Cost(CostError),
    /// The method cannot be used, for this reason.
    Method(&'static str),
}

impl fmt::Display for SearchError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            SearchError::Cost(error) => error.fmt(f),
            SearchError::Method(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for SearchError {}

/// What a search found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found<State, Cost> {
    /// How the search ended.
    pub status: Status,
    /// The states from the start to a goal. Empty unless one was found.
    pub path: Vec<State>,
    /// The cost of the path, if there is one.
    pub cost: Option<Cost>,
    /// If the search was stopped, a cost below which there is no solution.
    pub lower_bound: Option<Cost>,
    /// The work done.
    pub stats: Stats,
}

/// Finds a cheapest path from the start to a goal. Ties break the same way on every run.
///
/// The memory limit counts the size of each state, but not what a state owns on the heap.
pub fn astar<P: Problem>(
    problem: &P,
    limits: &Limits,
) -> Result<Found<P::State, P::Cost>, CostError> {
    forwards(problem, Procedure::BestFirst(Order::Cheapest), true, limits)
}

/// Searches with any algorithm. The path is a cheapest one if [`Algorithm::is_optimal`] says so.
///
/// `Bidirectional` needs more than a [`Problem`] has: call [`bidirectional`] for that. `IdaStar`
/// numbers the states that it meets as the others do, so here it saves no memory.
pub fn run<P: Problem>(
    problem: &P,
    method: impl Into<Method>,
    limits: &Limits,
) -> Result<Found<P::State, P::Cost>, SearchError> {
    let Method { algorithm, weight, width } = method.into();
    match Procedure::new(algorithm, weight, width).map_err(SearchError::Method)? {
        Procedure::Bidirectional => {
            Err(SearchError::Method("to search from both ends, call `bidirectional`"))
        }
        procedure => forwards(problem, procedure, algorithm.uses_heuristic(), limits)
            .map_err(SearchError::Cost),
    }
}

/// Finds a cheapest path by searching from the start and from the goals, with no estimate.
pub fn bidirectional<P: Reversible>(
    problem: &P,
    limits: &Limits,
) -> Result<Found<P::State, P::Cost>, CostError> {
    let states = &RefCell::new(IndexSet::from_iter([problem.start()]));
    let mut spaces = [P::successors, P::predecessors].map(|neighbours| Numbered {
        problem,
        states,
        neighbours,
        uses_estimate: false,
        moves: Vec::new(),
    });
    let mut goals =
        problem.goals().map(|goal| vec![states.borrow_mut().insert_full(goal).0 as u64]);
    let stop = Stop::new(limits.clone(), Instant::now());
    let watch = &mut Watch::new(&stop);
    let verdict = match Bidirectional::new(&spaces[0], 0, watch) {
        Ok(mut search) => search.run(spaces.each_mut(), &[0], &mut goals, watch)?,
        Err(full) => Verdict::of(full.into()),
    };
    spaces[0].found(verdict, &stop)
}

fn forwards<P: Problem>(
    problem: &P,
    procedure: Procedure,
    uses_estimate: bool,
    limits: &Limits,
) -> Result<Found<P::State, P::Cost>, CostError> {
    let (states, neighbours) =
        (&RefCell::new(IndexSet::from_iter([problem.start()])), P::successors);
    let mut space = Numbered { problem, states, neighbours, uses_estimate, moves: Vec::new() };
    let (stop, mut search) =
        (Stop::new(limits.clone(), Instant::now()), Search::NotBegun(procedure));
    let verdict = search.run(&mut space, Workers::alone(), &[0], &mut Watch::new(&stop))?;
    space.found(verdict, &stop)
}

type Moves<P> = Vec<(<P as Problem>::State, <P as Problem>::Cost)>;

/// Packs any state into one word, by numbering states as they turn up.
struct Numbered<'a, P: Problem> {
    problem: &'a P,
    states: &'a RefCell<IndexSet<P::State, foldhash::fast::RandomState>>,
    neighbours: fn(&P, &P::State, &mut Moves<P>),
    uses_estimate: bool,
    moves: Moves<P>,
}

impl<P: Problem> Numbered<'_, P> {
    fn found(&self, verdict: Verdict, stop: &Stop) -> Result<Found<P::State, P::Cost>, CostError> {
        let status = verdict.status().ok_or(CostError::Overflow)?;
        let (findings, stats) =
            (verdict.findings, Stats { elapsed: stop.elapsed(), ..verdict.stats });
        let amount = |units| P::Cost::from_units(units).ok_or(CostError::Overflow);
        let is_stopped = matches!(status, Status::Limit(_) | Status::Interrupted);
        let lower_bound = is_stopped.then(|| amount(findings.bound)).transpose()?;
        let ((path, cost), states) = (findings.solution.unzip(), self.states.borrow());
        let path = path.unwrap_or_default();
        let path = path.iter().map(|(number, _)| states[number[0] as usize].clone()).collect();
        Ok(Found { status, path, cost: cost.map(amount).transpose()?, lower_bound, stats })
    }
}

impl<P: Problem> Space for Numbered<'_, P> {
    type Fault = CostError;

    fn width(&self) -> usize {
        1
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, CostError> {
        Ok(self.problem.is_goal(&self.states.borrow()[state[0] as usize]))
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, CostError> {
        if !self.uses_estimate {
            return Ok(0);
        }
        let estimate = self.problem.estimate(&self.states.borrow()[state[0] as usize]);
        Ok(estimate.map_or(DEAD_END, |cost| cost.estimate_units().min(MAX_COST)))
    }

    /// A move's place among those of its state stands for its operator.
    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<CostError>> {
        let mut states = self.states.borrow_mut();
        (self.neighbours)(self.problem, &states[state[0] as usize], &mut self.moves);
        states.try_reserve(self.moves.len()).map_err(|_| OutOfMemory)?;
        out.clear();
        for (place, (next, cost)) in self.moves.drain(..).enumerate() {
            let cost = cost.to_units().ok_or(Failure::Fault(CostError::Negative))?;
            out.push(place, cost, &[states.insert_full(next).0 as u64])?;
        }
        Ok(())
    }

    fn bytes(&self) -> u64 {
        (self.states.borrow().capacity() * size_of::<(P::State, usize, usize)>()) as u64
    }
}
