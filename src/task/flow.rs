//! Moves that only shift values from cell to cell, so that the values behave as pieces.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::ground::split::pointee;
use super::ground::{Ground, Move};
use super::term::{Node, Term, Terms};
use crate::model::{Model, Variable};

#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub from: usize,
    pub to: usize,
    /// The piece's code, if the guard fixes it.
    pub code: Option<u64>,
}

/// How a move permutes a variable's cells, or `None` if it may do anything else to them.
pub fn shifts(terms: &Terms, candidate: &Move, variable: usize) -> Option<Vec<Shift>> {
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

impl Ground {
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

    /// Each search for a piece that is always there, with the result that would mean that it is not.
    pub fn sure_searches(&self) -> Vec<(Term, i64)> {
        let mut searches = self.terms.searches();
        if !searches.is_empty() {
            let counts = self.piece_counts();
            searches.retain(|(_, piece)| counts.contains_key(piece));
        }
        searches
            .into_iter()
            .map(|(search, (variable, _))| (search, self.terms.extents[variable].len as i64))
            .collect()
    }

    /// Such a search cannot fault, and a move that cannot fault can be searched by generated code alone.
    pub fn drop_failed_searches(&mut self) {
        let sure = self.sure_searches();
        if !sure.is_empty() {
            let mut known = self.certainties();
            self.moves.retain(|it| it.case.is_none_or(|case| !sure.contains(&case)));
            let moves = self.moves.iter().map(|it| it.rewritten(&mut self.terms, &mut known));
            self.moves = moves.filter(Move::is_possible).collect();
        }
    }

    /// Whether all that was deduced from the start holds for this other start too.
    pub fn suits(&self, model: &Model, start: &[u64]) -> bool {
        let sorted = |codes: &[u64]| {
            let mut codes = codes.to_vec();
            codes.sort_unstable();
            codes
        };
        let is_rolled_up = self.moves.iter().any(|it| it.repeat.is_some());
        let has_same_pieces = |(index, variable): (usize, &Variable)| {
            variable.slots().len() == 1
                || sorted(&start[variable.slots()]) == sorted(&self.start[variable.slots()])
                || !(is_rolled_up || self.conserves(index))
        };
        let pointed_at = |start: &[u64]| {
            self.pointer
                .map(|(slot, board)| pointee(model, slot, board, start[slot]).map(|at| start[at]))
        };
        (0..start.len()).all(|slot| !self.is_frozen[slot] || start[slot] == self.start[slot])
            && model.variables.iter().enumerate().all(has_same_pieces)
            && pointed_at(start) == pointed_at(&self.start)
    }

    /// Whether every move keeps the count of each of the variable's values.
    pub fn conserves(&self, variable: usize) -> bool {
        self.moves
            .iter()
            .all(|it| it.guard.value == Term::FALSE || shifts(&self.terms, it, variable).is_some())
    }
}
