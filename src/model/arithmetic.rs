//! Python's arithmetic on 64-bit numbers, with a fault wherever it would raise or outgrow them.

use crate::lang::syntax::Operator;
use crate::source::Code;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NegativeShift,
    NegativeExponent,
    NotANumber,
    InfiniteInteger,
}

impl Fault {
    pub fn code(self) -> Code {
        if self == Fault::Overflow { Code::Overflow } else { Code::Arithmetic }
    }

    pub fn message(self) -> &'static str {
        match self {
            Fault::Overflow => "overflow: the result does not fit in 64 bits",
            Fault::DivisionByZero => "division by zero",
            Fault::NegativeShift => "a shift by a negative count",
            Fault::NegativeExponent => "an integer to a negative power is not an integer",
            Fault::NotANumber => "the result is not a number",
            Fault::InfiniteInteger => "`inf` where an integer is needed",
        }
    }
}

#[inline]
pub fn integers(operator: Operator, a: i64, b: i64) -> Result<i64, Fault> {
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide | Operator::FloorDivide | Operator::Remainder if b == 0 => {
            return Err(Fault::DivisionByZero);
        }
        Operator::Divide | Operator::FloorDivide => {
            a.checked_div(b).map(|quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)))
        }
        Operator::Remainder => {
            let rest = a.wrapping_rem(b);
            Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
        }
        Operator::Power if b < 0 => return Err(Fault::NegativeExponent),
        // From 64 up, only the exponent's parity matters to the bases that do not overflow.
        Operator::Power => a.checked_pow(b.min(64 + b % 2) as u32),
        Operator::ShiftLeft | Operator::ShiftRight if b < 0 => return Err(Fault::NegativeShift),
        Operator::ShiftLeft => (i128::from(a) << b.min(64)).try_into().ok(),
        Operator::ShiftRight => Some(a >> b.min(63)),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        Operator::Gcd => num_integer::gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok(),
        Operator::Min => Some(a.min(b)),
        Operator::Max => Some(a.max(b)),
    };
    result.ok_or(Fault::Overflow)
}

pub fn floats(operator: Operator, a: f64, b: f64) -> Result<f64, Fault> {
    let remainder = || {
        let rest = a % b;
        match rest {
            0.0 => 0.0f64.copysign(b),
            _ if (rest < 0.0) != (b < 0.0) => rest + b,
            _ => rest,
        }
    };
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide | Operator::FloorDivide | Operator::Remainder if b == 0.0 => {
            return Err(Fault::DivisionByZero);
        }
        Operator::Power if a == 0.0 && b < 0.0 && b.is_finite() => {
            return Err(Fault::DivisionByZero);
        }
        Operator::Divide => a / b,
        Operator::FloorDivide if a.is_infinite() => a / b,
        Operator::FloorDivide => floor_divide(a, b),
        Operator::Remainder => remainder(),
        Operator::Power if a.powf(b).is_infinite() && a.is_finite() && b.is_finite() => {
            return Err(Fault::Overflow);
        }
        Operator::Power => a.powf(b),
        Operator::Min => {
            if b < a {
                b
            } else {
                a
            }
        }
        Operator::Max => {
            if a < b {
                b
            } else {
                a
            }
        }
        _ => unreachable!("type-checked as integers"),
    };
    if result.is_nan() { Err(Fault::NotANumber) } else { Ok(result) }
}

/// Divides what is left once the remainder is gone, so that the quotient agrees with `%`.
fn floor_divide(a: f64, b: f64) -> f64 {
    let rest = a % b;
    let quotient = (a - rest) / b - f64::from(rest != 0.0 && (rest < 0.0) != (b < 0.0));
    match quotient {
        0.0 => 0.0f64.copysign(a / b),
        _ => quotient.floor() + f64::from(quotient - quotient.floor() > 0.5),
    }
}

/// `None` is `inf`. No times `inf` is zero, so that `inf * condition` can declare a dead end.
pub fn integers_or_inf(
    operator: Operator,
    a: Option<i64>,
    b: Option<i64>,
) -> Result<Option<i64>, Fault> {
    match (operator, a.or(b)) {
        _ if let (Some(a), Some(b)) = (a, b) => integers(operator, a, b).map(Some),
        (Operator::Min, finite) => Ok(finite),
        (Operator::Multiply, Some(0)) => Ok(Some(0)),
        (Operator::FloorDivide, Some(0)) => Err(Fault::DivisionByZero),
        (Operator::Multiply | Operator::FloorDivide, Some(..0)) => Err(Fault::Overflow),
        _ => Ok(None),
    }
}

/// How many numbers `range(start, stop, step)` holds. The step is not zero.
pub fn range_length(start: i64, stop: i64, step: i64) -> Result<i64, Fault> {
    let (low, high) = if step > 0 { (start, stop) } else { (stop, start) };
    if low >= high {
        return Ok(0);
    }
    let span = high.checked_sub(low).ok_or(Fault::Overflow)?;
    Ok((span - 1) / step.checked_abs().ok_or(Fault::Overflow)? + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_follow_python() {
        for (operator, a, b, expected) in [
            (Operator::FloorDivide, -7, 2, Ok(-4)),
            (Operator::FloorDivide, 7, -2, Ok(-4)),
            (Operator::FloorDivide, i64::MIN, -1, Err(Fault::Overflow)),
            (Operator::Remainder, -7, 2, Ok(1)),
            (Operator::Remainder, 7, -2, Ok(-1)),
            (Operator::Remainder, i64::MIN, -1, Ok(0)),
            (Operator::Power, -1, i64::MAX, Ok(-1)),
            (Operator::Power, 2, 63, Err(Fault::Overflow)),
            (Operator::ShiftLeft, 0, 1000, Ok(0)),
            (Operator::ShiftLeft, 1, 63, Err(Fault::Overflow)),
            (Operator::ShiftRight, -5, 1000, Ok(-1)),
        ] {
            assert_eq!(integers(operator, a, b), expected, "{a} {} {b}", operator.sign());
        }
    }

    #[test]
    fn floats_follow_python() {
        assert_eq!(floats(Operator::FloorDivide, 1.0, 0.1), Ok(9.0));
        assert_eq!(floats(Operator::Remainder, -1.5, 2.0), Ok(0.5));
        assert_eq!(floats(Operator::Power, -1.0, 0.5), Err(Fault::NotANumber));
    }
}
