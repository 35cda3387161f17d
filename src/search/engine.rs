//! The searches, behind one entry point.

use super::algorithm::Algorithm;
use super::best_first::{self, Aim};
pub use super::bidirectional::search_both_ways;
use super::deepening;
use super::limits::Watch;
use super::memory::OutOfMemory;
use super::novelty::Novelty;
use super::order::Order;
use super::question::Question;
use super::space::Space;
use super::threads::Workers;
use super::verdict::Verdict;

pub const DEFAULT_WEIGHT: f64 = 1.5;
pub const DEFAULT_WIDTH: u64 = 1000;

/// An algorithm, with its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Procedure {
    BestFirst(Order),
    /// For [`count`](super::counting::count), which goes on until it has seen every cheapest solution.
    Count(Question),
    /// IDA*, from a bound below which there is known to be no solution.
    IterativeDeepening {
        floor: u64,
    },
    /// A best-first search for a solution that costs less than one that is known.
    Improve {
        order: Order,
        below: u64,
    },
    /// A greedy search that prefers [novel](super::novelty) states.
    Novelty,
    /// For [`search_both_ways`]. With only one way to go, it is A*.
    Bidirectional,
}

impl Procedure {
    /// An error unless the weight and the width are ones that a search can have.
    pub fn new(algorithm: Algorithm, weight: f64, width: u64) -> Result<Self, &'static str> {
        if !(1.0..=1e6).contains(&weight) || width == 0 {
            return Err("a weight must be from 1 to 1,000,000, and a width at least 1");
        }
        Ok(Procedure::BestFirst(match algorithm {
            Algorithm::Bidirectional => return Ok(Procedure::Bidirectional),
            Algorithm::IdaStar => return Ok(Procedure::IterativeDeepening { floor: 0 }),
            Algorithm::AStar | Algorithm::Dijkstra => Order::Cheapest,
            Algorithm::BreadthFirst => Order::Shallowest,
            Algorithm::DepthFirst => Order::Deepest,
            Algorithm::Greedy => Order::Nearest,
            Algorithm::Weighted => Order::Weighted(weight),
            Algorithm::Anytime => Order::Anytime(weight),
            Algorithm::BranchAndBound => Order::BranchAndBound,
            Algorithm::Beam => Order::Beam(width),
        }))
    }
}

/// With several workers, a large A* pauses, and leaves its stores for them to go on with.
pub fn search<S: Space>(
    space: &mut S,
    workers: Workers<S>,
    start: &[u64],
    procedure: Procedure,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let run = match space.width() {
        1 => run::<S, 1>,
        2 => run::<S, 2>,
        3 => run::<S, 3>,
        _ => run::<S, 0>,
    };
    run(space, workers, start, procedure, watch)
}

/// A best-first search on one thread, for a space that is not worth code for each width of state.
pub fn search_in_order<S: Space>(
    space: &mut S,
    start: &[u64],
    order: Order,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    best_first::run::<S, 0>(space, start, order, Aim::Solve, watch)
}

fn run<S: Space, const W: usize>(
    space: &mut S,
    workers: Workers<S>,
    start: &[u64],
    procedure: Procedure,
    watch: Watch,
) -> Result<Verdict, S::Fault> {
    let (order, aim) = match procedure {
        Procedure::BestFirst(Order::Cheapest) => (
            space.resolution().map_or(Order::Cheapest, Order::Rounded),
            if workers.count > 1 && watch.journal.is_none() { Aim::HandOver } else { Aim::Solve },
        ),
        Procedure::BestFirst(order) => (order, Aim::Solve),
        Procedure::Improve { order, below } => (order, Aim::Improve { below }),
        Procedure::Novelty => {
            let Ok(space) = &mut Novelty::new(space, start) else {
                return Ok(Verdict::of(OutOfMemory.into()));
            };
            return search_in_order(space, start, Order::Nearest, watch);
        }
        Procedure::Count(_) | Procedure::Bidirectional => (Order::Cheapest, Aim::Solve),
        Procedure::IterativeDeepening { floor } => {
            return deepening::run::<S, W>(space, workers, start, floor, watch);
        }
    };
    best_first::run::<S, W>(space, start, order, aim, watch)
}
