//! Operations that terms do not have, on strings, maps and graphs. Each becomes a table of what
//! the plain evaluator makes of every value that its operands can take.

use std::rc::Rc;
use std::sync::Arc;

use super::Specialiser;
use super::sym::{List, Sym};
use crate::lang::expr::{Expr, Node, Op};
use crate::lang::types::Type;
use crate::lang::value::{Items, Seq, Symbol, Value};
use crate::source::Code;
use crate::task::operations::{Binary, Bounds, from_bits};
use crate::task::term::{Node as TermNode, Term};

const MOST_ENTRIES: u64 = 1 << 21;

/// Terms, and the bounds of each, whose values decide those of some others.
pub struct Pivots(Vec<(Term, Bounds)>);

impl Pivots {
    fn count(&self) -> Option<u64> {
        self.0
            .iter()
            .try_fold(1u64, |count, (_, bounds)| count.checked_mul(bounds.spread().checked_add(1)?))
    }

    /// The value of each in the combination of this number.
    fn values(&self, mut number: u64) -> Vec<i64> {
        let each = self.0.iter().map(|(_, bounds)| {
            let value = bounds.low + (number % (bounds.spread() + 1)) as i64;
            number /= bounds.spread() + 1;
            value
        });
        each.collect()
    }
}

/// The terms on which a value depends. `None` unless it is made of them and of constants alone.
fn add_terms(value: &Sym, terms: &mut Vec<Term>) -> Option<()> {
    let Sym::List(list) = value else {
        terms.extend(value.parts());
        return Some(());
    };
    let (inner, own) = match &**list {
        List::Constant(_) => return Some(()),
        List::Items(items) => {
            terms.extend(items.iter().map(|item| item.0));
            return items.iter().try_for_each(|(_, item)| add_terms(item, terms));
        }
        List::Range { first, step, len } => (None, vec![*first, *step, *len]),
        List::Slice { of, offset, len, .. } => (Some(of), vec![*offset, *len]),
        List::Nth(of, position) => (Some(of), vec![*position]),
        _ => return None,
    };
    terms.extend(own);
    inner.map_or(Some(()), |inner| add_terms(&Sym::List(Rc::clone(inner)), terms))
}

fn has_items(list: &List) -> bool {
    match list {
        List::Slice { of, .. } => has_items(of),
        _ => matches!(list, List::Items(_)),
    }
}

impl Specialiser<'_> {
    pub(super) fn known_value(&self, value: &Sym, ty: &Type) -> Option<Value> {
        match value {
            Sym::List(list) if !matches!(**list, List::Constant(_)) => None,
            _ => self.value_given(value, ty, &|term| self.terms.constant(term)),
        }
    }

    /// A value, from those of its terms. `None` if they make none.
    fn value_given(
        &self,
        value: &Sym,
        ty: &Type,
        known: &dyn Fn(Term) -> Option<i64>,
    ) -> Option<Value> {
        Some(match (value, ty) {
            (Sym::List(list), _) => Value::Seq(self.list_given(list, ty, known)?),
            (Sym::Tuple(fields), Type::Tuple(types)) => {
                let fields =
                    fields.iter().zip(types.iter()).map(|(it, ty)| self.value_given(it, ty, known));
                Value::Tuple(fields.collect::<Option<_>>()?)
            }
            (&Sym::Cell(row, col), _) => Value::Cell(known(row)?, known(col)?),
            (&Sym::OrInf(_, is_inf), _) if known(is_inf)? != 0 => Value::INF,
            _ => match (ty, known(value.pair().0)?) {
                (Type::Float, bits) => {
                    Some(Value::Float(from_bits(bits))).filter(|it| !it.float().is_nan())?
                }
                (Type::Extended, number @ (i64::MIN | i64::MAX)) => {
                    Value::Float(number as f64 * f64::INFINITY)
                }
                (Type::Bool, bit) => Value::Bool(bit != 0),
                (Type::Symbol, number) => {
                    let is_symbol = |number: &u32| (*number as usize) < self.model.symbols.count();
                    Value::Symbol(Symbol(u32::try_from(number).ok().filter(is_symbol)?))
                }
                (_, number) => Value::Int(number),
            },
        })
    }

    fn list_given(
        &self,
        list: &List,
        ty: &Type,
        known: &dyn Fn(Term) -> Option<i64>,
    ) -> Option<Arc<Seq>> {
        let index = |term| usize::try_from(known(term)?).ok();
        Some(match list {
            List::Constant(seq) => Arc::clone(seq),
            List::Items(items) => {
                let item_type = |at: usize| match ty {
                    Type::Map(types) => Type::list(types[at].clone()),
                    _ => ty.of_cell().clone(),
                };
                let present = items.iter().enumerate().filter(|(_, item)| known(item.0) != Some(0));
                let values =
                    present.map(|(at, item)| self.value_given(&item.1, &item_type(at), known));
                Some(Seq::of(values.collect::<Option<_>>()?))
                    .filter(|it| it.len() > 0 || !matches!(ty, Type::Map(_)))?
            }
            &List::Range { first, step, len } => {
                let (first, step, len) = (known(first)?, known(step)?, index(len)?);
                Arc::new(Seq { items: Items::Range { first, step, len }, cols: None })
            }
            List::Slice { of, offset, len, .. } => {
                let (all, first) = (self.list_given(of, ty, known)?, index(*offset)?);
                let end = first.checked_add(index(*len)?).filter(|&end| end <= all.len())?;
                Seq::of((first..end).map(|at| all.get(at)).collect())
            }
            List::Nth(outer, position) => {
                let all = self.list_given(outer, &Type::list(ty.clone()), known)?;
                Arc::clone(all.get(index(*position).filter(|&at| at < all.len())?).as_seq())
            }
            _ => return None,
        })
    }

    /// The one term of which this is a plain function, such as the index of a table.
    fn argument_of(&self, term: Term) -> Option<Term> {
        match self.terms.node(term) {
            TermNode::Lookup(_, index) => Some(index),
            TermNode::Unary(_, inner) => Some(inner),
            TermNode::Binary(_, inner, constant) => self.terms.constant(constant).map(|_| inner),
            _ => None,
        }
    }

    /// The fewest combinations that decide the terms: of their own values, or of what they are
    /// functions of. Words that come from one table thus take one entry each.
    fn pivots(&self, terms: &[Term]) -> Option<Pivots> {
        let chains = Vec::from_iter(
            terms.iter().filter(|&&it| self.terms.constant(it).is_none()).map(|&term| {
                Vec::from_iter(std::iter::successors(Some(term), |&it| self.argument_of(it)))
            }),
        );
        let spread = |term: &&Term| self.terms.bounds(**term).spread();
        let is_shared =
            |term: &&Term| chains.iter().filter(|chain| chain.contains(term)).count() > 1;
        let choices = [false, true].map(|shares| {
            let each = chains.iter().filter_map(|chain| {
                let shared = chain.iter().filter(is_shared).min_by_key(spread).filter(|_| shares);
                shared.or(chain.iter().min_by_key(spread)).copied()
            });
            let mut pivots = Vec::from_iter(each);
            pivots.sort_unstable();
            pivots.dedup();
            Pivots(pivots.into_iter().map(|it| (it, self.terms.bounds(it))).collect())
        });
        let small =
            choices.into_iter().filter(|it| it.count().is_some_and(|count| count <= MOST_ENTRIES));
        small.min_by_key(Pivots::count)
    }

    fn term_given(&self, term: Term, pivots: &Pivots, values: &[i64]) -> Option<i64> {
        if let Some(at) = pivots.0.iter().position(|pivot| pivot.0 == term) {
            return Some(values[at]);
        }
        let inner = |inner| self.term_given(inner, pivots, values);
        match self.terms.node(term) {
            TermNode::Lookup(table, index) => Some(self.terms.table(table).get(inner(index)?)),
            TermNode::Unary(op, a) => Some(op.apply(inner(a)?)),
            TermNode::Binary(op, a, b) => Some(op.apply(inner(a)?, inner(b)?)),
            _ => self.terms.constant(term),
        }
    }

    /// Calls `visit` with what some values are in each combination of their pivots, if anything.
    pub(super) fn each_combination(
        &mut self,
        values: &[(&Sym, &Type)],
        mut visit: impl FnMut(&mut Self, Option<Vec<Value>>),
    ) -> Option<Pivots> {
        let mut terms = Vec::new();
        values.iter().try_for_each(|(value, _)| add_terms(value, &mut terms))?;
        let pivots = self.pivots(&terms)?;
        for number in 0..pivots.count()? {
            self.spend(usize::from(number % 16 == 0));
            if self.gave_up() {
                return None;
            }
            let combination = pivots.values(number);
            let known = |term| self.term_given(term, &pivots, &combination);
            let values =
                values.iter().map(|(value, ty)| self.value_given(value, ty, &known)).collect();
            visit(self, values);
        }
        Some(pivots)
    }

    pub(super) fn tabulate(&mut self, node: &Node, values: &[Sym], operands: &[Expr]) -> Sym {
        let values = Vec::from_iter(
            values.iter().zip(operands).map(|(it, of)| self.spelled_out(it, &of.ty)),
        );
        // The terms say which values these are, unless a list among them differs from use to use.
        let is_fixed = |(value, of): (&Sym, &Expr)| !matches!(value, Sym::List(_)) || of.is_fixed();
        let key = values.iter().zip(operands).all(is_fixed).then(|| {
            let scalars = values.iter().filter(|it| !matches!(it, Sym::List(_)));
            (node.id, scalars.flat_map(Sym::parts).collect())
        });
        let known = key.as_ref().and_then(|key| self.tabulated.get(key)).cloned();
        let Some((value, fault)) = known.or_else(|| self.new_table(node, &values, operands)) else {
            return self.give_up(&node.ty);
        };
        self.tabulated.extend(key.map(|key| (key, (value.clone(), fault))));
        self.raise(fault);
        value
    }

    /// The same value in a form that [`add_terms`] can read, with no symbol beyond those there are.
    pub(super) fn spelled_out(&mut self, value: &Sym, ty: &Type) -> Sym {
        match (value, ty) {
            (&Sym::Scalar(symbol), Type::Symbol) => {
                Sym::Scalar(self.terms.clamp(symbol, self.model.symbols.count() as u64))
            }
            (Sym::Tuple(fields), Type::Tuple(types)) => Sym::Tuple(
                fields.iter().zip(types.iter()).map(|(it, ty)| self.spelled_out(it, ty)).collect(),
            ),
            (Sym::List(list), Type::List(item) | Type::Set(item))
                if has_items(list) || add_terms(value, &mut Vec::new()).is_none() =>
            {
                let Some(items) = self.unrolled_items(list, item) else { return value.clone() };
                let items =
                    items.iter().map(|(is_there, it)| (*is_there, self.spelled_out(it, item)));
                List::Items(items.collect()).into()
            }
            _ => value.clone(),
        }
    }

    fn new_table(&mut self, node: &Node, values: &[Sym], operands: &[Expr]) -> Option<(Sym, Term)> {
        let (model, mut results) = (self.model, Vec::new());
        let typed = Vec::from_iter(values.iter().zip(operands.iter().map(|it| &it.ty)));
        let pivots = self.each_combination(&typed, |this, values| {
            let mut evaluator = model.evaluator(&model.start, &mut this.cache.memo);
            let result = values.map(|values| evaluator.apply(node, values));
            match &result {
                Some(Err(fault)) if fault.kind() == Code::Limit => this.spend(usize::MAX),
                Some(Ok(Value::Seq(list))) => this.spend(list.len() / 16),
                _ => {}
            }
            results.push(result.and_then(Result::ok));
        })?;
        let index = pivots.0.iter().rfold(Term::ZERO, |index, &(pivot, bounds)| {
            let before = self.terms.with(Binary::Mul, index, bounds.spread() as i64 + 1);
            let offset = self.terms.with(Binary::Sub, pivot, bounds.low);
            self.terms.add(before, offset)
        });
        let Some(filler) = results.iter().flatten().next().cloned() else {
            return Some((self.anything(&node.ty), Term::TRUE));
        };
        let faults = Vec::from_iter(results.iter().map(|it| i64::from(it.is_none())));
        let table =
            Seq::of(results.into_iter().map(|it| it.unwrap_or_else(|| filler.clone())).collect());
        Some((
            self.item_at(&Rc::new(List::Constant(table)), index, &node.ty),
            self.terms.tabulated(&faults, index),
        ))
    }

    /// A map is a list of two lists: its keys and its values.
    pub(super) fn map_operation(
        &mut self,
        node: &Node,
        op: Op,
        values: &[Sym],
        operands: &[Expr],
    ) -> Sym {
        let half = usize::from(op == Op::Values);
        match (op, &**values[0].list()) {
            // With keys that are known and all differ, the values may be anything.
            (Op::MakeMap, List::Constant(keys))
                if !matches!(**values[1].list(), List::Constant(_))
                    && keys.iter().collect::<foldhash::HashSet<_>>().len() == keys.len() =>
            {
                List::Items(values.iter().map(|it| (Term::TRUE, it.clone())).collect()).into()
            }
            (Op::MakeMap, _) => self.tabulate(node, values, operands),
            (_, List::Constant(map)) => self.constant(&map.get(half), &node.ty),
            (_, List::Items(halves)) => match halves.get(half) {
                Some((_, list)) => list.clone(),
                None => self.anything(&node.ty),
            },
            _ => self.tabulate(node, values, operands),
        }
    }
}
