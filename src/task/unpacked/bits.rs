//! Gives each bit of a set a slot of its own.

use foldhash::HashMap;

use super::source::Source;
use crate::task::effects::writes;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Rewriter, Store, Task, TooLarge};

const MOST_BITS: usize = 1 << 13;

pub fn unpack_sets(
    task: &mut Task,
    sources: &mut Vec<Source>,
    most_terms: usize,
) -> Result<(), TooLarge> {
    let (mut bits, mut bit_stores) = (Bits::default(), Vec::new());
    for variable in 0..task.variables.len() {
        if holds_sets(task, variable) {
            bits.variables.insert(variable, add_bits(task, variable, sources));
        }
    }
    for operator in &mut task.operators {
        let of_sets =
            operator.stores.extract_if(.., |it| bits.variables.contains_key(&it.variable));
        bit_stores.push(bits.stores(&mut task.terms, &of_sets.collect::<Vec<_>>())?);
        if task.terms.len() > most_terms {
            return Err(TooLarge);
        }
    }
    task.rewrite(&mut bits);
    task.operators.iter_mut().zip(bit_stores).for_each(|(it, more)| it.stores.extend(more));
    Ok(())
}

/// The 64 bits of a word, from the lowest.
pub fn bits_of(terms: &mut Terms, word: Term) -> Vec<Term> {
    Bits::default().all_bits(terms, word, u64::BITS)
}

/// Whether moves set, clear or flip single bits of its codes, or put them together bit by bit.
fn holds_sets(task: &Task, variable: usize) -> bool {
    let (terms, it) = (&task.terms, &task.variables[variable]);
    let is_bitwise =
        |term| matches!(terms.node(term), Node::Binary(Binary::And | Binary::Or | Binary::Xor, ..));
    let is_own_or_bit = |term| match terms.node(term) {
        Node::Slot(slot) => it.slots().contains(&slot),
        Node::SlotAt(of, _) => of == variable,
        Node::Binary(Binary::Shl, bit, _) => terms.is_boolean(bit),
        _ => false,
    };
    let stores =
        task.operators.iter().flat_map(|it| &it.stores).filter(|it| it.variable == variable);
    let is_leaf = |term| !is_bitwise(term) && !matches!(terms.node(term), Node::Select(..));
    let parts = terms.cone(stores.map(|it| it.code), is_leaf);
    it.code_count > 2
        && it.code_count.is_power_of_two()
        && it.len * it.bits() as usize <= MOST_BITS
        && parts.into_iter().any(|it| is_bitwise(it) && terms.operands(it).any(is_own_or_bit))
}

/// Gives the new variable. The old one is frozen, and no longer read.
fn add_bits(task: &mut Task, variable: usize, sources: &mut Vec<Source>) -> usize {
    let words = task.variables[variable].clone();
    task.add_variable(words.label.clone(), words.len * words.bits() as usize, 2);
    for slot in words.slots() {
        for source in (0..words.bits()).map(|bit| Source::Bit(slot, bit)) {
            task.start[sources.len()] = source.code(&task.start);
            task.is_frozen[sources.len()] = task.is_frozen[slot];
            sources.push(source);
        }
        task.is_frozen[slot] = true;
    }
    task.variables.len() - 1
}

/// The bits that a term may have, unless it may be negative.
fn width(terms: &Terms, term: Term) -> Option<u32> {
    let Bounds { low, high } = terms.bounds(term);
    (low >= 0).then(|| i64::BITS - high.leading_zeros())
}

/// Puts tests of single slots in place of operations on whole sets.
#[derive(Default)]
struct Bits {
    memo: Memo,
    /// For each variable of words, that of their bits.
    variables: HashMap<usize, usize>,
    are_sets: HashMap<Term, bool>,
    bits: HashMap<(Term, u32), Term>,
}

impl Bits {
    fn stores(&mut self, terms: &mut Terms, of_words: &[Store]) -> Result<Vec<Store>, TooLarge> {
        let mut stores = Vec::new();
        for (slot, word) in writes(terms, of_words).ok_or(TooLarge)? {
            let (before, words) = (terms.slot(slot), terms.extents[terms.owner(slot)]);
            let (variable, count) = (self.variables[&terms.owner(slot)], words.code_count.ilog2());
            for bit in 0..count {
                let code = self.bit(terms, word, bit);
                if code != self.bit(terms, before, bit) {
                    let position =
                        (slot - words.first_slot) as i64 * i64::from(count) + i64::from(bit);
                    stores.push(Store {
                        variable,
                        position: terms.int(position),
                        when: Term::TRUE,
                        code,
                    });
                }
            }
        }
        Ok(stores)
    }

    /// The variable of bits, and the place among its words, of a term that reads a stored word.
    fn stored(&self, terms: &mut Terms, term: Term) -> Option<(usize, Term)> {
        match terms.node(term) {
            Node::Slot(slot) => {
                let (bits, words) =
                    (self.variables.get(&terms.owner(slot))?, terms.extents[terms.owner(slot)]);
                Some((*bits, terms.int((slot - words.first_slot) as i64)))
            }
            Node::SlotAt(variable, position) => Some((*self.variables.get(&variable)?, position)),
            _ => None,
        }
    }

    fn is_set(&mut self, terms: &mut Terms, term: Term) -> bool {
        if let Some(&known) = self.are_sets.get(&term) {
            return known;
        }
        let is_set = match terms.node(term) {
            Node::Binary(Binary::And | Binary::Or | Binary::Xor, a, b) | Node::Select(_, a, b) => {
                self.is_set(terms, a) || self.is_set(terms, b)
            }
            Node::Binary(Binary::Shl | Binary::Shr, a, _) => self.is_set(terms, a),
            _ => self.stored(terms, term).is_some(),
        };
        self.are_sets.insert(term, is_set);
        is_set
    }

    /// The bit of a stored word at a `place` that has been rewritten, and is not negative.
    fn stored_bit(&mut self, terms: &mut Terms, word: Term, place: Term) -> Option<Term> {
        let ((variable, position), count) = (self.stored(terms, word)?, width(terms, word)?);
        let position = self.rewrite(terms, position);
        let before = terms.with(Binary::Mul, position, count.into());
        let (position, is_inside) =
            (terms.add(before, place), terms.with(Binary::Less, place, count.into()));
        let bit = terms.slot_at(variable, position);
        Some(terms.and(is_inside, bit))
    }

    fn bit(&mut self, terms: &mut Terms, word: Term, bit: u32) -> Term {
        if let Some(&known) = self.bits.get(&(word, bit)) {
            return known;
        }
        let found = self.by_structure(terms, word, bit).unwrap_or_else(|| {
            let (word, place) = (self.rebuild(terms, word), terms.int(bit.min(63).into()));
            terms.bit(word, place)
        });
        self.bits.insert((word, bit), found);
        found
    }

    fn by_structure(&mut self, terms: &mut Terms, word: Term, bit: u32) -> Option<Term> {
        let place = terms.int(bit.into());
        let is_shift = |terms: &Terms, by| terms.bounds(by).is_within(Bounds::below(64));
        Some(match terms.node(word) {
            _ if width(terms, word).is_some_and(|width| bit >= width) => Term::FALSE,
            Node::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b) => {
                let [a, b] = [a, b].map(|it| self.bit(terms, it, bit));
                let not_b = terms.not(b);
                if op == Binary::Xor { terms.select(a, not_b, b) } else { terms.binary(op, a, b) }
            }
            Node::Select(test, yes, no) => {
                let [yes, no] = [yes, no].map(|it| self.bit(terms, it, bit));
                let test = self.rewrite(terms, test);
                terms.select(test, yes, no)
            }
            Node::Binary(Binary::Shl, one, by) if terms.is_boolean(one) && is_shift(terms, by) => {
                let [one, by] = [one, by].map(|it| self.rewrite(terms, it));
                let is_here = terms.equal(by, place);
                terms.and(is_here, one)
            }
            Node::Binary(Binary::Shr, of, by) if is_shift(terms, by) => {
                let by = self.rewrite(terms, by);
                let place = terms.add(by, place);
                match terms.constant(place) {
                    Some(place) => self.bit(terms, of, place.min(63) as u32),
                    None => self.picked_bit(terms, of, place)?,
                }
            }
            _ => self.stored_bit(terms, word, place)?,
        })
    }

    /// The same as a stored bit, for a choice among stored words.
    fn picked_bit(&mut self, terms: &mut Terms, word: Term, place: Term) -> Option<Term> {
        match terms.node(word) {
            Node::Int(0) => Some(Term::FALSE),
            Node::Select(test, yes, no) => {
                let (yes, no) =
                    (self.picked_bit(terms, yes, place)?, self.picked_bit(terms, no, place)?);
                let test = self.rewrite(terms, test);
                Some(terms.select(test, yes, no))
            }
            _ => self.stored_bit(terms, word, place),
        }
    }

    fn all_bits(&mut self, terms: &mut Terms, word: Term, count: u32) -> Vec<Term> {
        (0..count).map(|bit| self.bit(terms, word, bit)).collect()
    }
}

impl Rewriter for Bits {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        match terms.node(term) {
            // Whether a value is anywhere in a list is a question about each of its cells.
            Node::Binary(Binary::Less, search, len)
                if let Node::Find(variable, code) = terms.node(search)
                    && let extent = terms.extents[variable]
                    && terms.constant(len) == Some(extent.len as i64) =>
            {
                let slots = (extent.first_slot..extent.first_slot + extent.len).rev();
                let anywhere = slots.fold(Term::FALSE, |rest, slot| {
                    let cell = terms.slot(slot);
                    let cell = self.rewrite(terms, cell);
                    let is_here = terms.with(Binary::Eq, cell, code as i64);
                    terms.or(is_here, rest)
                });
                Some(anywhere)
            }
            Node::Find(variable, _) if self.variables.contains_key(&variable) => {
                terms.spelled_out(term).map(|it| self.rewrite(terms, it))
            }
            _ if self.variables.is_empty() => None,
            Node::Binary(Binary::And, word, Term::ONE) if self.is_set(terms, word) => {
                Some(self.bit(terms, word, 0))
            }
            // The highest bit needs no mask.
            Node::Binary(Binary::Shr, ..) if terms.is_boolean(term) && self.is_set(terms, term) => {
                Some(self.bit(terms, term, 0))
            }
            Node::Unary(Unary::Popcount, word) if self.is_set(terms, word) => {
                let bits = self.all_bits(terms, word, width(terms, word)?);
                Some(bits.into_iter().fold(Term::ZERO, |sum, bit| terms.add(sum, bit)))
            }
            Node::Binary(Binary::Eq, a, b) if self.is_set(terms, a) || self.is_set(terms, b) => {
                let count = width(terms, a)?.max(width(terms, b)?);
                let [a, b] = [a, b].map(|it| self.all_bits(terms, it, count));
                Some(a.into_iter().zip(b).rfold(Term::TRUE, |rest, (a, b)| {
                    let agree = terms.equal(a, b);
                    terms.and(agree, rest)
                }))
            }
            _ => {
                self.stored(terms, term)?;
                let bits = self.all_bits(terms, term, width(terms, term)?);
                Some((0..).zip(bits).fold(Term::ZERO, |word, (place, bit)| {
                    let bit = terms.with(Binary::Shl, bit, place);
                    terms.binary(Binary::Or, word, bit)
                }))
            }
        }
    }
}
