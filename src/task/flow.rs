//! Moves that only shift values from cell to cell, so that the values behave as pieces.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::term::{Node, Term, Terms};
use super::{Operator, Pointer, Task, Variable};

#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub from: usize,
    pub to: usize,
    /// The piece's code, if the guard fixes it.
    pub code: Option<u64>,
}

/// How a move permutes a variable's cells, or `None` if it may do anything else to them.
pub fn shifts(terms: &Terms, candidate: &Operator, variable: usize) -> Option<Vec<Shift>> {
    let mut written = Vec::<(usize, Term)>::new();
    for store in candidate.stores.iter().rev().filter(|store| store.variable == variable) {
        written.push((store.slot(terms).filter(|_| store.when == Term::TRUE)?, store.code));
    }
    written.sort_by_key(|(slot, _)| *slot);
    written.dedup_by_key(|(slot, _)| *slot);
    let pins: HashMap<_, _> = candidate.pins(terms).into_iter().collect();
    let before =
        |slot: usize| pins.get(&slot).map_or(Node::Slot(slot), |&code| Node::Int(code as i64));
    written.retain(|&(slot, code)| terms.node(code) != before(slot));

    let mut sources = HashMap::<Node, Vec<usize>>::default();
    written.iter().rev().for_each(|&(slot, _)| sources.entry(before(slot)).or_default().push(slot));
    let shift = |&(to, code): &(usize, Term)| {
        let from = sources.get_mut(&terms.node(code))?.pop()?;
        Some(Shift { from, to, code: pins.get(&from).copied() })
    };
    written.iter().map(shift).collect()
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
            && self.variables.iter().enumerate().all(has_same_pieces)
            && pointed_at(start) == pointed_at(&self.start)
    }

    /// Whether every move keeps the count of each of the variable's values.
    pub fn conserves(&self, variable: usize) -> bool {
        self.operators
            .iter()
            .all(|it| it.guard.value == Term::FALSE || shifts(&self.terms, it, variable).is_some())
    }
}
