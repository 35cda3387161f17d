//! The frontier of the states that one rank owns.
//!
//! A successor's record names its parent. It is flagged if it brings its estimate; one that leaves
//! that to its owner brings its parent's f.

use std::convert::Infallible;

use super::epoch::Work;
use super::message::{Batch, Record, Refusal, owner_beside};
use super::report::{Counts, Finds, Pause};
use super::transport::{IDLE, Membership};
use super::validator::Validator;
use crate::search::frontier::{Expansion, Frontier, Reached, Visited};
use crate::search::index::Probe;
use crate::search::memory::{Budget, OutOfMemory};
use crate::search::nodes::NodeId;
use crate::search::open::Entry;
use crate::search::order::Order;
use crate::search::pages::prefetch;
use crate::search::space::{DEAD_END, Failure, MAX_COST, Space};

/// The ties that a large search expands together.
const BATCH: usize = 32;

pub struct Partition<'a, S, const W: usize> {
    pub(super) space: S,
    pub(super) validator: &'a Validator<'a>,
    pub(super) membership: Membership,
    pub(super) budget: Budget,
    pub(super) frontier: Frontier<W>,
    /// The rank that holds each node's parent. Empty if there is only one.
    parent_ranks: Vec<u16>,
    batch: Vec<Expansion>,
    finds: Finds,
}

/// A fault counts only once nothing before it is left, since a layer may reach past the goal.
#[cold]
fn note_fault(finds: &mut Finds, f: u64, state: &[u64]) {
    if finds.fault.as_ref().is_none_or(|(earlier, _)| f < *earlier) {
        finds.fault = Some((f, state.to_vec()));
    }
}

/// A state in which the heuristic fails is a dead end, and a fault at this `f`.
#[inline(always)]
fn estimate_of(space: &mut impl Space, finds: &mut Finds, state: &[u64], f: u64) -> u64 {
    space.estimate(state).unwrap_or_else(|_| {
        note_fault(finds, f, state);
        DEAD_END
    })
}

/// A partition between two turns, when it has no space.
pub struct Shard {
    budget: Budget,
    frontier: Frontier<0>,
    parent_ranks: Vec<u16>,
    finds: Finds,
}

impl Shard {
    pub fn new(
        space: &impl Space,
        membership: Membership,
        memory: Option<u64>,
    ) -> Result<Shard, OutOfMemory> {
        let mut budget = Budget::among(membership.neighbours, memory);
        let frontier = Frontier::new(space, Order::Cheapest, &mut budget)?;
        Ok(Shard { budget, frontier, parent_ranks: Vec::new(), finds: Finds::default() })
    }
}

impl<'a, S: Space, const W: usize> Partition<'a, S, W> {
    pub fn new(shard: Shard, space: S, validator: &'a Validator, membership: Membership) -> Self {
        let Shard { budget, frontier, parent_ranks, finds } = shard;
        let batch = std::iter::repeat_with(Expansion::default).take(BATCH).collect();
        let frontier = frontier.of_width();
        Partition { space, validator, membership, budget, frontier, parent_ranks, batch, finds }
    }

    pub fn into_shard(self) -> Shard {
        let Partition { budget, frontier, parent_ranks, finds, .. } = self;
        Shard { budget, frontier: frontier.of_width(), parent_ranks, finds }
    }

    /// Opens the start, if it belongs here. As the first node, it is its own parent.
    pub fn begin(&mut self, state: &[u64]) -> Result<(), Refusal> {
        let rank = self.membership.rank;
        if self.owner(state) == rank {
            let probe = self.frontier.index.probe(state);
            self.reach(rank, Record { state, ..Record::default() }, probe)?;
            self.frontier.stats.generated = 0;
        }
        Ok(())
    }

    #[inline(always)]
    fn owner(&self, state: &[u64]) -> usize {
        owner_beside(self.frontier.fronts.as_deref(), state, self.membership.ranks)
    }

    /// The rank and the node of its parent.
    #[inline(always)]
    pub(super) fn parent(&self, node: NodeId) -> (usize, NodeId) {
        let rank = self.parent_ranks.get(node as usize).copied().unwrap_or(0);
        (rank.into(), self.frontier.nodes.parent(node))
    }

    #[inline(always)]
    fn parent_here(&self, node: NodeId) -> Option<NodeId> {
        let (rank, parent) = self.parent(node);
        (rank == self.membership.rank).then_some(parent)
    }

    #[inline(always)]
    fn set_parent_rank(&mut self, node: NodeId, rank: usize) -> Result<(), OutOfMemory> {
        if let Some(known) = self.parent_ranks.get_mut(node as usize) {
            *known = rank as u16;
        } else if self.membership.ranks > 1 {
            self.budget.reserve(&mut self.parent_ranks)?;
            self.parent_ranks.push(rank as u16);
        }
        Ok(())
    }

    /// Adds a node from another search's stores. `None` if its state is here already.
    pub(super) fn restore(
        &mut self,
        state: &[u64],
        (rank, parent): (usize, NodeId),
        cost: u64,
        was_expanded: bool,
    ) -> Result<Option<NodeId>, OutOfMemory> {
        let Err(vacancy) = self.frontier.find(state) else { return Ok(None) };
        let node = self.frontier.add(state, vacancy, &mut self.budget)?;
        self.frontier.nodes.link(node, parent, cost, &mut self.budget)?;
        self.set_parent_rank(node, rank)?;
        self.frontier.add_to_front(node, &mut self.budget)?;
        if was_expanded {
            self.frontier.nodes.mark_expanded(node);
        }
        Ok(Some(node))
    }

    /// Puts a restored node in the open list.
    pub(super) fn reopen(
        &mut self,
        node: NodeId,
        estimate: Option<u64>,
    ) -> Result<(), OutOfMemory> {
        let (cost, state) = (self.frontier.nodes.cost(node), self.frontier.nodes.state(node));
        let estimate =
            estimate.unwrap_or_else(|| estimate_of(&mut self.space, &mut self.finds, state, cost));
        self.frontier.enqueue(node, 0, cost, estimate, &mut self.budget).map(drop)
    }

    #[inline(always)]
    fn visit(&mut self, expansion: &mut Expansion, may_expand: bool) -> Result<(), Pause> {
        let Entry { f, node, .. } = expansion.entry;
        match self.frontier.visit(&mut self.space, expansion, may_expand) {
            Ok(Visited::Stale | Visited::Dropped) => {}
            Ok(Visited::Expanded) => {
                self.parent_here(node).inspect(|&parent| self.frontier.nodes.prefetch(parent));
            }
            Ok(Visited::Goal) => {
                self.finds.goal = Some((expansion.cost, node));
                self.frontier.incumbent = expansion.cost;
            }
            Ok(Visited::Due) => {
                self.frontier.open.push(expansion.entry, &mut self.budget)?;
                return Err(Pause::Nodes);
            }
            Err(Failure::OutOfMemory) => return Err(Pause::Memory),
            Err(Failure::Fault(_)) => {
                expansion.successors.clear();
                note_fault(&mut self.finds, f, self.frontier.nodes.state(node));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn send_successors(&self, expansion: &Expansion, outbox: &mut [Vec<u64>]) {
        let (Entry { f, node, .. }, nodes) = (expansion.entry, &self.frontier.nodes);
        let way_back = self.parent_here(node);
        for (cost, estimate, state) in expansion.successors.records(nodes.width()) {
            if !way_back.is_some_and(|parent| nodes.holds(parent, state)) {
                let (flag, cost) = (estimate <= MAX_COST, expansion.cost.saturating_add(cost));
                Record { node, flag, cost, extra: if flag { estimate } else { f }, state }
                    .write(&mut outbox[self.owner(state)]);
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, from: usize, record: Record, probe: Probe) -> Result<(), Refusal> {
        let Record { node, flag: is_estimated, cost, extra, state } = record;
        let Self { frontier, space, finds, budget, .. } = self;
        let found = frontier.index.finish(probe, state, &frontier.nodes);
        if found.is_err() && from != self.membership.rank && !self.validator.passes(state) {
            return Err(Refusal::Malformed);
        }
        let estimate = || {
            Ok::<_, Infallible>(match is_estimated {
                true => extra.min(MAX_COST),
                false => estimate_of(space, finds, state, extra),
            })
        };
        let parent = Entry { node, ..Entry::default() };
        match frontier.reach((state, found), parent, cost, estimate, budget) {
            Ok(Reached::Improved(entry)) => Ok(self.set_parent_rank(entry.node, from)?),
            Ok(_) => Ok(()),
            Err(Failure::OutOfMemory) => Err(Refusal::OutOfMemory),
        }
    }
}

impl<S: Space, const W: usize> Work for Partition<'_, S, W> {
    fn lowest(&mut self) -> u64 {
        let incumbent = *self.incumbent();
        self.frontier.open.lowest_f(&mut self.budget).filter(|&f| f < incumbent).unwrap_or(IDLE)
    }

    fn step(&mut self, allowed: u64, outbox: &mut [Vec<u64>]) -> Result<u64, Pause> {
        let (mut batch, before) = (std::mem::take(&mut self.batch), self.frontier.stats.expanded);
        let taken = self.frontier.take(&mut batch, allowed, &mut self.budget);
        for expansion in &*taken {
            self.parent_ranks.get(expansion.entry.node as usize).inspect(|rank| prefetch(*rank));
        }
        let visited = taken.iter_mut().try_for_each(|it| self.visit(it, allowed > 0));
        if visited.is_ok() {
            taken.iter().for_each(|expansion| self.send_successors(expansion, outbox));
        }
        let buffers: u64 = batch.iter().map(|it| it.successors.bytes()).sum();
        self.batch = batch;
        visited.and_then(|()| self.absorb_own(self.membership.rank, outbox))?;
        self.budget.hold_elsewhere(buffers + self.space.bytes())?;
        Ok(self.frontier.stats.expanded - before)
    }

    fn absorb(&mut self, from: usize, mut words: &[u64]) -> Result<(), Refusal> {
        let mut batch = Batch::new();
        while !words.is_empty() {
            for (record, probe) in batch.take(&mut words, self.validator, &self.frontier)? {
                self.reach(from, record, probe)?;
            }
        }
        Ok(())
    }

    fn incumbent(&mut self) -> &mut u64 {
        let (incumbent, fault) = (&mut self.frontier.incumbent, &self.finds.fault);
        *incumbent = fault.as_ref().map_or(*incumbent, |(f, _)| (*f).min(*incumbent));
        incumbent
    }

    fn counts(&self) -> Counts {
        // A finished search that is resumed has its counts, but no nodes.
        let distinct = self.frontier.stats.distinct.max(self.frontier.nodes.len().into());
        Counts { distinct, peak_bytes: self.budget.peak(), ..self.frontier.stats.into() }
    }

    fn finds(&self) -> Finds {
        let seen = self.frontier.seen;
        Finds { trusted_dead_ends: seen.dead_end, overflowed: seen.overflow, ..self.finds.clone() }
    }
}
