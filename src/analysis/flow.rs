//! Moves that only shift values from cell to cell, so that the values behave as pieces.

use foldhash::HashMap;

use super::ground::{Ground, Move};
use super::term::{Node, Term, Terms};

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
    /// Whether every move keeps the count of each of the variable's values.
    pub fn conserves(&self, variable: usize) -> bool {
        self.moves
            .iter()
            .all(|it| it.guard.value == Term::FALSE || shifts(&self.terms, it, variable).is_some())
    }
}
