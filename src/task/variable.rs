//! A run of slots that hold codes of one kind.

use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone, Hash)]
pub struct Variable {
    /// Only for messages.
    pub label: Arc<str>,
    pub first_slot: usize,
    pub len: usize,
    /// The slots in a row, if they lie in a grid.
    pub cols: Option<usize>,
    /// The slots in each row, if it joins lists that need not be of one length.
    pub rows: Vec<usize>,
    /// One more than the highest code.
    pub code_count: u64,
    /// The code of an empty cell.
    pub blank: Option<u64>,
    /// If it is a list that grows, the code of the cells that are not in use.
    pub padding: Option<u64>,
    /// Present if some codes below the count are never held.
    pub gaps: Option<Gaps>,
}

/// A code is a row, and below that the bits of a column.
#[derive(Debug, Clone, Hash, PartialEq)]
pub struct Gaps {
    pub col_bits: u32,
    pub cols: u64,
    /// Row by row, if only some of those places are held.
    pub members: Option<Arc<[bool]>>,
}

impl Variable {
    pub fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.len
    }

    pub fn bits(&self) -> u32 {
        u64::BITS - self.code_count.saturating_sub(1).leading_zeros()
    }

    pub fn holds(&self, code: u64) -> bool {
        code < self.code_count
            && self.gaps.as_ref().is_none_or(|Gaps { col_bits, cols, members }| {
                let (row, col) = (code >> col_bits, code & ((1 << col_bits) - 1));
                col < *cols && members.as_ref().is_none_or(|all| all[(row * cols + col) as usize])
            })
    }

    pub fn has_codes_of(&self, other: &Variable) -> bool {
        self.code_count == other.code_count && self.gaps == other.gaps
    }

    pub fn codes(&self) -> impl Iterator<Item = u64> + '_ {
        (0..self.code_count).filter(|&code| self.holds(code))
    }
}
