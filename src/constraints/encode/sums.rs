//! Sums, and comparisons of them: by totalizers while those are small, and otherwise by adders.

use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexMap;
use num_integer::Integer;

use super::bits::Bits;
use super::cases::Cases;
use super::circuit::{Circuit, Lit};
use super::diagram::Diagram;
use super::number::{MOST_CASES, MOST_PAIRS, Number};
use crate::task::operations::Bounds;

/// No addend is beyond this, so no sum of them overflows.
pub const ADDEND: Bounds = Bounds { low: -(1 << 40), high: 1 << 40 };
/// The pairs of values that the nodes of one totalizer may add.
const MOST_TOTALIZED: u64 = 300_000;
const MOST_THRESHOLDS: u64 = 2048;
const MOST_EDGES: usize = 20_000;

/// `constant + unit * (the sum of the parts)`. Each part's least value is 0, and no two share literals.
#[derive(Clone)]
pub struct Sum {
    constant: i64,
    unit: i64,
    parts: Vec<Cases>,
}

/// The order encoding: each value above 0 that a number can take, and whether it is at least that.
type Unary = Rc<[(i64, Lit)]>;

fn total(parts: &[Cases]) -> i64 {
    parts.iter().map(Cases::greatest).sum()
}

impl Sum {
    /// Addends that are functions of one number become one part, or cancel.
    pub fn new(addends: impl IntoIterator<Item = Cases>) -> Sum {
        let mut merged = IndexMap::<_, Vec<i64>, foldhash::fast::RandomState>::default();
        for Cases { lits, values } in addends {
            let sums = merged.entry(lits).or_insert_with(|| vec![0; values.len()]);
            sums.iter_mut().zip(values.iter()).for_each(|(sum, value)| *sum += value);
        }
        merged.sort_unstable_keys();
        let parts = merged.into_iter().map(|(lits, values)| Cases { lits, values: values.into() });
        let parts: Vec<_> = parts.map(|it| (it.least(), it)).collect();
        let steps = parts.iter().flat_map(|(least, it)| it.values.iter().map(move |it| it - least));
        let unit = steps.fold(0, |unit, step| unit.gcd(&step)).max(1);
        let scaled = parts.iter().map(|(least, it)| it.map(|value| (value - least) / unit));
        let constant = parts.iter().map(|it| it.0).sum();
        Sum { constant, unit, parts: scaled.filter(|it| it.lits.len() > 1).collect() }
    }

    pub fn least(&self) -> i64 {
        self.constant
    }

    /// What the parts add up to where the sum has this value, if they can.
    fn target(&self, value: i64) -> Option<i64> {
        let (target, rest) = (value - self.constant).div_mod_floor(&self.unit);
        (rest == 0 && (0..=total(&self.parts)).contains(&target)).then_some(target)
    }

    /// Its value, if it is a function of one number.
    pub fn as_cases(&self) -> Option<Cases> {
        match &self.parts[..] {
            [] => Some(Cases::constant(self.constant)),
            [only] => Some(only.map(|it| self.constant + self.unit * it)),
            _ => None,
        }
    }
}

/// The encodings so far, which later comparisons of the same parts use again.
#[derive(Default)]
pub struct Sums {
    /// Each with the value at which it is cut off.
    totalizers: HashMap<Vec<Cases>, (i64, Unary)>,
    adders: HashMap<Vec<Cases>, Bits>,
}

impl Sums {
    pub fn at_least(&mut self, circuit: &mut Circuit, sum: &Sum, value: i64) -> Lit {
        self.reaches(circuit, &sum.parts, Integer::div_ceil(&(value - sum.constant), &sum.unit))
    }

    pub fn equals(&mut self, circuit: &mut Circuit, sum: &Sum, value: i64) -> Lit {
        let Some(target) = sum.target(value) else { return Lit::FALSE };
        match &sum.parts[..] {
            [only] => only.passes(circuit, |it| it == target),
            [a, b] => Cases::equal(circuit, [a, &b.map(|it| target - it)]),
            parts => {
                let [low, high] = [target, target + 1].map(|it| self.reaches(circuit, parts, it));
                circuit.all([low, !high])
            }
        }
    }

    pub fn require_at_most(&mut self, circuit: &mut Circuit, guard: Lit, sum: &Sum, value: i64) {
        let most = (value - sum.constant).div_euclid(sum.unit);
        if most == 1 && sum.parts.iter().all(|it| it.greatest() == 1) {
            let lits = Vec::from_iter(sum.parts.iter().map(|it| it.passes(circuit, |it| it > 0)));
            return circuit.at_most_one(guard, &lits);
        }
        let is_over = self.reaches(circuit, &sum.parts, most + 1);
        circuit.clause([!guard, !is_over]);
    }

    pub fn require_equal(&mut self, circuit: &mut Circuit, guard: Lit, sum: &Sum, value: i64) {
        let is_count = sum.parts.iter().all(|it| it.greatest() == 1);
        let holds = match sum.target(value) {
            Some(1) if is_count => {
                self.require_at_most(circuit, guard, sum, value);
                self.at_least(circuit, sum, value)
            }
            Some(target)
                if !is_count
                    && sum.parts.len() > 2
                    && require_by_diagram(circuit, guard, &sum.parts, target) =>
            {
                return;
            }
            _ => self.equals(circuit, sum, value),
        };
        circuit.clause([!guard, holds]);
    }

    pub fn number_of(&mut self, circuit: &mut Circuit, sum: &Sum) -> Number {
        let (whole, scale) = (total(&sum.parts), |it: i64| sum.constant + sum.unit * it);
        let (values, pairs) = totalizer_size(&sum.parts, whole);
        Number::Cases(match &sum.parts[..] {
            _ if let Some(cases) = sum.as_cases() => cases,
            [a, b] if pairs <= MOST_PAIRS as u64 => {
                Cases::product(circuit, [a, b], |a, b| scale(a + b))
            }
            parts if values <= MOST_CASES as u64 && pairs <= MOST_TOTALIZED => {
                let unary = self.totalizer(circuit, parts, whole);
                let cases = thresholds(&unary)
                    .map(|(it, is, is_more)| (scale(it), circuit.all([is, !is_more])));
                Cases::new(cases)
            }
            parts => {
                let mut addends = Vec::from_iter(parts.iter().map(|it| it.map(|it| it * sum.unit)));
                addends.push(Cases::constant(sum.constant));
                let bounds = Bounds { low: scale(0), high: scale(whole) };
                return Number::Bits(add_up(circuit, &addends, bounds));
            }
        })
    }

    /// Whether the parts add up to `target` or more.
    fn reaches(&mut self, circuit: &mut Circuit, parts: &[Cases], target: i64) -> Lit {
        let whole = total(parts);
        if target <= 0 || target > whole {
            return Lit::TRUE.is(target <= 0);
        }
        if let [only] = parts {
            return only.passes(circuit, |it| it >= target);
        }
        // Counting what is missing is cheaper near the top.
        if whole - target + 1 < target {
            let turned = parts.iter().map(|part| (part, part.greatest()));
            let missing: Vec<_> = turned.map(|(part, most)| part.map(|it| most - it)).collect();
            return !self.reaches(circuit, &missing, whole - target + 1);
        }
        if parts.iter().all(|part| part.values.iter().all(|&it| it == 0 || it >= target)) {
            let each: Vec<_> = parts.iter().map(|it| it.passes(circuit, |it| it > 0)).collect();
            return circuit.any(each);
        }
        // Nearby targets get the same cut-off, and so the same totalizer.
        let cap = (target as u64 + 1).next_power_of_two() as i64;
        let (left, right) = parts.split_at(parts.len() / 2);
        let sizes = [left, right].map(|half| totalizer_size(half, cap));
        if sizes[0].0.max(sizes[1].0) > MOST_THRESHOLDS || sizes[0].1 + sizes[1].1 > MOST_TOTALIZED
        {
            let bits = self.adders.entry(parts.to_vec());
            let bits =
                bits.or_insert_with(|| add_up(circuit, parts, Bounds { low: 0, high: whole }));
            return !Bits::less(circuit, [bits, &Bits::constant(target)]);
        }
        let [left, right] = [left, right].map(|half| self.totalizer(circuit, half, cap));
        let gate = circuit.fresh();
        for (value, is_reached, is_passed) in thresholds(&left) {
            let has_rest = at_least(&right, target - value);
            circuit.clause([!is_reached, !has_rest, gate]);
            circuit.clause([is_passed, has_rest, !gate]);
        }
        gate
    }

    /// The totalizer of the parts, which may take every value from `cap` on for `cap`.
    fn totalizer(&mut self, circuit: &mut Circuit, parts: &[Cases], cap: i64) -> Unary {
        let cap = cap.min(total(parts));
        if let Some((_, known)) = self.totalizers.get(parts).filter(|it| it.0 >= cap) {
            return Rc::clone(known);
        }
        let unary = match parts.split_at(parts.len() / 2) {
            ([], only) => unary_of(circuit, &only[0].map(|it| it.min(cap))),
            (left, right) => {
                let [left, right] = [left, right].map(|half| self.totalizer(circuit, half, cap));
                merge(circuit, [&left, &right], cap)
            }
        };
        self.totalizers.insert(parts.to_vec(), (cap, Rc::clone(&unary)));
        unary
    }
}

/// Each value from 0 on, whether the number is at least that, and whether it is more.
fn thresholds(unary: &Unary) -> impl Iterator<Item = (i64, Lit, Lit)> + Clone {
    let above = unary.iter().map(|it| it.1).chain([Lit::FALSE]);
    let each = [(0, Lit::TRUE)].into_iter().chain(unary.iter().copied());
    each.zip(above).map(|((value, is_reached), is_passed)| (value, is_reached, is_passed))
}

fn at_least(unary: &Unary, value: i64) -> Lit {
    let threshold = unary.get(unary.partition_point(|it| it.0 < value));
    if value <= 0 { Lit::TRUE } else { threshold.map_or(Lit::FALSE, |it| it.1) }
}

fn unary_of(circuit: &mut Circuit, part: &Cases) -> Unary {
    let (mut cases, mut above) = (part.by_value(circuit), Lit::FALSE);
    for (value, lit) in cases.iter_mut().rev() {
        if !above != *lit {
            circuit.clause([!*lit, !above]);
        }
        above = if *value > 0 { circuit.any([*lit, above]) } else { above };
        *lit = above;
    }
    cases[1..].into()
}

fn merge(circuit: &mut Circuit, [left, right]: [&Unary; 2], cap: i64) -> Unary {
    let pairs = || thresholds(left).flat_map(|a| thresholds(right).map(move |b| (a, b)));
    let mut values: Vec<_> = pairs().map(|(a, b)| cap.min(a.0 + b.0)).collect();
    values.sort_unstable();
    values.dedup();
    let sum: Unary = values[1..].iter().map(|&value| (value, circuit.fresh())).collect();
    sum.windows(2).for_each(|pair| circuit.clause([!pair[1].1, pair[0].1]));
    for (a, b) in pairs() {
        circuit.clause([!a.1, !b.1, at_least(&sum, cap.min(a.0 + b.0))]);
        circuit.clause([a.2, b.2, !at_least(&sum, a.0 + b.0 + 1)]);
    }
    sum
}

/// At most how many values a totalizer has, and how many pairs of values its nodes add.
fn totalizer_size(parts: &[Cases], cap: i64) -> (u64, u64) {
    let most = cap.min(total(parts)) as u64 + 1;
    match parts.split_at(parts.len() / 2) {
        ([], only) => (only.first().map_or(1, Cases::value_count) as u64, 0),
        (left, right) => {
            let [left, right] = [left, right].map(|half| totalizer_size(half, cap));
            let pairs = left.0.saturating_mul(right.0).min(1 << 40);
            (pairs.min(most), (pairs + left.1 + right.1).min(1 << 40))
        }
    }
}

fn add_up(circuit: &mut Circuit, addends: &[Cases], bounds: Bounds) -> Bits {
    let addends: Vec<_> = addends.iter().map(|it| Bits::of(circuit, it)).collect();
    Bits::total(circuit, bounds, |place| addends.iter().map(|it| it.bit(place)).collect())
}

/// With a node for each partial sum from which `target` can be met. False if those are too many.
fn require_by_diagram(circuit: &mut Circuit, guard: Lit, parts: &[Cases], target: i64) -> bool {
    // The largest come first, which leaves the fewest partial sums.
    let mut parts = parts.to_vec();
    parts.sort_by_key(|it| -it.greatest());
    let mut still_to_come = total(&parts);
    let rests = Vec::from_iter(parts.iter().map(|part| {
        still_to_come -= part.greatest();
        still_to_come
    }));
    let inputs: Vec<_> = parts.iter().map(|it| it.by_value(circuit)).collect();
    let step = |at: usize, left: i64, value: i64| {
        Some(left - value).filter(|it| (0..=rests[at]).contains(it))
    };
    let diagram = Diagram::new(&inputs, target, step, |left| left == 0, MOST_EDGES);
    diagram.map(|it| it.require(circuit, guard)).is_some()
}
