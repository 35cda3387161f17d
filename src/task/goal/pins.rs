//! The slots that a goal fixes, however it is written.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;

use super::{MOST_ADDENDS, MOST_CODES};
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Literal, Rewriter, Substitution, Task};

/// Slots, each with a code.
pub type Pins = Vec<(usize, u64)>;

impl Task {
    /// Where the goal puts a whole list in order, and moves only rearrange it, says so slot by slot.
    pub(in crate::task) fn fix_ordered_lists(&mut self) {
        let mut at_most = BTreeSet::new();
        for (literal, wanted) in self.terms.literals(self.goal.value, usize::MAX) {
            if let Node::Binary(Binary::Less, a, b) = self.terms.node(literal)
                && let [(a, a_offset), (b, b_offset)] = [a, b].map(|it| self.terms.offset(it))
                && let (Node::Slot(a), Node::Slot(b), true) =
                    (self.terms.node(a), self.terms.node(b), a_offset == b_offset)
            {
                at_most.insert(if wanted { (a, b) } else { (b, a) });
            }
        }
        for variable in 0..self.variables.len() {
            let slots = self.variables[variable].slots();
            let rises = slots.clone().skip(1).all(|slot| at_most.contains(&(slot - 1, slot)));
            let falls = slots.clone().skip(1).all(|slot| at_most.contains(&(slot, slot - 1)));
            if (rises || falls) && self.rearranges(variable) {
                let mut codes = self.start[slots.clone()].to_vec();
                codes.sort_unstable_by(|a, b| if rises { a.cmp(b) } else { b.cmp(a) });
                let pins: Pins = slots.zip(codes).collect();
                let terms = &mut self.terms;
                let rest = Substitution::of_pins(terms, &pins).rewrite(terms, self.goal.value);
                self.goal.value = pins.iter().rev().fold(rest, |rest, &(slot, code)| {
                    let cell = terms.slot(slot);
                    let matches = terms.with(Binary::Eq, cell, code as i64);
                    terms.and(matches, rest)
                });
            }
        }
    }

    /// The code that the goal requires of each slot, if it requires one.
    pub fn goal_codes(&self) -> Vec<Option<u64>> {
        let (literals, len) = (self.terms.literals(self.goal.value, usize::MAX), self.start.len());
        let (mut codes, mut alike) = (vec![None; len], UnionFind::<usize>::new(len));
        let pins = literals.iter().filter_map(|&literal| self.terms.pinned_by(literal));
        self.goal_cells
            .iter()
            .copied()
            .chain(pins)
            .for_each(|(slot, code)| codes[slot] = Some(code));
        // A face of one colour has that of its centre.
        for [a, b] in literals.into_iter().filter_map(|it| equal_slots(&self.terms, it)) {
            alike.union(a, b);
        }
        let mut shared = vec![None; len];
        (0..len).for_each(|slot| {
            shared[alike.find_mut(slot)] = codes[slot].or(shared[alike.find_mut(slot)])
        });
        (0..len).map(|slot| codes[slot].or(shared[alike.find_mut(slot)])).collect()
    }
}

/// The two slots that a literal says hold the same code.
pub fn equal_slots(terms: &Terms, (condition, wanted): Literal) -> Option<[usize; 2]> {
    let (Node::Binary(Binary::Eq, a, b), true) = (terms.node(condition), wanted) else {
        return None;
    };
    let (Node::Slot(a), Node::Slot(b)) = (terms.node(a), terms.node(b)) else { return None };
    Some([a, b])
}

/// `None` unless the literal says that these slots have these codes, and nothing more.
pub fn pins(terms: &mut Terms, (condition, wanted): Literal) -> Option<Pins> {
    if let Some(pin) = terms.pinned_by((condition, wanted)) {
        return Some(vec![pin]);
    }
    if let Node::Binary(op, a, b) = terms.node(condition)
        && let Some(b) = terms.constant(b)
    {
        match (op, terms.node(a), wanted) {
            // One of two codes is nowhere.
            (Binary::Less, Node::Find(variable, code @ 0..2), false) => {
                let extent = Some(terms.extents[variable])
                    .filter(|it| it.code_count == 2 && it.len as i64 == b)?;
                return Some(
                    (0..extent.len).map(|at| (extent.first_slot + at, 1 - code)).collect(),
                );
            }
            (Binary::Eq, Node::Binary(Binary::Add, ..), true) => {
                return of_extreme_sum(terms, a, b);
            }
            _ => {}
        }
    }
    Some(vec![only_way(terms, condition, wanted.into())?])
}

/// A sum is as low as it can be only if each addend is, and likewise as high.
fn of_extreme_sum(terms: &mut Terms, sum: Term, total: i64) -> Option<Pins> {
    let mut addends = terms.addends(sum, MOST_ADDENDS)?;
    let ends = |addend: &Term| [terms.bounds(*addend).low, terms.bounds(*addend).high];
    let end = (0..2).find(|&end| {
        addends.iter().map(|it| i128::from(ends(it)[end])).sum::<i128>() == total.into()
    })?;
    if !addends.iter().all(|it| terms.bounds(*it).spread() < 1 << 32) {
        return None;
    }
    addends.retain(|&it| terms.constant(it).is_none());
    let values: Vec<_> = addends.iter().map(|it| ends(it)[end]).collect();
    addends.into_iter().zip(values).map(|(addend, value)| only_way(terms, addend, value)).collect()
}

/// The one slot that a term reads, and the one code for which it has this value.
fn only_way(terms: &mut Terms, term: Term, value: i64) -> Option<(usize, u64)> {
    let slot = terms.sole_slot(term)?;
    if terms.extents[terms.owner(slot)].code_count > MOST_CODES {
        return None;
    }
    let mut codes = (0..).zip(terms.by_code(term, slot)).filter(|it| it.1 == value);
    let (code, _) = codes.next()?;
    codes.next().is_none().then_some((slot, code))
}
