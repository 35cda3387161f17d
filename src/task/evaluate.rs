//! Works terms out directly, with no back end. They must have no loop and no call.

use smallvec::SmallVec;

use super::term::{Node, Term, Terms};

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
        let (mut values, mut last) = (vec![0; self.terms.len()], 0);
        for &part in &self.parts {
            last = match self.terms.node(part) {
                Node::Slot(slot) => codes[slot] as i64,
                node => self.terms.apply(node, |operand| values[operand.index()]),
            };
            values[part.index()] = last;
        }
        last
    }
}

impl Terms {
    #[inline(always)]
    fn apply(&self, node: Node, value: impl Fn(Term) -> i64) -> i64 {
        match node {
            Node::Int(bits) | Node::Float(bits) => bits,
            Node::Lookup(table, index) => self.table(table).get(value(index)),
            Node::Unary(op, a) => op.apply(value(a)),
            Node::Binary(op, a, b) => op.apply(value(a), value(b)),
            Node::Select(test, yes, no) => value(if value(test) != 0 { yes } else { no }),
            _ => unreachable!("{node:?} is not worked out from its operands"),
        }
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
            let operands: SmallVec<[_; 3]> = self.operands(part).map(|it| (it, of(it))).collect();
            let value = |operand, at: usize| {
                operands.iter().find(|it| it.0 == operand).map_or(0, |it| it.1[at])
            };
            let node = self.node(part);
            let column = (0..count).map(|at| self.apply(node, |it| value(it, at))).collect();
            drop(operands);
            columns.push(column);
        }
        columns.pop().unwrap_or_default()
    }
}
