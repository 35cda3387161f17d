//! Numbers with many values, in binary, and the circuits of a processor for them.

use std::collections::VecDeque;

use super::cases::Cases;
use super::circuit::{Circuit, Lit};
use crate::task::operations::{Binary, Bounds};

/// In two's complement, lowest bit first. The last bit is the sign, and repeats for ever.
#[derive(Clone)]
pub struct Bits(Vec<Lit>);

/// The bits that hold every value within some bounds, the sign among them.
fn width(bounds: Bounds) -> usize {
    let of = |value: i64| 65 - (if value < 0 { !value } else { value }).leading_zeros() as usize;
    of(bounds.low).max(of(bounds.high))
}

fn has_bit(value: i64, place: usize) -> bool {
    value >> place.min(63) & 1 == 1
}

impl Bits {
    pub fn new(mut bits: Vec<Lit>) -> Bits {
        while matches!(bits[..], [.., below, sign] if below == sign) {
            bits.pop();
        }
        Bits(bits)
    }

    /// From each bit that a value within `bounds` needs.
    fn within(bounds: Bounds, bit: impl FnMut(usize) -> Lit) -> Bits {
        let sign = (bounds.low >= 0).then_some(Lit::FALSE);
        Bits::new((0..width(bounds) - sign.iter().len()).map(bit).chain(sign).collect())
    }

    pub fn constant(value: i64) -> Bits {
        Bits::within(Bounds { low: value, high: value }, |at| Lit::TRUE.is(has_bit(value, at)))
    }

    /// It can take every value within `bounds`, and may take others.
    pub fn fresh(circuit: &mut Circuit, bounds: Bounds) -> Bits {
        Bits::within(bounds, |_| circuit.fresh())
    }

    pub fn of(circuit: &mut Circuit, cases: &Cases) -> Bits {
        let bounds = Bounds { low: cases.least(), high: cases.greatest() };
        Bits::within(bounds, |at| cases.passes(circuit, |value| has_bit(value, at)))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bit(&self, place: usize) -> Lit {
        self.0[place.min(self.len() - 1)]
    }

    fn sign(&self) -> Lit {
        self.bit(usize::MAX)
    }

    /// Each bit, with what it adds to the value.
    pub fn weighted(&self) -> impl Iterator<Item = (i64, Lit)> {
        let weight = |at: usize| if at + 1 == self.len() { -1 << at } else { 1 << at };
        self.0.iter().enumerate().map(move |(at, &bit)| (weight(at), bit))
    }

    /// The literals that give it this value. `None` if it has too few bits.
    pub fn spelling(&self, value: i64) -> Option<Vec<Lit>> {
        let lits = self.0.iter().enumerate().map(|(at, bit)| bit.is(has_bit(value, at)));
        (width(Bounds { low: value, high: value }) <= self.len()).then(|| lits.collect())
    }

    /// A case for each pattern of its bits, if no more than `most` of them can vary.
    pub fn to_cases(&self, circuit: &mut Circuit, most: usize) -> Option<Cases> {
        let varying = self.0.iter().filter(|bit| bit.variable() != 0);
        if varying.count() > most {
            return None;
        }
        let mut cases = vec![(0, Lit::TRUE)];
        for (weight, bit) in self.weighted() {
            let both =
                cases.iter().flat_map(|&(sum, is)| [(sum, is, !bit), (sum + weight, is, bit)]);
            let next = both.map(|(sum, is, bit)| (sum, circuit.all([is, bit])));
            cases = next.filter(|it| it.1 != Lit::FALSE).collect();
        }
        Some(Cases::new(cases))
    }

    pub fn select(circuit: &mut Circuit, test: Lit, [yes, no]: [&Bits; 2]) -> Bits {
        let places = 0..yes.len().max(no.len());
        Bits::new(places.map(|at| circuit.select(test, yes.bit(at), no.bit(at))).collect())
    }

    pub fn equal(circuit: &mut Circuit, [a, b]: [&Bits; 2]) -> Lit {
        let places = 0..a.len().max(b.len());
        let differences: Vec<_> = places.map(|at| circuit.xor(a.bit(at), b.bit(at))).collect();
        !circuit.any(differences)
    }

    /// The highest bit in which they differ decides.
    pub fn less(circuit: &mut Circuit, [a, b]: [&Bits; 2]) -> Lit {
        let len = a.len().max(b.len());
        (0..len).fold(Lit::FALSE, |below, at| {
            let differs = circuit.xor(a.bit(at), b.bit(at));
            circuit.select(differs, if at + 1 == len { a.bit(at) } else { b.bit(at) }, below)
        })
    }

    /// The sum of the literals in each column, times two to the power of its place.
    pub fn total(
        circuit: &mut Circuit,
        bounds: Bounds,
        column: impl Fn(usize) -> Vec<Lit>,
    ) -> Bits {
        let mut carries = Vec::new();
        Bits::within(bounds, |place| {
            let mut waiting =
                VecDeque::from_iter(column(place).into_iter().chain(carries.drain(..)));
            waiting.retain(|&it| it != Lit::FALSE);
            while waiting.len() > 1 {
                let [a, b, c] = [(); 3].map(|()| waiting.pop_front().unwrap_or(Lit::FALSE));
                let differs = circuit.xor(a, b);
                waiting.push_back(circuit.xor(differs, c));
                carries.push(circuit.select(differs, c, a));
            }
            waiting.pop_front().unwrap_or(Lit::FALSE)
        })
    }

    /// `a + b`, or `a - b` where `subtracts` holds.
    fn add(circuit: &mut Circuit, bounds: Bounds, [a, b]: [&Bits; 2], subtracts: Lit) -> Bits {
        let b = Bits::new(b.0.iter().map(|&bit| circuit.xor(bit, subtracts)).collect());
        let carry = |at| if at == 0 { subtracts } else { Lit::FALSE };
        Bits::total(circuit, bounds, |at| vec![a.bit(at), b.bit(at), carry(at)])
    }

    /// What it can hold, and the negation of that.
    fn reach(&self) -> Bounds {
        let most = 1i64 << (self.len() - 1).min(62);
        if self.len() < 63 { Bounds { low: -most, high: most } } else { Bounds::ANY }
    }

    fn negated_if(&self, circuit: &mut Circuit, test: Lit) -> Bits {
        match test {
            Lit::FALSE => self.clone(),
            _ => Bits::add(circuit, self.reach(), [&Bits::constant(0), self], test),
        }
    }

    /// Long division, which rounds towards zero. `None` if twice the divisor may not fit.
    fn divide(circuit: &mut Circuit, [a, b]: [&Bits; 2]) -> Option<[Bits; 2]> {
        if b.len() >= 61 {
            return None;
        }
        let [dividend, divisor] = [a, b].map(|it| it.negated_if(circuit, it.sign()));
        let (mut rest, mut quotient) = (Bits::constant(0), vec![Lit::FALSE; a.len() + 1]);
        for at in (0..a.len()).rev() {
            let kept = (0..b.len()).map(|place| rest.bit(place));
            let wider = [dividend.bit(at)].into_iter().chain(kept).chain([Lit::FALSE]);
            let wider = Bits::new(wider.collect());
            let bounds = wider.reach().union(divisor.reach());
            let less = Bits::add(circuit, bounds, [&wider, &divisor], Lit::TRUE);
            quotient[at] = !less.sign();
            rest = Bits::select(circuit, less.sign(), [&wider, &less]);
        }
        let rest = Bits::new((0..b.len()).map(|at| rest.bit(at)).chain([Lit::FALSE]).collect());
        let signs_differ = circuit.xor(a.sign(), b.sign());
        let quotient = Bits::new(quotient).negated_if(circuit, signs_differ);
        Some([quotient, rest.negated_if(circuit, a.sign())])
    }

    fn shifted(&self, op: Binary, by: usize) -> Bits {
        let bit = |at: usize| match op {
            Binary::Shl => at.checked_sub(by).map_or(Lit::FALSE, |from| self.bit(from)),
            Binary::ShrUnsigned if at + by > 63 => Lit::FALSE,
            _ => self.bit(at + by),
        };
        Bits::new((0..64).map(bit).collect())
    }

    /// An operation whose result is within `bounds`. `None` if there is no circuit for it.
    pub fn apply(
        circuit: &mut Circuit,
        op: Binary,
        bounds: Bounds,
        both @ [a, b]: [&Bits; 2],
    ) -> Option<Bits> {
        use Binary::*;
        let boolean = |lit| Bits::new(vec![lit, Lit::FALSE]);
        let result = match op {
            Add | Sub => Bits::add(circuit, bounds, both, Lit::TRUE.is(op == Sub)),
            Mul => {
                let columns = Vec::from_iter((0..width(bounds)).map(|place| {
                    Vec::from_iter(
                        (0..=place).map(|at| circuit.all([a.bit(at), b.bit(place - at)])),
                    )
                }));
                Bits::total(circuit, bounds, |place| columns[place].clone())
            }
            MulOverflows if a.len() + b.len() <= 64 => Bits::constant(0),
            Quotient | Remainder => {
                Bits::divide(circuit, both)?[usize::from(op == Remainder)].clone()
            }
            Shl | Shr | ShrUnsigned => (0..6).fold(a.clone(), |so_far, place| {
                Bits::select(circuit, b.bit(place), [&so_far.shifted(op, 1 << place), &so_far])
            }),
            And => Bits::within(bounds, |at| circuit.all([a.bit(at), b.bit(at)])),
            Or => Bits::within(bounds, |at| circuit.any([a.bit(at), b.bit(at)])),
            Xor => Bits::within(bounds, |at| circuit.xor(a.bit(at), b.bit(at))),
            Min | Max | MinUnsigned => {
                let signs_differ = circuit.xor(a.sign(), b.sign());
                let turns = if op == MinUnsigned { signs_differ } else { Lit::TRUE.is(op == Max) };
                let is_less = Bits::less(circuit, both);
                let takes_first = circuit.xor(is_less, turns);
                Bits::select(circuit, takes_first, both)
            }
            Distance => {
                let wide = a.reach().corners(b.reach(), |a, b| a - b).unwrap_or(Bounds::ANY);
                let difference = Bits::add(circuit, wide, both, Lit::TRUE);
                difference.negated_if(circuit, difference.sign())
            }
            Eq => boolean(Bits::equal(circuit, both)),
            Less => boolean(Bits::less(circuit, both)),
            _ => return None,
        };
        Some(Bits::within(bounds, |at| result.bit(at)))
    }
}
