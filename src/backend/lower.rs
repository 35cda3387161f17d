//! Slots to bits in words.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::task::layout::{Field, Layout, Place};
use crate::task::operations::{Binary, Unary};
use crate::task::term::{Node, Term, Terms};
use crate::task::{Memo, Rewriter, Store};

pub struct Lowering<'a> {
    layout: &'a Layout,
    memo: Memo,
}

/// A change to a word whose index is known only at run time.
#[derive(Debug, Clone, Copy)]
pub struct Patch {
    pub word: Term,
    /// The bits to replace: none if the store does not happen.
    pub mask: Term,
    pub bits: Term,
}

impl Rewriter for Lowering<'_> {
    fn memo(&mut self) -> &mut Memo {
        &mut self.memo
    }

    fn replace(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        match terms.node(term) {
            Node::Slot(slot) => Some(match self.layout.places[slot] {
                Place::Implied(code) => terms.int(code as i64),
                Place::Stored(field) => {
                    let (word, shift) =
                        (terms.int(field.word() as i64), terms.int(field.shift().into()));
                    extract(terms, word, shift, field, term)
                }
                Place::Listed(field, list) => {
                    let mut codes =
                        Vec::from_iter(self.layout.lists[list].iter().map(|&it| it as i64));
                    codes.resize(1 << field.bits, codes[0]);
                    let (word, table) = (word(terms, field.word()), terms.add_table(&codes));
                    let shifted = terms.with(Binary::ShrUnsigned, word, field.shift().into());
                    let place = terms.with(Binary::And, shifted, field.mask() as i64);
                    terms.lookup(table, place)
                }
            }),
            Node::SlotAt(variable, position) => {
                let position = self.rewrite(terms, position);
                let (word, shift) = self.locate(terms, variable, position);
                Some(extract(terms, word, shift, self.fields(terms, variable)[0], term))
            }
            Node::Find(variable, code) => Some(self.scan(terms, variable, code)),
            _ => None,
        }
    }
}

/// A field's code, with the bounds of the term that it stands for.
fn extract(terms: &mut Terms, word: Term, shift: Term, field: Field, original: Term) -> Term {
    let word = terms.intern(Node::Word(word));
    let shifted = terms.binary(Binary::ShrUnsigned, word, shift);
    let code = terms.with(Binary::And, shifted, field.mask() as i64);
    terms.intern(Node::AtMost(code, terms.bounds(original).high))
}

fn word(terms: &mut Terms, index: usize) -> Term {
    let index = terms.int(index as i64);
    terms.intern(Node::Word(index))
}

impl<'a> Lowering<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Lowering { layout, memo: Memo::default() }
    }

    /// The fields of a variable that is stored whole.
    fn fields(&self, terms: &Terms, variable: usize) -> Vec<Field> {
        let extent = terms.extents[variable];
        let places = self.layout.places[extent.first_slot..][..extent.len].iter();
        places.filter_map(|place| place.field()).collect()
    }

    /// The word and the shift of the cell at a position.
    fn locate(&self, terms: &mut Terms, variable: usize, position: Term) -> (Term, Term) {
        let offsets: Vec<_> =
            self.fields(terms, variable).iter().map(|field| field.offset.into()).collect();
        let offset = terms.tabulated(&offsets, position);
        (terms.with(Binary::Shr, offset, 6), terms.with(Binary::And, offset, 63))
    }

    /// Looks for a code in all the fields of a word at once: after an exclusive or, the first
    /// field that is zero is the first to borrow when one is taken from each.
    fn scan(&self, terms: &mut Terms, variable: usize, code: u64) -> Term {
        let fields: Vec<_> = self.fields(terms, variable).into_iter().enumerate().collect();
        let mut position = terms.int(fields.len() as i64);
        for group in fields.chunk_by(|a, b| a.1.word() == b.1.word()).rev() {
            let ones: u64 = group.iter().map(|(_, field)| 1 << field.shift()).sum();
            let top_bit = group[0].1.bits - 1;
            let word = word(terms, group[0].1.word());
            let differences = terms.with(Binary::Xor, word, (ones * code) as i64);
            let borrowed = terms.with(Binary::Sub, differences, ones as i64);
            let was_clear = terms.with(Binary::Xor, differences, -1);
            let marks = terms.binary(Binary::And, borrowed, was_clear);
            let marks = terms.with(Binary::And, marks, (ones << top_bit) as i64);

            let mut positions = [fields.len() as i64; 65];
            group
                .iter()
                .for_each(|&(at, field)| positions[(field.shift() + top_bit) as usize] = at as i64);
            let (table, first) =
                (terms.add_table(&positions), terms.unary(Unary::TrailingZeros, marks));
            let (found, is_absent) = (terms.lookup(table, first), terms.with(Binary::Eq, marks, 0));
            position = match terms.constant(position) {
                Some(_) => found,
                None => terms.select(is_absent, position, found),
            };
        }
        position
    }

    /// One test for each word that holds any of the pinned slots.
    pub fn pin_tests(&self, terms: &mut Terms, pins: &[(usize, u64)]) -> Vec<Term> {
        let mut by_word = BTreeMap::<usize, (u64, u64)>::new();
        for &(slot, code) in pins {
            let (field, (mask, bits)) = match self.layout.places[slot] {
                Place::Implied(implied) if implied == code => continue,
                Place::Implied(_) => return vec![Term::FALSE],
                Place::Stored(field) => (field, by_word.entry(field.word()).or_default()),
                Place::Listed(..) => unreachable!("no condition reads such a slot"),
            };
            let (own_mask, own_bits) = (field.mask() << field.shift(), code << field.shift());
            if *mask & own_mask != 0 && *bits & own_mask != own_bits {
                return vec![Term::FALSE];
            }
            (*mask, *bits) = (*mask | own_mask, *bits | own_bits);
        }
        let test = |(index, (mask, bits)): (usize, (u64, u64))| {
            let word = word(terms, index);
            let masked = terms.with(Binary::And, word, mask as i64);
            terms.with(Binary::Eq, masked, bits as i64)
        };
        by_word.into_iter().map(test).collect()
    }

    /// The new value of each word that lowered stores change, and the patches to apply after that.
    pub fn new_words(
        &self,
        terms: &mut Terms,
        stores: &[Store],
    ) -> (BTreeMap<usize, Term>, Vec<Patch>) {
        // Stores that always happen at a known slot come first among their variable's.
        let mut plain = SmallVec::<[(Field, Term); 8]>::new();
        let (mut patches, mut is_patched) = (Vec::new(), vec![false; terms.extents.len()]);
        for store in stores {
            if terms.extents[store.variable].code_count <= 1 {
                continue;
            }
            let known = store.slot(terms).map(|slot| self.layout.places[slot]);
            let (word, shift, field) = match known {
                Some(Place::Implied(_)) => continue,
                Some(Place::Listed(..)) => unreachable!("only patterns write such a slot"),
                Some(Place::Stored(field))
                    if store.when == Term::TRUE && !is_patched[store.variable] =>
                {
                    plain.push((field, store.code));
                    continue;
                }
                Some(Place::Stored(field)) => {
                    (terms.int(field.word() as i64), terms.int(field.shift().into()), field)
                }
                None => {
                    let (word, shift) = self.locate(terms, store.variable, store.position);
                    (word, shift, self.fields(terms, store.variable)[0])
                }
            };
            is_patched[store.variable] = true;
            let mask = terms.int(field.mask() as i64);
            let [mask, bits] = [mask, store.code].map(|part| {
                let part = terms.select(store.when, part, Term::ZERO);
                terms.binary(Binary::Shl, part, shift)
            });
            patches.push(Patch { word, mask, bits });
        }

        let mut words = BTreeMap::new();
        // The last store to a field is the one that counts.
        plain.reverse();
        plain.sort_by_key(|(field, _)| field.offset);
        plain.dedup_by_key(|(field, _)| field.offset);
        for fields in plain.chunk_by(|a, b| a.0.word() == b.0.word()) {
            let index = fields[0].0.word();
            let mask: u64 = fields.iter().map(|(field, _)| field.mask() << field.shift()).sum();
            let old = word(terms, index);
            let kept = terms.with(Binary::And, old, !mask as i64);
            let (mut fixed, mut varying) = (0, Term::ZERO);
            for &(field, code) in fields {
                match terms.constant(code) {
                    Some(code) => fixed |= code << field.shift(),
                    None => {
                        let bits = terms.with(Binary::Shl, code, field.shift().into());
                        varying = terms.binary(Binary::Or, varying, bits);
                    }
                }
            }
            let bits = terms.with(Binary::Or, varying, fixed);
            words.insert(index, terms.binary(Binary::Or, kept, bits));
        }
        if patches.iter().all(|patch| terms.constant(patch.word).is_some()) {
            for Patch { word: index, mask, bits } in patches.drain(..) {
                let index = terms.bounds(index).low as usize;
                let old = words.get(&index).copied().unwrap_or_else(|| word(terms, index));
                let keep = terms.with(Binary::Xor, mask, -1);
                let kept = terms.binary(Binary::And, old, keep);
                words.insert(index, terms.binary(Binary::Or, kept, bits));
            }
        }
        (words, patches)
    }
}
