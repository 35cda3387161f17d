//! What the engine searches: states packed into words, and costs in whole units.

use super::dominance::Dominance;
use super::memory::OutOfMemory;
use super::resolution::Resolution;

/// The dearest path that can be represented.
pub const MAX_COST: u64 = 1 << 62;
/// The estimate of a state from which no goal can be reached.
pub const DEAD_END: u64 = u64::MAX;
/// Stands for an estimate that the engine should ask for only if it needs it.
pub const NOT_ESTIMATED: u64 = u64::MAX - 1;
/// In place of an estimate: the state may not be entered.
pub const FORBIDDEN: u64 = u64::MAX - 2;
/// Units in a cost of one, when costs are fractional.
pub const BILLION: u64 = 1_000_000_000;

/// States one after another, each with the cost of reaching it.
#[derive(Clone, Default)]
pub struct Path {
    words: Vec<u64>,
    costs: Vec<u64>,
    /// For each state, how many moves to pass over that would reach it at the same cost.
    pub repeats: Vec<u32>,
    /// Whether it matters which of those moves is made.
    pub is_one_of_many: bool,
}

impl Path {
    pub fn push(&mut self, state: &[u64], cost: u64) {
        self.push_repeat(state, cost, 0);
    }

    pub fn push_repeat(&mut self, state: &[u64], cost: u64, repeat: u32) {
        self.repeats.push(repeat);
        self.words.extend(state);
        self.costs.push(cost);
    }

    /// Of the last state, or 0 if there is none.
    pub fn cost(&self) -> u64 {
        self.costs.last().copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&[u64], u64)> + ExactSizeIterator {
        let width = self.words.len().checked_div(self.costs.len()).unwrap_or(1);
        self.words.chunks_exact(width).zip(self.costs.iter().copied())
    }
}

/// Why a space could not answer.
#[derive(Debug)]
pub enum Failure<E> {
    Fault(E),
    OutOfMemory,
}

impl<E> From<OutOfMemory> for Failure<E> {
    fn from(_: OutOfMemory) -> Self {
        Failure::OutOfMemory
    }
}

/// A subtree to search depth first, in the order of the successors, never going straight back.
pub struct DepthFirst<'a> {
    pub parent: &'a [u64],
    pub state: &'a [u64],
    pub estimate: u64,
    /// The most that the cost from here plus the estimate may be.
    pub left: u64,
    /// Told the states expanded and generated, it says how many more may be expanded. 0 stops the search.
    pub look: &'a mut dyn FnMut(u64, u64) -> u64,
}

pub struct Searched {
    pub expanded: u64,
    pub generated: u64,
    /// The least by which a state that was cut off went over, or `u64::MAX`.
    pub least_excess: u64,
    pub met_dead_end: bool,
    /// The states after the first on the way to a goal, if it found one.
    pub path: Option<Path>,
}

/// Searches subtrees in a way of its own. `None` leaves one to the engine.
pub trait SubtreeSearch: Sync {
    fn search(&self, subtree: DepthFirst) -> Option<Searched>;
}

pub trait Canonicalise: Sync {
    /// Replaces a state by the one that stands for it, and says whether that is another.
    fn canonicalise(&self, state: &mut [u64]) -> bool;
}

pub trait Space {
    type Fault: Send;

    /// Words in a state.
    fn width(&self) -> usize;

    /// Every state, read as a number, is below two to this power.
    fn state_bits(&self) -> u32 {
        u32::MAX
    }

    fn resolution(&self) -> Option<Resolution> {
        None
    }

    /// If there is one, a best-first search drops the states that others dominate.
    fn dominance(&self) -> Option<&Dominance> {
        None
    }

    fn is_goal(&mut self, state: &[u64]) -> Result<bool, Self::Fault>;

    /// At most [`MAX_COST`], or [`DEAD_END`], or [`FORBIDDEN`].
    fn estimate(&mut self, state: &[u64]) -> Result<u64, Self::Fault>;

    fn is_forbidden(&mut self, state: &[u64]) -> Result<bool, Self::Fault> {
        Ok(self.estimate(state)? == FORBIDDEN)
    }

    /// Replaces `out` by the successors of `state`, whose own estimate is given.
    fn expand(
        &mut self,
        state: &[u64],
        estimate: u64,
        out: &mut Successors,
    ) -> Result<(), Failure<Self::Fault>>;

    /// `None` if the engine has to search the subtree itself.
    fn depth_first(&mut self, _: DepthFirst) -> Option<Searched> {
        None
    }

    /// Memory that the space has taken for the search, beyond the engine's own.
    fn bytes(&self) -> u64 {
        0
    }
}

/// Records of an operator's id, a cost, an estimate and a state, laid out for generated code to fill.
#[derive(Default)]
pub struct Successors {
    buffer: Vec<u64>,
    filled: usize,
}

impl Successors {
    pub const OPERATOR: usize = 0;
    pub const COST: usize = 1;
    pub const ESTIMATE: usize = 2;
    pub const STATE: usize = 3;

    pub fn clear(&mut self) {
        self.filled = 0;
    }

    /// Adds one that is [`NOT_ESTIMATED`].
    pub fn push(&mut self, operator: usize, cost: u64, state: &[u64]) -> Result<(), OutOfMemory> {
        let end = self.filled + Self::STATE + state.len();
        while end > self.buffer.len() {
            self.grow()?;
        }
        let record = &mut self.buffer[self.filled..end];
        record[Self::COST] = cost;
        record[Self::ESTIMATE] = NOT_ESTIMATED;
        record[Self::OPERATOR] = operator as u64;
        record[Self::STATE..].copy_from_slice(state);
        self.filled = end;
        Ok(())
    }

    pub fn grow(&mut self) -> Result<(), OutOfMemory> {
        let more = self.buffer.len().max(64);
        self.buffer.try_reserve_exact(more)?;
        self.buffer.resize(self.buffer.len() + more, 0);
        Ok(())
    }

    /// The whole buffer, for a writer that then calls [`Self::set_filled`].
    pub fn buffer(&mut self) -> &mut [u64] {
        &mut self.buffer
    }

    pub fn set_filled(&mut self, words: usize) {
        self.filled = words;
    }

    /// Each successor's cost, estimate and state.
    #[inline(always)]
    pub fn records(&self, width: usize) -> impl DoubleEndedIterator<Item = (u64, u64, &[u64])> {
        let records = self.buffer[..self.filled].chunks_exact(Self::STATE + width);
        records.map(|record| (record[Self::COST], record[Self::ESTIMATE], &record[Self::STATE..]))
    }

    #[inline(always)]
    pub fn count(&self, width: usize) -> usize {
        self.filled / (Self::STATE + width)
    }

    /// One of the [`records`](Self::records).
    #[inline(always)]
    pub fn record(&self, index: usize, width: usize) -> (u64, u64, &[u64]) {
        let record = &self.buffer[index * (Self::STATE + width)..][..Self::STATE + width];
        (record[Self::COST], record[Self::ESTIMATE], &record[Self::STATE..])
    }

    #[inline(never)]
    pub fn canonicalise(&mut self, width: usize, canonical: &dyn Canonicalise) {
        for record in self.buffer[..self.filled].chunks_exact_mut(Self::STATE + width) {
            if canonical.canonicalise(&mut record[Self::STATE..]) {
                record[Self::ESTIMATE] = NOT_ESTIMATED;
            }
        }
    }

    /// Each successor's operator and state.
    pub fn states_mut(&mut self, width: usize) -> impl Iterator<Item = (usize, &mut [u64])> {
        let records = self.buffer[..self.filled].chunks_exact_mut(Self::STATE + width);
        records.map(|record| (record[Self::OPERATOR] as usize, &mut record[Self::STATE..]))
    }

    /// `None` stands for [`NOT_ESTIMATED`].
    pub fn estimate_each(&mut self, width: usize, mut estimate: impl FnMut(&[u64]) -> Option<u64>) {
        for record in self.buffer[..self.filled].chunks_exact_mut(Self::STATE + width) {
            record[Self::ESTIMATE] = estimate(&record[Self::STATE..]).unwrap_or(NOT_ESTIMATED);
        }
    }

    /// The id of each successor's operator.
    pub fn operators(&self, width: usize) -> impl Iterator<Item = usize> {
        let records = self.buffer[..self.filled].chunks_exact(Self::STATE + width);
        records.map(|record| record[Self::OPERATOR] as usize)
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(self.buffer.as_slice()) as u64
    }
}
