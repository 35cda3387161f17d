//! Picks the one packed state that stands for all its images.

use smallvec::SmallVec;

use super::Symmetries;
use crate::search::space::Canonicalise;
use crate::task::layout::{Field, Layout, Place};

type Words = SmallVec<[u64; 8]>;

pub struct Canonical {
    /// For each class and block, its fields. Neighbours in every block of a class are joined.
    classes: Vec<Vec<Vec<Field>>>,
    /// For each image, byte of the state and value of that byte, the words that it becomes.
    images: Vec<Vec<u64>>,
}

impl Canonical {
    /// `None` if the blocks are too wide to sort quickly, or the grids to turn.
    pub fn new(symmetries: &Symmetries, layout: &Layout) -> Option<Canonical> {
        const WIDEST_TURNED: usize = 8;
        let field = |slot: usize| match layout.places[slot] {
            Place::Stored(field) => Some(field),
            Place::Implied(_) => None,
        };
        let fields = |block: &Vec<usize>| block.iter().filter_map(|&slot| field(slot)).collect();
        let classes =
            symmetries.classes.iter().map(|class| joined(class.iter().map(fields).collect()));
        let classes: Vec<_> = classes.collect();
        let width = layout.width();
        let fits = classes
            .iter()
            .all(|class| class[0].iter().map(|it| it.bits).sum::<u32>() <= u128::BITS);
        (fits && (symmetries.images.is_empty() || width <= WIDEST_TURNED)).then_some(())?;

        let table = |images: &Vec<usize>| {
            let mut table = vec![0; 8 * width * 256 * width];
            let moved =
                images.iter().enumerate().filter_map(|(slot, &to)| field(slot).zip(field(to)));
            for (from, to) in
                moved.flat_map(|(a, b)| (0..a.bits).map(move |it| (a.offset + it, b.offset + it)))
            {
                for value in (0..256).filter(|value| value >> (from % 8) & 1 == 1) {
                    table[(from as usize / 8 * 256 + value) * width + to as usize / 64] |=
                        1 << (to % 64);
                }
            }
            table
        };
        Some(Canonical { classes, images: symmetries.images.iter().map(table).collect() })
    }
}

/// Joins each field to the one before it, where they touch in every block.
fn joined(mut blocks: Vec<Vec<Field>>) -> Vec<Vec<Field>> {
    for nth in (1..blocks[0].len()).rev() {
        let touches = |block: &Vec<Field>| {
            let (before, it) = (block[nth - 1], block[nth]);
            before.offset + before.bits == it.offset
                && before.word() == it.word()
                && before.bits + it.bits < 64
        };
        if blocks.iter().all(touches) {
            blocks.iter_mut().for_each(|block| block[nth - 1].bits += block.remove(nth).bits);
        }
    }
    blocks
}

impl Canonicalise for Canonical {
    fn canonicalise(&self, state: &mut [u64]) -> bool {
        let mut has_changed = false;
        for blocks in &self.classes {
            let key = |block: &Vec<Field>| {
                block.iter().fold(0, |key, it| key << it.bits | u128::from(it.read(state)))
            };
            let mut keys: SmallVec<[u128; 32]> = blocks.iter().map(key).collect();
            if !keys.is_sorted() {
                has_changed = true;
                keys.sort_unstable();
                for (block, mut key) in blocks.iter().zip(keys) {
                    for field in block.iter().rev() {
                        field.write(state, key as u64 & field.mask());
                        key >>= field.bits;
                    }
                }
            }
        }
        if !self.images.is_empty() {
            let original = Words::from_slice(state);
            for table in &self.images {
                let mut image = Words::from_elem(0, original.len());
                for (nth, byte) in original.iter().flat_map(|word| word.to_le_bytes()).enumerate() {
                    let words = &table[(nth * 256 + usize::from(byte)) * original.len()..];
                    image.iter_mut().zip(words).for_each(|(word, bits)| *word |= bits);
                }
                if image[..] < *state {
                    has_changed = true;
                    state.copy_from_slice(&image);
                }
            }
        }
        has_changed
    }
}
