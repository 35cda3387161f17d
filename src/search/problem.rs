//! The public face of the engine, for successor functions written in Rust.

use std::fmt;
use std::hash::Hash;

use indexmap::IndexSet;

use super::best_first::Order;
use super::engine::{self, Strategy, Verdict};
use super::limits::{Limits, Stats, Status, Watch};
use super::memory::OutOfMemory;
use super::space::{BILLION, DEAD_END, Failure, MAX_COST, NOT_ESTIMATED, Space, Successors};
use super::team::Team;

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

/// A type of cost. An `f64` is rounded to the nearest billionth, so that sums are exact.
pub trait Cost: Copy + Default + units::Units {}

mod units {
    pub trait Units: Sized {
        /// `None` if negative or not a number.
        fn to_units(self) -> Option<u64>;
        fn from_units(units: u64) -> Option<Self>;

        /// An estimate, lowered to cover any rounding of the costs.
        fn estimate_units(self) -> u64 {
            self.to_units().unwrap_or(0)
        }
    }
}
use units::Units;

macro_rules! whole_costs {
    ($($integer:ty),*) => {$(
        impl Cost for $integer {}

        impl Units for $integer {
            fn to_units(self) -> Option<u64> {
                self.try_into().ok()
            }
            fn from_units(units: u64) -> Option<Self> {
                units.try_into().ok()
            }
        }
    )*};
}
whole_costs!(u8, u16, u32, u64, usize, i32, i64);

impl Cost for f64 {}

impl Units for f64 {
    fn to_units(self) -> Option<u64> {
        (self >= 0.0).then(|| (self * BILLION as f64).round() as u64)
    }
    fn from_units(units: u64) -> Option<Self> {
        Some(units as f64 / BILLION as f64)
    }
    fn estimate_units(self) -> u64 {
        (self * (BILLION - 1000) as f64) as u64
    }
}

/// What [`astar`] found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found<State, Cost> {
    /// How the search ended.
    pub status: Status,
    /// The states from the start to a goal. Empty unless solved.
    pub path: Vec<State>,
    /// The cost of the path, if there is one.
    pub cost: Option<Cost>,
    /// If the search was stopped, a cost below which there is no solution.
    pub lower_bound: Option<Cost>,
    /// The work done.
    pub stats: Stats,
}

/// A cost that the engine cannot work with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostError {
    /// A move's cost is below zero, or not a number.
    Negative,
    /// A path costs more than its type holds, or than 2^62 (billionths, for `f64`).
    Overflow,
}

impl fmt::Display for CostError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            CostError::Negative => "a move's cost is negative or not a number",
            CostError::Overflow => "a path's cost is too large",
        })
    }
}

impl std::error::Error for CostError {}

/// Finds a cheapest path from the start to a goal. Ties break the same way on every run.
///
/// The memory limit counts the size of each state, but not what a state owns on the heap.
pub fn astar<P: Problem>(
    problem: &P,
    limits: &Limits,
) -> Result<Found<P::State, P::Cost>, CostError> {
    let mut space = Numbered { problem, states: IndexSet::default(), moves: Vec::new() };
    space.states.insert(problem.start());
    let strategy = Strategy::BestFirst(Order::Cheapest);
    let verdict =
        engine::search(&mut space, Team::alone(), &[0], strategy, Watch::new(limits, &mut |_| ()));
    let Verdict { status, findings, stats } = verdict.map_err(|error| match error {
        engine::Error::Fault(error) => error,
        engine::Error::CostOverflow => CostError::Overflow,
    })?;
    let amount = |units| P::Cost::from_units(units).ok_or(CostError::Overflow);
    let is_stopped = matches!(status, Status::Limit(_) | Status::Interrupted);
    let lower_bound = is_stopped.then(|| amount(findings.bound)).transpose()?;
    let (path, cost) = findings.solution.unzip();
    let path =
        path.unwrap_or_default().iter().map(|(number, _)| space.state(number).clone()).collect();
    Ok(Found { status, path, cost: cost.map(amount).transpose()?, lower_bound, stats })
}

/// Packs any state into one word, by numbering states as they turn up.
struct Numbered<'a, P: Problem> {
    problem: &'a P,
    states: IndexSet<P::State, foldhash::fast::RandomState>,
    moves: Vec<(P::State, P::Cost)>,
}

impl<P: Problem> Numbered<'_, P> {
    fn state(&self, number: &[u64]) -> &P::State {
        &self.states[number[0] as usize]
    }
}

impl<P: Problem> Space for Numbered<'_, P> {
    type Fault = CostError;

    fn width(&self) -> usize {
        1
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, CostError> {
        Ok(self.problem.is_goal(self.state(state)))
    }

    fn estimate(&mut self, state: &[u64]) -> Result<u64, CostError> {
        let estimate = self.problem.estimate(self.state(state));
        Ok(estimate.map_or(DEAD_END, |cost| cost.estimate_units().min(MAX_COST)))
    }

    fn expand(
        &mut self,
        state: &[u64],
        _: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<CostError>> {
        self.problem.successors(&self.states[state[0] as usize], &mut self.moves);
        self.states.try_reserve(self.moves.len()).map_err(|_| OutOfMemory)?;
        out.clear();
        for (next, cost) in self.moves.drain(..) {
            let cost = cost.to_units().ok_or(Failure::Fault(CostError::Negative))?;
            out.push(cost, NOT_ESTIMATED, &[self.states.insert_full(next).0 as u64])?;
        }
        Ok(())
    }

    fn bytes(&self) -> u64 {
        (self.states.capacity() * size_of::<(P::State, usize, usize)>()) as u64
    }
}
