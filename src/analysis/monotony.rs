//! Finds the *resources* of a task: slots of which more, or less, is never worse. With more fuel, every
//! move that could be made still can, costs no more, and leaves no less fuel and all else the same.

use std::ops::BitOr;

use crate::search::dominance::Dominance;
use crate::task::Task;
use crate::task::abstraction::MOST_CODES;
use crate::task::domains::{Propagator, Support};
use crate::task::layout::Layout;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Node, Term, Terms};

/// A bit for each of the slots that may be resources.
type Slots = u128;

/// A longer variable is a board.
const LONGEST_VARIABLE: usize = 32;
/// The values that may be worked out to see how the terms of single slots go.
const MOST_WORK: u64 = 20_000_000;

pub struct Resources {
    /// Slots, each with whether more of it is better.
    pub slots: Vec<(usize, bool)>,
}

/// The slots with whose rise a term may rise, and those with whose rise it may fall.
#[derive(Clone, Copy, Default)]
struct Trend {
    rises: Slots,
    falls: Slots,
}

impl Trend {
    fn reversed(self) -> Trend {
        Trend { rises: self.falls, falls: self.rises }
    }

    fn either_way(self) -> Trend {
        self | self.reversed()
    }

    /// That of its product with a number in these bounds.
    fn times(self, factor: Bounds) -> Trend {
        match factor {
            Bounds { low: 0.., .. } => self,
            Bounds { high: ..=0, .. } => self.reversed(),
            _ => self.either_way(),
        }
    }
}

impl BitOr for Trend {
    type Output = Trend;

    fn bitor(self, other: Trend) -> Trend {
        Trend { rises: self.rises | other.rises, falls: self.falls | other.falls }
    }
}

struct Trends<'a> {
    terms: &'a mut Terms,
    propagator: Propagator,
    candidates: &'a [usize],
    /// By term.
    known: Vec<Trend>,
    work: u64,
}

impl Trends<'_> {
    fn of(&self, term: Term) -> Trend {
        self.known[term.index()]
    }

    fn rising_with(&self, slots: impl IntoIterator<Item = usize>) -> Trend {
        let numbers = slots.into_iter().filter_map(|it| self.candidates.binary_search(&it).ok());
        Trend { rises: numbers.fold(0, |all, number| all | 1 << number), falls: 0 }
    }

    /// Its operands must be known.
    fn work_out(&mut self, term: Term) {
        let mut trend = self.by_operands(term);
        if trend.rises & trend.falls != 0
            && let Support::One(slot) = self.propagator.support(self.terms, term)
            && let count @ ..=MOST_CODES = self.terms.extents[self.terms.owner(slot)].code_count
            && self.work <= MOST_WORK
        {
            self.work += count * u64::from(self.terms.facts(term).weight);
            let values = self.terms.by_code(term, slot);
            trend.falls *= Slots::from(!values.is_sorted());
            trend.rises *= Slots::from(!values.iter().rev().is_sorted());
        }
        self.known[term.index()] = trend;
    }

    fn by_operands(&self, term: Term) -> Trend {
        let terms = &*self.terms;
        let of_variable = |variable: usize| {
            let extent = terms.extents[variable];
            self.rising_with(extent.first_slot..extent.first_slot + extent.len)
        };
        let unknown = terms.operands(term).fold(Trend::default(), |all, it| all | self.of(it));
        let unknown = unknown.either_way();
        match terms.node(term) {
            Node::Slot(slot) => self.rising_with([slot]),
            Node::SlotAt(variable, _) => of_variable(variable) | unknown,
            Node::Find(variable, _) => of_variable(variable).either_way(),
            // It may have wrapped round, or be a float.
            _ if terms.bounds(term) == Bounds::ANY => unknown,
            Node::Unary(Unary::Not, a) => self.of(a).reversed(),
            Node::Binary(op, a, b) => self.of_binary(op, a, b).unwrap_or(unknown),
            Node::Select(test, yes, no) => {
                let gain = terms.bounds(yes).corners(terms.bounds(no), |yes, no| yes - no);
                let is_true = self.of(test).times(gain.unwrap_or(Bounds::ANY));
                let by_test = if terms.is_boolean(test) { is_true } else { is_true.either_way() };
                by_test | self.of(yes) | self.of(no)
            }
            _ => unknown,
        }
    }

    fn of_binary(&self, op: Binary, a: Term, b: Term) -> Option<Trend> {
        let (left, right) = (self.terms.bounds(a), self.terms.bounds(b));
        let constant = self.terms.constant(b);
        let (a, b) = (self.of(a), self.of(b));
        Some(match op {
            Binary::Add | Binary::Min | Binary::Max => a | b,
            Binary::MinUnsigned if left.low >= 0 && right.low >= 0 => a | b,
            Binary::Sub => a | b.reversed(),
            Binary::Less => a.reversed() | b,
            Binary::Mul => a.times(right) | b.times(left),
            Binary::Shl | Binary::Shr if constant.is_some() => a,
            Binary::Quotient if constant > Some(0) => a,
            Binary::Eq if constant == Some(left.high) => a,
            Binary::Eq if constant == Some(left.low) => a.reversed(),
            _ => return None,
        })
    }
}

/// The slots of which more may still be better, and those of which less may.
#[derive(Clone, Copy, PartialEq)]
struct Hopes {
    more: Slots,
    less: Slots,
}

impl Hopes {
    /// Keeps those for which a term is no lower in the better state.
    fn require(&mut self, trend: Trend) {
        self.more &= !trend.falls;
        self.less &= !trend.rises;
    }

    /// A write to a resource must leave the better state the better, and any other must be the same in both.
    fn settle(&mut self, writes: &[(Slots, Trend)]) {
        loop {
            let before = *self;
            for &(slot, trend) in writes {
                match (self.more & slot != 0, self.less & slot != 0) {
                    (true, true) => {}
                    (true, false) => self.require(trend),
                    (false, true) => self.require(trend.reversed()),
                    (false, false) => self.require(trend.either_way()),
                }
            }
            if *self == before {
                let Some(undecided) = (self.more & self.less).checked_ilog2() else { return };
                self.less &= !(1 << undecided);
            }
        }
    }
}

impl Resources {
    /// The task must have been unrolled.
    pub fn of(mut task: Task) -> Option<Resources> {
        let numbers =
            task.variables.iter().filter(|it| it.code_count > 2 && it.len <= LONGEST_VARIABLE);
        let candidates = numbers.flat_map(|it| it.slots()).filter(|&it| !task.is_frozen[it]);
        let candidates = Vec::from_iter(candidates.take(Slots::BITS as usize));
        if candidates.is_empty() || task.normalises() {
            return None;
        }
        task.drop_clamps();
        let (effects, Task { goal, avoid, .. }) = (task.effects().ok()?, &task);
        let (wanted, unwanted) = ([goal.value], [goal.fault, avoid.value, avoid.fault]);
        let roots = effects.iter().flat_map(|it| it.terms()).chain(wanted).chain(unwanted);
        let (parts, propagator) = (task.terms.cone(roots, |_| false), Propagator::new(&task));
        let known = vec![Trend::default(); task.terms.len()];
        let mut trends =
            Trends { terms: &mut task.terms, propagator, candidates: &candidates, known, work: 0 };
        parts.into_iter().for_each(|it| trends.work_out(it));

        let writes = effects.iter().flat_map(|it| &it.writes);
        let writes = Vec::from_iter(
            writes.map(|(&slot, &code)| (trends.rising_with([slot]).rises, trends.of(code))),
        );
        // What is only ever overwritten is no amount, though its codes may happen to be in order.
        let amounts = writes.iter().fold(0, |all, (slot, trend)| all | (slot & trend.rises));
        let mut hopes = Hopes { more: amounts, less: amounts };
        for term in effects.iter().map(|it| it.applies).chain(wanted) {
            hopes.require(trends.of(term));
        }
        for term in effects.iter().map(|it| it.cost).chain(unwanted) {
            hopes.require(trends.of(term).reversed());
        }
        hopes.settle(&writes);
        let kept = (0..candidates.len()).filter(|it| (hopes.more | hopes.less) >> it & 1 == 1);
        let slots = Vec::from_iter(kept.map(|it| (candidates[it], hopes.more >> it & 1 == 1)));
        (!slots.is_empty()).then_some(Resources { slots })
    }

    pub fn in_layout(&self, layout: &Layout) -> Option<Dominance> {
        let mut dominance = Dominance::new(layout.width());
        for &(slot, is_more_better) in &self.slots {
            let field = layout.places[slot].field()?;
            dominance.add_resource(field.word(), field.mask() << field.shift(), is_more_better);
        }
        Some(dominance)
    }
}
