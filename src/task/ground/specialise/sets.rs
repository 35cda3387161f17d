//! Sets. A set stays a recipe until its use is known, and then becomes words of bits over the
//! universe that suits the use, so that `held | {key}` costs what it would by hand.

use std::rc::Rc;
use std::sync::Arc;

use super::folds::Carrying;
use super::sym::{List, Set, Sym};
use super::{MOST_PAIRED, Specialiser};
use crate::lang::expr::{Expr, Node, Op};
use crate::lang::syntax::Operator;
use crate::lang::types::Type;
use crate::lang::value::bits::Words;
use crate::lang::value::{Seq, Value};
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::Term;

const LARGEST_UNIVERSE: usize = 1 << 16;

fn is_same(a: &Arc<Seq>, b: &Arc<Seq>) -> bool {
    Value::Seq(Arc::clone(a)) == Value::Seq(Arc::clone(b))
}

impl Specialiser<'_> {
    pub(super) fn set_operation(
        &mut self,
        node: &Node,
        op: Op,
        values: &[Sym],
        operands: &[Expr],
    ) -> Sym {
        let (member, second) = (operands[1].ty.of_cell(), values[1].list());
        let result = match (op, &**second) {
            (Op::Members, List::Constant(universe)) => self.members(&values[0], universe, &node.ty),
            (Op::Bits, List::Constant(universe)) => {
                let (set, words) = (values[0].list(), Type::list(Type::Int));
                self.has_others(set, universe, member).map(|has_others| {
                    self.raise(has_others);
                    let all = self.words(set, universe, member).into_iter();
                    self.list_of(all.map(|word| (Term::TRUE, Sym::Scalar(word))).collect(), &words)
                })
            }
            (Op::Subset, _) => self.is_subset(values[0].list(), second, member).map(Sym::Scalar),
            (_, List::Constant(_)) if let List::Constant(_) = **values[0].list() => {
                Some(self.tabulate(node, values, operands))
            }
            (Op::Binary(operator), _) => Some(
                List::Set(Set::Combined(operator, [0, 1].map(|at| Rc::clone(values[at].list()))))
                    .into(),
            ),
            _ => None,
        };
        result.unwrap_or_else(|| self.give_up(&node.ty))
    }

    /// The set, or the list of sets, in a variable's words.
    fn members(&mut self, stored: &Sym, universe: &Arc<Seq>, ty: &Type) -> Option<Sym> {
        let words = self.key_parts(stored, &Type::list(Type::Int))?;
        let words = if let Sym::List(_) = stored { &words[2..] } else { &words[..] };
        let set =
            |words: &[Term]| Sym::from(List::Set(Set::Bits(Arc::clone(universe), words.to_vec())));
        if ty.is_set() {
            return Some(set(words));
        }
        Some(
            List::Items(
                words.chunks(Words::of(universe).count).map(|it| (Term::TRUE, set(it))).collect(),
            )
            .into(),
        )
    }

    /// The words of those members of a set, or items of a list, that are in a universe.
    fn words(&mut self, set: &Rc<List>, universe: &Arc<Seq>, member: &Type) -> Vec<Term> {
        let layout = Words::of(universe);
        self.spend(layout.count);
        let none = vec![Term::ZERO; layout.count];
        match &**set {
            _ if self.gave_up() || universe.len() == 0 => none,
            List::Set(Set::Bits(own, words)) if is_same(own, universe) => words.clone(),
            List::Set(Set::Of(list)) => self.words(list, universe, member),
            List::Set(Set::Combined(operator, sets)) => {
                let [a, b] = sets.each_ref().map(|set| self.words(set, universe, member));
                a.into_iter().zip(b).map(|(a, b)| self.combine_words(*operator, a, b)).collect()
            }
            List::Constant(members) => {
                let words = self.constant_words(members, universe);
                words.into_iter().map(|word| self.terms.int(word)).collect()
            }
            List::Slice { row: Some((sets, position)), .. } => {
                let rows = Vec::from_iter(
                    sets.iter().map(|set| self.constant_words(set.as_seq(), universe)),
                );
                let column = |at: usize| Vec::from_iter(rows.iter().map(|words| words[at]));
                (0..layout.count).map(|at| self.terms.tabulated(&column(at), *position)).collect()
            }
            List::Nth(sets, position) => {
                let ty = Type::set(member.clone());
                let picked = self.pick(sets, &ty, *position, none, &mut |this, set| {
                    this.words(set.list(), universe, member)
                });
                picked.into_iter().map(|word| self.terms.clamp(word, 1 << layout.bits)).collect()
            }
            _ => {
                let bounds = vec![Bounds::below(1 << layout.bits); layout.count];
                self.each(
                    set,
                    member,
                    Carrying::of(&bounds),
                    none,
                    Term::TRUE,
                    &mut |this, words, is_there, item| {
                        let (is_found, position) = this.locate_member(universe, &item, member);
                        let (index, place) = this.word_and_place(position, layout);
                        let is_held = this.terms.and(is_there, is_found);
                        let bit = this.terms.binary(Binary::Shl, is_held, place);
                        let each = (0..).zip(words).map(|(at, word)| {
                            let is_it = this.terms.with(Binary::Eq, index, at);
                            let bit = this.terms.select(is_it, bit, Term::ZERO);
                            this.terms.binary(Binary::Or, word, bit)
                        });
                        each.collect()
                    },
                )
            }
        }
    }

    fn constant_words(&mut self, members: &Seq, universe: &Seq) -> Vec<i64> {
        self.spend(1 + members.len() / 16);
        let order = |at: usize, member: &Value| self.model.symbols.order(&universe.get(at), member);
        let position = |member: Value| {
            let (mut low, mut high) = (0, universe.len());
            while low < high {
                let middle = low.midpoint(high);
                (low, high) =
                    if order(middle, &member).is_lt() { (middle + 1, high) } else { (low, middle) };
            }
            (low < universe.len() && order(low, &member).is_eq()).then_some(low)
        };
        Words::of(universe)
            .pack(members.iter().take_while(|_| !self.gave_up()).filter_map(position))
    }

    fn combine_words(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        match operator {
            Operator::BitOr => self.terms.binary(Binary::Or, a, b),
            Operator::BitXor => self.terms.binary(Binary::Xor, a, b),
            Operator::BitAnd => self.terms.binary(Binary::And, a, b),
            _ => {
                let common = self.terms.binary(Binary::And, a, b);
                self.terms.binary(Binary::Xor, a, common)
            }
        }
    }

    fn locate_member(&mut self, universe: &Arc<Seq>, wanted: &Sym, member: &Type) -> (Term, Term) {
        match self.key_parts(wanted, member) {
            Some(parts) => self.look_up(universe, &parts),
            None => self.search(
                &Rc::new(List::Constant(Arc::clone(universe))),
                &Type::list(member.clone()),
                wanted,
            ),
        }
    }

    fn word_and_place(&mut self, position: Term, layout: Words) -> (Term, Term) {
        let position = self.terms.clamp(position, (layout.count * layout.bits) as u64);
        if layout.count == 1 {
            return (Term::ZERO, position);
        }
        [Binary::Quotient, Binary::Remainder]
            .map(|op| self.terms.with(op, position, layout.bits as i64))
            .into()
    }

    fn has_any_bit(&mut self, words: Vec<Term>) -> Term {
        let all = words
            .into_iter()
            .fold(Term::ZERO, |all, word| self.terms.binary(Binary::Or, all, word));
        let is_empty = self.terms.with(Binary::Eq, all, 0);
        self.terms.not(is_empty)
    }

    /// Whether a set has members that are not in a universe.
    fn has_others(&mut self, set: &Rc<List>, universe: &Arc<Seq>, member: &Type) -> Option<Term> {
        self.spend(1);
        match &**set {
            _ if self.gave_up() => return None,
            List::Constant(own) | List::Set(Set::Bits(own, _)) if is_same(own, universe) => {
                return Some(Term::FALSE);
            }
            List::Set(Set::Combined(Operator::BitOr, sets)) => {
                let [a, b] = sets.each_ref().map(|set| self.has_others(set, universe, member));
                return Some(self.terms.or(a?, b?));
            }
            List::Set(Set::Combined(Operator::Subtract | Operator::BitAnd, [set, _]))
                if self.has_others(set, universe, member) == Some(Term::FALSE) =>
            {
                return Some(Term::FALSE);
            }
            List::Set(Set::Of(list)) if !matches!(**list, List::Nth(..)) => {
                let (carrying, first) = (Carrying::of(&[Bounds::BOOLEAN]), vec![Term::FALSE]);
                return self
                    .each(
                        list,
                        member,
                        carrying,
                        first,
                        Term::TRUE,
                        &mut |this, so_far, is_there, item| {
                            let is_found = this.locate_member(universe, &item, member).0;
                            let is_other = this.terms.select(is_found, Term::FALSE, is_there);
                            vec![this.terms.or(so_far[0], is_other)]
                        },
                    )
                    .pop();
            }
            _ => {}
        }
        let known = foldhash::HashSet::from_iter(universe.iter());
        let others =
            Seq::of(self.universe(set, member)?.iter().filter(|it| !known.contains(it)).collect());
        let words = self.words(set, &others, member);
        Some(self.has_any_bit(words))
    }

    /// Whether a set is made of a few items.
    fn is_short(&mut self, set: &List, member: &Type) -> bool {
        match set {
            List::Constant(seq) => seq.len() <= MOST_PAIRED,
            List::Set(Set::Of(list)) => {
                self.items(list, member).is_some_and(|it| it.len() <= MOST_PAIRED)
            }
            _ => false,
        }
    }

    fn is_subset(&mut self, a: &Rc<List>, b: &Rc<List>, member: &Type) -> Option<Term> {
        let is_stored = |set: &List| matches!(set, List::Set(Set::Bits(..)));
        // Analyses and solvers do far better with tests of the items than with words.
        if self.cache.is_for_constraints && !is_stored(a) && !is_stored(b)
            || self.is_short(a, member) && self.is_short(b, member)
        {
            let listed = if let List::Set(Set::Of(list)) = &**a { list } else { a };
            let items = self.items(listed, member)?;
            return Some(items.iter().rfold(Term::TRUE, |rest, (is_there, item)| {
                let is_member = self.is_member(b, member, item);
                let fits = self.terms.select(*is_there, is_member, Term::TRUE);
                self.terms.and(fits, rest)
            }));
        }
        let own = if is_stored(a) || !is_stored(b) { self.universe(a, member) } else { None };
        let (universe, has_others) = match own {
            Some(universe) => (universe, Term::FALSE),
            None => self
                .universe(b, member)
                .and_then(|it| Some((Arc::clone(&it), self.has_others(a, &it, member)?)))?,
        };
        let rest = Rc::new(List::Set(Set::Combined(Operator::Subtract, [a, b].map(Rc::clone))));
        let words = self.words(&rest, &universe, member);
        let has_more = self.has_any_bit(words);
        let fails = self.terms.or(has_others, has_more);
        Some(self.terms.not(fails))
    }

    pub(super) fn is_member(&mut self, set: &Rc<List>, member: &Type, wanted: &Sym) -> Term {
        self.spend(1);
        match &**set {
            _ if self.gave_up() => Term::FALSE,
            List::Set(Set::Of(list)) => self.is_member(list, member, wanted),
            List::Set(Set::Combined(operator, sets)) => {
                let [a, b] = sets.each_ref().map(|set| self.is_member(set, member, wanted));
                match operator {
                    Operator::Subtract => self.terms.select(b, Term::FALSE, a),
                    _ => self.combine_words(*operator, a, b),
                }
            }
            List::Nth(sets, position) => {
                let (ty, otherwise) = (Type::set(member.clone()), vec![Term::FALSE]);
                let picked = self.pick(sets, &ty, *position, otherwise, &mut |this, set| {
                    vec![this.is_member(set.list(), member, wanted)]
                });
                self.terms.clamp(picked[0], 2)
            }
            List::Set(Set::Bits(universe, words)) => {
                let (is_found, position) = self.locate_member(universe, wanted, member);
                let is_held = self.bit(words, position, Words::of(universe));
                self.terms.and(is_found, is_held)
            }
            _ => self.search(set, &Type::list(member.clone()), wanted).0,
        }
    }

    fn bit(&mut self, words: &[Term], position: Term, layout: Words) -> Term {
        let (index, place) = self.word_and_place(position, layout);
        let word = match self.terms.constant(index) {
            Some(index) => words[index as usize],
            None => (0..).zip(words).fold(Term::ZERO, |otherwise, (at, &word)| {
                let is_it = self.terms.with(Binary::Eq, index, at);
                self.terms.select(is_it, word, otherwise)
            }),
        };
        self.terms.bit(word, place)
    }

    pub(super) fn set_size(&mut self, set: &Rc<List>, member: &Type) -> Term {
        let Some(universe) = self.universe(set, member) else {
            return self.give_up(&Type::Int).term();
        };
        let size = self.words(set, &universe, member).into_iter().fold(Term::ZERO, |sum, word| {
            let count = self.terms.unary(Unary::Popcount, word);
            self.terms.add(sum, count)
        });
        if let (List::Set(Set::Of(list)), None) = (&**set, self.terms.constant(size)) {
            self.set_sizes.insert(size, (Rc::clone(list), member.clone()));
        }
        size
    }

    /// A test of `len(set(xs))` as one of the items, if it asks whether they are all equal or all differ.
    /// Analyses and solvers can see into that, and not into a count of bits.
    pub(super) fn compare_set_size(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let (size, number) = if self.set_sizes.contains_key(&a) { (a, b) } else { (b, a) };
        let (list, member) = self.set_sizes.get(&size)?.clone();
        let (number, items) = (self.terms.constant(number)?, self.items(&list, &member)?);
        let length = items.iter().all(|it| it.0 == Term::TRUE).then_some(items.len() as i64);
        // The test is whether the size is at most so much, or whether it is not.
        let (most, is_within) = match op {
            Op::Less if size == a => (number.checked_sub(1)?, true),
            Op::Less => (number, false),
            _ if number == 1 => (1, true),
            _ if Some(number) == length => (number - 1, false),
            _ => return None,
        };
        let (test, is_wanted) = if most == 1 {
            let first = self.item_at(&list, Term::ZERO, &member);
            let mut are_equal = items.iter().rfold(Term::TRUE, |rest, (is_there, item)| {
                let is_equal = self.are_equal(item, &first, &member);
                let fits = self.terms.select(*is_there, is_equal, Term::TRUE);
                self.terms.and(fits, rest)
            });
            if op == Op::Equal && number == 1 {
                let has_any = items.iter().fold(Term::FALSE, |any, it| self.terms.or(any, it.0));
                are_equal = self.terms.and(has_any, are_equal);
            }
            (are_equal, is_within)
        } else if length == most.checked_add(1)
            && most > 0
            && (self.cache.is_for_constraints || items.len() <= MOST_PAIRED)
        {
            (self.distinct(&list, &member)?.term(), !is_within)
        } else {
            return None;
        };
        Some(if is_wanted { test } else { self.terms.not(test) })
    }

    /// Each possible member in order, after the condition on which it is there.
    pub(super) fn set_items(&mut self, set: &Rc<List>, member: &Type) -> Rc<List> {
        let Some(universe) = self.universe(set, member) else {
            return Rc::clone(self.give_up(&Type::list(Type::Nothing)).list());
        };
        let (words, layout) = (self.words(set, &universe, member), Words::of(&universe));
        let items = (0..).zip(universe.iter()).map(|(at, value)| {
            let at = self.terms.int(at);
            (self.bit(&words, at, layout), self.constant(&value, member))
        });
        Rc::new(List::Items(items.collect()))
    }

    /// All the members that a set can have, in order. `None` if they cannot be listed.
    fn universe(&mut self, set: &Rc<List>, member: &Type) -> Option<Arc<Seq>> {
        match &**set {
            List::Constant(universe) | List::Set(Set::Bits(universe, _)) => {
                Some(Arc::clone(universe))
            }
            _ => {
                let mut all = foldhash::HashSet::default();
                self.add_possible(set, member, &mut all)?;
                Some(Seq::of(self.model.symbols.set_of(all.into_iter().collect())))
            }
        }
    }

    /// Adds all that can be an item of a list.
    fn add_possible(
        &mut self,
        list: &Rc<List>,
        item: &Type,
        all: &mut foldhash::HashSet<Value>,
    ) -> Option<()> {
        self.spend(1);
        if self.gave_up() {
            return None;
        }
        match &**list {
            List::Constant(values) | List::Set(Set::Bits(values, _)) => {
                self.spend(values.len() / 16);
                all.extend(values.iter().take(if self.gave_up() { 0 } else { usize::MAX }));
            }
            List::Set(Set::Combined(Operator::Subtract, [inner, _]) | Set::Of(inner))
            | List::Slice { of: inner, .. } => self.add_possible(inner, item, all)?,
            List::Set(Set::Combined(operator, [a, b])) => {
                // The members of either side will do for `&`, and those of a variable suit best.
                let is_and = *operator == Operator::BitAnd;
                let sides = match (is_and, &**b) {
                    (true, List::Set(Set::Bits(..))) => vec![b],
                    (true, _) => vec![a],
                    (false, _) => vec![a, b],
                };
                sides.into_iter().try_for_each(|side| self.add_possible(side, item, all))?;
            }
            List::Nth(outer, _) => {
                let lists = self.unrolled_items(outer, &Type::list(item.clone()))?;
                lists.iter().try_for_each(|(_, list)| self.add_possible(list.list(), item, all))?;
            }
            _ => {
                for (_, value) in self.unrolled_items(list, item)? {
                    let value = self.spelled_out(&value, item);
                    self.each_combination(&[(&value, item)], |_, values| {
                        all.extend(values.into_iter().flatten())
                    })?;
                    if all.len() > LARGEST_UNIVERSE {
                        return None;
                    }
                }
            }
        }
        (all.len() <= LARGEST_UNIVERSE && !self.gave_up()).then_some(())
    }
}
