//! Moves that only shift values from cell to cell, so that the values behave as pieces.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::term::{Node, Term, Terms};
use super::{Operator, Pointer, Task, Variable, live};

#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub from: usize,
    pub to: usize,
    /// The piece's code, if the guard fixes it.
    pub code: Option<u64>,
}

/// How a move permutes a variable's cells, or `None` if it may do anything else to them.
pub fn shifts(terms: &Terms, candidate: &Operator, variable: usize) -> Option<Vec<Shift>> {
    let mut written = SmallVec::<[(usize, Content); 8]>::new();
    for store in candidate.stores.iter().rev().filter(|store| store.variable == variable) {
        let content = match terms.node(store.code) {
            Node::Slot(slot) => Content::Of(slot),
            Node::Int(code) => Content::Code(code as u64),
            _ => Content::Other,
        };
        written.push((store.slot(terms).filter(|_| store.when == Term::TRUE)?, content));
    }
    if written.is_empty() {
        return Some(Vec::new());
    }
    written.sort_by_key(|(slot, _)| *slot);
    written.dedup_by_key(|(slot, _)| *slot);
    let mut pins = candidate.pins(terms);
    pins.sort_unstable();
    let pin = |slot| Some(pins[pins.binary_search_by_key(&slot, |it| it.0).ok()?].1);
    let before = |slot: usize| pin(slot).map_or(Content::Of(slot), Content::Code);
    written.retain(|&mut (slot, after)| after != before(slot));

    // In the order of their contents, the cells before and the cells after pair off.
    let mut sources: SmallVec<[_; 8]> = written.iter().map(|it| (before(it.0), it.0)).collect();
    sources.sort_unstable();
    written.sort_unstable_by_key(|&(slot, after)| (after, slot));
    let mut shifts = Vec::with_capacity(written.len());
    for (&(before, from), &(to, after)) in sources.iter().zip(&written) {
        shifts.push((before == after).then(|| Shift { from, to, code: pin(from) })?);
    }
    shifts.sort_unstable_by_key(|shift| shift.to);
    Some(shifts)
}

/// What a cell holds, in terms of the state before a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Of(usize),
    Code(u64),
    Other,
}

impl Task {
    /// How often each code occurs, by variable, in the lists and grids that moves only rearrange.
    pub fn piece_counts(&self) -> BTreeMap<(usize, u64), usize> {
        let mut counts = BTreeMap::new();
        for (variable, extent) in self.terms.extents.iter().enumerate() {
            if extent.len > 1 && self.conserves(variable) {
                let codes = &self.start[extent.first_slot..][..extent.len];
                codes.iter().for_each(|&code| *counts.entry((variable, code)).or_default() += 1);
            }
        }
        counts
    }

    /// Each variable with a code that is at exactly one of its positions in every state.
    pub fn lone_pieces(&self) -> BTreeSet<(usize, u64)> {
        let mut found = BTreeSet::new();
        for (index, variable) in self.variables.iter().enumerate() {
            if variable.len > 1 && !self.is_frozen[variable.slots()].contains(&true) {
                let mut codes = self.start[variable.slots()].to_vec();
                codes.sort_unstable();
                let mut lone = codes.chunk_by(u64::eq).filter(|it| it.len() == 1).peekable();
                if lone.peek().is_some() && self.conserves(index) {
                    found.extend(lone.map(|it| (index, it[0])));
                }
            }
        }
        found
    }

    /// Whether all that was deduced from the start holds for this other start too.
    pub fn suits(&self, start: &[u64]) -> bool {
        let sorted = |codes: &[u64]| {
            let mut codes = codes.to_vec();
            codes.sort_unstable();
            codes
        };
        let is_rolled_up = self.operators.iter().any(|it| it.repeat.is_some());
        let has_same_pieces = |(index, variable): (usize, &Variable)| {
            variable.slots().len() == 1
                || sorted(&start[variable.slots()]) == sorted(&self.start[variable.slots()])
                || !(is_rolled_up || self.conserves(index))
        };
        let pointed_at = |start: &[u64]| {
            let target = |Pointer { slot, targets }: &Pointer| targets[start[*slot] as usize];
            self.pointer.as_ref().and_then(target).map(|at| start[at])
        };
        (0..start.len()).all(|slot| !self.is_frozen[slot] || start[slot] == self.start[slot])
            && self.live_codes.iter().zip(start).all(|(&codes, &code)| live::allows(codes, code))
            && self.variables.iter().enumerate().all(has_same_pieces)
            && pointed_at(start) == pointed_at(&self.start)
            && self.tally.as_ref().is_none_or(|it| it.holds_in(start))
            && self.stated_goal.is_none_or(|it| self.terms.value_in(it, start) == Some(0))
            && self.reactions.as_ref().is_none_or(|it| it.covers(start))
    }

    /// Whether moves change a list or a grid, but only by rearranging it.
    pub fn rearranges(&self, variable: usize) -> bool {
        let slots = self.variables[variable].slots();
        slots.len() > 1 && self.is_frozen[slots].contains(&false) && self.conserves(variable)
    }

    /// Whether every move keeps the count of each of the variable's values.
    pub fn conserves(&self, variable: usize) -> bool {
        self.operators
            .iter()
            .all(|it| it.guard.value == Term::FALSE || shifts(&self.terms, it, variable).is_some())
    }
}
