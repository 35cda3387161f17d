//! A set of a board's cells, as a bit for each.

use smallvec::SmallVec;

use super::pattern::{Board, Offset};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bitboard(pub SmallVec<[u64; 4]>);

impl Bitboard {
    pub fn empty(board: &Board) -> Bitboard {
        Bitboard(SmallVec::from_elem(0, board.cell_count().div_ceil(64)))
    }

    /// The cells from which all these offsets lead to cells of the board.
    pub fn fitting(board: &Board, offsets: impl Iterator<Item = Offset> + Clone) -> Bitboard {
        let range = |length: usize, part: fn(Offset) -> i64| {
            let parts = offsets.clone().map(part).chain([0]);
            let (least, most) = (parts.clone().min().unwrap_or(0), parts.max().unwrap_or(0));
            least.saturating_neg()..(length as i64).saturating_sub(most)
        };
        let mut cells = Bitboard::empty(board);
        for row in range(board.rows, |it| it.0) {
            let cols = range(board.cols, |it| it.1);
            cols.for_each(|col| cells.insert(row as usize * board.cols + col as usize));
        }
        cells
    }

    pub fn insert(&mut self, cell: usize) {
        self.0[cell / 64] |= 1 << (cell % 64);
    }

    pub fn contains(&self, cell: usize) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        (0..).zip(&self.0).flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit))
    }

    /// Says whether it grew.
    pub fn add(&mut self, other: &Bitboard) -> bool {
        let words = self.0.iter_mut().zip(&other.0);
        words.fold(false, |has_grown, (word, &more)| {
            has_grown | (more & !std::mem::replace(word, *word | more) != 0)
        })
    }

    pub fn and(mut self, other: &Bitboard) -> Bitboard {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
        self
    }

    /// Each cell's number is `distance` more. One that passes the side of the board wraps round.
    pub fn shifted(&self, distance: isize) -> Bitboard {
        let word = |at: isize| usize::try_from(at).ok().and_then(|at| self.0.get(at).copied());
        let (whole, bits) = ((-distance).div_euclid(64), (-distance).rem_euclid(64));
        let words = (0..self.0.len() as isize).map(|at| {
            let [low, high] = [at + whole, at + whole + 1].map(|it| word(it).unwrap_or(0));
            ((u128::from(high) << 64 | u128::from(low)) >> bits) as u64
        });
        Bitboard(words.collect())
    }
}

/// The places of a word's set bits, from the lowest.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
