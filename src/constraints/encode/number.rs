//! The value of a term, in whichever encoding suits it.

use super::bits::Bits;
use super::cases::Cases;
use super::circuit::{Circuit, Lit};
use crate::task::operations::{Binary, Bounds};

/// A number with more values than this is written in binary.
pub const MOST_CASES: usize = 1 << 10;
/// A function of two numbers gets a clause for each pair of values, up to this many.
pub const MOST_PAIRS: usize = 1 << 13;
/// The same, where there is no circuit to use instead.
const MOST_PAIRS_AT_NEED: usize = 1 << 18;
/// A number in binary gets cases if it needs them, and has no more bits than this.
pub const MOST_DECODED_BITS: usize = 14;

/// Whether each literal is true in some assignment.
pub type Truth<'a> = &'a dyn Fn(Lit) -> bool;

#[derive(Clone)]
pub enum Number {
    Cases(Cases),
    Bits(Bits),
}

impl Number {
    pub fn constant(value: i64) -> Number {
        Number::Cases(Cases::constant(value))
    }

    pub fn boolean(lit: Lit) -> Number {
        Number::Cases(Cases::boolean(lit))
    }

    pub fn as_cases(&self) -> Option<&Cases> {
        if let Number::Cases(cases) = self { Some(cases) } else { None }
    }

    pub fn to_cases(&self, circuit: &mut Circuit) -> Option<Cases> {
        match self {
            Number::Cases(cases) => Some(cases.clone()),
            Number::Bits(bits) => bits.to_cases(circuit, MOST_DECODED_BITS),
        }
    }

    pub fn to_bits(&self, circuit: &mut Circuit) -> Bits {
        match self {
            Number::Cases(cases) => Bits::of(circuit, cases),
            Number::Bits(bits) => bits.clone(),
        }
    }

    /// The literal that says that it has this value.
    pub fn is(&self, circuit: &mut Circuit, value: i64) -> Lit {
        match self {
            Number::Cases(cases) => cases.passes(circuit, |it| it == value),
            Number::Bits(bits) => bits.spelling(value).map_or(Lit::FALSE, |all| circuit.all(all)),
        }
    }

    /// Literals that together give it this value. If it has several cases for that, the first.
    pub fn spelling(&self, value: i64) -> Vec<Lit> {
        let lits = match self {
            Number::Cases(cases) => cases.iter().find(|it| it.0 == value).map(|it| vec![it.1]),
            Number::Bits(bits) => bits.spelling(value),
        };
        lits.unwrap_or_else(|| vec![Lit::FALSE])
    }

    /// The simplest things that can be supposed of it.
    pub fn suppositions(&self) -> Vec<Lit> {
        match self {
            Number::Cases(cases) => cases.lits.to_vec(),
            Number::Bits(bits) => bits.weighted().flat_map(|(_, bit)| [bit, !bit]).collect(),
        }
    }

    /// Its value in an assignment. The literals that make it so are added to `reasons`.
    pub fn read(&self, truth: Truth, reasons: &mut Vec<Lit>) -> i64 {
        match self {
            Number::Cases(cases) => {
                let (value, lit) = cases.iter().find(|it| truth(it.1)).expect("one case holds");
                reasons.push(lit);
                value
            }
            Number::Bits(bits) => {
                reasons.extend(bits.weighted().map(|(_, bit)| bit.is(truth(bit))));
                bits.weighted().filter(|it| truth(it.1)).map(|it| it.0).sum()
            }
        }
    }

    pub fn select(circuit: &mut Circuit, test: Lit, options: [&Number; 2]) -> Number {
        if let [Some(yes), Some(no)] = options.map(Number::as_cases)
            && yes.value_count() + no.value_count() <= 2 * MOST_CASES
        {
            return Number::Cases(Cases::select(circuit, test, [yes, no]));
        }
        let [yes, no] = options.map(|it| it.to_bits(circuit));
        Number::Bits(Bits::select(circuit, test, [&yes, &no]))
    }

    /// An operation whose result is within `bounds`. `None` if it has no encoding at this size.
    pub fn apply(
        circuit: &mut Circuit,
        op: Binary,
        bounds: Bounds,
        both: [&Number; 2],
    ) -> Option<Number> {
        let pointwise = |both: [&Cases; 2]| Cases::pointwise(both, |[a, b]| op.apply(a, b));
        let product = |circuit: &mut Circuit, both: [&Cases; 2], most: usize| {
            let is_small = both[0].value_count().saturating_mul(both[1].value_count()) <= most;
            is_small.then(|| Cases::product(circuit, both, |a, b| op.apply(a, b)))
        };
        // Sets are words, whose bits have little to do with one another.
        let is_bitwise = matches!(op, Binary::And | Binary::Or | Binary::Xor);
        if let [Some(a), Some(b)] = both.map(Number::as_cases)
            && let Some(cases) = pointwise([a, b])
                .or_else(|| product(circuit, [a, b], if is_bitwise { 0 } else { MOST_PAIRS }))
        {
            return Some(Number::Cases(cases));
        }
        let [a, b] = both.map(|it| it.to_bits(circuit));
        Bits::apply(circuit, op, bounds, [&a, &b]).map(Number::Bits).or_else(|| {
            let (a, b) = (both[0].to_cases(circuit)?, both[1].to_cases(circuit)?);
            let cases = pointwise([&a, &b]);
            cases.or_else(|| product(circuit, [&a, &b], MOST_PAIRS_AT_NEED)).map(Number::Cases)
        })
    }
}
