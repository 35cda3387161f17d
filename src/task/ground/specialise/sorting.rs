//! `sorted`, and tests of it that need no sorting. Analyses and solvers can see into those.

use std::iter::zip;
use std::rc::Rc;

use super::sym::{List, Sym};
use super::{MOST_PAIRED, Specialiser};
use crate::lang::expr::{Builtin, Expr, Function};
use crate::lang::types::Type;
use crate::lang::value::Seq;
use crate::task::operations::Binary;
use crate::task::term::Term;

/// A list that `sorted` gave, and the items that it was given.
pub type Unsorted = (Rc<List>, Vec<(Term, Sym)>);

impl Specialiser<'_> {
    /// Batcher's merge exchange, with the items that are not there going last.
    pub(super) fn sorted(&mut self, list: &Rc<List>, ty: &Type) -> Option<Sym> {
        let (item, items) = (ty.of_cell(), self.items(list, ty.of_cell())?);
        let (mut items, given) = (self.as_at_start(&items).unwrap_or(items.clone()), items);
        self.cache.has_sorted = true;
        let halves = |from: usize| {
            std::iter::successors(Some(from), |it| Some(it / 2)).take_while(|&it| it > 0)
        };
        let top = items.len().next_power_of_two() / 2;
        for bit in halves(top) {
            let merges = halves(top).take_while(|&it| it > bit).map(|it| (it - bit, bit));
            for (gap, wanted) in [(bit, 0)].into_iter().chain(merges) {
                for low in (0..items.len().saturating_sub(gap)).filter(|low| low & bit == wanted) {
                    let (a, b) = (items[low].clone(), items[low + gap].clone());
                    let is_before = self.is_before(&b.1, &a.1, item);
                    let is_before = self.terms.select(a.0, is_before, Term::TRUE);
                    let swaps = self.terms.and(b.0, is_before);
                    items[low] = (self.terms.or(a.0, b.0), self.choose(swaps, &b.1, &a.1, item));
                    items[low + gap] =
                        (self.terms.and(a.0, b.0), self.choose(swaps, &a.1, &b.1, item));
                }
                if self.gave_up() {
                    return None;
                }
            }
        }
        let sorted = self.list_of(items, ty);
        // A constant fixes every item of a list that equals it, and nothing says more.
        if !matches!(**sorted.list(), List::Constant(_)) {
            self.unsorted
                .insert(Rc::as_ptr(sorted.list()).addr(), (Rc::clone(sorted.list()), given));
        }
        Some(sorted)
    }

    /// `None` unless the call is `sorted(xs) == xs`, or compares `sorted(xs)` with a constant.
    pub(super) fn compare_sorted(
        &mut self,
        function: &Function,
        values: &[Sym],
        operands: &[Expr],
    ) -> Option<Sym> {
        let (Some(Builtin::ListsEqual), [a, b]) = (function.builtin, values) else { return None };
        let item = operands[0].ty.of_cell();
        if !item.is_key() || operands[0].ty != operands[1].ty {
            return None;
        }
        let holds = [(a, b), (b, a)].into_iter().find_map(|(sorted, other)| {
            let given = self.unsorted.get(&Rc::as_ptr(sorted.list()).addr())?.1.clone();
            match &**other.list() {
                List::Constant(wanted) => {
                    let counts_agree = self.has_each_as_often(&given, wanted, item)?;
                    // It follows, but says what each item can be, and is quick to find false.
                    Some(given.iter().rfold(counts_agree, |rest, (_, own)| {
                        let is_wanted = self.is_member(other.list(), item, own);
                        self.terms.and(is_wanted, rest)
                    }))
                }
                _ => self.is_in_order(&given, other.list(), item),
            }
        });
        holds.map(Sym::Scalar)
    }

    fn has_each_as_often(
        &mut self,
        items: &[(Term, Sym)],
        wanted: &Seq,
        item: &Type,
    ) -> Option<Term> {
        let is_affordable = self.cache.is_for_constraints || items.len() <= MOST_PAIRED;
        if !is_affordable
            || wanted.len() != items.len()
            || items.iter().any(|it| it.0 != Term::TRUE)
        {
            return None;
        }
        let wanted = Vec::from_iter(wanted.iter());
        if !wanted.is_sorted_by(|a, b| self.model.symbols.order(a, b).is_le()) {
            return None;
        }
        Some(wanted.chunk_by(|a, b| a == b).fold(Term::TRUE, |all, alike| {
            self.spend(items.len());
            let value = self.constant(&alike[0], item);
            let count = items.iter().fold(Term::ZERO, |count, (_, own)| {
                let is_it = self.equal(own, &value);
                self.terms.add(count, is_it)
            });
            let is_right = self.terms.with(Binary::Eq, count, alike.len() as i64);
            self.terms.and(all, is_right)
        }))
    }

    /// `None` unless the list is the one that was `given`.
    fn is_in_order(&mut self, given: &[(Term, Sym)], list: &Rc<List>, item: &Type) -> Option<Term> {
        let has_no_gaps =
            matches!(**list, List::Slice { .. }) || given.iter().all(|it| it.0 == Term::TRUE);
        let items =
            self.unrolled_items(list, item).filter(|it| has_no_gaps && it.len() == given.len())?;
        if !zip(&items, given).all(|(a, b)| a.0 == b.0 && self.equal(&a.1, &b.1) == Term::TRUE) {
            return None;
        }
        Some(items.windows(2).rfold(Term::TRUE, |rest, pair| {
            let is_before = self.is_before(&pair[1].1, &pair[0].1, item);
            let falls = self.terms.and(pair[1].0, is_before);
            let fits = self.terms.not(falls);
            self.terms.and(fits, rest)
        }))
    }
}
