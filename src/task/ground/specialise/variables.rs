//! The codes in a variable's cells, and the values that they stand for.

use std::rc::Rc;
use std::sync::Arc;

use super::Specialiser;
use super::sym::{List, Sym};
use crate::lang::types::Type;
use crate::model::domain::Domain;
use crate::task::operations::Binary;
use crate::task::term::{Node as TermNode, Term};

impl Specialiser<'_> {
    /// The value at a position in a variable.
    pub(super) fn read(&mut self, variable: usize, position: Term) -> Sym {
        let code = self.terms.slot_at(variable, position);
        self.decode(variable, code)
    }

    pub(super) fn differ(&mut self, a: &Sym, b: &Sym) -> Term {
        let are_equal = a.parts().into_iter().zip(b.parts()).fold(Term::TRUE, |all, (a, b)| {
            let is_equal = self.terms.equal(a, b);
            self.terms.and(all, is_equal)
        });
        self.terms.not(are_equal)
    }

    /// A stored list's items before its padding, or the list of those for each row of a grid.
    pub(super) fn trimmed(&mut self, stored: &Rc<List>, ty: &Type, padding: &Sym) -> Sym {
        let (rows, cols) = self.size(stored, ty);
        let (Some(rows), Some(cols)) = (self.terms.constant(rows), self.terms.constant(cols))
        else {
            return self.give_up(ty);
        };
        let mut lists = Vec::new();
        for row in 0..rows {
            let mut len = Term::ZERO;
            for col in 0..cols {
                let position = self.terms.int(row * cols + col);
                let cell = self.item_at(stored, position, ty.of_cell());
                let is_item = self.differ(&cell, padding);
                len = self.terms.add(len, is_item);
            }
            self.spend(cols as usize);
            let offset = self.terms.int(row * cols);
            lists.push((
                Term::TRUE,
                List::Slice { of: Rc::clone(stored), offset, len, row: None }.into(),
            ));
        }
        if matches!(ty, Type::Grid(_)) { List::Items(lists).into() } else { lists.remove(0).1 }
    }

    /// The values at the start, if the `items` are all of a variable that moves only rearrange.
    pub(super) fn as_at_start(&mut self, items: &[(Term, Sym)]) -> Option<Vec<(Term, Sym)>> {
        let is_whole = |this: &mut Self, variable: usize| {
            (0..).zip(items).all(|(position, (is_present, item))| {
                let position = this.terms.int(position);
                *is_present == Term::TRUE && matches!((item, this.read(variable, position)), (Sym::Scalar(a), Sym::Scalar(b)) if *a == b)
            })
        };
        let mut candidates = self.cache.rearranged.clone().into_iter();
        let (variable, codes) =
            candidates.find(|it| it.1.len() == items.len() && is_whole(self, it.0))?;
        let value = |code: u64| {
            let code = self.terms.int(code as i64);
            (Term::TRUE, self.decode(variable, code))
        };
        Some(codes.into_iter().map(value).collect())
    }

    fn decode(&mut self, variable: usize, code: Term) -> Sym {
        match &self.model.variables[variable].domain {
            &Domain::Range { first, step, .. } => {
                let scaled = self.terms.with(Binary::Mul, code, step);
                Sym::Scalar(self.terms.with(Binary::Add, scaled, first))
            }
            Domain::Sorted(keys) => {
                let decoder = *self
                    .cache
                    .decoders
                    .entry(variable)
                    .or_insert_with(|| self.terms.add_table(keys));
                Sym::Scalar(self.terms.lookup(decoder, code))
            }
            Domain::Tuples(tuples) => {
                let all = Rc::new(List::Constant(Arc::clone(&tuples.list)));
                self.item_at(&all, code, self.model.variables[variable].ty.of_cell())
            }
            Domain::Cells(area) => {
                let row = self.terms.with(Binary::Shr, code, area.col_bits().into());
                let col = self.terms.with(Binary::And, code, (1 << area.col_bits()) - 1);
                let col = self.terms.clamp(col, area.cols);
                Sym::Cell(
                    self.terms.with(Binary::Add, row, area.top),
                    self.terms.with(Binary::Add, col, area.left),
                )
            }
        }
    }

    /// A value's code in a variable, and whether it has one.
    pub(super) fn encode(&mut self, variable: usize, value: &Sym) -> (Term, Term) {
        let domain = &self.model.variables[variable].domain;
        let (code, is_value) = match domain {
            &Domain::Range { first, step, count } => {
                self.encode_in_range(value.term(), first, step, count)
            }
            Domain::Sorted(keys) => match self.terms.node(value.term()) {
                TermNode::Lookup(table, code)
                    if self.cache.decoders.get(&variable) == Some(&table) =>
                {
                    (code, Term::TRUE)
                }
                _ => self.binary_search(keys, value.term()),
            },
            Domain::Tuples(tuples) => {
                let (is_value, code) = self.look_up(&tuples.list, &value.parts());
                (code, is_value)
            }
            Domain::Cells(area) => {
                let (row, col) = value.pair();
                let (row, is_row) = self.encode_in_range(row, area.top, 1, area.rows);
                let (col, is_col) = self.encode_in_range(col, area.left, 1, area.cols);
                let mut is_value = self.terms.and(is_row, is_col);
                if let Some(members) = &area.members {
                    let table = *self.cache.decoders.entry(variable).or_insert_with(|| {
                        self.terms
                            .add_table(&members.iter().map(|&it| it.into()).collect::<Vec<_>>())
                    });
                    let position = self.terms.with(Binary::Mul, row, area.cols as i64);
                    let position = self.terms.add(position, col);
                    let is_member = self.terms.lookup(table, position);
                    is_value = self.terms.and(is_value, is_member);
                }
                let row = self.terms.with(Binary::Shl, row, area.col_bits().into());
                (self.terms.add(row, col), is_value)
            }
        };
        (code, is_value)
    }

    pub(super) fn encode_in_range(
        &mut self,
        value: Term,
        first: i64,
        step: i64,
        count: u64,
    ) -> (Term, Term) {
        let last = first.wrapping_add(step.wrapping_mul(count as i64 - 1));
        let is_under = self.terms.with(Binary::Less, value, first);
        let is_within = match last.checked_add(1) {
            Some(end) => self.terms.with(Binary::Less, value, end),
            None => Term::TRUE,
        };
        let is_within = self.terms.select(is_under, Term::FALSE, is_within);
        let offset = self.terms.with(Binary::Sub, value, first);
        let rest = self.terms.with(Binary::Remainder, offset, step);
        let is_on_step = self.terms.with(Binary::Eq, rest, 0);
        (self.terms.with(Binary::Quotient, offset, step), self.terms.and(is_within, is_on_step))
    }

    fn binary_search(&mut self, keys: &[i64], wanted: Term) -> (Term, Term) {
        self.spend(keys.len() / 8);
        let (table, mut low, mut len) = (self.terms.add_table(keys), Term::ZERO, keys.len());
        while len > 1 {
            let middle = self.terms.with(Binary::Add, low, (len / 2) as i64);
            let key = self.terms.lookup(table, middle);
            let is_before = self.terms.less(wanted, key);
            low = self.terms.select(is_before, low, middle);
            len -= len / 2;
        }
        let key = self.terms.lookup(table, low);
        (low, self.terms.equal(key, wanted))
    }
}
