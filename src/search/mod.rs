//! Cheapest paths through any state space.
//!
//! Implement [`Problem`] and call [`astar`]. Puzzle files run on the same engine.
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

pub(crate) mod atlas;
pub(crate) mod best_first;
mod bidirectional;
mod deepening;
mod descent;
pub(crate) mod engine;
pub(crate) mod free_memory;
pub(crate) mod grain;
pub(crate) mod index;
pub(crate) mod journal;
pub(crate) mod limits;
pub(crate) mod memory;
pub(crate) mod nodes;
pub(crate) mod open;
mod problem;
mod radix;
mod ranked;
mod solutions;
pub(crate) mod space;
pub(crate) mod team;
mod transpositions;

pub use limits::{Limit, Limits, Stats, Status};
pub use problem::{Cost, CostError, Found, Problem, astar};
