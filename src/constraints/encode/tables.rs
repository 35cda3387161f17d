//! Conditions that amount to a table of the combinations that are allowed. Support clauses, which
//! say what each value needs of the others, let propagation rule out all values that have none.

use std::sync::Arc;

use indexmap::IndexMap;

use super::cases::Cases;
use super::circuit::Lit;
use super::terms::Encoder;
use crate::task::Literal;
use crate::task::term::{Node, Term};

/// The terms in a condition on two slots, times the pairs of their codes.
const MOST_WORK: usize = 1 << 20;
const MOST_TERMS: usize = 256;
/// A value that rules out no more than this many of the other slot's says so pair by pair.
const FEW_CONFLICTS: usize = 4;

impl Encoder<'_> {
    /// The two slots that a small term reads, apart from any that are constant, and the term's parts.
    fn pair_of_slots(&self, term: Term) -> Option<([usize; 2], Vec<Term>)> {
        let (mut slots, mut parts, mut waiting) = (Vec::new(), Vec::new(), vec![term]);
        while let Some(part) = waiting.pop() {
            let Err(place) = parts.binary_search(&part) else { continue };
            parts.insert(place, part);
            match self.terms.node(part) {
                Node::Slot(slot) if self.slots[slot].as_cases()?.lits.len() > 1 => slots.push(slot),
                Node::Slot(_) => {}
                node => waiting.extend(node.is_plain().then(|| self.terms.operands(part))?),
            }
            if slots.len() > 2 || parts.len() > MOST_TERMS {
                return None;
            }
        }
        Some((slots.try_into().ok()?, parts))
    }

    /// `None` unless the condition reads just two slots, with few enough pairs of codes.
    pub(super) fn require_pairs(&mut self, guard: Lit, (term, wanted): Literal) -> Option<()> {
        let (slots, parts) = self.pair_of_slots(term)?;
        let [Some(a), Some(b)] = slots.map(|it| self.slots[it].as_cases()) else { return None };
        if a.lits.len() * b.lits.len() * parts.len() > MOST_WORK {
            return None;
        }
        self.circuit.budget.look().ok()?;
        let pairs =
            a.values.iter().flat_map(|&first| b.values.iter().map(move |&second| [first, second]));
        let constant = |slot: usize| self.slots[slot].as_cases().map_or(0, Cases::least);
        let codes = |slot: usize| match slots.iter().position(|&it| it == slot) {
            Some(side) => pairs.clone().map(|pair| pair[side]).collect(),
            None => vec![constant(slot); a.lits.len() * b.lits.len()],
        };
        let values = self.terms.columns(&parts, a.lits.len() * b.lits.len(), codes);
        for (own, other, [own_step, other_step]) in
            [(a, b, [b.lits.len(), 1]), (b, a, [1, b.lits.len()])]
        {
            for (at, &lit) in own.lits.iter().enumerate() {
                let fits =
                    |it: &(usize, Lit)| (values[at * own_step + it.0 * other_step] != 0) == wanted;
                let (allowed, barred): (Vec<_>, Vec<_>) =
                    other.lits.iter().copied().enumerate().partition(fits);
                if barred.len() > FEW_CONFLICTS {
                    self.circuit.clause(allowed.iter().map(|it| it.1).chain([!guard, !lit]));
                } else {
                    barred.iter().for_each(|it| self.circuit.clause([!guard, !lit, !it.1]));
                }
            }
        }
        Some(())
    }

    /// One of the `ways` is required. Where each gives one number a value, that number can only
    /// have a value whose way holds.
    pub(super) fn add_supports(&mut self, guard: Lit, ways: &[(Literal, Lit)]) {
        let mut pinned = IndexMap::<Arc<[Lit]>, Vec<(usize, Lit)>>::new();
        for (count, &(way, holds)) in ways.iter().enumerate() {
            for (test, wanted) in self.terms.literals_of(way, MOST_TERMS) {
                let Some(cases) = self.known(test).and_then(|it| it.as_cases()) else { continue };
                let mut passing =
                    (0..cases.values.len()).filter(|&at| (cases.values[at] != 0) == wanted);
                if let (Some(only), None) = (passing.next(), passing.next()) {
                    let so_far = pinned.entry(Arc::clone(&cases.lits)).or_default();
                    so_far.extend((so_far.len() == count).then_some((only, holds)));
                }
            }
            pinned.retain(|_, so_far| so_far.len() > count);
            if pinned.is_empty() {
                return;
            }
        }
        for (lits, supports) in pinned {
            let mut clauses: Vec<_> = lits.iter().map(|&lit| vec![!guard, !lit]).collect();
            supports.into_iter().for_each(|(at, holds)| clauses[at].push(holds));
            clauses.into_iter().for_each(|it| self.circuit.clause(it));
        }
    }
}
