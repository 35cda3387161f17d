//! Rules that go over a whole board seem to write every cell, though they never change a wall.
//!
//! Every slot is first taken to keep its code. The bounds of the terms then show which may not, until
//! no more are found. What is left is frozen, and the rules shrink by all that reads it.

use super::Operator;
use super::Task;
use super::operations::Bounds;
use super::term::{Node, Term, Terms};

/// Only an operator with this many conditional writes makes it worth the time.
const FEWEST_WRITES: usize = 8;
const MOST_WORK: usize = 3_000_000;

impl Task {
    /// If it freezes any, gives the slots that were stored until now.
    pub(in crate::task) fn freeze_constants(&mut self) -> Vec<usize> {
        let is_conditional = |code: Term| matches!(self.terms.node(code), Node::Select(..));
        let is_wide = |it: &Operator| {
            it.stores.iter().filter(|it| is_conditional(it.code)).count() >= FEWEST_WRITES
        };
        let constant = self.operators.iter().any(is_wide).then(|| self.constant_slots()).flatten();
        let Some(constant) = constant.filter(|it| *it != self.is_frozen) else { return Vec::new() };
        let stored = self.stored_slots();
        self.is_frozen = constant;
        self.drop_frozen_slots();
        stored
    }

    fn constant_slots(&self) -> Option<Vec<bool>> {
        let (terms, mut is_constant) = (&self.terms, vec![true; self.start.len()]);
        let parts = terms.cone(self.operators.iter().flat_map(Operator::terms), |_| false);
        let mut bounds = Vec::from_iter(terms.all().map(|it| terms.bounds(it)));
        for _ in 0..MOST_WORK / parts.len() {
            for &part in &parts {
                let held = |slot: usize| is_constant[slot].then(|| self.start[slot] as i64);
                bounds[part.index()] =
                    narrowed(terms, part, &bounds, held).unwrap_or(terms.bounds(part));
            }
            let (of, mut is_settled) = (|term: Term| bounds[term.index()], true);
            let may_apply =
                |it: &&Operator| of(it.guard.value).high > 0 || of(it.guard.fault).high > 0;
            for store in self.operators.iter().filter(may_apply).flat_map(|it| &it.stores) {
                for slot in
                    store.reach(terms).filter(|&it| !self.is_frozen[it] && of(store.when).high > 0)
                {
                    if of(store.code) != exactly(self.start[slot] as i64) {
                        is_settled &= !std::mem::replace(&mut is_constant[slot], false);
                    }
                }
            }
            if is_settled {
                return Some(is_constant);
            }
        }
        None
    }
}

fn exactly(value: i64) -> Bounds {
    Bounds { low: value, high: value }
}

/// The bounds of a term from those of its operands, and from the codes that slots have `held` so far.
fn narrowed(
    terms: &Terms,
    term: Term,
    bounds: &[Bounds],
    held: impl Fn(usize) -> Option<i64>,
) -> Option<Bounds> {
    let of = |operand: Term| bounds[operand.index()];
    let known = |operand: Term| {
        terms.constant(operand).or(Some(of(operand).low).filter(|_| of(operand).spread() == 0))
    };
    Some(match terms.node(term) {
        Node::Slot(slot) => exactly(held(slot)?),
        Node::Lookup(table, index) => exactly(terms.table(table).get(known(index)?)),
        Node::Unary(op, a) => exactly(op.apply(known(a)?)),
        Node::Binary(op, a, b) => match known(a).zip(known(b)) {
            Some((a, b)) => exactly(op.apply(a, b)),
            None => op.bounds(of(a), of(b)),
        },
        Node::Select(test, yes, no) => {
            known(test).map_or(of(yes).union(of(no)), |it| of(if it != 0 { yes } else { no }))
        }
        _ => return None,
    })
}
