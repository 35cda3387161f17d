//! The searches, behind one entry point.

use super::algorithm::Algorithm;
use super::best_first::Aim;
pub use super::best_first::BestFirst;
use super::deepening::Deepening;
use super::order::Order;
use super::question::Question;
use super::space::Space;
use super::threads::Workers;
use super::verdict::Verdict;
use super::watch::Watch;

pub const DEFAULT_WEIGHT: f64 = 1.5;
pub const DEFAULT_WIDTH: u64 = 1000;

/// An algorithm, with its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Procedure {
    BestFirst(Order),
    /// For [`Count`](super::counting::Count), which goes on until it has seen every cheapest solution.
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

    /// For [`Bidirectional`](super::bidirectional::Bidirectional). With only one way to go, it is A*.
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

    pub fn is_depth_first(self) -> bool {
        matches!(self, Procedure::IterativeDeepening { .. })
    }
}

/// A search forwards from one start. It runs in turns, and each goes on where the last one ended,
/// unless that ran out of memory.
pub enum Search {
    NotBegun(Procedure),
    BestFirst(Box<BestFirst>),
    Deepening(Box<Deepening>),
}

impl Search {
    /// With several workers, a large A* pauses, and calls for them to go on with its stores.
    pub fn run<S: Space>(
        &mut self,
        space: &mut S,
        workers: Workers<S>,
        start: &[u64],
        watch: &mut Watch,
    ) -> Result<Verdict, S::Fault> {
        let rounded = space.resolution().map_or(Order::Cheapest, Order::Rounded);
        let best_first = match std::mem::replace(self, Search::NotBegun(Procedure::Bidirectional)) {
            Search::BestFirst(search) => Ok(*search),
            Search::Deepening(mut search) => {
                let verdict = search.run(space, workers, start, watch);
                *self = Search::Deepening(search);
                return verdict;
            }
            Search::NotBegun(Procedure::IterativeDeepening { floor }) => {
                *self = Search::Deepening(Box::new(Deepening::new(floor, watch)));
                return self.run(space, workers, start, watch);
            }
            Search::NotBegun(Procedure::BestFirst(Order::Cheapest)) if workers.count > 1 => {
                BestFirst::new(space, rounded, Aim::HandOver, watch)
            }
            Search::NotBegun(Procedure::BestFirst(Order::Cheapest)) => {
                BestFirst::new(space, rounded, Aim::Solve, watch)
            }
            Search::NotBegun(Procedure::BestFirst(order)) => {
                BestFirst::new(space, order, Aim::Solve, watch)
            }
            Search::NotBegun(Procedure::Improve { order, below }) => {
                BestFirst::new(space, order, Aim::Improve { below }, watch)
            }
            Search::NotBegun(Procedure::Count(_) | Procedure::Bidirectional) => {
                BestFirst::new(space, Order::Cheapest, Aim::Solve, watch)
            }
        };
        let (search, verdict) = match best_first {
            Ok(search) => search.run_fastest(space, start, watch),
            Err(full) => return Ok(Verdict::of(full.into())),
        };
        *self = Search::BestFirst(Box::new(search));
        verdict
    }
}

/// One turn of a best-first search, for a space that is not worth code for each width of state.
pub fn search_in_order<S: Space>(
    space: &mut S,
    start: &[u64],
    order: Order,
    watch: &mut Watch,
) -> Result<Verdict, S::Fault> {
    match BestFirst::new(space, order, Aim::Solve, watch) {
        Ok(search) => search.run::<S, 0>(space, start, watch).1,
        Err(full) => Ok(Verdict::of(full.into())),
    }
}
