//! A table over some coordinates: which entry a combination of their values has, and how it is read.
//!
//! The last two coordinates are the *columns*, and all before them make the number of a *row*.

use super::classes::{Classes, Symmetry};
use super::coordinate::Coordinate;
use crate::search::memory::OutOfMemory;
use crate::task::operations::Binary;
use crate::task::table::Table;
use crate::task::term::{Term, Terms};

/// The entries that are read and written together while a table is built.
pub const BLOCK: usize = 64;
/// A byte for a combination that cannot occur. A distance too long to hold is one less.
pub const UNREACHED: u8 = u8::MAX;

/// What a table is to be, before anything large has been worked out.
pub struct Shape {
    pub rows: Vec<Coordinate>,
    pub columns: [Coordinate; 2],
    /// Those that it is reduced by, from the identity on.
    pub symmetries: Vec<Symmetry>,
    pub packing: Packing,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Packing {
    Bytes,
    /// Where each move multiplies the states by ten or so, nearly all lie at three distances. An
    /// entry is 0 up to a *base*, and then 1, 2, or 3 for all that are further. A block is a word of
    /// low bits and one of high bits, and the table's last word is the base.
    TwoBits,
}

pub struct Indexing {
    pub shape: Shape,
    /// `None` if every row is stored.
    pub classes: Option<Classes>,
    /// The values of the last column, rounded up to whole blocks.
    pub stride: usize,
}

pub struct Pattern {
    pub indexing: Indexing,
    /// Counted in moves.
    distances: Table,
    base: u8,
}

impl Packing {
    pub fn block_bytes(self) -> usize {
        match self {
            Packing::Bytes => BLOCK,
            Packing::TwoBits => BLOCK / 4,
        }
    }
}

impl Shape {
    pub fn coordinates(&self) -> impl Iterator<Item = &Coordinate> + Clone {
        self.rows.iter().chain(&self.columns)
    }

    /// The positions that it tells apart.
    pub fn cosets(&self) -> u64 {
        self.coordinates().map(|it| it.len as u64).product()
    }

    /// About how many it stores.
    pub fn entries(&self) -> u64 {
        self.cosets() / self.symmetries.len() as u64
    }
}

impl Indexing {
    pub fn new(shape: Shape) -> Result<Indexing, OutOfMemory> {
        let Shape { rows, columns, symmetries, .. } = &shape;
        let classes = (symmetries.len() > 1).then(|| Classes::new(rows, columns, symmetries));
        let stride = columns[1].len.next_multiple_of(BLOCK);
        Ok(Indexing { stride, classes: classes.transpose()?, shape })
    }

    pub fn stored_rows(&self) -> usize {
        let all = || self.shape.rows.iter().map(|it| it.len).product();
        self.classes.as_ref().map_or_else(all, |it| it.representatives.len())
    }

    /// The stored row that stands for a row, and the symmetry that leads there.
    #[inline(always)]
    pub fn class(&self, row: usize) -> (usize, usize) {
        self.classes.as_ref().map_or((row, 0), |it| Classes::unpack(it.of_row[row]))
    }

    #[inline(always)]
    pub fn image(&self, column: usize, value: u16, symmetry: usize) -> u16 {
        self.classes.as_ref().map_or(value, |it| it.image(column, value, symmetry))
    }

    #[inline(always)]
    pub fn index(&self, row: usize, columns: [u16; 2]) -> usize {
        let (class, symmetry) = self.class(row);
        let [outer, inner] = [0, 1].map(|it| usize::from(self.image(it, columns[it], symmetry)));
        (class * self.shape.columns[0].len + outer) * self.stride + inner
    }

    fn index_term(&self, terms: &mut Terms, mut row: Term, mut columns: [Term; 2]) -> Term {
        if let Some(classes) = &self.classes {
            let symmetry;
            (row, symmetry) = classes.term(terms, row);
            columns = [0, 1].map(|at| classes.image_term(terms, at, columns[at], symmetry));
        }
        let lens = [self.shape.columns[0].len, self.stride];
        columns.into_iter().zip(lens).fold(row, |index, (value, len)| {
            let high = terms.with(Binary::Mul, index, len as i64);
            terms.add(high, value)
        })
    }
}

impl Pattern {
    pub fn new(indexing: Indexing, distances: Table) -> Pattern {
        let base = match indexing.shape.packing {
            Packing::Bytes => 0,
            Packing::TwoBits => distances.get(distances.len() as i64 - 1) as u8,
        };
        Pattern { indexing, distances, base }
    }

    pub fn bytes(&self) -> &[u8] {
        self.distances.bytes().0
    }

    /// Where in the [`bytes`](Self::bytes) an entry begins to be read.
    #[inline(always)]
    pub fn address(&self, index: usize) -> usize {
        match self.indexing.shape.packing {
            Packing::Bytes => index,
            Packing::TwoBits => index / BLOCK * (BLOCK / 4),
        }
    }

    /// No more than the distance of the combinations at this index, or [`UNREACHED`].
    #[inline(always)]
    pub fn read(&self, bytes: &[u8], index: usize) -> u8 {
        let at = self.address(index);
        if self.indexing.shape.packing == Packing::Bytes {
            return bytes[at];
        }
        let planes: [u64; 2] = bytemuck::pod_read_unaligned(&bytes[at..at + BLOCK / 4]);
        let [low, high] = planes.map(|plane| (plane >> (index % BLOCK)) as u8 & 1);
        (low | high) * self.base + low + 2 * high
    }

    /// The same as a term, from the value of each coordinate.
    pub fn term(&self, terms: &mut Terms, values: &[Term]) -> Term {
        let rows = &self.indexing.shape.rows;
        let row = rows.iter().zip(values).fold(Term::ZERO, |row, (coordinate, &value)| {
            let high = terms.with(Binary::Mul, row, coordinate.len as i64);
            terms.add(high, value)
        });
        let columns = [values[rows.len()], values[rows.len() + 1]];
        let index = self.indexing.index_term(terms, row, columns);
        if self.indexing.shape.packing == Packing::Bytes {
            return terms.look_up_in(&self.distances, index);
        }
        let block = terms.with(Binary::ShrUnsigned, index, BLOCK.ilog2().into());
        let (first, shift) =
            (terms.with(Binary::Mul, block, 2), terms.with(Binary::And, index, BLOCK as i64 - 1));
        let code = [0, 1].into_iter().fold(Term::ZERO, |code, plane| {
            let at = terms.with(Binary::Add, first, plane);
            let word = terms.look_up_in(&self.distances, at);
            let shifted = terms.binary(Binary::ShrUnsigned, word, shift);
            let bit = terms.with(Binary::And, shifted, 1);
            let worth = terms.with(Binary::Mul, bit, 1 << plane);
            terms.add(code, worth)
        });
        let base = i64::from(self.base);
        terms.tabulated(&[0, base + 1, base + 2, base + 3], code)
    }
}
