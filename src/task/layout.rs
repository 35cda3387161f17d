//! Where each slot lies in a packed state.

use indexmap::IndexSet;

use super::term::{Node, Term};
use super::{Fallible, Operator, Task, Variable};
use crate::search::parallel::Validator;
use crate::search::parallel::signature::digest;

#[derive(Debug, Clone, Copy)]
pub enum Place {
    Stored(Field),
    /// The field holds a place in the layout's list of this number, which has all the codes that the
    /// slot can. Only patterns write such a slot.
    Listed(Field, usize),
    /// The slot always has this code.
    Implied(u64),
}

impl Place {
    /// The field, if it holds the code itself.
    pub fn field(self) -> Option<Field> {
        if let Place::Stored(field) = self { Some(field) } else { None }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    /// Counted from the start of the state. No field straddles two words.
    pub offset: u32,
    pub bits: u32,
}

impl Field {
    pub fn word(self) -> usize {
        (self.offset / u64::BITS) as usize
    }

    pub fn shift(self) -> u32 {
        self.offset % u64::BITS
    }

    #[inline]
    pub fn read(self, words: &[u64]) -> u64 {
        words[self.word()] >> self.shift() & self.mask()
    }

    #[inline]
    pub fn write(self, words: &mut [u64], code: u64) {
        let word = &mut words[self.word()];
        *word = *word & !(self.mask() << self.shift()) | code << self.shift();
    }

    /// Whether the `next` follows it in its word, and the two together have at most so many bits.
    pub fn goes_on_with(self, next: Field, most_bits: u32) -> bool {
        self.offset + self.bits == next.offset
            && self.word() == next.word()
            && self.bits + next.bits <= most_bits
    }

    /// The mask before it is shifted into place.
    pub fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }
}

#[derive(Clone)]
pub struct Layout {
    pub places: Vec<Place>,
    pub lists: IndexSet<Vec<u64>>,
    pub bits: u32,
}

impl Layout {
    /// A slot is stored unless it has only one code, or one is `implied` for it.
    pub fn new(variables: &[Variable], implied: impl Fn(usize) -> Option<u64>) -> Layout {
        Layout::listing(variables, implied, |_| None)
    }

    /// The same, with only as many bits for a slot as its `list` of codes needs, if it has one.
    fn listing(
        variables: &[Variable],
        implied: impl Fn(usize) -> Option<u64>,
        list: impl Fn(usize) -> Option<Vec<u64>>,
    ) -> Layout {
        let (mut end, mut lists) = (0, IndexSet::new());
        let slots = variables.iter().flat_map(|it| it.slots().map(|slot| (slot, it.bits())));
        let places = slots.map(|(slot, bits)| {
            if let Some(code) = implied(slot).or((bits == 0).then_some(0)) {
                return Place::Implied(code);
            }
            let list = list(slot).filter(|it| it.len() > 1);
            let bits = list.as_ref().map_or(bits, |it| it.len().next_power_of_two().ilog2());
            let offset = if end % u64::BITS + bits > u64::BITS {
                end.next_multiple_of(u64::BITS)
            } else {
                end
            };
            end = offset + bits;
            let field = Field { offset, bits };
            list.map_or(Place::Stored(field), |list| {
                Place::Listed(field, lists.insert_full(list).0)
            })
        });
        Layout { places: places.collect(), lists, bits: end }
    }

    /// Words in a state.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(u64::BITS).max(1) as usize
    }

    pub fn pack_codes(&self, codes: impl IntoIterator<Item = u64>) -> Vec<u64> {
        let mut words = vec![0; self.width()];
        for (place, code) in self.places.iter().zip(codes) {
            match *place {
                Place::Stored(field) => words[field.word()] |= code << field.shift(),
                Place::Listed(field, list) => field
                    .write(&mut words, self.lists[list].binary_search(&code).unwrap_or(0) as u64),
                Place::Implied(_) => {}
            }
        }
        words
    }

    pub fn code(&self, words: &[u64], slot: usize) -> u64 {
        match self.places[slot] {
            Place::Stored(field) => field.read(words),
            Place::Listed(field, list) => self.lists[list][field.read(words) as usize],
            Place::Implied(code) => code,
        }
    }

    pub fn validator<'a>(&self, variables: &'a [Variable]) -> Validator<'a> {
        // In a narrow field, not every pattern of bits is a code.
        let (mut padding, mut narrow, mut listed) =
            (vec![u64::MAX; self.width()], Vec::new(), Vec::new());
        for variable in variables {
            for place in &self.places[variable.slots()] {
                let (&Place::Stored(field) | &Place::Listed(field, _)) = place else { continue };
                padding[field.word()] &= !(field.mask() << field.shift());
                if let Place::Listed(_, list) = place {
                    listed.push((field, self.lists[*list].len() as u64));
                } else if variable.gaps.is_some() || variable.code_count <= field.mask() {
                    narrow.push((field, variable));
                }
            }
        }
        Validator::new(padding, move |state| {
            narrow.iter().all(|(at, it)| it.holds(at.read(state)))
                && listed.iter().all(|(at, count)| at.read(state) < *count)
        })
    }

    /// A fingerprint of how states are packed. The order of bytes decides who owns one.
    pub fn digest(&self) -> String {
        let places = digest(&(&self.places, 1u16.to_ne_bytes()));
        if self.lists.is_empty() { places } else { digest(&(places, &self.lists)) }
    }

    pub fn codes(&self, words: &[u64]) -> Vec<u64> {
        (0..self.places.len()).map(|slot| self.code(words, slot)).collect()
    }
}

impl Task {
    pub(super) fn stored_slots(&self) -> Vec<usize> {
        let Layout { places, .. } = self.layout(Fallible::safe(Term::ZERO));
        (0..places.len()).filter(|&slot| matches!(places[slot], Place::Stored(_))).collect()
    }

    /// A layout without the slots that need no place, if `also` is computed too.
    pub fn layout(&self, also: Fallible) -> Layout {
        let conditions =
            [self.goal, self.avoid, also].into_iter().flat_map(|it| [it.value, it.fault]);
        let roots = self.operators.iter().flat_map(Operator::terms).chain(conditions);
        let mut is_whole = vec![false; self.terms.extents.len()];
        let whole_read = |term| match self.terms.node(term) {
            Node::SlotAt(variable, _) | Node::Find(variable, _) => Some(variable),
            _ => None,
        };
        if self.terms.all().any(|term| whole_read(term).is_some()) {
            let cone = self.terms.cone(roots, |_| false);
            cone.into_iter().filter_map(whole_read).for_each(|variable| is_whole[variable] = true);
        }
        for store in self.operators.iter().flat_map(|it| &it.stores) {
            is_whole[store.variable] |= store.slot(&self.terms).is_none();
        }
        let implied = |slot: usize| {
            (self.is_frozen[slot] && !is_whole[self.terms.owner(slot)]).then(|| self.start[slot])
        };
        let list = |slot| {
            self.reactions
                .as_ref()
                .filter(|it| it.is_private(slot) && !is_whole[self.terms.owner(slot)])?
                .codes(slot)
        };
        Layout::listing(&self.variables, implied, list)
    }
}
