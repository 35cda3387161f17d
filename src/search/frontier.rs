//! The heart of A*: the states seen, the open list, and the three steps that work on them.
//!
//! Every best-first search is a loop that takes, visits and reaches, whether it has one frontier,
//! one for each direction, or one for each thread or machine.

use super::dominance::Fronts;
use super::index::{Index, Vacancy};
use super::limits::Stats;
use super::memory::{Budget, OutOfMemory};
use super::nodes::{NodeId, Nodes};
use super::open::{Entry, Open};
use super::order::Order;
use super::space::{DEAD_END, FORBIDDEN, Failure, MAX_COST, Space, Successors};
use super::verdict::Seen;

/// With fewer nodes than this, states are expanded strictly one by one. A larger search waits on
/// memory, so it expands several ties together to overlap the waits.
const FITS_IN_CACHE: u32 = 1 << 16;

/// `W` is the width of a state in words, or 0 if that is known only at run time.
pub struct Frontier<const W: usize> {
    pub nodes: Nodes<W>,
    pub index: Index,
    pub open: Open,
    pub order: Order,
    /// The states expanded, generated and reopened.
    pub stats: Stats,
    /// The cost of the best solution. A state whose cost and estimate add up to this is of no use.
    pub incumbent: u64,
    /// What the keys so far say of the cheapest solution.
    pub bound: u64,
    pub seen: Seen,
    pub fronts: Option<Box<Fronts>>,
    /// The depth that a beam has reached, and the states that it has taken there.
    beam: (u64, u64),
}

/// An entry that has been taken from the open list.
#[derive(Default)]
pub struct Expansion {
    pub entry: Entry,
    /// From the start.
    pub cost: u64,
    pub successors: Successors,
}

/// What became of an entry.
#[derive(Clone, Copy, PartialEq)]
pub enum Visited {
    /// It was for a dearer path to a state that has been expanded since.
    Stale,
    /// It fell outside a beam, or could not beat the incumbent.
    Dropped,
    Goal,
    /// It would have been expanded, had that been allowed.
    Due,
    Expanded,
}

/// What became of a path to a state.
#[derive(Clone, Copy)]
pub enum Reached {
    /// One that is as good was known.
    Again(NodeId),
    /// The state may not be entered, another dominates it, or the cost is too large.
    Refused,
    /// It is the state's best. At a dead end, the entry has no key and stays out of the open list.
    Improved(Entry),
}

impl<const W: usize> Frontier<W> {
    pub fn new(
        space: &(impl Space + ?Sized),
        order: Order,
        budget: &mut Budget,
    ) -> Result<Self, OutOfMemory> {
        Ok(Frontier {
            nodes: Nodes::new(space.width()),
            index: Index::new(space.state_bits(), budget)?,
            open: if order == Order::Shallowest { Open::queue() } else { Open::new() },
            order,
            stats: Stats::default(),
            incumbent: u64::MAX,
            bound: 0,
            seen: Seen::default(),
            fronts: space.dominance().map(|it| Box::new(Fronts::new(it.clone()))),
            beam: (0, 0),
        })
    }

    /// The same stores, for code that knows their width or for code that does not.
    pub fn of_width<const V: usize>(self) -> Frontier<V> {
        let Frontier { nodes, index, open, order, stats, incumbent, bound, seen, fronts, beam } =
            self;
        Frontier {
            nodes: nodes.of_width(),
            index,
            open,
            order,
            stats,
            incumbent,
            bound,
            seen,
            fronts,
            beam,
        }
    }

    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.nodes.len() >= FITS_IN_CACHE
    }

    /// Takes the best entries, which share one key: at least one, but no more than are `allowed`.
    #[inline(always)]
    pub fn take<'b>(
        &mut self,
        batch: &'b mut [Expansion],
        allowed: u64,
        budget: &mut Budget,
    ) -> &'b mut [Expansion] {
        let is_batched =
            self.is_large() && matches!(self.order, Order::Cheapest | Order::Shallowest);
        let wanted = if is_batched { allowed.clamp(1, batch.len() as u64) as usize } else { 1 };
        let (mut taken, mut most_f) = (0, u64::MAX);
        // In a large search, asking early would mean waiting for memory.
        let is_small = !self.is_large();
        let is_stale = |node| is_small && self.nodes.was_expanded(node);
        while taken < wanted
            && let Some(entry) = self.open.pop_dropping(most_f, budget, is_stale)
        {
            if !is_small {
                self.nodes.prefetch(entry.node);
            }
            (batch[taken].entry, most_f) = (entry, entry.f);
            taken += 1;
        }
        &mut batch[..taken]
    }

    /// Makes an entry's successors, unless there is a reason not to.
    #[inline(always)]
    pub fn visit<S: Space>(
        &mut self,
        space: &mut S,
        expansion: &mut Expansion,
        may_expand: bool,
    ) -> Result<Visited, Failure<S::Fault>> {
        let Entry { f: key, h: estimate, node } = expansion.entry;
        expansion.successors.clear();
        expansion.cost = self.nodes.cost(node);
        if self.nodes.was_expanded(node) {
            return Ok(Visited::Stale);
        }
        if expansion.cost + estimate >= self.incumbent || self.falls_outside_beam(key) {
            return Ok(Visited::Dropped);
        }
        self.seen.inconsistency |= key < self.bound && matches!(self.order, Order::Cheapest);
        self.bound = self.bound.max(self.order.bound(key).min(self.incumbent));
        if space.is_goal(self.nodes.state(node)).map_err(Failure::Fault)? {
            return Ok(Visited::Goal);
        }
        if !may_expand {
            return Ok(Visited::Due);
        }
        self.expand(space, expansion.entry, &mut expansion.successors)?;
        Ok(Visited::Expanded)
    }

    /// Undoes the taking of an entry that was [due](Visited::Due). It is the next to be taken.
    #[cold]
    pub fn put_back(&mut self, entry: Entry, budget: &mut Budget) -> Result<(), OutOfMemory> {
        self.beam.1 = self.beam.1.saturating_sub(1);
        self.open.push(entry, budget)
    }

    #[inline(always)]
    pub fn expand<S: Space + ?Sized>(
        &mut self,
        space: &mut S,
        entry: Entry,
        successors: &mut Successors,
    ) -> Result<(), Failure<S::Fault>> {
        space.expand(self.nodes.state(entry.node), entry.h, successors)?;
        self.stats.expanded += 1;
        self.nodes.mark_expanded(entry.node);
        Ok(())
    }

    #[inline(always)]
    fn falls_outside_beam(&mut self, depth: u64) -> bool {
        let Order::Beam(width) = self.order else { return false };
        self.beam = (depth, if self.beam.0 == depth { self.beam.1 + 1 } else { 1 });
        self.seen.beam_overflow |= self.beam.1 > width;
        self.beam.1 > width
    }

    /// Opens `state`, unless a path to it is known that costs no more. `found` is what the index
    /// says of it, and its `estimate` is asked for only if it is needed.
    #[inline(always)]
    pub fn reach<F>(
        &mut self,
        (state, found): (&[u64], Result<NodeId, Vacancy>),
        parent: Entry,
        cost: u64,
        estimate: impl FnOnce() -> Result<u64, F>,
        budget: &mut Budget,
    ) -> Result<Reached, Failure<F>> {
        self.stats.generated += 1;
        if let Ok(known) = found
            && (self.nodes.cost(known) <= cost || self.order.keeps_first_path())
        {
            return Ok(Reached::Again(known));
        }
        if self.fronts.as_ref().is_some_and(|it| it.dominate(state, cost)) {
            return Ok(Reached::Refused);
        }
        let estimate = estimate().map_err(Failure::Fault)?;
        let node = match found {
            Err(_) if estimate == FORBIDDEN => {
                self.stats.generated -= 1;
                return Ok(Reached::Refused);
            }
            Err(_) if cost > MAX_COST => {
                self.seen.overflow = true;
                return Ok(Reached::Refused);
            }
            Err(vacancy) => self.add(state, vacancy, budget)?,
            Ok(known) => {
                self.stats.reopened += u64::from(self.nodes.was_expanded(known));
                known
            }
        };
        self.nodes.link(node, parent.node, cost, budget)?;
        self.add_to_front(node, budget)?;
        Ok(Reached::Improved(self.enqueue(node, parent.f, cost, estimate, budget)?))
    }

    /// Those that it dominates are never expanded.
    #[inline(always)]
    pub fn add_to_front(&mut self, node: NodeId, budget: &mut Budget) -> Result<(), OutOfMemory> {
        let Some(fronts) = &mut self.fronts else { return Ok(()) };
        let dominated = fronts.add(node, self.nodes.state(node), self.nodes.cost(node), budget)?;
        dominated.iter().for_each(|&it| self.nodes.mark_expanded(it));
        Ok(())
    }

    /// Reaches a state that has no parent, and so is its own.
    pub fn begin_at<F>(
        &mut self,
        state: &[u64],
        estimate: impl FnOnce() -> Result<u64, F>,
        budget: &mut Budget,
    ) -> Result<Reached, Failure<F>> {
        // Keys that count depth start where they can go either way.
        let parent = Entry { f: MAX_COST, h: 0, node: self.nodes.len() };
        let (found, generated) = (self.find(state), self.stats.generated);
        let reached = self.reach((state, found), parent, 0, estimate, budget);
        self.stats.generated = generated;
        reached
    }

    #[inline(always)]
    pub fn find(&self, state: &[u64]) -> Result<NodeId, Vacancy> {
        self.index.find(state, &self.nodes)
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        state: &[u64],
        vacancy: Vacancy,
        budget: &mut Budget,
    ) -> Result<NodeId, OutOfMemory> {
        let node = self.nodes.push(state, budget)?;
        self.index.insert(vacancy, &self.nodes, budget)?;
        Ok(node)
    }

    #[inline(always)]
    pub fn enqueue(
        &mut self,
        node: NodeId,
        parent_key: u64,
        cost: u64,
        estimate: u64,
        budget: &mut Budget,
    ) -> Result<Entry, OutOfMemory> {
        if estimate > MAX_COST {
            self.seen.dead_end = true;
            return Ok(Entry { f: DEAD_END, h: DEAD_END, node });
        }
        let entry = Entry { f: self.order.key(parent_key, cost, estimate), h: estimate, node };
        self.open.push(entry, budget)?;
        Ok(entry)
    }
}
