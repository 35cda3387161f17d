//! Lists and grids. None is ever stored: each is a recipe for its size and its items.

use std::rc::Rc;

use super::Specialiser;
use super::folds::{COUNTER, Carrying};
use super::sym::{List, Set, Sym};
use crate::lang::expr::{Builtin, Clause, Function, Op};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::Seq;
use crate::task::operations::{Binary, Bounds};
use crate::task::term::Term;

impl Specialiser<'_> {
    pub(super) fn list_of(&mut self, items: Vec<(Term, Sym)>, ty: &Type) -> Sym {
        let values = items.iter().map(|(is_there, item)| {
            (*is_there == Term::TRUE).then(|| self.known_value(item, ty.of_cell()))?
        });
        match values.collect() {
            Some(values) => List::Constant(Seq::of(values)),
            None => List::Items(items),
        }
        .into()
    }

    pub(super) fn concatenate(&mut self, a: &Rc<List>, b: &Rc<List>, ty: &Type) -> Sym {
        let joined = Rc::new(List::Joined(Rc::clone(a), Rc::clone(b)));
        if self.is_resizable(a) || self.is_resizable(b) {
            return Sym::List(joined);
        }
        self.items(&joined, ty.of_cell()).map_or(Sym::List(joined), |items| self.list_of(items, ty))
    }

    /// Whether a list has a slice whose length the state decides. As items that may each be missing, it
    /// would have to be counted through for every index.
    fn is_resizable(&self, list: &List) -> bool {
        match list {
            List::Slice { len, .. } => self.terms.constant(*len).is_none(),
            // Any other join has been turned into its items.
            List::Joined(..) => true,
            _ => false,
        }
    }

    /// `None` unless the call takes such a slice, in steps of one.
    pub(super) fn slice(&self, function: &Function, values: &[Sym]) -> Option<Sym> {
        let (Some(Builtin::Slice), [list, indices]) = (function.builtin, values) else {
            return None;
        };
        let List::Range { first: offset, step: Term::ONE, len } = **indices.list() else {
            return None;
        };
        let slice = List::Slice { of: Rc::clone(list.list()), offset, len, row: None };
        self.is_resizable(&slice).then(|| slice.into())
    }

    /// The twin of `arithmetic::range_length`.
    pub(super) fn range(&mut self, first: Term, stop: Term, step: Term) -> Sym {
        let (is_still, rises) =
            (self.terms.with(Binary::Eq, step, 0), self.terms.less(Term::ZERO, step));
        self.raise(is_still);
        let (low, high) =
            (self.terms.select(rises, first, stop), self.terms.select(rises, stop, first));
        let has_items = self.terms.less(low, high);
        let len = self.guarded(has_items, |this| {
            let (span, stride) =
                (this.integers(Operator::Subtract, high, low), this.absolute(step));
            let (span, stride) =
                (this.terms.with(Binary::Max, span, 1), this.terms.with(Binary::Max, stride, 1));
            let gaps = this.terms.with(Binary::Sub, span, 1);
            let gaps = this.terms.binary(Binary::Quotient, gaps, stride);
            this.terms.with(Binary::Add, gaps, 1)
        });
        List::Range { first, step, len: self.terms.select(has_items, len, Term::ZERO) }.into()
    }

    /// Rows and columns. A list is one row.
    pub(super) fn size(&mut self, list: &Rc<List>, ty: &Type) -> (Term, Term) {
        let (rows, cols) = match &**list {
            List::Constant(seq) => seq.size(),
            &List::Variable(index) => self.model.start[index].as_seq().size(),
            List::Range { len, .. } | List::Slice { len, .. } => return (Term::ONE, *len),
            &List::Cells(rows, cols) => {
                return (Term::ONE, self.terms.binary(Binary::Mul, rows, cols));
            }
            List::Region(region) => return (Term::ONE, self.region_size(region)),
            List::Component(component) => return (Term::ONE, self.component_size(component)),
            List::Set(_) => return (Term::ONE, self.set_size(list, ty.of_cell())),
            List::Reshaped(items, cols) => {
                let (count, width) =
                    (self.size(items, ty).1, self.terms.with(Binary::Max, *cols, 1));
                return (self.terms.binary(Binary::Quotient, count, width), *cols);
            }
            List::Nth(outer, index) => {
                let size = self.pick(outer, ty, *index, vec![Term::ZERO; 2], &mut |this, inner| {
                    let (rows, cols) = this.size(inner.list(), ty);
                    vec![rows, cols]
                });
                return (
                    self.terms.with(Binary::Max, size[0], 0),
                    self.terms.with(Binary::Max, size[1], 0),
                );
            }
            List::Lazy(all, frame) if let [Clause::For { source, .. }] = &all.clauses[..] => {
                let items = self.apart(|this| this.eval(source, &mut frame.clone())).0;
                let (rows, cols) = self.size(items.list(), &source.ty);
                return (Term::ONE, self.terms.binary(Binary::Mul, rows, cols));
            }
            List::Joined(..) if self.gave_up() => (1, 0),
            List::Joined(a, b) => {
                self.spend(1);
                let [a, b] = [a, b].map(|it| self.size(it, ty).1);
                return (Term::ONE, self.terms.add(a, b));
            }
            List::Items(_) | List::Lazy(..) => {
                let carrying = Carrying::of(&[COUNTER]);
                let count = self.each(
                    list,
                    ty.of_cell(),
                    carrying,
                    vec![Term::ZERO],
                    Term::TRUE,
                    &mut |this, count, is_there, _| vec![this.terms.add(count[0], is_there)],
                );
                return (Term::ONE, count[0]);
            }
        };
        (self.terms.int(rows as i64), self.terms.int(cols as i64))
    }

    /// Some terms of the item at `index`, found by going through the list.
    pub(super) fn pick(
        &mut self,
        list: &Rc<List>,
        item: &Type,
        index: Term,
        mut otherwise: Vec<Term>,
        parts_of: &mut dyn FnMut(&mut Self, Sym) -> Vec<Term>,
    ) -> Vec<Term> {
        let mut bounds = if item.is_collection() {
            vec![Bounds::ANY; otherwise.len()]
        } else {
            super::folds::bounds_of(item)
        };
        bounds.push(COUNTER);
        otherwise.push(Term::ZERO);
        let mut picked = self.each(
            list,
            item,
            Carrying::of(&bounds),
            otherwise,
            Term::TRUE,
            &mut |this, mut picked, is_there, item| {
                let count = picked.pop().expect("the count is carried last");
                let is_it = this.terms.equal(count, index);
                let is_it = this.terms.and(is_there, is_it);
                if is_it != Term::FALSE {
                    let parts = parts_of(this, item);
                    picked = this.choose_terms(is_it, &parts, &picked);
                }
                picked.push(this.terms.add(count, is_there));
                picked
            },
        );
        picked.pop();
        picked
    }

    /// The item at a position, counted row by row. One out of bounds gives any value.
    pub(super) fn item_at(&mut self, list: &Rc<List>, position: Term, item: &Type) -> Sym {
        let known =
            self.terms.constant(position).and_then(|position| usize::try_from(position).ok());
        match &**list {
            List::Constant(seq) => match known {
                Some(at) if at < seq.len() => self.constant(&seq.get(at), item),
                _ if known.is_some() || seq.len() == 0 => self.anything(item),
                _ if matches!(item, Type::Grid(_) | Type::Map(_)) => {
                    List::Nth(Rc::clone(list), self.terms.clamp(position, seq.len() as u64)).into()
                }
                _ => self.constant_at(seq, position, item),
            },
            &List::Variable(index) => self.read(index, position),
            &List::Range { first, step, .. } => {
                let offset = self.terms.binary(Binary::Mul, position, step);
                Sym::Scalar(self.terms.add(first, offset))
            }
            &List::Cells(_, cols) => self.cell_at(position, cols),
            List::Reshaped(items, _) => self.item_at(items, position, item),
            List::Slice { of, offset, len, .. } => {
                // A read then stays in its own row, so that all rows behave alike even where it faults.
                let position = match **of {
                    List::Constant(_) => position,
                    _ => self.terms.clamp(position, self.terms.bounds(*len).high.max(0) as u64),
                };
                let position = self.terms.add(*offset, position);
                self.item_at(of, position, item)
            }
            List::Items(items)
                if let Some(before) = known.and_then(|at| items.get(..=at))
                    && before.iter().all(|(is_there, _)| *is_there == Term::TRUE) =>
            {
                self.spend(before.len() / 64);
                before[before.len() - 1].1.clone()
            }
            // With no filter, an item comes from the source's at the same position. Making the list has
            // raised its faults.
            List::Lazy(all, frame) if let [Clause::For { slot, source }] = &all.clauses[..] => {
                let frame = &mut frame.clone();
                self.apart(|this| {
                    let items = this.eval(source, frame);
                    frame[*slot] = this.item_at(items.list(), position, source.ty.of_cell());
                    this.eval(&all.item, frame)
                })
                .0
            }
            List::Items(items) if let Some(slice) = self.nth_slice(items, position) => slice.into(),
            _ if item.is_set() => {
                List::Set(Set::Of(Rc::new(List::Nth(Rc::clone(list), position)))).into()
            }
            _ if item.is_collection() => List::Nth(Rc::clone(list), position).into(),
            List::Nth(outer, index) => {
                let otherwise = self.anything(item).parts();
                let parts = self.pick(
                    outer,
                    &Type::list(item.clone()),
                    *index,
                    otherwise,
                    &mut |this, inner| this.item_at(inner.list(), position, item).parts(),
                );
                self.narrowed(item, &parts)
            }
            List::Region(region) if position == Term::ZERO => self.first_in_region(region),
            List::Joined(..) if self.gave_up() => self.anything(item),
            List::Joined(first, second) => {
                self.spend(1);
                let before = self.size(first, &Type::list(item.clone())).1;
                let (is_in_first, rest) = (
                    self.terms.less(position, before),
                    self.terms.binary(Binary::Sub, position, before),
                );
                let [yes, no] =
                    [(first, position), (second, rest)].map(|it| self.item_at(it.0, it.1, item));
                self.choose(is_in_first, &yes, &no, item)
            }
            List::Items(_)
            | List::Lazy(..)
            | List::Region(_)
            | List::Component(_)
            | List::Set(_) => {
                let otherwise = self.anything(item).parts();
                Sym::from_parts(
                    item,
                    &self.pick(list, item, position, otherwise, &mut |_, item| item.parts()),
                )
            }
        }
    }

    /// One of several slices of a variable is a slice too, which spares each read a choice among them all.
    fn nth_slice(&mut self, items: &[(Term, Sym)], position: Term) -> Option<List> {
        let (mut whole, mut offsets, mut lengths) = (None, Vec::new(), Vec::new());
        for item in items {
            let (Term::TRUE, Sym::List(list)) = item.clone() else { return None };
            let List::Slice { of, offset, len, .. } = &*list else { return None };
            if !matches!(**of, List::Variable(_))
                || !Rc::ptr_eq(of, whole.get_or_insert(Rc::clone(of)))
            {
                return None;
            }
            offsets.push(self.terms.constant(*offset)?);
            lengths.push(*len);
        }
        self.spend(items.len());
        let len = (0..).zip(&lengths).fold(*lengths.first()?, |otherwise, (at, &len)| {
            let is_it = self.terms.with(Binary::Eq, position, at);
            self.terms.select(is_it, len, otherwise)
        });
        Some(List::Slice {
            of: whole?,
            offset: self.terms.tabulated(&offsets, position),
            len,
            row: None,
        })
    }

    /// Restores the bounds that a type implies, after a loop has lost them.
    fn narrowed(&mut self, ty: &Type, parts: &[Term]) -> Sym {
        let parts =
            parts.iter().zip(super::folds::bounds_of(ty)).map(|(&part, bounds)| match bounds {
                Bounds::BOOLEAN => self.terms.clamp(part, 2),
                _ => part,
            });
        Sym::from_parts(ty, &parts.collect::<Vec<_>>())
    }

    pub(super) fn cell_at(&mut self, position: Term, cols: Term) -> Sym {
        let cols = self.terms.with(Binary::Max, cols, 1);
        let [row, col] =
            [Binary::Quotient, Binary::Remainder].map(|op| self.terms.binary(op, position, cols));
        Sym::Cell(row, col)
    }

    /// The position of an index or a cell, which must be inside.
    pub(super) fn position(&mut self, list: &Rc<List>, ty: &Type, place: &Sym) -> Term {
        let (is_inside, position) = self.locate(list, ty, place);
        self.require(is_inside);
        position
    }

    /// Whether an index or a cell is inside, and if so its position.
    pub(super) fn locate(&mut self, list: &Rc<List>, ty: &Type, place: &Sym) -> (Term, Term) {
        let (rows, cols) = self.size(list, ty);
        let (row, col) =
            if let Sym::Cell(row, col) = *place { (row, col) } else { (Term::ZERO, place.term()) };
        let (is_row, is_col) = (self.terms.is_below(row, rows), self.terms.is_below(col, cols));
        let before = self.terms.binary(Binary::Mul, row, cols);
        // The bounds then show that a place in a known row is in no other.
        let col = match [row, rows, cols].map(|it| self.terms.constant(it)) {
            [Some(_), Some(2..), Some(cols)] => self.terms.clamp(col, cols as u64),
            _ => col,
        };
        (self.terms.and(is_row, is_col), self.terms.add(before, col))
    }

    pub(super) fn list_operation(
        &mut self,
        op: Op,
        values: &[Sym],
        list_ty: &Type,
        ty: &Type,
    ) -> Sym {
        let list = values[0].list();
        match op {
            Op::Cells => {
                let (rows, cols) = self.size(list, list_ty);
                List::Cells(rows, cols).into()
            }
            Op::Index => {
                let position = self.position(list, list_ty, &values[1]);
                self.item_at(list, position, ty)
            }
            Op::Contains if let List::Region(region) = &**list => {
                Sym::Scalar(self.is_in_region(region, &values[1]))
            }
            Op::Contains if let List::Set(_) = &**list => {
                Sym::Scalar(self.is_member(list, list_ty.of_cell(), &values[1]))
            }
            Op::GridRow => {
                let offset = self.position(list, list_ty, &Sym::Cell(values[1].term(), Term::ZERO));
                List::Slice {
                    of: Rc::clone(list),
                    offset,
                    len: self.size(list, list_ty).1,
                    row: None,
                }
                .into()
            }
            _ => {
                let (is_found, position) = self.search(list, list_ty, &values[1]);
                if op == Op::Contains {
                    return Sym::Scalar(is_found);
                }
                self.require(is_found);
                let cols = self.size(list, list_ty).1;
                if ty.is_cell() { self.cell_at(position, cols) } else { Sym::Scalar(position) }
            }
        }
    }
}
