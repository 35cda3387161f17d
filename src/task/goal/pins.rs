//! The slots that a goal fixes, however it is written.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use super::{MOST_ADDENDS, MOST_CODES};
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};
use crate::task::{Literal, Rewriter, Substitution, Task};

const MOST_TESTED_CODES: u64 = 1024;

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
                self.restate_goal(slots.zip(codes).collect());
            }
        }
    }

    /// Where tests of one slot leave it one code, as those of a cell's row and column do, says so.
    pub(in crate::task) fn fix_tested_slots(&mut self) {
        let (terms, mut left) = (&mut self.terms, BTreeMap::<usize, Vec<u64>>::new());
        for literal @ (test, wanted) in terms.literals(self.goal.value, MOST_ADDENDS) {
            let slot = terms.pinned_by(literal).is_none().then(|| terms.sole_slot(test)).flatten();
            let Some((slot, variable)) = slot.map(|it| (it, &self.variables[terms.owner(it)]))
            else {
                continue;
            };
            if variable.code_count <= MOST_TESTED_CODES {
                let (truths, codes) = (terms.by_code(test, slot), left.entry(slot));
                codes
                    .or_insert_with(|| variable.codes().collect())
                    .retain(|&it| (truths[it as usize] != 0) == wanted);
            }
        }
        let pins = Pins::from_iter(
            left.into_iter().filter(|it| it.1.len() == 1).map(|it| (it.0, it.1[0])),
        );
        if !pins.is_empty() {
            self.restate_goal(pins);
        }
    }

    /// Puts some pins that follow from the goal in front of it.
    fn restate_goal(&mut self, pins: Pins) {
        let terms = &mut self.terms;
        let rest = Substitution::of_pins(terms, &pins).rewrite(terms, self.goal.value);
        self.goal.value = pins.iter().rev().fold(rest, |rest, &(slot, code)| {
            let matches = terms.holds(slot, code);
            terms.and(matches, rest)
        });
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
    // One of two codes is nowhere.
    if let (Node::Binary(Binary::Less, a, b), false) = (terms.node(condition), wanted)
        && let Node::Find(variable, code @ 0..2) = terms.node(a)
    {
        let extent = Some(terms.extents[variable])
            .filter(|it| it.code_count == 2 && terms.constant(b) == Some(it.len as i64))?;
        return Some((0..extent.len).map(|at| (extent.first_slot + at, 1 - code)).collect());
    }
    match only_value(terms, (condition, wanted)) {
        Some((term, value)) if terms.sole_slot(term).is_none() => of_extreme(terms, term, value),
        _ => Some(vec![only_way(terms, condition, wanted.into())?]),
    }
}

/// A term that a literal compares with a number, if that leaves it one value.
fn only_value(terms: &Terms, (condition, wanted): Literal) -> Option<(Term, i64)> {
    let Node::Binary(op, a, b) = terms.node(condition) else { return None };
    let (term, low, high) = match (op, terms.constant(a), terms.constant(b), wanted) {
        (Binary::Eq, _, Some(b), true) => (a, b, b),
        (Binary::Less, _, Some(b), true) => (a, terms.bounds(a).low, b.checked_sub(1)?),
        (Binary::Less, _, Some(b), false) => (a, b, terms.bounds(a).high),
        (Binary::Less, Some(a), _, true) => (b, a.checked_add(1)?, terms.bounds(b).high),
        (Binary::Less, Some(a), _, false) => (b, terms.bounds(b).low, a),
        _ => return None,
    };
    (low == high).then_some((term, low))
}

/// A sum or a maximum is as low as it can be only if each of its parts is, and likewise a sum or a
/// minimum as high.
fn of_extreme(terms: &mut Terms, whole: Term, value: i64) -> Option<Pins> {
    let is_low = terms.bounds(whole).low == value;
    let end = |terms: &Terms, term: Term| {
        let bounds = Some(terms.bounds(term)).filter(|it| it.spread() < 1 << 32)?;
        Some(if is_low { bounds.low } else { bounds.high })
    };
    let (mut found, mut waiting) = (Pins::new(), vec![(whole, value)]);
    while let Some((term, value)) = waiting.pop() {
        if end(terms, term) != Some(value) || found.len() > MOST_ADDENDS {
            return None;
        }
        match (terms.node(term), is_low) {
            (Node::Int(_), _) => {}
            (Node::Binary(Binary::Add, a, b), _) => {
                let share = end(terms, a)?;
                waiting.extend([(a, share), (b, value.checked_sub(share)?)]);
            }
            (Node::Binary(Binary::Max, a, b), true) | (Node::Binary(Binary::Min, a, b), false) => {
                waiting.extend([(a, value), (b, value)]);
            }
            _ => found.push(only_way(terms, term, value)?),
        }
    }
    Some(found)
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
