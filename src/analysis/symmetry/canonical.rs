//! Picks the one packed state that stands for all its images.

use smallvec::SmallVec;

use super::permutation::{Permutation, Recoding};
use super::{MOST_SWAPPED_VALUES, Symmetries};
use crate::search::space::Canonicalise;
use crate::task::layout::{Field, Layout};

type Words = SmallVec<[u64; 8]>;

/// A wider state is turned field by field, since tables of its bytes would be too large.
const WIDEST_TABULATED: usize = 8;

pub struct Canonical {
    /// For each class and block, its fields. Neighbours in every block of a class are joined.
    classes: Vec<Vec<Vec<Field>>>,
    turns: Vec<Turn>,
    /// Fields, and the codes that may be swapped in them.
    values: Vec<(Vec<Lanes>, Vec<u64>)>,
}

/// Fields of one size in one word, which are compared and written together.
struct Lanes {
    word: usize,
    bits: u32,
    /// The lowest bit of each.
    lows: u64,
}

impl Lanes {
    /// The `fields`, in their order.
    fn of(fields: Vec<Field>) -> Vec<Lanes> {
        let runs =
            fields.chunk_by(|a, b| a.word() == b.word() && a.bits == b.bits && a.offset < b.offset);
        let lanes = runs.map(|run| Lanes {
            word: run[0].word(),
            bits: run[0].bits,
            lows: run.iter().fold(0, |lows, it| lows | 1 << it.shift()),
        });
        lanes.collect()
    }

    /// The lowest bit of each field that holds the `code`.
    #[inline(always)]
    fn holding(&self, word: u64, code: u64) -> u64 {
        let (highs, all) = (self.lows << (self.bits - 1), self.lows * ((1 << self.bits) - 1));
        let differences = (word ^ (self.lows * code)) & all;
        // The sum carries into a field's highest bit if any of its lower ones is set.
        let differs = ((differences & !highs) + (all & !highs)) | differences;
        (highs & !differs) >> (self.bits - 1)
    }

    /// [`rename`] with no branch on the state, since none could be predicted.
    #[inline(always)]
    fn rename_few<const N: usize>(&self, state: &mut [u64], codes: [u64; N]) -> bool {
        let fields = codes.map(|code| self.holding(state[self.word], code));
        let firsts = fields.map(|it| !it & it.wrapping_sub(1));
        let mut differences = 0;
        for nth in 0..N {
            let rank = (0..N).filter(|&it| it != nth && firsts[it] < firsts[nth]).count();
            differences |= fields[nth] * (codes[nth] ^ codes[rank % N]);
        }
        state[self.word] ^= differences;
        differences != 0
    }
}

/// Gives out the `codes` in the order in which they first occur, and says whether that changes any.
#[inline]
fn rename(state: &mut [u64], all_lanes: &[Lanes], codes: &[u64]) -> bool {
    match (all_lanes, codes) {
        ([lanes], &[a, b]) => lanes.rename_few(state, [a, b]),
        ([lanes], &[a, b, c]) => lanes.rename_few(state, [a, b, c]),
        ([lanes], &[a, b, c, d]) => lanes.rename_few(state, [a, b, c, d]),
        _ => rename_many(state, all_lanes, codes),
    }
}

#[inline(never)]
fn rename_many(state: &mut [u64], all_lanes: &[Lanes], codes: &[u64]) -> bool {
    const UNMET: u8 = u8::MAX;
    let mut becomes = std::array::from_fn::<u8, MOST_SWAPPED_VALUES, _>(|it| it as u8);
    codes.iter().for_each(|&code| becomes[code as usize] = UNMET);
    let (mut unused, mut changes) = (codes.iter(), 0);
    for lanes in all_lanes {
        let (word, mut left) = (state[lanes.word], lanes.lows);
        while left != 0 {
            let code = word >> left.trailing_zeros() & ((1 << lanes.bits) - 1);
            let (fields, new) = (lanes.holding(word, code), &mut becomes[code as usize]);
            if *new == UNMET {
                *new = unused.next().map_or(UNMET, |&it| it as u8);
            }
            state[lanes.word] ^= fields * (code ^ u64::from(*new));
            left &= !fields;
        }
        changes |= state[lanes.word] ^ word;
    }
    changes != 0
}

#[derive(Default)]
struct Turn {
    /// For each byte of the state and value of that byte, the words that it becomes.
    bytes: Vec<u64>,
    /// The fields that are not in those: where each goes, and what its codes become.
    fields: Vec<(Field, Field, Recoding)>,
}

fn field(layout: &Layout, slot: usize) -> Option<Field> {
    layout.places[slot].field()
}

impl Canonical {
    /// `None` if the blocks are too wide to sort quickly, or a slot is stored and its image is not.
    pub fn new(symmetries: &Symmetries, layout: &Layout) -> Option<Canonical> {
        let fields =
            |slots: &Vec<usize>| Vec::from_iter(slots.iter().filter_map(|&it| field(layout, it)));
        let class = |blocks: &Vec<Vec<usize>>| {
            let bits = |block: &Vec<usize>| {
                Vec::from_iter(block.iter().map(|&it| Some(field(layout, it)?.bits)))
            };
            let first = bits(&blocks[0]);
            (first.iter().flatten().sum::<u32>() <= u128::BITS
                && blocks.iter().all(|it| bits(it) == first))
            .then(|| joined(blocks.iter().map(fields).collect()))
        };
        Some(Canonical {
            classes: symmetries.classes.iter().map(class).collect::<Option<_>>()?,
            turns: symmetries
                .turns
                .iter()
                .map(|it| Turn::new(it, layout))
                .collect::<Option<_>>()?,
            values: symmetries
                .values
                .iter()
                .map(|it| (Lanes::of(fields(&it.slots)), it.codes.clone()))
                .collect(),
        })
    }
}

impl Turn {
    fn new(permutation: &Permutation, layout: &Layout) -> Option<Turn> {
        let (mut turn, width) = (Turn::default(), layout.width());
        for (slot, (&image, codes)) in permutation.slots.iter().zip(&permutation.codes).enumerate()
        {
            let (from, to) = match (field(layout, slot), field(layout, image)) {
                (Some(from), Some(to)) => (from, to),
                (None, None) => continue,
                _ => return None,
            };
            if codes.is_some() || width > WIDEST_TABULATED {
                turn.fields.push((from, to, codes.clone()));
                continue;
            }
            turn.bytes.resize(8 * width * 256 * width, 0);
            for (from, to) in (0..from.bits).map(|it| (from.offset + it, to.offset + it)) {
                for value in (0..256).filter(|value| value >> (from % 8) & 1 == 1) {
                    turn.bytes[(from as usize / 8 * 256 + value) * width + to as usize / 64] |=
                        1 << (to % 64);
                }
            }
        }
        Some(turn)
    }

    /// Whether the first word of a state's image is above that of the `least`, which takes no look at the others.
    #[inline(always)]
    fn begins_above(&self, state: &[u64], least: &[u64]) -> bool {
        let (width, mut first) = (state.len(), 0);
        for (tables, word) in self.bytes.chunks_exact(8 * 256 * width).zip(state) {
            for (nth, byte) in word.to_le_bytes().into_iter().enumerate() {
                first |= tables[(256 * nth + usize::from(byte)) * width];
            }
        }
        // The fields that are in no table can only add bits.
        first > least[0]
    }

    #[inline(always)]
    fn apply(&self, state: &[u64], image: &mut [u64]) {
        image.fill(0);
        let width = state.len();
        for (tables, word) in self.bytes.chunks_exact(8 * 256 * width).zip(state) {
            for (nth, byte) in word.to_le_bytes().into_iter().enumerate() {
                let words = &tables[(256 * nth + usize::from(byte)) * width..][..width];
                image.iter_mut().zip(words).for_each(|(word, bits)| *word |= bits);
            }
        }
        for (from, to, codes) in &self.fields {
            let code = from.read(state);
            to.write(image, codes.as_ref().map_or(code, |it| it[code as usize]));
        }
    }
}

/// Joins each field to the one before it, where they touch in every block.
fn joined(mut blocks: Vec<Vec<Field>>) -> Vec<Vec<Field>> {
    for nth in (1..blocks[0].len()).rev() {
        let touches = |block: &Vec<Field>| block[nth - 1].goes_on_with(block[nth], 63);
        if blocks.iter().all(touches) {
            blocks.iter_mut().for_each(|block| block[nth - 1].bits += block.remove(nth).bits);
        }
    }
    blocks
}

impl Canonical {
    /// Sorts the blocks, and gives swappable codes in the order in which they first occur.
    #[inline(always)]
    fn sort(&self, state: &mut [u64]) -> bool {
        let mut has_changed = !self.classes.is_empty() && self.sort_blocks(state);
        for (lanes, codes) in &self.values {
            has_changed |= rename(state, lanes, codes);
        }
        has_changed
    }

    /// Lowers `least`, which begins as the `state`, to the least of its turns, and says whether that changes it.
    #[inline(always)]
    fn turn(&self, state: &[u64], image: &mut [u64], least: &mut [u64]) -> bool {
        let least = &mut least[..state.len()];
        let may_skip = state.len() > 1 && self.classes.is_empty() && self.values.is_empty();
        for turn in &self.turns {
            if may_skip && turn.begins_above(state, least) {
                continue;
            }
            turn.apply(state, image);
            self.sort(image);
            if *image < *least {
                least.copy_from_slice(image);
            }
        }
        least != state
    }

    #[inline(never)]
    fn sort_blocks(&self, state: &mut [u64]) -> bool {
        let mut has_changed = false;
        let mut keys = SmallVec::<[u128; 32]>::new();
        for blocks in &self.classes {
            let key = |block: &Vec<Field>| {
                block.iter().fold(0, |key, it| key << it.bits | u128::from(it.read(state)))
            };
            keys.clear();
            blocks.iter().for_each(|block| keys.push(key(block)));
            if !keys.is_sorted() {
                has_changed = true;
                keys.sort_unstable();
                for (block, mut key) in blocks.iter().zip(keys.iter().copied()) {
                    for field in block.iter().rev() {
                        field.write(state, key as u64 & field.mask());
                        key >>= field.bits;
                    }
                }
            }
        }
        has_changed
    }
}

impl Canonicalise for Canonical {
    fn canonicalise(&self, state: &mut [u64]) -> bool {
        let is_sorted_anew = self.sort(state);
        // Narrow states get code for their width.
        let is_turned = match *state {
            _ if self.turns.is_empty() => false,
            [a] => self.turn(&[a], &mut [0], state),
            [a, b] => self.turn(&[a, b], &mut [0; 2], state),
            _ => self.turn(&Words::from_slice(state), &mut Words::from_slice(state), state),
        };
        is_sorted_anew || is_turned
    }
}
