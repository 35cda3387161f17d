//! One depth-first search under a bound. Wherever the space can, it searches a subtree by itself.

use super::limits::{Ending, Stats};
use super::memory::Budget;
use super::space::{
    DEAD_END, DepthFirst, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Path, Space, Successors,
};
use super::transpositions::Table;
use super::verdict::Halt;

/// Told the counts, it says how many more states may be expanded before it is told again.
pub type Look<'a> = &'a mut dyn FnMut(Stats) -> Result<u64, Ending>;

/// The path to a state that is within the bound and has not been entered, and its estimate.
pub struct Subtree(Path, u64);

impl Subtree {
    pub fn root(start: &[u64], estimate: u64) -> Subtree {
        let mut path = Path::default();
        path.push(start, 0);
        Subtree(path, estimate)
    }
}

pub struct Tally {
    pub expanded: u64,
    pub generated: u64,
    /// The least total that has been cut off.
    pub next_bound: u64,
    pub met_dead_end: bool,
    pub overflowed: bool,
    pub solution: Option<(Path, u64)>,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.expanded += other.expanded;
        self.generated += other.generated;
        self.next_bound = self.next_bound.min(other.next_bound);
        self.met_dead_end |= other.met_dead_end;
        self.overflowed |= other.overflowed;
        self.solution = self.solution.take().or(other.solution);
    }
}

/// A state on the current path, and its successors.
#[derive(Default)]
struct Frame {
    state: Vec<u64>,
    cost: u64,
    successors: Successors,
    tried: usize,
}

pub struct Bounded<'a, S, const W: usize> {
    pub space: &'a mut S,
    pub budget: Budget,
    pub tally: Tally,
    pub table: Option<Table<W>>,
    /// Whether subtrees that the table is not used for are left to the caller.
    pub leaves_subtrees: bool,
    frames: Vec<Frame>,
    depth: usize,
    allowance: u64,
    /// Set once the space has failed in a subtree, as it would in the next.
    has_space_failed: bool,
}

impl<'a, S: Space, const W: usize> Bounded<'a, S, W> {
    pub fn new(space: &'a mut S, budget: Budget) -> Self {
        let tally = Tally {
            expanded: 0,
            generated: 0,
            next_bound: DEAD_END,
            met_dead_end: false,
            overflowed: false,
            solution: None,
        };
        Bounded {
            space,
            budget,
            tally,
            table: None,
            leaves_subtrees: false,
            frames: Vec::new(),
            depth: 0,
            allowance: 0,
            has_space_failed: false,
        }
    }

    /// Gives it a table that only free moves bring into use.
    pub fn watch_free_moves(&mut self, memory: Option<u64>) -> Result<(), Halt<S::Fault>> {
        let (width, bits) = (self.space.width(), self.space.state_bits());
        self.table.insert(Table::new(width, bits, memory, &mut self.budget)?).is_used = false;
        Ok(())
    }

    pub fn stats(&self) -> Stats {
        let Tally { expanded, generated, .. } = self.tally;
        let distinct = self.table.as_ref().map_or(0, Table::len).max(1);
        Stats { expanded, generated, distinct, peak_bytes: self.budget.peak(), ..Stats::default() }
    }

    /// Enters only the subtree's root, and gives the subtrees below it.
    pub fn split(
        &mut self,
        subtree: &Subtree,
        bound: u64,
        look: Look,
    ) -> Result<Vec<Subtree>, Halt<S::Fault>> {
        self.leaves_subtrees = true;
        self.search(subtree, bound, look)
    }

    /// Gives the subtrees that it has left.
    pub fn search(
        &mut self,
        Subtree(path, estimate): &Subtree,
        bound: u64,
        look: Look,
    ) -> Result<Vec<Subtree>, Halt<S::Fault>> {
        let width = if W == 0 { self.space.width() } else { W };
        let (mut left_over, mut child, floor) = (Vec::new(), vec![0; width], path.iter().len() - 1);
        self.depth = 0;
        for (state, cost) in path.iter() {
            match self.depth < floor {
                true => self.push(state, cost)?,
                false => self.enter(state, cost, *estimate, bound, look)?,
            }
        }
        while self.depth > floor && self.tally.solution.is_none() {
            let frame = &mut self.frames[self.depth - 1];
            let Some((step, mut estimate, state)) =
                frame.successors.records(width).nth(frame.tried)
            else {
                self.depth -= 1;
                continue;
            };
            child[..width].copy_from_slice(state);
            frame.tried += 1;
            let cost = frame.cost.saturating_add(step);
            if self.goes_back(&child[..width], cost) {
                continue;
            }
            if estimate == NOT_ESTIMATED {
                estimate = self.space.estimate(&child).map_err(Halt::Fault)?;
            }
            self.tally.generated += u64::from(estimate != FORBIDDEN);
            if estimate > MAX_COST || cost > MAX_COST {
                self.tally.met_dead_end |= estimate == DEAD_END;
                self.tally.overflowed |= estimate <= MAX_COST;
                continue;
            }
            let is_within_bound = cost + estimate <= bound;
            if let Some(table) = self.table.as_mut().filter(|table| table.is_used || step == 0)
                && table.covers(&child[..width], cost, is_within_bound, &mut self.budget)?
            {
                if step == 0 {
                    table.keep();
                }
                continue;
            }
            if !is_within_bound {
                self.tally.next_bound = self.tally.next_bound.min(cost + estimate);
            } else if self.leaves_subtrees && !self.uses_table() {
                left_over.push(Subtree(self.path_to(&child, cost), estimate));
            } else {
                self.enter(&child, cost, estimate, bound, look)?;
            }
        }
        Ok(left_over)
    }

    fn uses_table(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.is_used)
    }

    /// Whether `state` undoes the last move, or closes a loop of free moves.
    #[inline]
    fn goes_back(&self, state: &[u64], cost: u64) -> bool {
        let mut earlier = self.frames[..self.depth - 1].iter().rev();
        let is_it = |frame: &Frame| frame.state.iter().zip(state).all(|(a, b)| a == b);
        earlier.next().is_some_and(is_it)
            || earlier.take_while(|frame| frame.cost == cost).any(is_it)
    }

    fn path_to(&self, state: &[u64], cost: u64) -> Path {
        let mut path = Path::default();
        self.frames[..self.depth].iter().for_each(|frame| path.push(&frame.state, frame.cost));
        path.push(state, cost);
        path
    }

    #[inline]
    fn push(&mut self, state: &[u64], cost: u64) -> Result<(), Halt<S::Fault>> {
        if self.depth == self.frames.len() {
            self.budget.reserve(&mut self.frames)?;
            self.budget.claim(
                size_of_val(state)
                    + self.frames.last().map_or(0, |it| it.successors.bytes() as usize),
            )?;
            self.frames.push(Frame { state: state.to_vec(), ..Frame::default() });
        }
        let frame = &mut self.frames[self.depth];
        frame.state.iter_mut().zip(state).for_each(|(held, word)| *held = *word);
        (frame.cost, frame.tried) = (cost, 0);
        self.depth += 1;
        Ok(())
    }

    #[inline]
    fn enter(
        &mut self,
        state: &[u64],
        cost: u64,
        estimate: u64,
        bound: u64,
        look: Look,
    ) -> Result<(), Halt<S::Fault>> {
        let may_delegate = !(self.has_space_failed || self.leaves_subtrees || self.uses_table())
            && bound < MAX_COST / 2;
        if may_delegate && self.delegate(state, cost, estimate, bound, look)? {
            return Ok(());
        }
        if self.space.is_goal(state).map_err(Halt::Fault)? {
            self.tally.solution = Some((self.path_to(state, cost), cost));
            return Ok(());
        }
        if self.allowance == 0 {
            self.allowance = look(self.stats())?;
        }
        self.push(state, cost)?;
        self.space.expand(state, estimate, &mut self.frames[self.depth - 1].successors)?;
        (self.tally.expanded, self.allowance) = (self.tally.expanded + 1, self.allowance - 1);
        Ok(())
    }

    /// Says whether the space has searched the subtree.
    fn delegate(
        &mut self,
        state: &[u64],
        cost: u64,
        estimate: u64,
        bound: u64,
        look: Look,
    ) -> Result<bool, Ending> {
        let (before, mut carried, mut granted, mut ending) =
            (self.stats(), self.allowance, 0, Ok(true));
        let mut allow = |expanded, generated| {
            let stats = Stats {
                expanded: before.expanded + expanded,
                generated: before.generated + generated,
                ..before
            };
            let allowance = Some(std::mem::take(&mut carried))
                .filter(|&it| it > 0)
                .map_or_else(|| look(stats), Ok);
            granted += allowance.unwrap_or(0);
            allowance.inspect_err(|status| ending = Err(*status)).unwrap_or(0)
        };
        let parent = self.frames[..self.depth].last().map_or(state, |frame| &frame.state);
        let Some(searched) = self.space.depth_first(DepthFirst {
            parent,
            state,
            estimate,
            left: bound - cost,
            look: &mut allow,
        }) else {
            self.has_space_failed = granted > 0;
            return Ok(false);
        };
        self.allowance = carried + granted - searched.expanded;
        let solution = searched.path.map(|rest| {
            let mut path = self.path_to(state, cost);
            rest.iter().for_each(|(state, paid)| path.push(state, cost + paid));
            (path, cost + rest.iter().last().map_or(0, |(_, paid)| paid))
        });
        self.tally.add(Tally {
            expanded: searched.expanded,
            generated: searched.generated,
            next_bound: bound.saturating_add(searched.least_excess),
            met_dead_end: searched.met_dead_end,
            overflowed: false,
            solution,
        });
        ending
    }
}
