//! One depth-first search under a bound. Wherever the space can, it searches a subtree by itself.

use super::limits::{Ending, Stats};
use super::memory::Budget;
use super::space::{
    DEAD_END, DepthFirst, FORBIDDEN, MAX_COST, NOT_ESTIMATED, Path, Space, Successors,
};
use super::transpositions::Table;
use super::verdict::{Halt, Seen};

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

pub struct Results {
    pub expanded: u64,
    pub generated: u64,
    /// The least total that has been cut off.
    pub next_bound: u64,
    pub seen: Seen,
    pub solution: Option<(Path, u64)>,
}

impl Results {
    pub fn add(&mut self, other: Results) {
        self.expanded += other.expanded;
        self.generated += other.generated;
        self.next_bound = self.next_bound.min(other.next_bound);
        self.seen |= other.seen;
        self.solution = self.solution.take().or(other.solution);
    }
}

/// A space cannot pause in a subtree of its own. So the top of the tree is kept from it, down to
/// where there are about so many `subtrees`, and only there does the search pause.
#[derive(Clone, Copy)]
pub struct Pause {
    pub after: u64,
    pub subtrees: u64,
}

impl Pause {
    pub const NEVER: Pause = Pause { after: u64::MAX, subtrees: 1 };
}

/// A state on the current path, and its successors.
#[derive(Default)]
struct Frame {
    state: Vec<u64>,
    cost: u64,
    successors: Successors,
    tried: usize,
    /// How many paths would be as long as this one, if all branched as it has.
    paths: u64,
}

/// Where a search stands, which is all that it needs to go on.
pub struct Walk {
    pub budget: Budget,
    pub results: Results,
    /// Whether subtrees that the table is not used for are `left_over` for the caller.
    pub leaves_subtrees: bool,
    pub left_over: Vec<Subtree>,
    frames: Vec<Frame>,
    depth: usize,
    /// The depth of the subtree's root.
    floor: usize,
    /// The state that is to be entered next, with its cost and its estimate.
    due: Option<(Vec<u64>, u64, u64)>,
    /// Set once the space has failed in a subtree, as it would in the next.
    has_space_failed: bool,
}

impl Walk {
    pub fn new(budget: Budget) -> Walk {
        let (seen, next_bound) = (Seen::default(), DEAD_END);
        Walk {
            budget,
            results: Results { expanded: 0, generated: 0, next_bound, seen, solution: None },
            leaves_subtrees: false,
            left_over: Vec::new(),
            frames: Vec::new(),
            depth: 0,
            floor: 0,
            due: None,
            has_space_failed: false,
        }
    }
}

pub struct Bounded<'a, S, const W: usize> {
    pub space: &'a mut S,
    pub walk: &'a mut Walk,
    pub table: Option<Table<W>>,
    pub pause: Pause,
    allowance: u64,
}

impl<'a, S: Space, const W: usize> Bounded<'a, S, W> {
    pub fn new(
        space: &'a mut S,
        walk: &'a mut Walk,
        table: Option<Table<W>>,
        pause: Pause,
    ) -> Self {
        Bounded { space, walk, table, pause, allowance: 0 }
    }

    /// Gives it a table that only free moves bring into use.
    pub fn watch_free_moves(&mut self, memory: Option<u64>) -> Result<(), Halt<S::Fault>> {
        let (width, bits) = (self.space.width(), self.space.state_bits());
        self.table.insert(Table::new(width, bits, memory, &mut self.walk.budget)?).is_used = false;
        Ok(())
    }

    pub fn stats(&self) -> Stats {
        let Results { expanded, generated, .. } = self.walk.results;
        let distinct = self.table.as_ref().map_or(0, Table::len).max(1);
        Stats {
            expanded,
            generated,
            distinct,
            peak_bytes: self.walk.budget.peak(),
            ..Stats::default()
        }
    }

    /// Stands before the subtree's root.
    pub fn begin(&mut self, Subtree(path, estimate): &Subtree) -> Result<(), Halt<S::Fault>> {
        (self.walk.depth, self.walk.floor) = (0, path.iter().len() - 1);
        for (state, cost) in path.iter() {
            match self.walk.depth < self.walk.floor {
                true => self.push(state, cost)?,
                false => self.walk.due = Some((state.to_vec(), cost, *estimate)),
            }
        }
        Ok(())
    }

    /// Searches what is left of the subtree.
    pub fn go_on(&mut self, bound: u64, look: Look) -> Result<(), Halt<S::Fault>> {
        let width = if W == 0 { self.space.width() } else { W };
        let mut child = vec![0; width];
        if let Some((state, cost, estimate)) = self.walk.due.take() {
            self.enter_or_wait(&state, cost, estimate, bound, look)?;
        }
        while self.walk.depth > self.walk.floor && self.walk.results.solution.is_none() {
            let frame = &mut self.walk.frames[self.walk.depth - 1];
            let Some((step, mut estimate, state)) =
                frame.successors.records(width).nth(frame.tried)
            else {
                self.walk.depth -= 1;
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
            self.walk.results.generated += u64::from(estimate != FORBIDDEN);
            if estimate > MAX_COST || cost > MAX_COST {
                self.walk.results.seen.dead_end |= estimate == DEAD_END;
                self.walk.results.seen.overflow |= estimate <= MAX_COST;
                continue;
            }
            let is_within_bound = cost + estimate <= bound;
            if let Some(table) = self.table.as_mut().filter(|table| table.is_used || step == 0)
                && table.covers(&child[..width], cost, is_within_bound, &mut self.walk.budget)?
            {
                if step == 0 {
                    table.keep();
                }
                continue;
            }
            if !is_within_bound {
                self.walk.results.next_bound = self.walk.results.next_bound.min(cost + estimate);
            } else if self.walk.leaves_subtrees && !self.uses_table() {
                let subtree = Subtree(self.path_to(&child, cost), estimate);
                self.walk.left_over.push(subtree);
            } else {
                self.enter_or_wait(&child, cost, estimate, bound, look)?;
            }
        }
        Ok(())
    }

    /// If the search ends here, this state is the first that it enters when it goes on.
    #[inline]
    fn enter_or_wait(
        &mut self,
        state: &[u64],
        cost: u64,
        estimate: u64,
        bound: u64,
        look: Look,
    ) -> Result<(), Halt<S::Fault>> {
        let is_due = self.walk.results.expanded >= self.pause.after
            && (self.uses_table() || self.paths_above(2) < self.pause.subtrees);
        let entered = match is_due {
            true => Err(Ending::Paused.into()),
            false => self.enter(state, cost, estimate, bound, look),
        };
        entered.inspect_err(|_| self.walk.due = Some((state.to_vec(), cost, estimate)))
    }

    /// The `paths` so many frames above the state that is to be entered.
    fn paths_above(&self, frames: usize) -> u64 {
        self.walk.depth.checked_sub(frames).map_or(1, |at| self.walk.frames[at].paths)
    }

    fn uses_table(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.is_used)
    }

    /// Whether `state` undoes the last move, or closes a loop of free moves.
    #[inline]
    fn goes_back(&self, state: &[u64], cost: u64) -> bool {
        let mut earlier = self.walk.frames[..self.walk.depth - 1].iter().rev();
        let is_it = |frame: &Frame| frame.state.iter().zip(state).all(|(a, b)| a == b);
        earlier.next().is_some_and(is_it)
            || earlier.take_while(|frame| frame.cost == cost).any(is_it)
    }

    fn path_to(&self, state: &[u64], cost: u64) -> Path {
        let mut path = Path::default();
        self.walk.frames[..self.walk.depth]
            .iter()
            .for_each(|frame| path.push(&frame.state, frame.cost));
        path.push(state, cost);
        path
    }

    #[inline]
    fn push(&mut self, state: &[u64], cost: u64) -> Result<(), Halt<S::Fault>> {
        if self.walk.depth == self.walk.frames.len() {
            self.walk.budget.reserve(&mut self.walk.frames)?;
            self.walk.budget.claim(
                size_of_val(state)
                    + self.walk.frames.last().map_or(0, |it| it.successors.bytes() as usize),
            )?;
            self.walk.frames.push(Frame { state: state.to_vec(), ..Frame::default() });
        }
        let frame = &mut self.walk.frames[self.walk.depth];
        frame.state.iter_mut().zip(state).for_each(|(held, word)| *held = *word);
        (frame.cost, frame.tried, frame.paths) = (cost, 0, 1);
        self.walk.depth += 1;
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
        let may_delegate =
            !(self.walk.has_space_failed || self.walk.leaves_subtrees || self.uses_table())
                && self.paths_above(1) >= self.pause.subtrees
                && bound < MAX_COST / 2;
        if may_delegate && self.delegate(state, cost, estimate, bound, look)? {
            return Ok(());
        }
        if self.space.is_goal(state).map_err(Halt::Fault)? {
            self.walk.results.solution = Some((self.path_to(state, cost), cost));
            return Ok(());
        }
        if self.allowance == 0 {
            self.allowance = look(self.stats())?;
        }
        self.push(state, cost)?;
        let above = self.paths_above(2);
        let frame = &mut self.walk.frames[self.walk.depth - 1];
        self.space.expand(state, estimate, &mut frame.successors)?;
        frame.paths = above.saturating_mul(frame.successors.count(state.len()).max(3) as u64 - 1);
        (self.walk.results.expanded, self.allowance) =
            (self.walk.results.expanded + 1, self.allowance - 1);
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
        let parent = self.walk.frames[..self.walk.depth].last().map_or(state, |frame| &frame.state);
        let Some(searched) = self.space.depth_first(DepthFirst {
            parent,
            state,
            estimate,
            left: bound - cost,
            look: &mut allow,
        }) else {
            self.walk.has_space_failed = granted > 0;
            return Ok(false);
        };
        self.allowance = carried + granted - searched.expanded;
        let solution = searched.path.map(|rest| {
            let mut path = self.path_to(state, cost);
            rest.iter().for_each(|(state, paid)| path.push(state, cost + paid));
            (path, cost + rest.iter().last().map_or(0, |(_, paid)| paid))
        });
        self.walk.results.add(Results {
            expanded: searched.expanded,
            generated: searched.generated,
            next_bound: bound.saturating_add(searched.least_excess),
            seen: Seen { dead_end: searched.met_dead_end, ..Seen::default() },
            solution,
        });
        ending
    }
}
