//! Where each slot lies in a packed state.

use crate::model::{Model, State};

#[derive(Debug, Clone, Copy)]
pub enum Place {
    Stored(Field),
    /// The slot always has this code.
    Implied(u64),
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

    /// The mask before it is shifted into place.
    pub fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }
}

#[derive(Clone)]
pub struct Layout {
    pub places: Vec<Place>,
    pub bits: u32,
}

impl Layout {
    pub fn new(model: &Model, is_stored: impl Fn(usize) -> bool) -> Layout {
        let mut end = 0;
        let places = model.encode(&model.start).enumerate().map(|(slot, code)| {
            let bits = model.owner(slot).domain.bits();
            if bits == 0 || !is_stored(slot) {
                return Place::Implied(code);
            }
            let offset = if end % u64::BITS + bits > u64::BITS {
                end.next_multiple_of(u64::BITS)
            } else {
                end
            };
            end = offset + bits;
            Place::Stored(Field { offset, bits })
        });
        Layout { places: places.collect(), bits: end }
    }

    /// Words in a state.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(u64::BITS).max(1) as usize
    }

    pub fn pack(&self, model: &Model, state: &State) -> Vec<u64> {
        self.pack_codes(model.encode(state))
    }

    pub fn pack_codes(&self, codes: impl IntoIterator<Item = u64>) -> Vec<u64> {
        let mut words = vec![0; self.width()];
        for (place, code) in self.places.iter().zip(codes) {
            if let Place::Stored(field) = place {
                words[field.word()] |= code << field.shift();
            }
        }
        words
    }

    pub fn code(&self, words: &[u64], slot: usize) -> u64 {
        match self.places[slot] {
            Place::Stored(field) => words[field.word()] >> field.shift() & field.mask(),
            Place::Implied(code) => code,
        }
    }

    pub fn unpack(&self, model: &Model, words: &[u64]) -> State {
        model.decode(|slot| self.code(words, slot))
    }
}
