//! Works terms out from what is known of some slots: abstract interpretation, over bounds and bits.

use foldhash::HashMap;

use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Loop, Node, Term, Terms};

/// Terms that may be worked out for one puzzle.
pub const MOST_WORK: usize = 60_000_000;
/// Nothing is known of what a longer loop gives.
const LONGEST_LOOP: i64 = 4096;

/// What a number may be.
#[derive(Clone, Copy, PartialEq)]
pub struct Partial {
    bounds: Bounds,
    except: Option<i64>,
    /// The bits that are surely 0, and those that are surely 1.
    zeros: i64,
    ones: i64,
}

impl Partial {
    pub fn exactly(value: i64) -> Partial {
        Partial {
            bounds: Bounds { low: value, high: value },
            except: None,
            zeros: !value,
            ones: value,
        }
    }

    pub fn within(bounds: Bounds) -> Partial {
        let zeros = if bounds.low < 0 {
            0
        } else {
            !(i64::MAX >> (bounds.high.leading_zeros().max(1) - 1))
        };
        if bounds.spread() == 0 {
            Partial::exactly(bounds.low)
        } else {
            Partial { bounds, except: None, zeros, ones: 0 }
        }
    }

    pub fn anything_but(value: i64) -> Partial {
        Partial { except: Some(value), ..Partial::within(Bounds::ANY) }
    }

    pub fn with_bits(zeros: i64, ones: i64) -> Partial {
        Partial { zeros, ones, ..Partial::within(Bounds::ANY) }
    }

    pub fn value(self) -> Option<i64> {
        (self.bounds.spread() == 0).then_some(self.bounds.low)
    }

    pub fn known_bits(self) -> i64 {
        self.zeros | self.ones
    }

    pub fn allows(self, value: i64) -> bool {
        self.bounds.contains(value)
            && self.except != Some(value)
            && value & self.zeros == 0
            && !value & self.ones == 0
    }

    /// What is both. `None` only if nothing is.
    pub fn meet(self, other: Partial) -> Option<Partial> {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones | other.ones);
        let (mut low, mut high) =
            (self.bounds.low.max(other.bounds.low), self.bounds.high.min(other.bounds.high));
        if zeros < 0 || ones < 0 {
            (low, high) = (low.max(ones), high.min(!zeros));
        }
        for except in [self.except, other.except].into_iter().flatten() {
            if low < high {
                (low, high) = (low + i64::from(low == except), high - i64::from(high == except));
            }
        }
        if zeros & ones != 0 || low > high {
            return None;
        }
        if low == high {
            return (self.allows(low) && other.allows(low)).then(|| Partial::exactly(low));
        }
        let within = Partial::within(Bounds { low, high });
        Some(Partial {
            except: self.except.or(other.except),
            zeros: zeros | within.zeros,
            ones,
            ..within
        })
    }

    /// What is either.
    fn join(self, other: Partial) -> Partial {
        let is_barred = |it: &i64| !self.allows(*it) && !other.allows(*it);
        Partial {
            bounds: self.bounds.union(other.bounds),
            except: self.except.filter(is_barred).or(other.except.filter(is_barred)),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    fn unary(self, op: Unary) -> Partial {
        let [low, high] = match (op, self.value()) {
            (_, Some(value)) => return Partial::exactly(op.apply(value)),
            (Unary::Popcount, _) => [self.ones, !self.zeros].map(i64::count_ones),
            (Unary::TrailingZeros, _) => [!self.zeros, self.ones].map(i64::trailing_zeros),
            _ => return Partial::within(op.bounds(self.bounds)),
        };
        Partial::within(Bounds { low: low.into(), high: high.into() })
    }

    fn binary(self, op: Binary, other: Partial) -> Partial {
        let shifted = |bits: i64, by| op.apply(bits, by);
        let (zeros, ones) = match (op, self.value(), other.value()) {
            (_, Some(a), Some(b)) => return Partial::exactly(op.apply(a, b)),
            (Binary::Eq, ..) if self.meet(other).is_none() => return Partial::exactly(0),
            (Binary::And, ..) => (self.zeros | other.zeros, self.ones & other.ones),
            (Binary::Or, ..) => (self.zeros & other.zeros, self.ones | other.ones),
            (Binary::Xor, ..) => {
                let (known, ones) =
                    (self.known_bits() & other.known_bits(), self.ones ^ other.ones);
                (known & !ones, known & ones)
            }
            (Binary::Shl | Binary::Shr | Binary::ShrUnsigned, _, Some(by)) => {
                (!shifted(!self.zeros, by), shifted(self.ones, by))
            }
            _ => (0, 0),
        };
        let within = Partial::within(op.bounds(self.bounds, other.bounds));
        within.meet(Partial::with_bits(zeros, ones)).unwrap_or(within)
    }
}

#[derive(Default)]
pub struct Memo {
    terms: HashMap<Term, Partial>,
    loops: HashMap<Term, Vec<Partial>>,
}

pub struct Evaluation<'a> {
    terms: &'a Terms,
    slots: &'a [Partial],
    /// One slot of which more is known than that.
    narrowed: Option<(usize, Partial)>,
    /// From an evaluation that knew less. What had one value there still has it.
    earlier: Option<&'a Memo>,
    pub memo: Memo,
    /// For the terms that change in a loop.
    inner: Memo,
    /// Counters, and the values that loops carry.
    bound: Vec<(Term, Partial)>,
    /// The loops that are under way.
    depth: usize,
    pub work: usize,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        terms: &'a Terms,
        (slots, narrowed): (&'a [Partial], Option<(usize, Partial)>),
        earlier: Option<&'a Memo>,
        counter: Option<(Term, i64)>,
    ) -> Self {
        let bound = Vec::from_iter(counter.map(|(term, value)| (term, Partial::exactly(value))));
        Evaluation {
            terms,
            slots,
            narrowed,
            earlier,
            memo: Memo::default(),
            inner: Memo::default(),
            bound,
            depth: 0,
            work: 0,
        }
    }

    pub fn slot(&self, slot: usize) -> Partial {
        self.narrowed.filter(|it| it.0 == slot).map_or(self.slots[slot], |it| it.1)
    }

    /// The memo that holds for as long as the term's value does.
    fn memo_of(&mut self, term: Term) -> &mut Memo {
        if self.is_outside_loops(term) { &mut self.memo } else { &mut self.inner }
    }

    fn is_outside_loops(&self, term: Term) -> bool {
        self.depth == 0 || self.terms.facts(term).loop_levels == 0
    }

    pub fn value(&mut self, term: Term) -> Partial {
        if let Some(value) = self.terms.constant(term) {
            return Partial::exactly(value);
        }
        let earlier =
            self.earlier.filter(|_| self.is_outside_loops(term)).and_then(|it| it.terms.get(&term));
        if let Some(&known) =
            earlier.filter(|it| it.value().is_some()).or(self.memo_of(term).terms.get(&term))
        {
            return known;
        }
        self.work += 1;
        let value = self.work_out(term);
        self.memo_of(term).terms.insert(term, value);
        value
    }

    fn work_out(&mut self, term: Term) -> Partial {
        let (terms, anything) = (self.terms, Partial::within(self.terms.bounds(term)));
        match terms.node(term) {
            Node::Slot(slot) => self.slot(slot),
            Node::SlotAt(variable, position) => {
                let (extent, at) = (terms.extents[variable], self.value(position).value());
                at.filter(|&it| (it as usize) < extent.len)
                    .map_or(anything, |it| self.slot(extent.first_slot + it as usize))
            }
            Node::Find(variable, code) => {
                let (extent, code) = (terms.extents[variable], code as i64);
                let first = |is_it: &dyn Fn(Partial) -> bool| {
                    (0..extent.len)
                        .find(|at| is_it(self.slot(extent.first_slot + at)))
                        .unwrap_or(extent.len) as i64
                };
                let (low, high) =
                    (first(&|it| it.allows(code)), first(&|it| it.value() == Some(code)));
                self.work += extent.len / 16;
                Partial::within(Bounds { low, high })
            }
            Node::Lookup(table, index) => self
                .value(index)
                .value()
                .map_or(anything, |it| Partial::exactly(terms.table(table).get(it))),
            Node::Unary(op, a) => self.value(a).unary(op),
            Node::Binary(op, a, b) => self.value(a).binary(op, self.value(b)),
            Node::Select(test, yes, no) => match self.value(test).value() {
                Some(0) => self.value(no),
                Some(_) => self.value(yes),
                None => self.value(yes).join(self.value(no)),
            },
            Node::Inner(..) => {
                self.bound.iter().rfind(|it| it.0 == term).map_or(anything, |it| it.1)
            }
            Node::Outcome(of, index) if let Node::Loop(whole) = terms.node(of) => {
                if !self.memo_of(of).loops.contains_key(&of) {
                    let last = self.run(terms.loop_at(whole));
                    self.memo_of(of).loops.insert(of, last);
                }
                self.memo_of(of).loops[&of].get(index).copied().unwrap_or(anything)
            }
            _ => anything,
        }
    }

    /// What the loop carries at its end, or nothing if it is too long.
    fn run(&mut self, whole: &Loop) -> Vec<Partial> {
        let count = self.value(whole.count).bounds;
        if count.high > LONGEST_LOOP || self.work > MOST_WORK {
            return Vec::new();
        }
        let mut values = Vec::from_iter(whole.carried.iter().map(|it| self.value(it.first)));
        let (outer, bound) = (std::mem::take(&mut self.inner), self.bound.len());
        self.depth += 1;
        for turn in 0..count.high {
            let is_done = if whole.stops { values[0].value() } else { Some(0) };
            if is_done == Some(1) {
                break;
            }
            self.inner = Memo::default();
            self.bound.push((whole.counter, Partial::exactly(turn)));
            self.bound.extend(whole.carried.iter().map(|it| it.inner).zip(values.iter().copied()));
            for (index, (value, carried)) in values.iter_mut().zip(&whole.carried).enumerate() {
                let next = self.value(carried.next);
                // If this turn ends the loop, it does not matter whether an earlier one has.
                let is_sure = is_done.is_some() || (index == 0 && next.value() == Some(1));
                *value = if is_sure && turn < count.low { next } else { value.join(next) };
            }
            self.bound.truncate(bound);
        }
        (self.inner, self.depth) = (outer, self.depth - 1);
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partial_result_allows_every_real_one() {
        use Binary::*;
        let random = &mut fastrand::Rng::with_seed(1);
        let mut operand = || {
            let (value, mask) = (random.i64(-9..70), random.i64(..));
            let bounds = Bounds { low: value - random.i64(0..9), high: value + random.i64(0..9) };
            let hints = [
                Partial::within(bounds),
                Partial::anything_but(value + [1, -1, 3][random.usize(..3)]),
                Partial::with_bits(!value & mask, value & mask),
            ];
            let hints = hints.into_iter().filter(|_| random.bool());
            (value, hints.fold(Partial::within(Bounds::ANY), |all, it| all.meet(it).unwrap()))
        };
        for _ in 0..5000 {
            let ((a, x), (b, y)) = (operand(), operand());
            assert!(x.allows(a) && x.join(y).allows(a) && x.join(y).allows(b));
            for op in [Add, And, Or, Xor, Shl, Shr, ShrUnsigned, Eq, Less, Min] {
                for y in [y, Partial::exactly(b)] {
                    assert!(x.binary(op, y).allows(op.apply(a, b)), "{op:?} of {a} and {b}");
                }
            }
            for op in [Unary::Popcount, Unary::TrailingZeros] {
                assert!(x.unary(op).allows(op.apply(a)), "{op:?} of {a}");
            }
        }
    }
}
