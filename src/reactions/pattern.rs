//! A rewrite in one direction, as tests and writes of codes.

use fixedbitset::FixedBitSet;

pub type Code = u16;
pub type Offset = (i64, i64);

/// The step that each mark asks for. A piece is still with the first, and the last is the action key.
pub const MARKS: [Offset; 6] = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (0, 0)];
pub const STILL: Code = 0;
pub const ACTION: Code = 5;

/// Variables of one shape. After their layers come as many again, which hold the marks.
#[derive(Clone, Default)]
pub struct Board {
    pub rows: usize,
    pub cols: usize,
    pub layers: Vec<Layer>,
}

#[derive(Clone)]
pub struct Layer {
    pub variable: usize,
    pub first_slot: usize,
    pub code_count: usize,
    pub blank: Option<Code>,
    /// Whether an expression of the rules, the goal or a heuristic reads it or assigns to it.
    pub is_in_expressions: bool,
}

#[derive(Clone)]
pub struct Rewrite {
    pub direction: Offset,
    /// The cells of the pattern.
    pub spots: Vec<Spot>,
    /// For each segment, whether a gap lies between it and the one before. If not, it begins a part.
    pub follows_gap: Vec<bool>,
    pub tests: Vec<Test>,
    pub equalities: Vec<Equality>,
    pub writes: Vec<Write>,
}

/// A segment is the cells between two gaps.
#[derive(Clone, Copy)]
pub struct Spot {
    pub segment: usize,
    /// From where the part would begin if its gaps were empty.
    pub offset: Offset,
}

/// One of these layers must hold one of its codes.
#[derive(Clone)]
pub struct Test {
    pub spot: usize,
    pub options: Vec<(usize, FixedBitSet)>,
}

/// Between two spots of one part.
#[derive(Clone, Copy)]
pub struct Equality {
    pub spots: [usize; 2],
    pub layer: usize,
    pub is_wanted: bool,
}

#[derive(Clone)]
pub struct Write {
    pub spot: usize,
    pub layer: usize,
    /// If it replaces only some codes, which ones.
    pub over: Option<FixedBitSet>,
    pub new: New,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum New {
    Code(Code),
    /// What the match found at this spot.
    Copy(usize),
}

impl Board {
    pub fn cell_count(&self) -> usize {
        self.rows * self.cols
    }

    pub fn marks_of(&self, layer: usize) -> usize {
        self.layers.len() + layer
    }

    /// Of a layer of values or of marks.
    pub fn code_count(&self, layer: usize) -> usize {
        self.layers.get(layer).map_or(MARKS.len(), |it| it.code_count)
    }

    /// The cell at an offset from another, if that is on the board.
    #[inline]
    pub fn step(&self, cell: usize, (down, right): Offset) -> Option<usize> {
        let row = usize::try_from((cell / self.cols) as i64 + down).ok()?;
        let col = usize::try_from((cell % self.cols) as i64 + right).ok()?;
        (row < self.rows && col < self.cols).then(|| row * self.cols + col)
    }

    /// The same step in the numbers of cells.
    pub fn distance(&self, (down, right): Offset) -> isize {
        (down * self.cols as i64 + right) as isize
    }

    /// Every cell, row by row or column by column.
    pub fn cells(&self, by_columns: bool) -> impl Iterator<Item = usize> + use<> {
        let (rows, cols) = (self.rows, self.cols);
        (0..rows * cols).map(move |at| if by_columns { at % rows * cols + at / rows } else { at })
    }
}

impl Rewrite {
    /// A vertical pattern is looked for column by column, and any other row by row.
    pub fn scans_columns(&self) -> bool {
        self.direction.1 == 0
    }

    /// The segments of each part.
    pub fn parts(&self) -> Vec<std::ops::Range<usize>> {
        let mut next = 0;
        let parts = self.follows_gap.chunk_by(|_, &follows_gap| follows_gap).map(|part| {
            next += part.len();
            next - part.len()..next
        });
        parts.collect()
    }

    pub fn offsets_in(&self, segment: usize) -> impl Iterator<Item = Offset> + Clone {
        self.spots.iter().filter(move |it| it.segment == segment).map(|it| it.offset)
    }

    /// The codes that its tests allow at a spot of a layer, if they say.
    pub fn allowed(&self, spot: usize, layer: usize) -> Option<FixedBitSet> {
        let tests = self.tests.iter().filter(|it| it.spot == spot);
        let sets = tests.filter_map(|test| match &test.options[..] {
            [(tested, codes)] if *tested == layer => Some(codes.clone()),
            _ => None,
        });
        sets.reduce(|all, codes| &all & &codes)
    }
}

/// Goes through every choice of one item from lists of these `lengths`. The first varies fastest.
pub fn each_choice<E>(
    lengths: &[usize],
    mut visit: impl FnMut(&[usize]) -> Result<(), E>,
) -> Result<(), E> {
    let mut choice = smallvec::SmallVec::<[usize; 4]>::from_elem(0, lengths.len());
    while !lengths.contains(&0) {
        visit(&choice)?;
        let Some(next) = (0..choice.len()).find(|&at| choice[at] + 1 < lengths[at]) else { break };
        choice[..next].fill(0);
        choice[next] += 1;
    }
    Ok(())
}
