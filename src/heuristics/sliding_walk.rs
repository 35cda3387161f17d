//! Searches a subtree of a sliding puzzle whose tables are too large for the processor's cache. It
//! reads them for the successors of many states at once, so that the waits overlap.

use super::sliding_paths::{MOST_CELLS, MOST_SOURCES, PRUNED, Sources};
use crate::search::pages::prefetch;

/// The last is for the pieces that no table follows.
pub const MOST_PROBES: usize = 12;
/// The estimate is the greater of so many sums: the position's, and its mirror image's.
pub const SUMS: usize = 2;
/// The states that are expanded together.
pub const AT_ONCE: usize = 32;
const MOST_SUCCESSORS: usize = AT_ONCE * MOST_SOURCES;

pub struct Board {
    /// For each cell of the blank, the cells from which a piece may move there. The first move's comes
    /// last, and so is the first to be taken from the stack.
    pub sources: Sources,
    /// An [automaton](super::sliding_paths::automaton).
    pub histories: Vec<[u32; MOST_SOURCES]>,
    /// For each code and sum.
    pub shares: [[Share; SUMS]; MOST_CELLS],
}

/// The probe that follows a piece, and what the piece adds to that probe's index in each cell.
#[derive(Clone, Copy)]
pub struct Share {
    pub probe: u8,
    pub by_cell: [u32; MOST_CELLS],
}

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub struct State {
    pub codes: [u8; MOST_CELLS],
    /// For each probe, where it reads and what it finds there.
    pub indices: [u32; MOST_PROBES],
    pub entries: [u8; MOST_PROBES],
    pub moves_left: i16,
    /// By how much those are more than each sum.
    pub slack: [i16; SUMS],
    pub blank: u8,
    pub blank_before: u8,
    /// The automaton's state.
    pub history: u32,
    /// Its place in the trail.
    pub step: u32,
}

/// The one probe of a sum that reads elsewhere in a successor.
#[derive(Clone, Copy)]
struct Change<'a> {
    entry: &'a u8,
    index: u32,
    /// What the other probes leave.
    slack: i16,
    probe: u8,
}

#[derive(Clone, Copy)]
struct Successor<'a> {
    parent: u8,
    from: u8,
    history: u32,
    changes: [Change<'a>; SUMS],
}

pub struct Walk<'a> {
    board: &'a Board,
    tables: [&'a [u8]; MOST_PROBES],
    /// It has room above its `height`, since pushing a state would copy it twice.
    stack: Vec<State>,
    height: usize,
    /// For each state on the stack and each that led to one: the step before, and the blank's cell.
    trail: Vec<(u32, u8)>,
    parents: [State; AT_ONCE],
    parent_count: usize,
    successors: [Successor<'a>; MOST_SUCCESSORS],
    /// The places of those that are not cut off yet.
    kept: [u8; MOST_SUCCESSORS],
    /// The greatest slack below zero. As an unsigned number, it is above all that are not.
    least_short: u16,
}

/// An index that is known to be below `N`, in a form that needs no check.
#[inline(always)]
fn below<const N: usize>(index: u8) -> usize {
    usize::from(index) % N
}

impl<'a> Walk<'a> {
    /// The tables are those of the probes.
    pub fn new(board: &'a Board, mut tables: impl Iterator<Item = &'a [u8]>, root: State) -> Self {
        let mut trail = Vec::with_capacity(1024);
        trail.push((0, root.blank));
        let mut stack = Vec::with_capacity(2 * MOST_SUCCESSORS);
        stack.push(root);
        let changes = [Change { entry: &0, index: 0, slack: 0, probe: 0 }; _];
        Walk {
            tables: std::array::from_fn(|_| tables.next().unwrap_or(&[0])),
            parents: [root; _],
            parent_count: 0,
            successors: [Successor { parent: 0, from: 0, history: 0, changes }; _],
            kept: [0; _],
            least_short: 0,
            board,
            stack,
            height: 1,
            trail,
        }
    }

    pub fn is_over(&self) -> bool {
        self.height == 0
    }

    /// The fewest moves by which a state has been cut off.
    pub fn least_excess(&self) -> Option<u16> {
        let slack = self.least_short.cast_signed();
        (slack < 0).then_some(slack.unsigned_abs())
    }

    /// Makes up to so many states from the top of the stack the parents, and counts them.
    pub fn take(&mut self, most: usize) -> u64 {
        let stack = &self.stack[..self.height];
        self.trail.truncate(stack.last().map_or(0, |top| top.step as usize + 1));
        self.parent_count = most.min(self.height);
        self.height -= self.parent_count;
        self.parents[..self.parent_count].copy_from_slice(&stack[self.height..]);
        self.parent_count as u64
    }

    pub fn parents(&self) -> &[State] {
        &self.parents[..self.parent_count]
    }

    /// The blank's cell in a parent, and in each state before it.
    pub fn blanks_back_from(&self, parent: &State) -> impl Iterator<Item = u8> {
        let before = |&step: &u32| (step > 0).then(|| self.trail[step as usize].0);
        std::iter::successors(Some(parent.step), before).map(|it| self.trail[it as usize].1)
    }

    /// Puts the parents' successors on the stack, unless they are cut off, and counts them all. Each
    /// stage is a loop of its own, so that it has no branch to mispredict.
    pub fn expand(&mut self) -> u64 {
        let generated = self.list_moves();
        self.ask_for_entries::<0>(generated);
        let kept = self.cut_off::<0>(generated);
        self.ask_for_entries::<1>(kept);
        let kept = self.cut_off::<1>(kept);
        self.push(kept);
        generated as u64
    }

    fn list_moves(&mut self) -> usize {
        let mut count = 0;
        for (parent, state) in (0..).zip(&self.parents[..self.parent_count]) {
            let sources = self.board.sources[below::<MOST_CELLS>(state.blank)];
            for (from, history) in
                sources.into_iter().zip(self.board.histories[state.history as usize])
            {
                let next = &mut self.successors[count % MOST_SUCCESSORS];
                (next.parent, next.from, next.history) = (parent, from, history);
                count += usize::from((history != PRUNED) & (from != state.blank_before));
            }
        }
        self.kept = std::array::from_fn(|nth| nth as u8);
        count
    }

    #[inline(always)]
    fn ask_for_entries<const SUM: usize>(&mut self, count: usize) {
        for &nth in &self.kept[..count] {
            let next = &mut self.successors[below::<MOST_SUCCESSORS>(nth)];
            let parent = &self.parents[below::<AT_ONCE>(next.parent)];
            let [from, to] = [next.from, parent.blank].map(below::<MOST_CELLS>);
            let share = &self.board.shares[below::<MOST_CELLS>(parent.codes[from])][SUM];
            let probe = usize::from(share.probe);
            let index = parent.indices[probe] - share.by_cell[from] + share.by_cell[to];
            let entry = &self.tables[probe][index as usize];
            prefetch(entry);
            let slack = parent.slack[SUM] + i16::from(parent.entries[probe]) - 1;
            next.changes[SUM] = Change { entry, index, slack, probe: share.probe };
        }
    }

    /// Keeps those that may reach a goal in time, and counts them. One that the first sum cuts off
    /// may be further over by the second, so the next bound may be lower than it need be.
    fn cut_off<const SUM: usize>(&mut self, count: usize) -> usize {
        let (mut kept, mut least_short) = (0, self.least_short);
        for at in 0..count {
            let nth = self.kept[at % MOST_SUCCESSORS];
            let change = &self.successors[below::<MOST_SUCCESSORS>(nth)].changes[SUM];
            let slack = change.slack - i16::from(*change.entry);
            least_short = least_short.max(slack.cast_unsigned());
            self.kept[kept % MOST_SUCCESSORS] = nth;
            kept += usize::from(slack >= 0);
        }
        self.least_short = least_short;
        kept
    }

    fn push(&mut self, count: usize) {
        let first = self.height;
        self.height += count;
        self.stack.resize(self.stack.len().max(self.height), State::default());
        let steps = self.trail.len();
        self.trail.resize(steps + count, (0, 0));
        let places = self.stack[first..].iter_mut().zip(&mut self.trail[steps..]);
        for ((step, &nth), (state, link)) in (steps as u32..).zip(&self.kept[..count]).zip(places) {
            let next = &self.successors[below::<MOST_SUCCESSORS>(nth)];
            let parent = &self.parents[below::<AT_ONCE>(next.parent)];
            *state = *parent;
            let [from, to] = [next.from, parent.blank].map(below::<MOST_CELLS>);
            state.codes[to] = parent.codes[from];
            for (slack, change) in state.slack.iter_mut().zip(&next.changes) {
                let probe = usize::from(change.probe);
                (state.indices[probe], state.entries[probe]) = (change.index, *change.entry);
                *slack = change.slack - i16::from(*change.entry);
            }
            (state.moves_left, state.history) = (parent.moves_left - 1, next.history);
            (state.blank, state.blank_before) = (next.from, parent.blank);
            (state.step, *link) = (step, (parent.step, next.from));
        }
    }
}
