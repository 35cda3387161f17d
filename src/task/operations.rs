//! The operations in terms. None can fail: what would be a fault is a separate term.
//!
//! A float travels as its bits, and a boolean as 0 or 1.

use std::iter::zip;

use crate::lang::syntax::Operator;
use crate::model::arithmetic;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Popcount,
    TrailingZeros,
    ToFloat,
    FromBits,
    FloatNegate,
    FloatAbs,
    Sqrt,
    Ceil,
    Nearest,
    /// Saturates.
    ToInt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    /// These three wrap.
    Add,
    Sub,
    Mul,
    MulOverflows,
    /// These two round towards zero. Whoever makes them rules out a divisor that would trap.
    Quotient,
    Remainder,
    /// Shifts use the low six bits of their count.
    Shl,
    Shr,
    ShrUnsigned,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// Keeps an index in bounds: a negative number counts as huge.
    MinUnsigned,
    /// `abs(a - b)`.
    Distance,
    Eq,
    Less,
    Power,
    PowerFails,
    /// Negative if it does not fit.
    Gcd,
    FloatEq,
    FloatLess,
    /// Not a number wherever the operator would fault.
    Float(Operator),
}

/// The least and the greatest value of a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    pub const ANY: Bounds = Bounds { low: i64::MIN, high: i64::MAX };
    pub const BOOLEAN: Bounds = Bounds { low: 0, high: 1 };

    pub fn below(count: u64) -> Bounds {
        Bounds { low: 0, high: count.saturating_sub(1) as i64 }
    }

    pub fn union(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_within(self, other: Bounds) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// Those of its values that are among so many codes.
    pub fn codes(self, count: usize) -> std::ops::Range<usize> {
        let within = |value: i64| value.clamp(0, count as i64) as usize;
        within(self.low)..within(self.high.saturating_add(1))
    }

    /// How many values there are, less one.
    pub fn spread(self) -> u64 {
        self.high.abs_diff(self.low)
    }

    /// The bounds of an operation whose extremes lie at the corners, unless it can overflow.
    pub fn corners(self, other: Bounds, apply: impl Fn(i128, i128) -> i128) -> Option<Bounds> {
        let ends = |bounds: Bounds| [bounds.low, bounds.high].map(i128::from);
        let all = ends(self).map(|a| ends(other).map(|b| apply(a, b)));
        let (low, high) = (all.iter().flatten().min()?, all.iter().flatten().max()?);
        Some(Bounds { low: (*low).try_into().ok()?, high: (*high).try_into().ok()? })
    }
}

pub fn to_bits(value: f64) -> i64 {
    value.to_bits() as i64
}

pub fn from_bits(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

impl Unary {
    pub fn gives_float(self) -> bool {
        !matches!(self, Unary::Not | Unary::Popcount | Unary::TrailingZeros | Unary::ToInt)
    }

    pub fn apply(self, a: i64) -> i64 {
        let x = from_bits(a);
        match self {
            Unary::Not => a ^ 1,
            Unary::Popcount => a.count_ones().into(),
            Unary::TrailingZeros => a.trailing_zeros().into(),
            Unary::ToFloat => to_bits(a as f64),
            Unary::FromBits => a,
            Unary::FloatNegate => to_bits(-x),
            Unary::FloatAbs => to_bits(x.abs()),
            Unary::Sqrt => to_bits(x.sqrt()),
            Unary::Ceil => to_bits(x.ceil()),
            Unary::Nearest => to_bits(x.round_ties_even()),
            Unary::ToInt => x as i64,
        }
    }

    pub fn bounds(self, a: Bounds) -> Bounds {
        match self {
            Unary::Not => Bounds::BOOLEAN,
            Unary::Popcount if a.low >= 0 => Bounds::below(u64::from(65 - a.high.leading_zeros())),
            Unary::Popcount | Unary::TrailingZeros => Bounds::below(65),
            _ => Bounds::ANY,
        }
    }
}

impl Binary {
    pub fn gives_float(self) -> bool {
        matches!(self, Binary::Float(_))
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | MulOverflows | And | Or | Xor | Min | Max | Distance | Eq)
    }

    /// Roughly how many simple instructions it is worth.
    pub fn weight(self) -> u32 {
        match self {
            Binary::Float(Operator::FloorDivide | Operator::Remainder | Operator::Power) => 30,
            Binary::Power | Binary::PowerFails | Binary::Gcd => 30,
            Binary::Quotient | Binary::Remainder => 8,
            Binary::Distance => 3,
            _ => 1,
        }
    }

    /// The results for many pairs. The commonest operations get a loop each.
    pub fn apply_to_all(self, a: &[i64], b: &[i64]) -> Vec<i64> {
        macro_rules! loops {
            ($($op:ident),*) => {
                match self {
                    $(Binary::$op => zip(a, b).map(|(&a, &b)| Binary::$op.apply(a, b)).collect(),)*
                    _ => zip(a, b).map(|(&a, &b)| self.apply(a, b)).collect(),
                }
            };
        }
        loops!(Add, Sub, Mul, Shl, Shr, And, Or, Min, Max, Eq, Less)
    }

    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        let (x, y) = (from_bits(a), from_bits(b));
        match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::MulOverflows => a.checked_mul(b).is_none().into(),
            Binary::Quotient => a.checked_div(b).unwrap_or(0),
            Binary::Remainder => a.checked_rem(b).unwrap_or(0),
            Binary::Shl => a.wrapping_shl(b as u32),
            Binary::Shr => a.wrapping_shr(b as u32),
            Binary::ShrUnsigned => (a as u64).wrapping_shr(b as u32) as i64,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::MinUnsigned => (a as u64).min(b as u64) as i64,
            Binary::Distance => a.wrapping_sub(b).wrapping_abs(),
            Binary::Eq => (a == b).into(),
            Binary::Less => (a < b).into(),
            Binary::Power => arithmetic::integers(Operator::Power, a, b).unwrap_or(0),
            Binary::PowerFails => arithmetic::integers(Operator::Power, a, b).is_err().into(),
            Binary::Gcd => arithmetic::integers(Operator::Gcd, a, b).unwrap_or(-1),
            Binary::FloatEq => (x == y).into(),
            Binary::FloatLess => (x < y).into(),
            Binary::Float(operator) => {
                to_bits(arithmetic::floats(operator, x, y).unwrap_or(f64::NAN))
            }
        }
    }

    /// Memory safety rests on these: an index that they keep in bounds is not checked again.
    pub fn bounds(self, a: Bounds, b: Bounds) -> Bounds {
        let known = |is_true: bool, is_false: bool| Bounds {
            low: is_true.into(),
            high: (!is_false).into(),
        };
        let up_to = |high: i64| Some(Bounds { low: 0, high });
        // Above the bits that either operand uses, a bitwise result only repeats its sign.
        let signed = || {
            let used =
                [a.low, a.high, b.low, b.high].into_iter().fold(0, |all, it| all | it.max(!it));
            let high = i64::MAX >> (used.leading_zeros() - 1);
            Some(Bounds { low: !high, high })
        };
        let is_shift = b.is_within(Bounds::below(64));
        let bounds = match self {
            Binary::Add => a.corners(b, |a, b| a + b),
            Binary::Sub => a.corners(b, |a, b| a - b),
            Binary::Mul => a.corners(b, |a, b| a * b),
            Binary::MulOverflows => Some(known(false, a.corners(b, |a, b| a * b).is_some())),
            Binary::Quotient if !b.contains(0) => a.corners(b, |a, b| a / b),
            Binary::Quotient if a.low >= 0 && b.low >= 0 => up_to(a.high),
            Binary::Quotient => a.corners(Bounds { low: -1, high: 1 }, |a, sign| a * sign),
            Binary::Remainder => {
                let largest = (b.low.unsigned_abs().max(b.high.unsigned_abs()).max(1) - 1) as i64;
                Some(Bounds { low: a.low.clamp(-largest, 0), high: a.high.clamp(0, largest) })
            }
            Binary::Shl if is_shift => a.corners(b, |a, b| a << b),
            Binary::Shr if is_shift => a.corners(b, |a, b| a >> b),
            Binary::ShrUnsigned if is_shift && a.low >= 0 => a.corners(b, |a, b| a >> b),
            Binary::ShrUnsigned if is_shift && b.low > 0 => up_to((u64::MAX >> b.low) as i64),
            Binary::And => [a, b]
                .iter()
                .filter(|it| it.low >= 0)
                .map(|it| it.high)
                .min()
                .map_or_else(signed, up_to),
            Binary::Or | Binary::Xor if a.low >= 0 && b.low >= 0 => {
                up_to(i64::MAX >> ((a.high | b.high).leading_zeros() - 1))
            }
            Binary::Or | Binary::Xor => signed(),
            Binary::Min => a.corners(b, i128::min),
            Binary::Max => a.corners(b, i128::max),
            Binary::MinUnsigned if b.low >= 0 && a.low >= 0 => a.corners(b, i128::min),
            Binary::MinUnsigned if b.low >= 0 => up_to(b.high),
            Binary::Distance => a.corners(b, |a, b| (a - b).abs()).and_then(|it| up_to(it.high)),
            Binary::Gcd => {
                let ends = [a.low, a.high, b.low, b.high].map(i64::checked_abs);
                ends.into_iter().try_fold(0, |most, end| Some(end?.max(most))).and_then(up_to)
            }
            Binary::Eq => Some(known(false, a.high < b.low || b.high < a.low)),
            Binary::Less => Some(known(a.high < b.low, a.low >= b.high)),
            Binary::PowerFails | Binary::FloatEq | Binary::FloatLess => Some(Bounds::BOOLEAN),
            _ => None,
        };
        bounds.unwrap_or(Bounds::ANY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_hold_every_result() {
        use Binary::*;
        let mut random = fastrand::Rng::with_seed(1);
        let mut operand = move || {
            let mut number = || match random.u8(..4) {
                0 => random.i64(..) >> random.u8(..64),
                1 => [i64::MIN, i64::MAX, 63, 64][random.usize(..4)],
                _ => random.i64(-3..12),
            };
            let mut three = [number(), number(), number()];
            three.sort_unstable();
            (three[1], Bounds { low: three[0], high: three[2] })
        };
        for _ in 0..20_000 {
            let ((a, a_bounds), (b, b_bounds)) = (operand(), operand());
            for op in [
                Add,
                Sub,
                Mul,
                MulOverflows,
                Quotient,
                Remainder,
                Shl,
                Shr,
                ShrUnsigned,
                And,
                Or,
                Xor,
                Min,
                Max,
                MinUnsigned,
                Distance,
                Eq,
                Less,
            ] {
                let bounds = op.bounds(a_bounds, b_bounds);
                assert!(
                    bounds.contains(op.apply(a, b)),
                    "{op:?} of {a} in {a_bounds:?}, {b} in {b_bounds:?}"
                );
            }
            assert!(Unary::Popcount.bounds(a_bounds).contains(Unary::Popcount.apply(a)));
        }
    }
}
