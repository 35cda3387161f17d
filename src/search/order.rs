//! Which open state a best-first search takes next.

use super::resolution::Resolution;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    /// A*.
    Cheapest,
    /// A*, which treats costs that differ only by rounding as ties.
    Rounded(Resolution),
    /// Counts the estimate this many times.
    Weighted(f64),
    /// The same, but goes on looking for better solutions until there can be none.
    Anytime(f64),
    Nearest,
    Shallowest,
    /// Expands only this many states at each depth, those with the lowest estimates.
    Beam(u64),
    Deepest,
    /// Depth first, going on as `Anytime` does.
    BranchAndBound,
}

impl Order {
    #[inline(always)]
    pub fn key(self, parent_key: u64, cost: u64, estimate: u64) -> u64 {
        match self {
            Order::Cheapest => cost + estimate,
            Order::Rounded(resolution) => cost + estimate + resolution.bias(estimate),
            Order::Weighted(weight) | Order::Anytime(weight) => {
                let extra = ((weight - 1.0) * estimate as f64) as u64;
                (cost + estimate).saturating_add(extra)
            }
            Order::Nearest => estimate,
            Order::Shallowest | Order::Beam(_) => parent_key + 1,
            Order::Deepest | Order::BranchAndBound => parent_key - 1,
        }
    }

    /// What the lowest key in the open list says of the cheapest solution.
    #[inline(always)]
    pub fn bound(self, key: u64) -> u64 {
        match self {
            Order::Cheapest => key,
            Order::Rounded(resolution) => key - resolution.bias(key),
            Order::Weighted(weight) | Order::Anytime(weight) => {
                (key as f64 / weight * (1.0 - 1e-15)) as u64
            }
            _ => 0,
        }
    }

    pub fn keeps_first_path(self) -> bool {
        matches!(self, Order::Nearest | Order::Shallowest | Order::Beam(_) | Order::Deepest)
    }
}
