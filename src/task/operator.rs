//! An operator: a guard, writes and a cost, each a term over the state's slots.

use super::operations::Binary;
use super::rewriting::Rewriter;
use super::term::{Term, Terms};

/// A value, and the condition on which computing it is a fault.
#[derive(Debug, Clone, Copy, PartialEq, Hash)]
pub struct Fallible {
    pub value: Term,
    pub fault: Term,
}

impl Fallible {
    pub fn safe(value: Term) -> Fallible {
        Fallible { value, fault: Term::FALSE }
    }

    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Fallible {
        Fallible { value: change(self.value), fault: change(self.fault) }
    }
}

#[derive(Debug, Clone, Hash)]
pub struct Operator {
    /// What its successors are marked with. Grounding gives it the model's number for the move, so
    /// the cases of a move that has been split, which exclude one another, share it.
    pub id: usize,
    /// 0, unless it reacts or normalises. Analyses take such an operator for a free one that may be made at any time.
    pub stage: usize,
    /// Whether it gives a successor even if it changes nothing.
    pub may_idle: bool,
    pub repeat: Option<Repeat>,
    /// The operator, faults and all, exists only where this term has this value.
    pub case: Option<(Term, i64)>,
    pub guard: Fallible,
    /// In order. They and the cost are valid only where the guard holds.
    pub stores: Vec<Store>,
    pub store_fault: Term,
    pub cost: Fallible,
}

/// Makes an operator stand for `count` of them, told apart by `counter`, which adds to their id.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Repeat {
    pub counter: Term,
    pub count: usize,
}

#[derive(Debug, Clone, Copy, Hash)]
pub struct Store {
    pub variable: usize,
    pub position: Term,
    pub when: Term,
    pub code: Term,
}

impl Store {
    /// The slot, if it is the same in every state.
    pub fn slot(&self, terms: &Terms) -> Option<usize> {
        Some(terms.extents[self.variable].first_slot + terms.constant(self.position)? as usize)
    }

    /// Every slot that it may write.
    pub fn reach(&self, terms: &Terms) -> std::ops::RangeInclusive<usize> {
        let (first, bounds) =
            (terms.extents[self.variable].first_slot, terms.bounds(self.position));
        first + bounds.low as usize..=first + bounds.high as usize
    }
}

impl Operator {
    pub fn rewritten(&self, terms: &mut Terms, rewriter: &mut impl Rewriter) -> Operator {
        let repeat =
            self.repeat.map(|it| Repeat { counter: rewriter.rewrite(terms, it.counter), ..it });
        let case = self.case.map(|(pivot, value)| (rewriter.rewrite(terms, pivot), value));
        let guard = self.guard.map(|term| rewriter.rewrite(terms, term));
        let mut new =
            Operator { repeat, case, guard, ..self.with_effects_rewritten(terms, rewriter) };
        if case.is_some_and(|(pivot, _)| terms.constant(pivot).is_some()) {
            new = new.without_case(terms);
        }
        // An operator that always faults leads nowhere, whatever it would have written.
        if [new.guard.fault, new.store_fault].contains(&Term::TRUE) {
            new.stores.clear();
        }
        new
    }

    /// The same, with its case as a part of its guard.
    pub fn without_case(&self, terms: &mut Terms) -> Operator {
        let applies = self.case.map(|(pivot, value)| terms.with(Binary::Eq, pivot, value));
        let guard = self.guard.map(|term| applies.map_or(term, |it| terms.and(it, term)));
        Operator { case: None, guard, ..self.clone() }
    }

    pub fn with_effects_rewritten(
        &self,
        terms: &mut Terms,
        rewriter: &mut impl Rewriter,
    ) -> Operator {
        let stores = self.stores.iter().map(|&Store { variable, position, when, code }| {
            let [position, when, code] =
                [position, when, code].map(|term| rewriter.rewrite(terms, term));
            let extent = terms.extents[variable];
            let (position, code) =
                (terms.clamp(position, extent.len as u64), terms.clamp(code, extent.code_count));
            Store { variable, position, when, code }
        });
        let stores = stores.filter(|store| store.when != Term::FALSE).collect();
        let store_fault = rewriter.rewrite(terms, self.store_fault);
        Operator {
            stores,
            store_fault,
            cost: self.cost.map(|term| rewriter.rewrite(terms, term)),
            ..*self
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> + '_ {
        let stores = self.stores.iter().flat_map(|store| [store.position, store.when, store.code]);
        let own = [
            self.guard.value,
            self.guard.fault,
            self.store_fault,
            self.cost.value,
            self.cost.fault,
        ];
        own.into_iter().chain(stores).chain(self.case.map(|(pivot, _)| pivot))
    }

    /// The slots whose codes are known wherever the operator applies.
    pub fn pins(&self, terms: &Terms) -> Vec<(usize, u64)> {
        let by_case = self.case.and_then(|(pivot, value)| terms.pinned_by_case(pivot, value));
        let mut pins = terms.pins(self.guard.value);
        pins.extend(by_case);
        pins
    }

    /// The same, if those are all that it reads.
    pub fn plain_pins(&self, terms: &Terms) -> Option<Vec<(usize, u64)>> {
        let is_alone = self.case.is_none() && self.repeat.is_none();
        let is_plain = is_alone && self.guard.fault == Term::FALSE;
        (is_plain && self.has_constant_effects(terms)).then(|| terms.only_pins(self.guard.value))?
    }

    /// Whether what it writes and costs is the same in every state.
    pub fn has_constant_effects(&self, terms: &Terms) -> bool {
        let stores = self.stores.iter().flat_map(|store| [store.position, store.when, store.code]);
        let mut all = stores.chain([self.store_fault, self.cost.value, self.cost.fault]);
        all.all(|term| terms.constant(term).is_some())
    }

    pub fn is_possible(&self) -> bool {
        self.guard.fault != Term::FALSE
            || (self.guard.value != Term::FALSE
                && (self.store_fault != Term::FALSE || !self.stores.is_empty() || self.may_idle))
    }
}
