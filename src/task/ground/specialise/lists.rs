//! Lists and grids. None is ever stored: each is a recipe for its size and its items.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::folds::{COUNTER, Carrying};
use super::{Frame, Specialiser, Sym};
use crate::lang::expr::{Comprehension, Op};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Value};
use crate::model::domain::Domain;
use crate::task::operations::{Binary, Bounds, Unary, to_bits};
use crate::task::term::{Node, TableId, Term};

pub enum List {
    Constant(Arc<Seq>),
    Variable(usize),
    Range {
        first: Term,
        step: Term,
        len: Term,
    },
    /// The cells of a grid of this many rows and columns.
    Cells(Term, Term),
    Slice {
        of: Rc<List>,
        offset: Term,
        len: Term,
    },
    /// Items, each with the condition on which it is there.
    Items(Vec<(Term, Sym)>),
    /// A comprehension that was too long to unroll, and is run again wherever it is read.
    Lazy(Comprehension, Frame),
    Joined(Rc<List>, Rc<List>),
    /// One of a list of lists.
    Nth(Rc<List>, Term),
    Region(super::routines::Region),
}

impl From<List> for Sym {
    fn from(list: List) -> Sym {
        Sym::List(Rc::new(list))
    }
}

/// The tables made for each constant list, which is kept so that its address stays its own.
#[derive(Default, Clone)]
pub struct Tables(HashMap<usize, (Arc<Seq>, Arc<Tabled>)>);

struct Tabled {
    /// One for each part of an item. For a list of lists: where each starts, and its length.
    columns: Vec<TableId>,
    flattened: Option<Arc<Seq>>,
}

/// A search for a constant scans whole words, in variables up to this many bits.
const SCANNED_BITS: usize = 512;

impl Specialiser<'_> {
    pub(super) fn list_of(&mut self, items: Vec<(Term, Sym)>, ty: &Type) -> Sym {
        let values = items.iter().map(|(is_there, item)| {
            Some(self.known_value(item, ty.of_cell())?).filter(|_| *is_there == Term::TRUE)
        });
        match values.collect() {
            Some(values) => {
                List::Constant(Arc::new(Seq { items: Items::Values(values), cols: None }))
            }
            None => List::Items(items),
        }
        .into()
    }

    fn known_value(&self, value: &Sym, ty: &Type) -> Option<Value> {
        let known = |term| self.terms.constant(term);
        Some(match value {
            Sym::List(list) => match &**list {
                List::Constant(seq) => Value::Seq(Arc::clone(seq)),
                _ => return None,
            },
            &Sym::Cell(row, col) => Value::Cell(known(row)?, known(col)?),
            Sym::OrInf(_, Term::TRUE) => Value::INF,
            Sym::OrInf(_, is_inf) if *is_inf != Term::FALSE => return None,
            _ if *ty == Type::Float => Value::Float(f64::from_bits(known(value.term())? as u64)),
            _ => Value::Int(known(value.pair().0)?),
        })
    }

    pub(super) fn concatenate(&mut self, a: &Rc<List>, b: &Rc<List>, ty: &Type) -> Sym {
        let joined = Rc::new(List::Joined(Rc::clone(a), Rc::clone(b)));
        self.items(&joined, ty.of_cell()).map_or(Sym::List(joined), |items| self.list_of(items, ty))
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
            List::Items(_) | List::Lazy(..) | List::Joined(..) => {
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
    fn pick(
        &mut self,
        list: &Rc<List>,
        item: &Type,
        index: Term,
        mut otherwise: Vec<Term>,
        parts_of: &mut dyn FnMut(&mut Self, Sym) -> Vec<Term>,
    ) -> Vec<Term> {
        let mut bounds = if item.item().is_some() {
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
                _ if matches!(item, Type::Grid(_)) => List::Nth(Rc::clone(list), position).into(),
                _ => self.constant_at(seq, position, item),
            },
            &List::Variable(index) => self.read(index, position),
            &List::Range { first, step, .. } => {
                let offset = self.terms.binary(Binary::Mul, position, step);
                Sym::Scalar(self.terms.add(first, offset))
            }
            &List::Cells(_, cols) => self.cell_at(position, cols),
            List::Slice { of, offset, .. } => {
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
            _ if item.item().is_some() => List::Nth(Rc::clone(list), position).into(),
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
            List::Items(_) | List::Lazy(..) | List::Joined(..) | List::Region(_) => {
                let otherwise = self.anything(item).parts();
                Sym::from_parts(
                    item,
                    &self.pick(list, item, position, otherwise, &mut |_, item| item.parts()),
                )
            }
        }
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

    fn cell_at(&mut self, position: Term, cols: Term) -> Sym {
        let cols = self.terms.with(Binary::Max, cols, 1);
        let [row, col] =
            [Binary::Quotient, Binary::Remainder].map(|op| self.terms.binary(op, position, cols));
        Sym::Cell(row, col)
    }

    fn constant_at(&mut self, seq: &Arc<Seq>, position: Term, item: &Type) -> Sym {
        let position = self.terms.clamp(position, seq.len() as u64);
        match seq.items {
            Items::Range { first, step, .. } => {
                let offset = self.terms.with(Binary::Mul, position, step);
                return Sym::Scalar(self.terms.with(Binary::Add, offset, first));
            }
            Items::Cells { cols, .. } => {
                let cols = self.terms.int(cols as i64);
                return self.cell_at(position, cols);
            }
            _ => {}
        }
        let tabled = self.tabled(seq, item);
        let parts: Vec<_> =
            tabled.columns.iter().map(|&table| self.terms.lookup(table, position)).collect();
        match &tabled.flattened {
            Some(all) => List::Slice {
                of: Rc::new(List::Constant(Arc::clone(all))),
                offset: parts[0],
                len: parts[1],
            }
            .into(),
            None if *item == Type::Float => {
                Sym::Scalar(self.terms.unary(Unary::FromBits, parts[0]))
            }
            None => Sym::from_parts(item, &parts),
        }
    }

    fn tabled(&mut self, seq: &Arc<Seq>, item: &Type) -> Arc<Tabled> {
        if let Some((_, known)) = self.cache.lists.0.get(&Arc::as_ptr(seq).addr()) {
            return Arc::clone(known);
        }
        let tabled = Arc::new(self.new_tables(seq, item));
        if !self.gave_up() {
            self.cache
                .lists
                .0
                .insert(Arc::as_ptr(seq).addr(), (Arc::clone(seq), Arc::clone(&tabled)));
        }
        tabled
    }

    fn new_tables(&mut self, seq: &Seq, item: &Type) -> Tabled {
        let column = |part: &dyn Fn(Value) -> i64| seq.iter().map(part).collect::<Vec<_>>();
        let mut flattened = None;
        let columns = match item {
            Type::List(_) => {
                let lengths = column(&|row| row.as_seq().len() as i64);
                let total = lengths.iter().fold(0i64, |sum, &len| sum.saturating_add(len));
                self.spend(total as usize / 8);
                let lengths = if self.gave_up() { Vec::new() } else { lengths };
                let all =
                    seq.iter().take(lengths.len()).flat_map(|row| row.cells().collect::<Vec<_>>());
                flattened = Some(Arc::new(Seq { items: Items::Values(all.collect()), cols: None }));
                let starts =
                    lengths.iter().scan(0, |next, len| Some(std::mem::replace(next, *next + len)));
                vec![starts.collect(), lengths]
            }
            Type::Cell | Type::Direction => {
                vec![column(&|it| it.cell().0), column(&|it| it.cell().1)]
            }
            Type::Float => vec![column(&|it| to_bits(it.float()))],
            Type::IntOrInf => vec![
                column(&|it| if it == Value::INF { 0 } else { it.int() }),
                column(&|it| (it == Value::INF).into()),
            ],
            _ if let Items::Ints(entries) = &seq.items => {
                return Tabled { columns: vec![self.terms.add_table(entries)], flattened };
            }
            _ => vec![column(&|it| it.int())],
        };
        let columns = columns.iter().map(|entries| self.terms.add_table(entries)).collect();
        Tabled { columns, flattened }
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
            Op::GridRow => {
                let offset = self.position(list, list_ty, &Sym::Cell(values[1].term(), Term::ZERO));
                List::Slice { of: Rc::clone(list), offset, len: self.size(list, list_ty).1 }.into()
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

    /// Whether `wanted` is there, and if so its first position.
    fn search(&mut self, list: &Rc<List>, ty: &Type, wanted: &Sym) -> (Term, Term) {
        if let Some(found) = self.search_directly(list, wanted) {
            return found;
        }
        let carrying = Carrying { bounds: &[Bounds::BOOLEAN, COUNTER], stops: true };
        let found = self.each(
            list,
            ty.of_cell(),
            carrying,
            vec![Term::FALSE, Term::ZERO],
            Term::TRUE,
            &mut |this, so_far, is_there, item| {
                let is_it = this.equal(&item, wanted);
                let is_it = this.terms.and(is_there, is_it);
                let is_found = this.terms.or(so_far[0], is_it);
                let is_passed = this.terms.select(is_found, Term::FALSE, is_there);
                vec![is_found, this.terms.add(so_far[1], is_passed)]
            },
        );
        (found[0], found[1])
    }

    fn search_directly(&mut self, list: &List, wanted: &Sym) -> Option<(Term, Term)> {
        let (first, step, len) = match *list {
            List::Variable(index) => {
                let (variable, len) = (&self.model.variables[index], self.terms.extents[index].len);
                let is_scanned = !matches!(variable.domain, Domain::Cells(_))
                    && (1..=SCANNED_BITS).contains(&(len * variable.domain.bits() as usize));
                let wanted = self.terms.constant(wanted.pair().0).filter(|_| is_scanned)?;
                let Some(code) = variable.domain.encode(&Value::Int(wanted)) else {
                    return Some((Term::FALSE, Term::ZERO));
                };
                let position = self.terms.intern(Node::Find(index, code));
                return Some((self.terms.with(Binary::Less, position, len as i64), position));
            }
            List::Cells(rows, cols) => {
                let (row, col) = wanted.pair();
                let (is_row, is_col) =
                    (self.terms.is_below(row, rows), self.terms.is_below(col, cols));
                let before = self.terms.binary(Binary::Mul, row, cols);
                return Some((self.terms.and(is_row, is_col), self.terms.add(before, col)));
            }
            List::Range { first, step, len } => (first, self.terms.constant(step)?, len),
            List::Constant(ref seq) if let Items::Range { first, step, len } = seq.items => {
                (self.terms.int(first), step, self.terms.int(len as i64))
            }
            _ => return None,
        };
        // An offset that wraps comes out negative, and is then rightly outside.
        let (low, high) = if step > 0 { (first, wanted.term()) } else { (wanted.term(), first) };
        let (is_behind, offset) =
            (self.terms.less(high, low), self.terms.binary(Binary::Sub, high, low));
        let [position, rest] = [Binary::Quotient, Binary::Remainder]
            .map(|op| self.terms.with(op, offset, step.saturating_abs().max(1)));
        let (is_on_step, is_inside) =
            (self.terms.with(Binary::Eq, rest, 0), self.terms.is_below(position, len));
        let is_found = self.terms.and(is_inside, is_on_step);
        Some((self.terms.select(is_behind, Term::FALSE, is_found), position))
    }
}
