//! The types of cost that a [`Problem`](super::Problem) may have.

use std::fmt;

use super::space::BILLION;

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
pub(super) use units::Units;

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
