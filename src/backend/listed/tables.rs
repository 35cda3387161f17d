//! The tables, and the routine that makes successors from them.

use crate::search::space::Successors;

pub const MOST_OPERATORS: usize = 256;
/// A row has words for each of the state's, so wide states are better served by code.
pub const WIDEST: usize = 4;
/// The bits of the state that one table is indexed by.
pub const PROBED_BITS: u32 = u8::BITS;

/// A bit for each operator.
pub type Set = [u64; MOST_OPERATORS / 64];

#[derive(Debug)]
pub struct Listed {
    pub(super) width: usize,
    /// Those that apply, unless a probe rules them out.
    pub(super) all: Set,
    /// For each word of the state.
    pub(super) probes: [Vec<Probe>; WIDEST],
    /// For each operator, its successor's record with only the bits that it sets, and then the bits
    /// of each word that it keeps.
    pub(super) rows: Vec<u64>,
}

/// The operators that some bits of the state allow.
#[derive(Debug)]
pub struct Probe {
    pub shift: u32,
    /// The bits that matter.
    pub mask: u8,
    pub sets: Box<[Set; 1 << PROBED_BITS]>,
}

pub const fn row_len(width: usize) -> usize {
    Successors::STATE + 2 * width
}

pub fn intersection(a: Set, b: Set) -> Set {
    std::array::from_fn(|at| a[at] & b[at])
}

impl Listed {
    /// Words in a state.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "it is for machine code"))]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Writes the state's successors, and gives the words that they fill, if there is room.
    #[inline]
    pub fn expand(&self, state: &[u64], buffer: &mut [u64]) -> Option<usize> {
        match *state {
            [a] => self.expand_words([a], buffer),
            [a, b] => self.expand_words([a, b], buffer),
            [a, b, c] => self.expand_words([a, b, c], buffer),
            _ => self.expand_words::<WIDEST>(state.try_into().ok()?, buffer),
        }
    }

    fn expand_words<const W: usize>(&self, state: [u64; W], buffer: &mut [u64]) -> Option<usize> {
        const STATE: usize = Successors::STATE;
        let mut applicable = self.all;
        for (word, probes) in state.iter().zip(&self.probes) {
            for probe in probes {
                let bits = (word >> probe.shift) as u8 & probe.mask;
                applicable = intersection(applicable, probe.sets[usize::from(bits)]);
            }
        }
        // Two long loops are mispredicted less often than four short ones.
        let halves = applicable.as_chunks().0.iter();
        let halves = halves.map(|&[low, high]| u128::from(high) << 64 | u128::from(low));
        let mut filled = 0;
        for (first, mut left) in (0..).step_by(128).zip(halves) {
            while left != 0 {
                let operator = first + left.trailing_zeros() as usize;
                let row = &self.rows[operator * row_len(W)..][..row_len(W)];
                let (set, keep) = row[STATE..].split_at(W);
                let child: [u64; W] = std::array::from_fn(|at| state[at] & keep[at] | set[at]);
                let record = buffer.get_mut(filled..)?.get_mut(..STATE + W)?;
                record[..STATE].copy_from_slice(&row[..STATE]);
                record[STATE..].copy_from_slice(&child);
                if child.iter().zip(&state).any(|(new, old)| new != old) {
                    filled += record.len();
                }
                left &= left - 1;
            }
        }
        Some(filled)
    }
}
