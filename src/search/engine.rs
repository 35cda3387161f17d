//! A*.

use super::index::Index;
use super::limits::{Limit, Stats, Status, Watch};
use super::memory::{Budget, OutOfMemory};
use super::nodes::{NodeId, Nodes};
use super::open::{Entry, Open};
use super::space::{
    DEAD_END, FORBIDDEN, Failure, MAX_COST, NOT_ESTIMATED, Path, Space, Successors,
};

pub struct Verdict {
    pub status: Status,
    /// From the start to a goal; empty unless solved.
    pub path: Path,
    /// The path's cost, or else a bound below which there is no solution.
    pub cost: u64,
    /// Whether a state was dropped because the heuristic called it a dead end.
    pub trusted_dead_ends: bool,
    pub stats: Stats,
}

#[derive(Debug)]
pub enum Error<F> {
    Fault(F),
    /// No solution costs [`MAX_COST`] or less, and dearer paths could not be followed.
    CostOverflow,
}

pub fn astar<S: Space>(
    space: &mut S,
    start: &[u64],
    watch: Watch,
) -> Result<Verdict, Error<S::Fault>> {
    match space.width() {
        1 => Search::<S, 1>::new(space, watch).run(start),
        2 => Search::<S, 2>::new(space, watch).run(start),
        _ => Search::<S, 0>::new(space, watch).run(start),
    }
}

/// A large search waits on memory, so it expands this many ties together to overlap the waits.
const BATCH: usize = 16;
/// With fewer nodes than this, states are expanded strictly one by one.
const FITS_IN_CACHE: u32 = 1 << 16;

#[derive(Default)]
struct Expansion {
    entry: Entry,
    parent: NodeId,
    successors: Successors,
}

/// Why the main loop was left without a goal.
enum Halt<F> {
    Ended(Status),
    Failed(Error<F>),
}

impl<F> From<OutOfMemory> for Halt<F> {
    fn from(_: OutOfMemory) -> Self {
        Halt::Ended(Status::Limit(Limit::Memory))
    }
}

impl<F> From<Failure<F>> for Halt<F> {
    fn from(failure: Failure<F>) -> Self {
        match failure {
            Failure::Fault(fault) => Halt::Failed(Error::Fault(fault)),
            Failure::OutOfMemory => OutOfMemory.into(),
        }
    }
}

struct Search<'a, 'w, S, const W: usize> {
    space: &'a mut S,
    watch: Watch<'w>,
    budget: Budget,
    nodes: Nodes<W>,
    open: Open,
    stats: Stats,
    bound: u64,
    node_limit: u64,
    /// What has been claimed for memory that grows outside the stores.
    bytes_elsewhere: u64,
    trusted_dead_ends: bool,
    overflowed: bool,
}

impl<'a, 'w, S: Space, const W: usize> Search<'a, 'w, S, W> {
    fn new(space: &'a mut S, watch: Watch<'w>) -> Self {
        Search {
            budget: Budget::new(watch.limits().memory),
            nodes: Nodes::new(space.width()),
            open: Open::new(),
            stats: Stats::default(),
            bound: 0,
            node_limit: watch.limits().nodes.unwrap_or(u64::MAX),
            bytes_elsewhere: 0,
            trusted_dead_ends: false,
            overflowed: false,
            space,
            watch,
        }
    }

    fn run(mut self, start: &[u64]) -> Result<Verdict, Error<S::Fault>> {
        let (status, path, cost) = match self.find_goal(start) {
            Ok(goal) => (Status::Solved, self.nodes.path_to(goal), self.nodes.cost(goal)),
            Err(Halt::Ended(status)) => (status, Path::default(), self.bound),
            Err(Halt::Failed(error)) => return Err(error),
        };
        let (trusted_dead_ends, stats) = (self.trusted_dead_ends, self.stats());
        Ok(Verdict { status, path, cost, trusted_dead_ends, stats })
    }

    fn find_goal(&mut self, start: &[u64]) -> Result<NodeId, Halt<S::Fault>> {
        let start_estimate = self.space.estimate(start).map_err(Failure::Fault)?;
        if start_estimate == FORBIDDEN {
            return Err(Halt::Ended(Status::Unsolvable));
        }
        self.bound = start_estimate.min(MAX_COST);
        let mut index = Index::new(self.space.state_bits(), &mut self.budget)?;
        self.reach(&mut index, start, 0, 0, start_estimate)?;

        let mut batch: [Expansion; BATCH] = Default::default();
        while let taken @ 1.. = self.take(&mut batch) {
            for expansion in &mut batch[..taken] {
                if self.expand(expansion, &index)? {
                    return Ok(expansion.entry.node);
                }
            }
            for expansion in &batch[..taken] {
                self.open_successors(expansion, &mut index)?;
            }
            if self.watch.tick() {
                self.look_up(batch.iter().map(|it| it.successors.bytes()).sum())?;
            }
        }
        Err(if self.overflowed {
            Halt::Failed(Error::CostOverflow)
        } else {
            Halt::Ended(Status::Unsolvable)
        })
    }

    /// Takes the best entries, which share one f, and says how many.
    #[inline(always)]
    fn take(&mut self, batch: &mut [Expansion; BATCH]) -> usize {
        let allowed = self.node_limit.saturating_sub(self.stats.expanded).clamp(1, BATCH as u64);
        let wanted = if self.nodes.len() < FITS_IN_CACHE { 1 } else { allowed as usize };
        let mut most_f = u64::MAX;
        for (taken, expansion) in batch[..wanted].iter_mut().enumerate() {
            let Some(entry) = self.open.pop(most_f, &mut self.budget) else { return taken };
            self.nodes.prefetch(entry.node);
            (expansion.entry, most_f) = (entry, entry.f);
        }
        wanted
    }

    /// Makes an entry's successors, unless it is a goal, which it says.
    #[inline(always)]
    fn expand(&mut self, expansion: &mut Expansion, index: &Index) -> Result<bool, Halt<S::Fault>> {
        let Expansion { entry: Entry { f, h, node }, ref mut parent, ref mut successors } =
            *expansion;
        successors.clear();
        if self.nodes.cost(node) != f - h {
            return Ok(false); // A cheaper path has its own entry.
        }
        self.bound = self.bound.max(f);
        let state = self.nodes.state(node);
        if self.space.is_goal(state).map_err(Failure::Fault)? {
            return Ok(true);
        }
        if self.stats.expanded >= self.node_limit {
            return Err(Halt::Ended(Status::Limit(Limit::Nodes)));
        }
        *parent = self.nodes.parent(node);
        self.nodes.prefetch(*parent);
        self.space.expand(state, h, successors)?;
        self.stats.expanded += 1;
        self.nodes.mark_expanded(node);
        successors.records(self.nodes.width()).for_each(|(_, _, child)| index.prefetch(child));
        Ok(false)
    }

    #[inline(always)]
    fn open_successors(
        &mut self,
        expansion: &Expansion,
        index: &mut Index,
    ) -> Result<(), Halt<S::Fault>> {
        let Entry { f, h, node } = expansion.entry;
        for (cost, estimate, child) in expansion.successors.records(self.nodes.width()) {
            if !self.nodes.holds(expansion.parent, child) {
                self.stats.generated += 1;
                self.reach(index, child, node, (f - h).saturating_add(cost), estimate)?;
            }
        }
        Ok(())
    }

    /// Opens `state`, unless a path to it is known that costs no more.
    #[inline(always)]
    fn reach(
        &mut self,
        index: &mut Index,
        state: &[u64],
        parent: NodeId,
        cost: u64,
        mut estimate: u64,
    ) -> Result<(), Halt<S::Fault>> {
        let found = index.find(state, &self.nodes);
        if found.as_ref().is_ok_and(|&known| self.nodes.cost(known) <= cost) {
            return Ok(());
        }
        if estimate == NOT_ESTIMATED {
            estimate = self.space.estimate(state).map_err(Failure::Fault)?;
        }
        let node = match found {
            Err(_) if estimate == FORBIDDEN => {
                self.stats.generated -= 1;
                return Ok(());
            }
            Ok(known) => {
                self.stats.reopened += u64::from(self.nodes.was_expanded(known));
                known
            }
            Err(_) if cost > MAX_COST => {
                self.overflowed = true;
                return Ok(());
            }
            Err(vacancy) => {
                let node = self.nodes.push(state, &mut self.budget)?;
                index.insert(vacancy, &self.nodes, &mut self.budget)?;
                node
            }
        };
        self.nodes.link(node, parent, cost, &mut self.budget)?;
        if estimate == DEAD_END {
            self.trusted_dead_ends = true;
            return Ok(());
        }
        Ok(self.open.push(Entry { f: cost + estimate, h: estimate, node }, &mut self.budget)?)
    }

    #[cold]
    fn look_up(&mut self, successor_bytes: u64) -> Result<(), Halt<S::Fault>> {
        let grown = (self.space.bytes() + successor_bytes).saturating_sub(self.bytes_elsewhere);
        self.budget.claim(grown as usize)?;
        self.bytes_elsewhere += grown;
        let stats = self.stats();
        self.watch.look(self.bound, &stats).map_err(Halt::Ended)
    }

    fn stats(&self) -> Stats {
        Stats {
            distinct: u64::from(self.nodes.len()).max(1),
            peak_bytes: self.budget.peak(),
            elapsed: self.watch.elapsed(),
            ..self.stats
        }
    }
}
