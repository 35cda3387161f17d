//! Where a slot of an unpacked task is in a real state.

use crate::task::layout::{Field, Layout, Place};
use crate::task::operations::Binary;
use crate::task::term::{Term, Terms};

#[derive(Clone, Copy)]
pub enum Source {
    Slot(usize),
    /// One bit of a slot.
    Bit(usize, u32),
    /// Two slots, the second above so many bits of the first.
    Pair([usize; 2], u32),
}

impl Source {
    pub fn term(self, terms: &mut Terms) -> Term {
        match self {
            Source::Slot(slot) => terms.slot(slot),
            Source::Bit(slot, bit) => {
                let (word, place) = (terms.slot(slot), terms.int(bit.into()));
                terms.bit(word, place)
            }
            Source::Pair(slots, bits) => {
                let [low, high] = slots.map(|it| terms.slot(it));
                let high = terms.with(Binary::Shl, high, bits.into());
                terms.add(low, high)
            }
        }
    }

    pub fn code(self, codes: &[u64]) -> u64 {
        match self {
            Source::Slot(slot) => codes[slot],
            Source::Bit(slot, bit) => codes[slot] >> bit & 1,
            Source::Pair([low, high], bits) => codes[low] | codes[high] << bits,
        }
    }

    /// `None` unless it is stored in one piece.
    pub fn field(self, layout: &Layout) -> Option<Field> {
        let stored = |slot: usize| {
            if let Place::Stored(field) = layout.places[slot] { Some(field) } else { None }
        };
        match self {
            Source::Slot(slot) => stored(slot),
            Source::Bit(slot, bit) => Some(Field { offset: stored(slot)?.offset + bit, bits: 1 }),
            Source::Pair([low, high], _) => {
                let (low, high) = (stored(low)?, stored(high)?);
                let are_together =
                    low.offset + low.bits == high.offset && low.word() == high.word();
                are_together.then_some(Field { bits: low.bits + high.bits, ..low })
            }
        }
    }
}
