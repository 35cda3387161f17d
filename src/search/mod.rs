//! Cheapest paths through any state space.
//!
//! Implement [`Problem`] and call [`astar`], or [`run`] with any [`Algorithm`].
//! Puzzle files run on the same engine.
//!
//! ```
//! use puzzle_solve::search::{Limits, Problem, Status, astar};
//!
//! /// Reach 10 from 1 by adding one or doubling.
//! struct ReachTen;
//!
//! impl Problem for ReachTen {
//!     type State = u32;
//!     type Cost = u64;
//!
//!     fn start(&self) -> u32 {
//!         1
//!     }
//!     fn is_goal(&self, n: &u32) -> bool {
//!         *n == 10
//!     }
//!     fn successors(&self, n: &u32, out: &mut Vec<(u32, u64)>) {
//!         out.extend([(n + 1, 1), (n * 2, 1)]);
//!     }
//! }
//!
//! let found = astar(&ReachTen, &Limits::default())?;
//! assert_eq!(found.status, Status::Solved);
//! assert_eq!(found.path, [1, 2, 4, 5, 10]);
//! assert_eq!(found.cost, Some(4));
//! # Ok::<(), puzzle_solve::search::CostError>(())
//! ```

mod algorithm;
pub(crate) mod alternation;
pub(crate) mod annealing;
mod best_first;
pub(crate) mod bidirectional;
mod bounded;
mod cost;
pub(crate) mod counting;
mod deepening;
pub(crate) mod dijkstra;
pub(crate) mod dive;
pub(crate) mod dominance;
pub(crate) mod engine;
pub(crate) mod folding;
#[cfg_attr(target_family = "wasm", path = "free_memory_wasm.rs")]
pub(crate) mod free_memory;
mod frontier;
mod index;
pub(crate) mod journal;
pub(crate) mod limits;
pub(crate) mod matching;
pub(crate) mod memory;
mod nodes;
pub(crate) mod novelty;
mod open;
pub(crate) mod order;
pub(crate) mod pages;
pub(crate) mod parallel;
pub(crate) mod parallel_beam;
mod problem;
pub(crate) mod question;
mod radix;
pub(crate) mod random_walk;
mod ranked;
mod recent_estimates;
pub(crate) mod resolution;
pub(crate) mod schedule;
mod short_queue;
mod sieve;
pub(crate) mod space;
pub(crate) mod state_graph;
pub(crate) mod stop;
pub(crate) mod threads;
mod transpositions;
pub(crate) mod verdict;
pub(crate) mod watch;

pub use algorithm::Algorithm;
pub use cost::{Cost, CostError};
pub use limits::{Limit, Limits, Stats, Status};
pub use problem::{Found, Method, Problem, Reversible, SearchError, astar, bidirectional, run};
