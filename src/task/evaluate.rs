//! Works terms out directly, with no back end. It runs no loop and no call but an estimate's.

use std::iter::zip;

use super::kernel::Kernel;
use super::term::{Extent, Node, Term, Terms};

/// A term that reads only slots, and that has its graph to itself.
pub struct Formula {
    terms: Terms,
    /// What it needs, oldest first. It is the last.
    parts: Vec<Term>,
}

impl Formula {
    pub fn new(terms: Terms, term: Term) -> Formula {
        Formula { parts: terms.cone([term], |_| false), terms }
    }

    /// Its value in the state with these codes.
    pub fn value(&self, codes: &[u64]) -> i64 {
        let mut valuation = Valuation::new(&self.terms);
        valuation.enter(codes);
        // Going from the oldest part on keeps the recursion shallow.
        self.parts.iter().fold(0, |_, &part| valuation.value(part).expect("it reads only slots"))
    }
}

/// Works out the terms that are asked for, in one state after another.
pub struct Valuation<'a> {
    terms: &'a Terms,
    codes: Vec<u64>,
    /// By term.
    values: Vec<Option<i64>>,
    known: Vec<Term>,
}

impl<'a> Valuation<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Valuation { terms, codes: Vec::new(), values: vec![None; terms.len()], known: Vec::new() }
    }

    /// Goes to the state with these codes.
    pub fn enter(&mut self, codes: &[u64]) {
        codes.clone_into(&mut self.codes);
        self.known.drain(..).for_each(|term| self.values[term.index()] = None);
    }

    /// How many terms it has worked out in this state.
    pub fn work(&self) -> usize {
        self.known.len()
    }

    /// `None` if it takes a loop, a call or a run-time param.
    pub fn value(&mut self, term: Term) -> Option<i64> {
        if let known @ Some(_) = self.values[term.index()] {
            return known;
        }
        let terms = self.terms;
        let value = match terms.node(term) {
            Node::Int(bits) | Node::Float(bits) => return Some(bits),
            Node::Slot(slot) => return Some(self.codes[slot] as i64),
            Node::SlotAt(variable, position) => {
                let slot = terms.extents[variable].first_slot + self.value(position)? as usize;
                self.codes[slot] as i64
            }
            Node::Find(variable, code) => {
                let Extent { first_slot, len, .. } = terms.extents[variable];
                let codes = &self.codes[first_slot..][..len];
                codes.iter().position(|&it| it == code).unwrap_or(len) as i64
            }
            Node::Lookup(table, index) => terms.table(table).get(self.value(index)?),
            Node::Unary(op, a) => op.apply(self.value(a)?),
            Node::Binary(op, a, b) => op.apply(self.value(a)?, self.value(b)?),
            Node::Select(test, yes, no) => {
                let chosen = if self.value(test)? != 0 { yes } else { no };
                self.value(chosen)?
            }
            Node::Call(call) if let Kernel::Estimate(estimate) = &*terms.calls()[call].kernel => {
                let arguments = terms.calls()[call].arguments.iter().map(|&it| self.value(it));
                estimate.0.of(&arguments.collect::<Option<Vec<_>>>()?) as i64
            }
            Node::Outcome(call, 0) => self.value(call)?,
            _ => return None,
        };
        self.values[term.index()] = Some(value);
        self.known.push(term);
        Some(value)
    }
}

impl Terms {
    /// In the state with these codes. `None` where [`Valuation::value`] is.
    pub fn value_in(&self, term: Term, codes: &[u64]) -> Option<i64> {
        let mut valuation = Valuation::new(self);
        valuation.enter(codes);
        valuation.value(term)
    }

    /// The value of `term`, which depends on `source` alone, for each of the `inputs`.
    pub fn column(&self, term: Term, source: Term, inputs: &[i64]) -> Vec<i64> {
        const AT_ONCE: usize = 4096;
        let parts = self.cone([term], |part| part == source);
        inputs
            .chunks(AT_ONCE)
            .flat_map(|inputs| {
                self.last_column(&parts, inputs.len(), |it| (it == source).then(|| inputs.to_vec()))
            })
            .collect()
    }

    /// The value of `term`, which depends on `slot` alone, for each code of the slot.
    pub fn by_code(&mut self, term: Term, slot: usize) -> Vec<i64> {
        let codes: Vec<_> = (0..self.extents[self.owner(slot)].code_count as i64).collect();
        let source = self.slot(slot);
        self.column(term, source, &codes)
    }

    /// The value of the last of the `parts` in each of `count` states, for which `codes` gives each slot's.
    pub fn columns(
        &self,
        parts: &[Term],
        count: usize,
        codes: impl Fn(usize) -> Vec<i64>,
    ) -> Vec<i64> {
        self.last_column(parts, count, |part| match self.node(part) {
            Node::Slot(slot) => Some(codes(slot)),
            _ => None,
        })
    }

    fn last_column(
        &self,
        parts: &[Term],
        count: usize,
        given: impl Fn(Term) -> Option<Vec<i64>>,
    ) -> Vec<i64> {
        let mut columns = Vec::<Vec<i64>>::with_capacity(parts.len());
        for &part in parts {
            if let Some(column) = given(part) {
                columns.push(column);
                continue;
            }
            let of = |operand| &columns[parts.partition_point(|&earlier| earlier < operand)];
            let column = match self.node(part) {
                Node::Int(bits) | Node::Float(bits) => vec![bits; count],
                Node::Lookup(table, index) => {
                    let table = self.table(table);
                    of(index).iter().map(|&index| table.get(index)).collect()
                }
                Node::Unary(op, a) => of(a).iter().map(|&a| op.apply(a)).collect(),
                Node::Binary(op, a, b) => op.apply_to_all(of(a), of(b)),
                Node::Select(test, yes, no) => zip(of(test), zip(of(yes), of(no)))
                    .map(|(&test, (&yes, &no))| if test != 0 { yes } else { no })
                    .collect(),
                node => unreachable!("{node:?} is not worked out from its operands"),
            };
            columns.push(column);
        }
        columns.pop().unwrap_or_default()
    }
}
