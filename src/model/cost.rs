//! Costs and estimates as whole numbers of units, so that sums are exact.

use crate::lang::value::Value;
use crate::search::resolution::Resolution;
use crate::search::space::{BILLION, DEAD_END, MAX_COST};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    Whole,
    /// `shortfall` is the largest share of a cost that rounding can take away.
    Billionths {
        shortfall: f64,
        resolution: Option<Resolution>,
    },
}

/// Assumed when a fractional cost depends on the state. It covers costs from 0.0005 up.
const UNKNOWN_SHORTFALL: f64 = 1e-6;

/// Stands for every cost that is too large, and cannot itself overflow a sum.
pub const OVERFLOWED_COST: u64 = MAX_COST + 1;

/// To maximise a score, each move costs this less its score, and so does each move left unused.
/// Every solution then pays the same tolls, and no sum of scores comes to half of one.
pub const TOLL: u64 = 1 << 45;
pub const LARGEST_SCORE: i64 = 1_000_000_000;

impl Scale {
    pub fn unit(self) -> u64 {
        match self {
            Scale::Whole => 1,
            Scale::Billionths { .. } => BILLION,
        }
    }

    /// The largest whole cost that is converted as it is. It is already over the limit.
    pub fn whole_cap(self) -> u64 {
        MAX_COST / self.unit() + 1
    }

    /// `None` if negative.
    pub fn cost(self, cost: &Value) -> Option<u64> {
        match *cost {
            Value::Float(cost) => (cost >= 0.0).then(|| {
                ((cost * self.unit() as f64).round_ties_even() as u64).min(OVERFLOWED_COST)
            }),
            _ => {
                u64::try_from(cost.int()).ok().map(|cost| cost.min(self.whole_cap()) * self.unit())
            }
        }
    }

    /// An estimate `h` becomes `ceil(h * factor - offset)` units. A true distance is a whole
    /// number of units, so rounding up is sound once floating-point noise is taken off.
    pub fn estimate_factor_and_offset(self) -> (f64, f64) {
        match self {
            Scale::Whole => (1.0 - 1e-12, 1e-9),
            Scale::Billionths { shortfall, .. } => {
                (BILLION as f64 * (1.0 - shortfall - 1e-14), 0.5)
            }
        }
    }

    pub fn estimate(self, estimate: &Value) -> u64 {
        let (factor, offset) = self.estimate_factor_and_offset();
        match (self, estimate) {
            (_, &Value::Float(f64::INFINITY)) => DEAD_END,
            (Scale::Whole, &Value::Int(whole)) => (whole.max(0) as u64).min(MAX_COST),
            _ => ((estimate.float() * factor - offset).ceil() as u64).min(MAX_COST),
        }
    }

    pub fn resolution(self) -> Option<Resolution> {
        match self {
            Scale::Whole => None,
            Scale::Billionths { resolution, .. } => resolution,
        }
    }

    /// A total, as a `[report]` sees it.
    pub fn value(self, units: i64) -> Value {
        match self {
            Scale::Whole => Value::Int(units),
            Scale::Billionths { .. } => Value::Float(units as f64 / BILLION as f64),
        }
    }
}

/// Finds the scale for a puzzle that has fractional costs, from all that its moves can cost.
#[derive(Default)]
pub struct ScaleFinder {
    shortfall: f64,
    /// The greatest common divisor of the costs that need no rounding.
    exact: u64,
    rounded: Option<u64>,
    /// Whether costs may be rounded in more than one way.
    is_irregular: bool,
}

impl ScaleFinder {
    pub fn add(&mut self, cost: f64) {
        let billionths = cost * BILLION as f64;
        let (lost, units) =
            (billionths - billionths.round_ties_even(), billionths.round_ties_even() as u64);
        self.shortfall = self.shortfall.max(lost / billionths);
        if lost.abs() < 1e-4 {
            self.exact = num_integer::gcd(self.exact, units);
        } else {
            self.is_irregular |= self.rounded.replace(units).is_some_and(|other| other != units);
        }
    }

    pub fn add_unknown(&mut self) {
        (self.shortfall, self.is_irregular) = (self.shortfall.max(UNKNOWN_SHORTFALL), true);
    }

    pub fn scale(self) -> Scale {
        let rounded = self.rounded.filter(|_| !self.is_irregular);
        let resolution = rounded.and_then(|rounded| Resolution::new(self.exact, rounded));
        Scale::Billionths { shortfall: self.shortfall, resolution }
    }
}
