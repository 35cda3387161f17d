//! Moves in their plainest form, from which other puzzles are derived: one condition, and the
//! new code of each slot.

use std::collections::{BTreeMap, BTreeSet};

use super::operations::Binary;
use super::term::{Node, Term, Terms};
use super::{Fallible, Operator, Store, Substitution, Task, TooLarge, UNROLLED_OPERATORS};

const MOST_MOVES: usize = 100_000;
const MOST_CHOICES: usize = 1 << 15;
const MOST_WORK: usize = 4_000_000;
/// A variable with more cells than this is not read or written at unknown positions.
const MOST_SPELLED_OUT: usize = 1024;

#[derive(Clone)]
pub struct Effect {
    /// That of the operator that it comes from.
    pub id: usize,
    /// True where the move applies without a fault.
    pub applies: Term,
    pub writes: BTreeMap<usize, Term>,
    pub cost: Term,
}

impl Effect {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.writes.values().copied().chain([self.applies, self.cost])
    }

    pub fn into_operator(self, terms: &mut Terms) -> Operator {
        let stores = self.writes.into_iter().map(|(slot, code)| {
            let variable = terms.owner(slot);
            let extent = terms.extents[variable];
            let position = terms.int((slot - extent.first_slot) as i64);
            Store {
                variable,
                position,
                when: Term::TRUE,
                code: terms.clamp(code, extent.code_count),
            }
        });
        Operator {
            id: self.id,
            stage: 0,
            may_idle: false,
            repeat: None,
            case: None,
            guard: Fallible::safe(self.applies),
            stores: stores.collect(),
            store_fault: Term::FALSE,
            cost: Fallible::safe(self.cost),
        }
    }
}

impl Task {
    /// The task as analyses take it, in which every operator can be made at any time.
    pub fn unrolled(mut self) -> Result<Task, TooLarge> {
        if self.normalises() {
            // A state is avoided only once it has been normalised.
            self.avoid = Fallible::safe(Term::FALSE);
        }
        self.spell_out_reactions()?;
        self.unroll().map(|()| self)
    }

    /// Writes out each move that stands for many, if they are not too many.
    fn unroll(&mut self) -> Result<(), TooLarge> {
        let count = |it: &Operator| it.repeat.map_or(1, |repeat| repeat.count);
        if self.operators.iter().map(count).sum::<usize>() > MOST_MOVES {
            return Err(TooLarge);
        }
        if self.operators.iter().all(|it| it.repeat.is_none()) {
            return Ok(());
        }
        let (terms, mut moves, mut work) = (&mut self.terms, Vec::new(), 0);
        for whole in &self.operators {
            for number in 0..count(whole) {
                let mut known = Substitution::default();
                if let Some(repeat) = whole.repeat {
                    known.insert(repeat.counter, terms.int(number as i64));
                }
                let one = Operator { id: whole.id + number, repeat: None, ..whole.clone() }
                    .rewritten(terms, &mut known);
                moves.extend(Some(one).filter(Operator::is_possible));
                work += known.work();
                if work > MOST_WORK {
                    return Err(TooLarge);
                }
            }
        }
        self.operators = moves;
        self.sharpen(MOST_WORK);
        Ok(())
    }

    /// The same rules, in which only the move whose id is in a new slot can be made, and that slot.
    pub fn with_chosen_move(self) -> Option<(Task, usize)> {
        let is_suited = !self.normalises() && self.terms.param_count() == 0;
        let task = Some(self).filter(|_| is_suited)?.unrolled().ok();
        let mut task = task.filter(|it| it.operators.len() <= UNROLLED_OPERATORS)?;
        let last = task.operators.iter().map(|it| it.id).max().filter(|&it| it < MOST_CHOICES)?;
        let slot = task.add_variable("move".into(), 1, last as u64 + 1);
        let chosen = task.terms.slot(slot);
        for operator in &mut task.operators {
            let case = Some((chosen, operator.id as i64));
            *operator = Operator { case, ..operator.without_case(&mut task.terms) };
        }
        Some((task, slot))
    }

    /// Lets each store write what the rules say, though that may be no code. Where it is none, the move faults.
    pub fn drop_clamps(&mut self) {
        for store in self.operators.iter_mut().flat_map(|it| &mut it.stores) {
            store.code =
                self.terms.unclamped(store.code, self.terms.extents[store.variable].code_count);
        }
    }

    /// One effect for each move, which must have been unrolled.
    pub fn effects(&mut self) -> Result<Vec<Effect>, TooLarge> {
        let (moves, most_terms) = (self.operators.clone(), self.terms.len() + MOST_WORK / 8);
        let counts = self.piece_counts();
        let effect = |candidate: &Operator| {
            let terms = &mut self.terms;
            let mut applies = match candidate.case {
                // A piece that occurs once is first found wherever it is.
                Some((pivot, value))
                    if let Node::Find(variable, code) = terms.node(pivot)
                        && counts.get(&(variable, code)) == Some(&1)
                        && let Some((slot, _)) = terms.pinned_by_case(pivot, value) =>
                {
                    terms.holds(slot, code)
                }
                Some((pivot, value)) => terms.with(Binary::Eq, pivot, value),
                None => Term::TRUE,
            };
            applies = terms.and(applies, candidate.guard.value);
            for fault in [candidate.guard.fault, candidate.store_fault, candidate.cost.fault] {
                applies = terms.select(fault, Term::FALSE, applies);
            }
            let writes = writes(terms, &candidate.stores).filter(|_| terms.len() < most_terms);
            Ok(Effect {
                id: candidate.id,
                applies,
                writes: writes.ok_or(TooLarge)?,
                cost: candidate.cost.value,
            })
        };
        moves.iter().map(effect).collect()
    }
}

pub(super) fn writes(terms: &mut Terms, stores: &[Store]) -> Option<BTreeMap<usize, Term>> {
    let mut writes = BTreeMap::new();
    for store in stores {
        let first = terms.extents[store.variable].first_slot;
        for slot in
            Some(store.reach(terms)).filter(|all| all.clone().count() <= MOST_SPELLED_OUT)?
        {
            let is_here = terms.with(Binary::Eq, store.position, (slot - first) as i64);
            let happens = terms.and(store.when, is_here);
            let before = writes.get(&slot).copied().unwrap_or_else(|| terms.slot(slot));
            writes.insert(slot, terms.select(happens, store.code, before));
        }
    }
    writes.retain(|&slot, code| terms.node(*code) != Node::Slot(slot));
    Some(writes)
}

impl Terms {
    /// A search of a variable, or a read at an unknown position, as a choice among its slots.
    pub fn spelled_out(&mut self, term: Term) -> Option<Term> {
        let (Node::Find(variable, _) | Node::SlotAt(variable, _)) = self.node(term) else {
            return None;
        };
        let extent = Some(self.extents[variable]).filter(|it| it.len <= MOST_SPELLED_OUT)?;
        let mut rest = match self.node(term) {
            Node::Find(..) => self.int(extent.len as i64),
            _ => self.slot(extent.first_slot + extent.len - 1),
        };
        for position in (0..extent.len).rev() {
            let (cell, here) = (self.slot(extent.first_slot + position), self.int(position as i64));
            let (is_it, result) = match self.node(term) {
                Node::Find(_, code) => (self.with(Binary::Eq, cell, code as i64), here),
                _ => {
                    let wanted = self.operands(term).next()?;
                    (self.equal(wanted, here), cell)
                }
            };
            rest = self.select(is_it, result, rest);
        }
        Some(rest)
    }

    /// Every slot that the terms may read.
    pub fn slots_touched(&self, roots: impl IntoIterator<Item = Term>) -> BTreeSet<usize> {
        let slots =
            self.cone(roots, |_| false).into_iter().flat_map(|term| match self.node(term) {
                Node::Slot(slot) => slot..slot + 1,
                Node::Find(variable, _) | Node::SlotAt(variable, _) => {
                    let extent = self.extents[variable];
                    extent.first_slot..extent.first_slot + extent.len
                }
                _ => 0..0,
            });
        slots.collect()
    }

    /// The one slot that a term depends on, if there is just one.
    pub fn sole_slot(&self, term: Term) -> Option<usize> {
        let (mut sole, mut seen, mut waiting) = (None, foldhash::HashSet::default(), vec![term]);
        // It stops at the second unknown, since a term may read a whole board.
        while let Some(part) = waiting.pop() {
            match self.node(part) {
                _ if !seen.insert(part) => {}
                node if node.is_plain() => waiting.extend(self.operands(part)),
                Node::Slot(slot) if sole.is_none() => sole = Some(slot),
                _ => return None,
            }
        }
        sole
    }
}
