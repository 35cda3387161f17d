//! Reactions in the form that the machine runs.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::packing::Packing;
use crate::reactions::Reactions;
use crate::reactions::bitboard::Bitboard;
use crate::reactions::pattern::{Board, Code, Equality};
use crate::task::layout::Field;

/// A *plane* is the bit board of the cells in which a layer holds one of some codes. This has a bit
/// for each plane that may not be empty. If there are more planes than bits, some share one.
pub type Presence = u128;

pub struct Compiled {
    pub(super) board: Board,
    /// One for each of the first few moves that set marks, and a last one for all others.
    pub(super) turns: Vec<Turn>,
    pub(super) cell_count: usize,
    /// Words in a bit board. A plane has as many again on each side, so that a shift needs no test.
    pub(super) words: usize,
    pub(super) plane_count: usize,
    /// By layer, where its codes begin in `planes_of`.
    pub(super) first_codes: Vec<usize>,
    pub(super) planes_of: Vec<Planes>,
    /// Each layer that may have marks, with the plane of its marked cells.
    pub(super) movable: Vec<(usize, usize)>,
    /// The bits of the planes of values.
    pub(super) values: Presence,
    pub(super) has_rigid: bool,
    /// By mark, the cells from which its step stays on the board.
    pub(super) may_leave: Vec<Bitboard>,
    /// Each cell's place, column by column.
    pub(super) column_order: Vec<u32>,
    pub(super) packing: Packing,
    pub(super) won: Option<Field>,
    /// By the number of a rule, the routine that finds its matches.
    pub(super) stages: Vec<usize>,
}

/// The reactions and the patterns that may match after one move.
pub struct Turn {
    pub after: Option<usize>,
    pub reactions: Reactions,
    /// By the id of a reaction.
    pub patterns: Vec<Matchers>,
}

#[derive(Clone, Default)]
pub struct Matchers {
    /// The planes without which the reaction cannot match.
    pub needs: Presence,
    /// All the planes that it looks at, unless it `reads_more`.
    pub reads: Presence,
    pub reads_more: bool,
    pub rewrites: Vec<Arc<Matcher>>,
    pub unless: Vec<Arc<Matcher>>,
}

/// Those that have a code, each by its first word.
pub struct Planes {
    /// If there are fewer, a spare plane makes up the number, since a loop's end is hard to predict.
    pub first: [u32; 2],
    pub others: Box<[u32]>,
    pub bits: Presence,
}

pub struct Matcher {
    pub needs: Presence,
    pub reads: Presence,
    /// Whether it has one segment, which planes settle, and needs no sorting and no copies.
    pub is_plain: bool,
    /// Whether matches in different columns may meet, and must be taken column by column.
    pub sorts_by_columns: bool,
    pub segments: Vec<Segment>,
    pub parts: Vec<std::ops::Range<usize>>,
    /// If it has gaps, the ways in which they grow.
    pub lines: Option<Arc<Lines>>,
    /// The tests that planes do not settle.
    pub checks: Vec<Check>,
    pub equalities: Vec<([Spot; 2], Equality)>,
    pub writes: Vec<Store>,
    pub has_copies: bool,
}

pub struct Segment {
    /// The words of the cells that it may begin at, from the first that is not zero to the last.
    pub origins: Box<[u64]>,
    pub first_word: usize,
    /// It has no shift, so most words fail at little cost.
    pub first: Probe,
    pub others: Box<[Probe]>,
}

/// The straight lines of cells in one direction.
pub struct Lines {
    /// By cell, the number of its line.
    pub numbers: Vec<u32>,
    pub cells: Vec<Bitboard>,
    /// Whether the direction leads to higher numbers of cells.
    pub is_forward: bool,
}

/// A plane, shifted so that each origin gets the bit of its spot.
pub struct Probe {
    /// The word among all the planes that the first word of origins begins in, and the bit in it.
    pub word: usize,
    pub shift: u32,
    /// All ones if the plane is of the codes that fail.
    pub flip: u64,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub segment: usize,
    pub distance: isize,
}

pub struct Check {
    pub spot: Spot,
    /// Where each layer begins among the cells, and the codes that pass there.
    pub options: Vec<(usize, FixedBitSet)>,
}

pub struct Store {
    pub spot: Spot,
    pub layer: usize,
    pub over: Option<FixedBitSet>,
    pub code: Code,
    pub copy_of: Option<Spot>,
    /// What its cell then has on the layer that tells rigid reactions, and that layer.
    pub rigid: Option<(Code, usize)>,
}

pub fn bit_of(plane: usize) -> Presence {
    1 << (plane as u32 % Presence::BITS)
}

pub fn first_word(words: usize, plane: usize) -> usize {
    (2 * words + 1) * plane + words
}
