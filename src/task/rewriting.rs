//! Rebuilds terms with some of their parts replaced, simplifying on the way up.

use std::cell::RefCell;

use foldhash::HashMap;

use super::term::{Carried, Loop, LoopId, Node, Term, Terms};

/// What each term has become.
pub struct Memo {
    terms: ByTerm,
    /// Each copy of a loop needs an identity of its own.
    loops: HashMap<LoopId, LoopId>,
}

/// Analyses make a memo for every case that they try. An array is far quicker than a hash table, if it is used again.
#[derive(Default)]
struct ByTerm {
    values: Vec<Option<Term>>,
    filled: Vec<Term>,
}

const MOST_SPARE: usize = 4;
thread_local!(static SPARE: RefCell<Vec<ByTerm>> = RefCell::default());

impl Default for Memo {
    fn default() -> Memo {
        Memo {
            terms: SPARE.with_borrow_mut(Vec::pop).unwrap_or_default(),
            loops: HashMap::default(),
        }
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        let mut terms = std::mem::take(&mut self.terms);
        terms.filled.drain(..).for_each(|it| terms.values[it.index()] = None);
        SPARE.with_borrow_mut(|spare| spare.extend((spare.len() < MOST_SPARE).then_some(terms)));
    }
}

impl Memo {
    fn get(&self, old: Term) -> Option<Term> {
        *self.terms.values.get(old.index())?
    }

    pub fn insert(&mut self, old: Term, new: Term) {
        let ByTerm { values, filled } = &mut self.terms;
        if values.len() <= old.index() {
            values.resize(old.index() + 1, None);
        }
        if values[old.index()].replace(new).is_none() {
            filled.push(old);
        }
    }
}

pub trait Rewriter {
    fn memo(&mut self) -> &mut Memo;

    /// What `term` becomes, or `None` to rebuild it from its rewritten operands.
    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term>;

    fn rewrite(&mut self, terms: &mut Terms, term: Term) -> Term {
        if let Some(known) = self.memo().get(term) {
            return known;
        }
        let new = self.replace(terms, term).unwrap_or_else(|| self.rebuild(terms, term));
        self.memo().insert(term, new);
        new
    }

    fn rebuild(&mut self, terms: &mut Terms, term: Term) -> Term {
        match terms.node(term) {
            Node::Int(_) | Node::Float(_) | Node::Slot(_) | Node::Find(..) => term,
            Node::Word(_) | Node::AtMost(..) | Node::Estimate | Node::Param(_) => term,
            Node::SlotAt(variable, position) => {
                let position = self.rewrite(terms, position);
                terms.slot_at(variable, position)
            }
            Node::Lookup(table, index) => {
                let index = self.rewrite(terms, index);
                terms.lookup(table, index)
            }
            Node::Unary(op, a) => {
                let a = self.rewrite(terms, a);
                terms.unary(op, a)
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (self.rewrite(terms, a), self.rewrite(terms, b));
                terms.binary(op, a, b)
            }
            Node::Select(condition, yes, no) => match self.rewrite(terms, condition) {
                Term::TRUE => self.rewrite(terms, yes),
                Term::FALSE => self.rewrite(terms, no),
                condition => {
                    let (yes, no) = (self.rewrite(terms, yes), self.rewrite(terms, no));
                    terms.select(condition, yes, no)
                }
            },
            Node::Inner(id, index) => {
                let (id, facts) = (self.copy_of(terms, id), terms.facts(term));
                terms.inner(id, index, facts.bounds, facts.is_float)
            }
            Node::Loop(index) => {
                let Loop { id, count, counter, carried, stops } = terms.loop_at(index).clone();
                let [count, counter] = [count, counter].map(|part| self.rewrite(terms, part));
                let carried = carried.iter().map(|&Carried { inner, first, next }| {
                    let [inner, first, next] =
                        [inner, first, next].map(|part| self.rewrite(terms, part));
                    Carried { inner, first, next }
                });
                let carried = carried.collect();
                let id = self.copy_of(terms, id);
                terms.add_loop(Loop { id, count, counter, carried, stops })
            }
            Node::Call(index) => {
                let mut call = terms.calls()[index].clone();
                call.arguments
                    .iter_mut()
                    .for_each(|argument| *argument = self.rewrite(terms, *argument));
                terms.add_call(call)
            }
            Node::Outcome(of, index) => {
                let of = self.rewrite(terms, of);
                terms.intern(Node::Outcome(of, index))
            }
        }
    }

    fn copy_of(&mut self, terms: &mut Terms, id: LoopId) -> LoopId {
        *self.memo().loops.entry(id).or_insert_with(|| terms.new_loop_id(id.level))
    }
}

/// Puts terms in place of others.
#[derive(Default)]
pub struct Substitution(Memo);

impl Substitution {
    pub fn insert(&mut self, old: Term, new: Term) {
        self.0.insert(old, new);
    }

    pub fn pin(&mut self, terms: &mut Terms, slot: usize, code: u64) {
        let cell = terms.slot(slot);
        if terms.constant(cell).is_none() {
            self.insert(cell, terms.int(code as i64));
        }
    }

    pub fn of_pins(terms: &mut Terms, pins: &[(usize, u64)]) -> Self {
        let mut substitution = Substitution::default();
        pins.iter().for_each(|&(slot, code)| substitution.pin(terms, slot, code));
        substitution
    }

    /// How many terms it has met.
    pub fn work(&self) -> usize {
        self.0.terms.filled.len()
    }
}

impl Rewriter for Substitution {
    fn memo(&mut self) -> &mut Memo {
        &mut self.0
    }

    fn replace(&mut self, _: &mut Terms, _: Term) -> Option<Term> {
        None
    }

    /// A cell whose position has become known may itself have a replacement.
    fn rewrite(&mut self, terms: &mut Terms, term: Term) -> Term {
        if let Some(known) = self.0.get(term) {
            return known;
        }
        let mut new = self.rebuild(terms, term);
        if matches!(terms.node(term), Node::SlotAt(..)) && matches!(terms.node(new), Node::Slot(_))
        {
            new = self.rewrite(terms, new);
        }
        self.0.insert(term, new);
        new
    }
}
