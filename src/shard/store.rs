//! A* over the states that one rank owns.
//!
//! A successor's record names its parent. It is flagged if it brings its estimate; one that leaves
//! that to its owner brings its parent's f.

use super::leg::{Refusal, Work};
use super::link::{IDLE, Seat};
use super::post::{Batch, Record, owner};
use super::standing::{Counts, Finds, Pause};
use super::vetter::Vetter;
use crate::search::index::{Index, Probe};
use crate::search::memory::{Budget, OutOfMemory, prefetch};
use crate::search::nodes::{NodeId, Nodes};
use crate::search::open::{Entry, Open};
use crate::search::space::{DEAD_END, FORBIDDEN, Failure, MAX_COST, Space, Successors};

/// Ties that are expanded together, to overlap their waits for memory.
const EXPANSIONS_AT_ONCE: usize = 32;
/// With fewer nodes than this, states are expanded strictly one by one.
const FITS_IN_CACHE: u32 = 1 << 16;

pub struct Shard<'a, S, const W: usize> {
    space: S,
    pub(super) vetter: &'a Vetter<'a>,
    pub(super) seat: Seat,
    pub(super) budget: Budget,
    pub(super) nodes: Nodes<W>,
    /// The rank that holds each node's parent. Empty if there is only one.
    parent_ranks: Vec<u16>,
    pub(super) index: Index,
    open: Open,
    successors: Successors,
    pub(super) counts: Counts,
    pub(super) finds: Finds,
    too_dear: u64,
}

impl<'a, S: Space, const W: usize> Shard<'a, S, W> {
    pub fn new(
        space: S,
        vetter: &'a Vetter,
        seat: Seat,
        memory: Option<u64>,
    ) -> Result<Self, OutOfMemory> {
        let mut budget = Budget::among(seat.neighbours, memory);
        Ok(Shard {
            nodes: Nodes::new(space.width()),
            parent_ranks: Vec::new(),
            index: Index::new(space.state_bits(), &mut budget)?,
            open: Open::new(),
            successors: Successors::default(),
            counts: Counts::default(),
            finds: Finds::default(),
            too_dear: u64::MAX,
            space,
            vetter,
            seat,
            budget,
        })
    }

    /// Opens the start, if it belongs here. As the first node, it is its own parent.
    pub fn begin(&mut self, start: &[u64]) -> Result<(), Refusal> {
        if owner(start, self.seat.ranks) == self.seat.rank {
            self.reach(
                self.seat.rank,
                Record { state: start, ..Record::default() },
                self.index.probe(start),
            )?;
            self.counts.generated = 0;
        }
        Ok(())
    }

    /// The rank and the node of its parent.
    #[inline(always)]
    pub(super) fn parent(&self, node: NodeId) -> (usize, NodeId) {
        let rank = self.parent_ranks.get(node as usize).copied().unwrap_or(0);
        (rank.into(), self.nodes.parent(node))
    }

    #[inline(always)]
    fn parent_here(&self, node: NodeId) -> Option<NodeId> {
        let (rank, parent) = self.parent(node);
        (rank == self.seat.rank).then_some(parent)
    }

    /// Records a path to the node, which makes it unexpanded.
    #[inline(always)]
    pub(super) fn link(
        &mut self,
        node: NodeId,
        (rank, parent): (usize, NodeId),
        cost: u64,
    ) -> Result<(), OutOfMemory> {
        if let Some(known) = self.parent_ranks.get_mut(node as usize) {
            *known = rank as u16;
        } else if self.seat.ranks > 1 {
            self.budget.reserve(&mut self.parent_ranks)?;
            self.parent_ranks.push(rank as u16);
        }
        self.nodes.link(node, parent, cost, &mut self.budget)
    }

    #[inline(always)]
    fn expand(&mut self, entry: Entry, allowed: u64, post: &mut [Vec<u64>]) -> Result<(), Pause> {
        let Entry { f, h, node } = entry;
        // An entry for a dearer path to the same state comes up after the cheaper one.
        if self.nodes.was_expanded(node) || f >= self.too_dear {
            return Ok(());
        }
        let (state, paid) = (self.nodes.state(node), self.nodes.cost(node));
        let expanded = match self.space.is_goal(state) {
            Ok(true) => {
                (self.finds.goal, self.too_dear) = (Some((paid, node)), paid);
                return Ok(());
            }
            Ok(false) if allowed == 0 => {
                self.open.push(entry, &mut self.budget)?;
                return Err(Pause::Nodes);
            }
            Ok(false) => self.space.expand(state, h, &mut self.successors),
            Err(fault) => Err(Failure::Fault(fault)),
        };
        match expanded {
            Ok(()) => self.nodes.mark_expanded(node),
            Err(Failure::OutOfMemory) => return Err(Pause::Memory),
            Err(Failure::Fault(_)) => {
                self.note_fault(f, state.to_vec());
                return Ok(());
            }
        }
        self.counts.expanded += 1;
        let way_back = self.parent_here(node);
        for (cost, estimate, state) in self.successors.records(self.nodes.width()) {
            if !way_back.is_some_and(|parent| self.nodes.holds(parent, state)) {
                let is_estimated = estimate <= MAX_COST;
                let (cost, extra) =
                    (paid.saturating_add(cost), if is_estimated { estimate } else { f });
                Record { node, flag: is_estimated, cost, extra, state }
                    .write(&mut post[owner(state, self.seat.ranks)]);
            }
        }
        Ok(())
    }

    /// A fault counts only once nothing before it is left, since a band may reach past the goal.
    #[cold]
    fn note_fault(&mut self, f: u64, state: Vec<u64>) {
        if f < self.too_dear {
            (self.finds.fault, self.too_dear) = (Some((f, state)), f);
        }
    }

    /// A state in which the heuristic fails is a dead end, and a fault at this `f`.
    #[inline(always)]
    pub(super) fn estimate(&mut self, state: &[u64], f: u64) -> u64 {
        self.space.estimate(state).unwrap_or_else(|_| {
            self.note_fault(f, state.to_vec());
            DEAD_END
        })
    }

    /// Opens the record's state, unless a path to it is known that costs no more.
    #[inline(always)]
    fn reach(&mut self, from: usize, record: Record, probe: Probe) -> Result<(), Refusal> {
        let Record { node: parent, flag: is_estimated, cost, extra, state } = record;
        self.counts.generated += 1;
        let found = self.index.finish(probe, state, &self.nodes);
        match found {
            Ok(known) if self.nodes.cost(known) <= cost => return Ok(()),
            Err(_) if from != self.seat.rank && !self.vetter.passes(state) => {
                return Err(Refusal::Malformed);
            }
            _ => {}
        }
        let estimate = if is_estimated { extra.min(MAX_COST) } else { self.estimate(state, extra) };
        let node = match found {
            Err(_) if estimate == FORBIDDEN => {
                self.counts.generated -= 1;
                return Ok(());
            }
            Err(_) if cost > MAX_COST => {
                self.finds.overflowed = true;
                return Ok(());
            }
            Err(vacancy) => {
                let node = self.nodes.push(state, &mut self.budget)?;
                self.index.insert(vacancy, &self.nodes, &mut self.budget)?;
                node
            }
            Ok(known) => {
                self.counts.reopened += u64::from(self.nodes.was_expanded(known));
                known
            }
        };
        self.link(node, (from, parent), cost)?;
        Ok(self.enqueue(node, cost, estimate)?)
    }

    #[inline(always)]
    pub(super) fn enqueue(
        &mut self,
        node: NodeId,
        cost: u64,
        estimate: u64,
    ) -> Result<(), OutOfMemory> {
        if estimate > MAX_COST {
            self.finds.trusted_dead_ends = true;
            return Ok(());
        }
        self.open.push(Entry { f: cost + estimate, h: estimate, node }, &mut self.budget)
    }
}

impl<S: Space, const W: usize> Work for Shard<'_, S, W> {
    fn lowest(&mut self) -> u64 {
        self.open.lowest_f(&mut self.budget).filter(|&f| f < self.too_dear).unwrap_or(IDLE)
    }

    fn step(&mut self, allowed: u64, post: &mut [Vec<u64>]) -> Result<u64, Pause> {
        let wanted = if self.nodes.len() < FITS_IN_CACHE { 1 } else { EXPANSIONS_AT_ONCE as u64 };
        let (mut batch, mut taken, mut most_f) = ([Entry::default(); EXPANSIONS_AT_ONCE], 0, IDLE);
        while taken < allowed.clamp(1, wanted) as usize
            && let Some(entry) = self.open.pop(most_f, &mut self.budget)
        {
            self.nodes.prefetch(entry.node);
            self.parent_ranks.get(entry.node as usize).inspect(|rank| prefetch(*rank));
            (batch[taken], most_f) = (entry, entry.f);
            taken += 1;
        }
        for entry in &batch[..taken] {
            self.parent_here(entry.node).inspect(|&parent| self.nodes.prefetch(parent));
        }
        let (before, rank) = (self.counts.expanded, self.seat.rank);
        batch[..taken].iter().try_for_each(|&entry| self.expand(entry, allowed, post))?;
        self.absorb_own(rank, post)?;
        self.budget.hold_elsewhere(self.successors.bytes() + self.space.bytes())?;
        Ok(self.counts.expanded - before)
    }

    fn absorb(&mut self, from: usize, mut words: &[u64]) -> Result<(), Refusal> {
        let mut batch = Batch::new();
        while !words.is_empty() {
            for (record, probe) in batch.take(&mut words, self.vetter, &self.index, &self.nodes)? {
                self.reach(from, record, probe)?;
            }
        }
        Ok(())
    }

    fn too_dear(&mut self) -> &mut u64 {
        &mut self.too_dear
    }

    fn counts(&self) -> Counts {
        // A finished search that is resumed has its counts, but no nodes.
        let distinct = self.counts.distinct.max(self.nodes.len().into());
        Counts { distinct, peak_bytes: self.budget.peak(), ..self.counts }
    }

    fn finds(&self) -> Finds {
        self.finds.clone()
    }
}
