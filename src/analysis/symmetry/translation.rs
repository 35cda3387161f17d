//! Gives a term the normal form that it has once the state has been permuted.

use foldhash::HashMap;
use smallvec::smallvec;

use super::normal_form::{FALSE, Form, Forms, Parts, Shape, TRUE, identity};
use super::permutation::Permutation;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Loop, Node, Term};
use crate::task::{Literal, Task};

/// A loop of up to this many turns is written out, since its order may not matter.
const LONGEST_UNROLLED: i64 = 32;

pub struct Translation<'a> {
    pub forms: &'a mut Forms,
    task: &'a Task,
    /// From the permuted state back to the one that the terms speak of.
    inverse: &'a Permutation,
    permutation: &'a Permutation,
    /// Slots whose codes are taken as known.
    pins: &'a [(usize, u64)],
    most_work: usize,
    /// The terms outside all loops, and then those that change in each level of loop.
    known: Vec<Known>,
}

#[derive(Default)]
struct Known {
    terms: HashMap<Term, Form>,
    outcomes: HashMap<Term, Parts>,
    extremes: HashMap<Term, Extreme>,
}

/// A `min` or a `max` over the items so far.
#[derive(Clone, Copy)]
struct Extreme {
    op: Binary,
    is_any_there: Form,
    /// The operation's identity if none is there.
    best: Form,
    /// What the term is then.
    otherwise: Form,
}

impl<'a> Translation<'a> {
    pub fn new(
        (forms, most_work): (&'a mut Forms, usize),
        task: &'a Task,
        [permutation, inverse]: [&'a Permutation; 2],
        pins: &'a [(usize, u64)],
    ) -> Self {
        Translation { forms, task, permutation, inverse, pins, most_work, known: Vec::new() }
    }

    fn known(&mut self, term: Term) -> &mut Known {
        let depth = (u64::BITS - self.task.terms.facts(term).loop_levels.leading_zeros()) as usize;
        if self.known.len() <= depth {
            self.known.resize_with(depth + 1, Known::default);
        }
        &mut self.known[depth]
    }

    /// `None` if it has none, or if that is too much work.
    pub fn form(&mut self, term: Term) -> Option<Form> {
        if let Some(&known) = self.known(term).terms.get(&term) {
            return Some(known);
        }
        self.forms.work += 1;
        if self.forms.work > self.most_work {
            return None;
        }
        let form = self.translate(term)?;
        self.known(term).terms.insert(term, form);
        Some(form)
    }

    /// The code that the slot's image gets, where the slot gets this term. `None` inside if it has that already.
    pub fn write(&mut self, slot: usize, code: Term) -> Option<Option<Form>> {
        let (code, permutation) = (self.form(code)?, self.permutation);
        Some(match permutation.codes[slot] {
            _ if code == self.slot(slot)? => None,
            None => Some(code),
            Some(_) => Some(self.forms.map(code, |it| permutation.code(slot, it as u64) as i64)?),
        })
    }

    fn translate(&mut self, term: Term) -> Option<Form> {
        let (terms, bounds) = (&self.task.terms, self.task.terms.bounds(term));
        let shape = match terms.node(term) {
            Node::Int(value) | Node::Float(value) => return Some(self.forms.constant(value)),
            Node::Slot(slot) => return self.slot(slot),
            Node::SlotAt(variable, position) => return self.slot_at(variable, position),
            Node::Find(variable, code) => return self.find(variable, code),
            Node::Lookup(table, index) => {
                let index = self.form(index)?;
                match self.forms.map(index, |it| terms.table(table).get(it)) {
                    Some(entry) => return Some(entry),
                    None => Shape::Lookup(table, index),
                }
            }
            Node::Unary(Unary::Not, a) => return self.literal((a, false)),
            Node::Unary(op, a) => return self.form(a).map(|a| self.forms.unary(op, a)),
            Node::Binary(op, a, b) => return self.operation(term, op, [a, b]),
            Node::Select(test, yes, no) => return self.select(term, [test, yes, no]),
            Node::Outcome(of, index) if let Some(all) = self.unrolled(of) => {
                return Some(all[index]);
            }
            Node::Outcome(of, index) => Shape::Outcome(self.form(of)?, index),
            Node::Loop(index) => {
                let &Loop { id, stops, .. } = terms.loop_at(index);
                Shape::Loop(id.level, stops, self.operands(term)?)
            }
            Node::Inner(id, index) => Shape::Inner(id.level, index, [bounds.low, bounds.high]),
            Node::Call(index) => {
                Shape::Call(terms.calls()[index].kernel.clone(), self.operands(term)?)
            }
            _ => return None,
        };
        Some(self.forms.number(shape, bounds))
    }

    fn operands(&mut self, term: Term) -> Option<Parts> {
        self.task.terms.operands(term).map(|operand| self.form(operand)).collect()
    }

    fn slot(&mut self, slot: usize) -> Option<Form> {
        let pinned = self.pins.iter().find(|it| it.0 == slot).map(|it| it.1);
        if let Some(code) = pinned.or(self.task.is_frozen[slot].then(|| self.task.start[slot])) {
            return Some(self.forms.constant(code as i64));
        }
        let (image, inverse) = (self.permutation.slots[slot], self.inverse);
        let form = self.forms.slot(image, self.task.owner(image));
        match inverse.codes[image] {
            None => Some(form),
            Some(_) => self.forms.map(form, |it| inverse.code(image, it as u64) as i64),
        }
    }

    /// A position that is something plus a constant chooses by that something, whatever the row.
    fn slot_at(&mut self, variable: usize, position: Term) -> Option<Form> {
        let terms = &self.task.terms;
        let ((base, offset), first) = (terms.offset(position), terms.extents[variable].first_slot);
        let mut index = self.form(base)?;
        // The form of a `min` or a `max` has lost the bounds of its items.
        if self.forms.entries(index).is_none() {
            let Bounds { low, high } = terms.bounds(base);
            for (op, end) in [(Binary::Max, low), (Binary::Min, high)] {
                let end = self.forms.constant(end);
                index = self.forms.operate(op, smallvec![index, end]);
            }
        }
        let option = |this: &mut Self, base: i64| match base.wrapping_add(offset) {
            at if terms.bounds(position).contains(at) => this.slot(first + at as usize),
            _ => Some(FALSE),
        };
        let options =
            self.forms.entries(index)?.iter().map(|&it| option(self, it)).collect::<Option<_>>()?;
        Some(self.forms.index(index, options))
    }

    fn find(&mut self, variable: usize, code: u64) -> Option<Form> {
        let (extent, code) = (self.task.terms.extents[variable], self.forms.constant(code as i64));
        self.forms.work += extent.len;
        (0..extent.len).try_rfold(self.forms.constant(extent.len as i64), |rest, at| {
            let (cell, here) = (self.slot(extent.first_slot + at)?, self.forms.constant(at as i64));
            let is_it = self.forms.operate(Binary::Eq, smallvec![cell, code]);
            Some(self.forms.select(is_it, here, rest))
        })
    }

    /// Whether a search of a variable succeeds, which does not depend on the order of its slots.
    fn holds(&mut self, variable: usize, code: u64) -> Option<Form> {
        let (mut tests, code) = (Parts::new(), self.forms.constant(code as i64));
        for slot in self.task.variables[variable].slots() {
            let cell = self.slot(slot)?;
            tests.push(self.forms.operate(Binary::Eq, smallvec![cell, code]));
        }
        Some(self.forms.any(tests))
    }

    fn literal(&mut self, (term, wanted): Literal) -> Option<Form> {
        self.form(term).map(|form| if wanted { form } else { self.forms.not(form) })
    }

    fn all(&mut self, literals: impl IntoIterator<Item = Literal>) -> Option<Form> {
        let mut parts = Parts::new();
        for literal in literals {
            match self.literal(literal)? {
                FALSE => return Some(FALSE),
                part => parts.push(part),
            }
        }
        Some(self.forms.all(parts))
    }

    fn operation(&mut self, term: Term, op: Binary, [a, b]: [Term; 2]) -> Option<Form> {
        let terms = &self.task.terms;
        if let (Binary::Less, Node::Find(variable, code)) = (op, terms.node(a))
            && terms.constant(b) == Some(terms.extents[variable].len as i64)
        {
            return self.holds(variable, code);
        }
        if identity(op).is_none() {
            return self.operands(term).map(|parts| self.forms.operate(op, parts));
        }
        let (mut parts, mut waiting) = (Parts::new(), vec![b, a]);
        while let Some(term) = waiting.pop() {
            match terms.node(term) {
                Node::Binary(inner, a, b) if inner == op && waiting.len() + parts.len() < 4096 => {
                    waiting.extend([b, a])
                }
                _ => parts.push(self.form(term)?),
            }
        }
        Some(self.forms.operate(op, parts))
    }

    fn select(&mut self, term: Term, [test, yes, no]: [Term; 3]) -> Option<Form> {
        let terms = &self.task.terms;
        // An `or` is taken as the negation of an `and`.
        for wanted in [true, false].into_iter().filter(|_| terms.is_boolean(term)) {
            let literals = terms.literals_of((term, wanted), usize::MAX);
            if literals != [(term, wanted)] {
                return self
                    .all(literals)
                    .map(|all| if wanted { all } else { self.forms.not(all) });
            }
        }
        if let Some(Extreme { is_any_there, best, otherwise, .. }) = self.extreme(term) {
            return Some(self.forms.select(is_any_there, best, otherwise));
        }
        match self.form(test)? {
            FALSE => self.form(no),
            TRUE => self.form(yes),
            test => {
                let (yes, no) = (self.form(yes)?, self.form(no)?);
                Some(self.forms.select(test, yes, no))
            }
        }
    }

    /// Recognises a step of `min` or `max`: the item if it is there, and is the first or beats the best.
    fn extreme(&mut self, term: Term) -> Option<Extreme> {
        let terms = &self.task.terms;
        let Node::Select(wins, item, best) = terms.node(term) else { return None };
        if let Some(&known) = self.known(term).extremes.get(&term) {
            return Some(known);
        }
        let beats = |test| match terms.node(test) {
            Node::Binary(Binary::Less, a, b) if (a, b) == (item, best) => Some(Binary::Min),
            Node::Binary(Binary::Less, a, b) if (a, b) == (best, item) => Some(Binary::Max),
            _ => None,
        };
        let contest = |&(test, wanted): &Literal| match terms.node(test) {
            _ if !wanted => None,
            Node::Select(seen, test, Term::TRUE) => Some((beats(test)?, (seen, true))),
            Node::Select(unseen, Term::TRUE, test) => Some((beats(test)?, (unseen, false))),
            _ => Some((beats(test)?, (Term::TRUE, true))),
        };
        let mut literals = terms.literals(wins, usize::MAX);
        let at = literals.iter().rposition(|it| contest(it).is_some())?;
        let (op, seen) = contest(&literals.remove(at))?;
        let (seen, is_there, none) =
            (self.literal(seen)?, self.all(literals)?, self.forms.constant(identity(op)?));
        let before = match self.extreme(best).filter(|it| it.op == op && it.is_any_there == seen) {
            Some(before) => before,
            None => {
                let otherwise = self.form(best)?;
                Extreme {
                    op,
                    is_any_there: seen,
                    best: self.forms.select(seen, otherwise, none),
                    otherwise,
                }
            }
        };
        let item = if is_there == FALSE { none } else { self.form(item)? };
        let item = self.forms.select(is_there, item, none);
        let extreme = Extreme {
            is_any_there: self.forms.any(smallvec![seen, is_there]),
            best: self.forms.operate(op, smallvec![before.best, item]),
            ..before
        };
        self.known(term).extremes.insert(term, extreme);
        Some(extreme)
    }

    /// What a short loop carries at its end.
    fn unrolled(&mut self, term: Term) -> Option<Parts> {
        let Node::Loop(index) = self.task.terms.node(term) else { return None };
        if let Some(known) = self.known(term).outcomes.get(&term) {
            return Some(known.clone());
        }
        let whole = self.task.terms.loop_at(index);
        let count = self.form(whole.count)?;
        let Bounds { high: turns @ ..=LONGEST_UNROLLED, .. } = self.forms.bounds(count) else {
            return None;
        };
        let first = whole.carried.iter().map(|it| self.form(it.first)).collect::<Option<_>>()?;
        // A loop of the same level may be under way, if this one does not depend on it.
        let depth = whole.id.level as usize + 1;
        self.known.resize_with(self.known.len().max(depth), Known::default);
        let under_way = self.known.split_off(depth);
        let last = (0..turns).try_fold(first, |values, turn| self.turn(whole, count, turn, values));
        self.known.truncate(depth);
        self.known.extend(under_way);
        last.inspect(|last| _ = self.known(term).outcomes.insert(term, last.clone()))
    }

    fn turn(&mut self, whole: &Loop, count: Form, turn: i64, values: Parts) -> Option<Parts> {
        let turn = self.forms.constant(turn);
        let mut inner = Known::default();
        inner.terms.extend(whole.carried.iter().map(|it| it.inner).zip(values.iter().copied()));
        inner.terms.insert(whole.counter, turn);
        let is_done = if whole.stops { values[0] } else { FALSE };
        inner.terms.extend(whole.stops.then(|| (whole.carried[0].inner, FALSE)));
        self.known.truncate(whole.id.level as usize + 1);
        self.known.push(inner);
        let is_due = self.forms.operate(Binary::Less, smallvec![turn, count]);
        let next = whole.carried.iter().zip(values).map(|(carried, value)| {
            let next = self.form(carried.next)?;
            let next = self.forms.select(is_due, next, value);
            Some(self.forms.select(is_done, value, next))
        });
        next.collect()
    }
}
